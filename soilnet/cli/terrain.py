"""`soilnet terrain`."""

from pathlib import Path
from typing import Any

import click

from soilnet.cli.options import EXISTING, FOLDER, gather, shared
from soilnet.cli.terminal import say, terminal
from soilnet.core.options import CovariateOptions, RunOptions
from soilnet.core.wording import listing
from soilnet.terrain.settings import TITLES, VERTICAL_UNITS, TerrainSettings


@click.command("terrain", epilog=f"Layers: {', '.join(TITLES)} (only if asked for).")
@click.argument("dem", type=EXISTING)
@click.option("-o", "--output", type=FOLDER, default="covariates", show_default=True, help="The folder to add to.")
@click.option("--only", type=click.Choice(list(TITLES)), metavar="LAYER", multiple=True, help="Just this. Repeatable.")
@click.option("--no-flow", is_flag=True, help="Leave out the two layers that need the whole DEM in memory.")
@click.option("--band", metavar="NAME", help="The elevations, in a file of several layers.")
@click.option("--vertical-unit", type=click.Choice(list(VERTICAL_UNITS)), help="The unit of the DEM's elevations.")
@click.option(
    "--drainage-area", type=click.FloatRange(0, min_open=True), metavar="HA", help="Hectares at which a channel begins."
)
@shared("--like --resolution --workers --tile-size --cog")
@click.option("--overwrite", is_flag=True, help="Replace layers of the same names.")
def command(dem: Path, output: Path, **given: Any) -> None:
    """Derive slope, curvature, wetness and more from a DEM."""
    with terminal() as journal:
        from soilnet.workflows.terrain import derive_terrain

        options = gather(TerrainSettings, given), gather(CovariateOptions, given), gather(RunOptions, given)
        files = derive_terrain(dem, output, *options, journal)
    say(f"Wrote {listing((file.stem for file in files), len(files))} to {output}")
