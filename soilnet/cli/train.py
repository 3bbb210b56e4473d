"""`soilnet train`."""

from pathlib import Path
from typing import Any

import click

from soilnet.cli.map import run
from soilnet.cli.options import CLASSICAL, EXISTING, FOLDER, GRID, LAYERS, TABLE, TARGET, TRAINING, shared


@click.command("train")
@click.argument("covariates", type=EXISTING)
@click.argument("samples", type=EXISTING)
@click.option("-o", "--output", type=FOLDER, required=True, help="The folder for the model and its report.")
@shared(TARGET, TRAINING, LAYERS, GRID, TABLE, "--workers --overwrite", CLASSICAL)
def command(covariates: Path, samples: Path, output: Path, **given: Any) -> None:
    """Train, validate and report, without the rasters."""
    run(covariates, samples, output, given, rasters=False)
