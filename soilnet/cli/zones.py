"""`soilnet zones`."""

from pathlib import Path
from typing import Any

import click

from soilnet.cli.options import EXISTING, FOLDER, GRID, LAYERS, gather, shared
from soilnet.cli.terminal import say, terminal
from soilnet.core.options import CovariateOptions, RunOptions
from soilnet.core.wording import percent
from soilnet.sampling.settings import SamplingSettings


@click.command("zones")
@click.argument("covariates", type=EXISTING)
@click.option("-n", "--count", type=int, required=True, metavar="N", help="How many zones.")
@click.option("-o", "--output", type=FOLDER, default="zones", show_default=True, help="The folder to write.")
@shared(LAYERS, GRID, "--seed --workers --scheduler --tile-size --cog --overwrite")
def command(covariates: Path, output: Path, **given: Any) -> None:
    """Divide the landscape into zones, without samples."""
    with terminal() as journal:
        from soilnet.workflows.zones import PROJECT, map_zones

        options = gather(SamplingSettings, given), gather(CovariateOptions, given), gather(RunOptions, given)
        zones = map_zones(covariates, output, *options, journal)
    for zone in zones.itertuples():
        say(f"{percent(zone.share):>4}  {zone.label}")
    say(f"Open {output / PROJECT} in QGIS.")
