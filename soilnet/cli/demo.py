"""`soilnet demo`."""

from pathlib import Path
from typing import Any

import click

from soilnet.cli.options import FOLDER, gather, shared
from soilnet.cli.terminal import conclude, terminal
from soilnet.core.options import RunOptions
from soilnet.core.wording import percent


@click.command("demo")
@click.argument("folder", metavar="[DIR]", type=FOLDER, default="soilnet-demo")
@shared("--workers --overwrite")
def command(folder: Path, **given: Any) -> None:
    """Write a simulated survey and map it.

    DIR, by default soilnet-demo, gets the covariates, the samples, the true map and the result.
    """
    with terminal() as journal:
        from soilnet.workflows.demo import RESULT, run_demo

        report, right = run_demo(folder, gather(RunOptions, given), journal)
    conclude(
        report,
        folder / RESULT,
        f"This survey is simulated, so the truth is known: {percent(right)} of cells are right.",
    )
