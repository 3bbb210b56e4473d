"""`soilnet suggest`."""

from pathlib import Path
from typing import Any

import click

from soilnet.cli.options import EXISTING, GRID, LAYERS, gather, shared
from soilnet.cli.terminal import say, terminal
from soilnet.core.options import CovariateOptions, RunOptions
from soilnet.core.wording import counted
from soilnet.sampling.settings import SamplingSettings


@click.command("suggest")
@click.argument("covariates", type=EXISTING)
@click.option("-n", "--count", type=int, required=True, metavar="N", help="How many sites.")
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    default="sites.gpkg",
    show_default=True,
    help="The GeoPackage to write.",
)
@click.option("--result", type=EXISTING, metavar="DIR", help="Choose the sites that would most improve this map.")
@shared(LAYERS, GRID, "--seed")
@click.option("--overwrite", is_flag=True, help="Replace an earlier file of sites.")
def command(covariates: Path, output: Path, result: Path | None, **given: Any) -> None:
    """Choose where to dig: for a first survey, or to improve a map."""
    with terminal() as journal:
        from soilnet.workflows.suggest import suggest_sites

        options = gather(CovariateOptions, given), gather(RunOptions, given)
        sites = suggest_sites(covariates, output, gather(SamplingSettings, given), result, *options, journal)
    say(f"Wrote {counted(len(sites), 'site')} to {output}. Open it in QGIS: each site has its reason.")
