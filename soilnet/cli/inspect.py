"""`soilnet inspect`."""

from pathlib import Path
from typing import Any

import click

from soilnet.cli.options import EXISTING, GRID, LAYERS, TABLE, TARGET, gather, shared
from soilnet.cli.terminal import say, terminal
from soilnet.core.options import CovariateOptions, RunOptions, SampleOptions


@click.command("inspect")
@click.argument("covariates", type=EXISTING)
@click.argument("samples", type=EXISTING, required=False)
@shared(TARGET, TABLE, LAYERS, GRID, "--float32")
def command(covariates: Path, samples: Path | None, **given: Any) -> None:
    """Say what would be used and what looks wrong.

    Nothing is trained or written.
    """
    with terminal() as journal:
        from soilnet.cli.inspect_text import describe
        from soilnet.workflows.inspect import inspect_inputs

        options = gather(CovariateOptions, given), gather(SampleOptions, given), gather(RunOptions, given)
        found = inspect_inputs(covariates, samples, *options, journal)
    say(describe(found))
