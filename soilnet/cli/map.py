"""`soilnet map`, and all that `soilnet train` shares with it."""

from pathlib import Path
from typing import Any

import click

from soilnet.cli.options import EXISTING, FOLDER, GRID, LAYERS, RASTERS, TABLE, TARGET, TRAINING, gather, shared
from soilnet.cli.terminal import conclude, terminal
from soilnet.core.options import CovariateOptions, RunOptions, SampleOptions
from soilnet.training.settings import Settings


@click.command("map")
@click.argument("covariates", type=EXISTING)
@click.argument("samples", type=EXISTING)
@click.option("-o", "--output", type=FOLDER, default="soilmap", show_default=True, help="The result folder.")
@shared(TARGET, TRAINING, LAYERS, GRID, TABLE, "--workers", RASTERS, "--overwrite")
def command(covariates: Path, samples: Path, output: Path, **given: Any) -> None:
    """Train, validate, map and report.

    COVARIATES is a folder of rasters or one multi-band file. SAMPLES is a file of points or polygons, or a table
    with coordinates.
    """
    run(covariates, samples, output, given, rasters=True)


def run(covariates: Path, samples: Path, output: Path, given: dict[str, Any], rasters: bool) -> None:
    with terminal() as journal:
        from soilnet.workflows.map import Choices, map_soils

        choices = Choices(gather(Settings, given), gather(CovariateOptions, given), gather(SampleOptions, given))
        report = map_soils(covariates, samples, output, choices, gather(RunOptions, given), journal, rasters)
    conclude(report, output)
