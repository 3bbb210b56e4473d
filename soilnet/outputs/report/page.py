"""Fills the report's templates. Whatever users wrote is escaped, so it stays text."""

import math
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from soilnet.core import wording
from soilnet.outputs.report import explanation_plots, plots
from soilnet.outputs.report.findings import Json


def render(template: str, **context: Any) -> str:
    return _environment().get_template(template).render(context)


def area(square_metres: float | None, whole: float | None = None) -> str:
    """In the unit, and to the decimals, that suit the whole that it is part of."""
    if square_metres is None:
        return wording.MISSING
    whole = whole or square_metres or 1
    unit, size = ("km²", 1e6) if whole >= 1e7 else ("ha", 1e4)
    places = max(0, 3 - math.floor(math.log10(whole / size)))
    least = 0.1**places
    figure = f"<{least:.{places}f}" if 0 < square_metres / size < least else f"{square_metres / size:,.{places}f}"
    return f"{figure} {unit}"


def decimal(value: float | None, places: int = 2) -> str:
    return wording.MISSING if value is None else f"{value:z.{places}f}"


def setting(value: Any) -> str:
    if value is None or value == []:
        return wording.MISSING
    return wording.listing(value, 30) if isinstance(value, list) else str(value)


def compared(validation: Json) -> list[tuple[str, Json | None]]:
    """The rows of the table of scores: the map's, and those of whatever it was tested beside."""
    return [
        ("This map", validation),
        ("This map, every sample counted alike", validation["unweighted"] if validation["weighted"] else None),
        ("Covariates alone, without location", validation.get("covariates_only")),
        ("Random forest on the covariates", validation.get("forest")),
        ("Always guessing", validation["guess"]),
    ]


@cache
def _environment() -> Environment:
    loader = PackageLoader(__package__)
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    filters = wording.percent, wording.number, wording.counted, wording.listing, area, decimal, setting, compared, zip
    environment.filters |= {function.__name__: function for function in filters}
    environment.filters["distance"] = wording.length  # Jinja has a `length` of its own.
    environment.globals |= {"plots": plots, "response_charts": explanation_plots.response_charts}
    return environment
