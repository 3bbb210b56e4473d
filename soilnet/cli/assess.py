"""`soilnet assess`."""

from pathlib import Path
from typing import Any

import click

from soilnet.cli.options import EXISTING, FOLDER, TABLE, gather, shared
from soilnet.cli.terminal import say, terminal
from soilnet.core.options import AssessOptions, RunOptions, SampleOptions


@click.command("assess")
@click.argument("folder", metavar="DIR", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("samples", type=EXISTING)
@click.option("-o", "--output", type=FOLDER, help="Where to write. [default: a new folder in DIR/assessments]")
@click.option(
    "--design",
    type=click.Choice(["simple", "stratified"]),
    help="The samples were drawn at random, over the whole map or within each of its soil types.",
)
@click.option("--strata", type=EXISTING, metavar="RASTER", help="The strata, if they are not the map's soil types.")
@click.option("--credit", type=EXISTING, metavar="TABLE", help="Partial credit, 0 to 1, for confusing similar soils.")
@click.option("--target", metavar="COLUMN", help="The column that holds what was observed.")
@click.option("--legend", type=EXISTING, metavar="TABLE", help="The map's names for the samples' labels.")
@shared("--depth --horizons", TABLE, "--workers --overwrite")
def command(folder: Path, samples: Path, output: Path | None, **given: Any) -> None:
    """Judge a finished map against independent samples."""
    with terminal() as journal:
        from soilnet.outputs.report.assessment import PAGE
        from soilnet.outputs.report.assessment_text import summary_lines
        from soilnet.workflows.assess import assess_map

        options = gather(AssessOptions, given), gather(SampleOptions, given), gather(RunOptions, given)
        output, assessment = assess_map(folder, samples, output, *options, journal)
    say("\n".join([*summary_lines(assessment), "", f"Open {output / PAGE}"]))
