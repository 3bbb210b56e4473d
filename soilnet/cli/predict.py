"""`soilnet predict`."""

from pathlib import Path
from typing import Any

import click

from soilnet.cli.options import EXISTING, FOLDER, GRID, RASTERS, gather, shared
from soilnet.cli.terminal import conclude, terminal
from soilnet.core.options import CovariateOptions, RunOptions


@click.command("predict")
@click.argument("model", type=EXISTING)
@click.argument("covariates", type=EXISTING)
@click.option("-o", "--output", type=FOLDER, required=True, help="The result folder.")
@shared("--exclude", GRID, "--workers", RASTERS, "--overwrite")
def command(model: Path, covariates: Path, output: Path, **given: Any) -> None:
    """Map an area with a saved model.

    MODEL is a model.soilnet, or the folder that holds one. Its layers are found in COVARIATES by name.
    """
    with terminal() as journal:
        from soilnet.workflows.predict import predict_soils

        options = gather(CovariateOptions, given), gather(RunOptions, given)
        report = predict_soils(model, covariates, output, *options, journal)
    conclude(report, output)
