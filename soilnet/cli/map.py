"""`soilnet map`, and all that `soilnet train` shares with it."""

from pathlib import Path
from typing import Any

import click

from soilnet.cli.options import (
    CLASSICAL,
    EXISTING,
    FOLDER,
    GRID,
    LAYERS,
    RASTERS,
    TABLE,
    TARGET,
    TRAINING,
    gather,
    shared,
)
from soilnet.cli.terminal import conclude, terminal
from soilnet.core.options import CovariateOptions, RunOptions, SampleOptions
from soilnet.training.config import read_config
from soilnet.training.recipe import overlay
from soilnet.training.settings import NAMES, Settings


@click.command("map")
@click.argument("covariates", type=EXISTING)
@click.argument("samples", type=EXISTING)
@click.option("-o", "--output", type=FOLDER, default="soilmap", show_default=True, help="The result folder.")
@shared(TARGET, TRAINING, LAYERS, GRID, TABLE, "--workers", RASTERS, "--overwrite", CLASSICAL)
def command(covariates: Path, samples: Path, output: Path, **given: Any) -> None:
    """Train, validate, map and report.

    COVARIATES is a folder of rasters or one multi-band file. SAMPLES is a file of points or polygons, or a table
    with coordinates.
    """
    run(covariates, samples, output, given, rasters=True)


def run(covariates: Path, samples: Path, output: Path, given: dict[str, Any], rasters: bool) -> None:
    with terminal() as journal:
        if given["config"]:
            given = overlay(read_config(given["config"]), _typed(given))
        settings = Settings(**{name: value for name, value in given.items() if name in NAMES})

        from soilnet.workflows.map import Choices, map_soils

        choices = Choices(settings, gather(CovariateOptions, given), gather(SampleOptions, given))
        report = map_soils(covariates, samples, output, choices, gather(RunOptions, given), journal, rasters)
    conclude(report, output)


def _typed(given: dict[str, Any]) -> dict[str, Any]:
    """The options that stand on the command line."""
    source = click.get_current_context().get_parameter_source
    return {name: value for name, value in given.items() if source(name) is click.core.ParameterSource.COMMANDLINE}
