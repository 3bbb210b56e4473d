"""`soilnet explain`."""

from pathlib import Path
from typing import Any

import click

from soilnet.cli.options import EXISTING, gather, shared
from soilnet.cli.terminal import say, terminal
from soilnet.core.options import CovariateOptions


# West and south are negative, and must not be taken for options.
@click.command("explain", context_settings={"ignore_unknown_options": True})
@click.argument("model", type=EXISTING)
@click.argument("covariates", type=EXISTING)
@click.argument("x", type=float)
@click.argument("y", type=float)
@click.option("--crs", metavar="CRS", help="The CRS of X and Y. [default: the covariates' own, or else lon/lat]")
@shared("--like --resolution")
def command(model: Path, covariates: Path, x: float, y: float, crs: str | None, **given: Any) -> None:
    """Say why one place got its soil type or value.

    If the map was made with --like or --resolution, give the same here.
    """
    with terminal() as journal:
        from soilnet.outputs.place_text import place_lines
        from soilnet.workflows.explain import explain_place

        place = explain_place(model, covariates, x, y, crs, gather(CovariateOptions, given), journal)
    say("\n".join(place_lines(place)))
