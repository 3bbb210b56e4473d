"""An inspection as text for the terminal."""

import shutil
import textwrap
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
from rich.filesize import decimal

from soilnet.core.survey import Survey
from soilnet.core.target import SoilTypes
from soilnet.core.wording import MISSING, counted, in_columns, listing, number, percent
from soilnet.inputs.wording import extent, grid_summary, reason_in_brief
from soilnet.workflows.inspect import Inspection


def describe(found: Inspection) -> str:
    sections = {"Grid": _grid(found), "Layers": _layers(found.layers)}
    if (survey := found.survey) is not None:
        sections |= {
            f"Samples of {survey.target.name}": _observed(survey),
            "Dropped": _dropped(survey),
            "Checks": _wrapped(f"{'!' if each.warning else '-'} {each.check}. {each.text}" for each in found.checks),
            "Output": [f"{counted(found.rasters, 'raster')}, about {decimal(found.output_bytes, precision=0)}"],
        }
    return "\n".join(f"\n{title}\n  " + "\n  ".join(lines) for title, lines in sections.items() if lines)


def _grid(found: Inspection) -> list[str]:
    grid = found.grid
    hectares = number(found.cells * grid.cell_size**2 / 1e4)
    return [
        grid_summary(grid),
        extent(grid.bounds, grid.crs),
        f"{counted(found.cells, 'cell')} can be mapped: {percent(found.cells / grid.size)} of the grid, {hectares} ha",
    ]


def _layers(layers: list[dict[str, Any]]) -> list[str]:
    rows = [
        (
            layer["name"],
            layer["kind"],
            number(layer["minimum"], 4),
            number(layer["maximum"], 4),
            str(layer["categories"] or MISSING),
            percent(layer["missing"]),
            percent(layer["costs"]),
            layer["resampling"],
        )
        for layer in layers
    ]
    return in_columns([("name", "kind", "minimum", "maximum", "categories", "gaps", "area lost", "resampling"), *rows])


def _observed(survey: Survey) -> list[str]:
    observed, what = survey.samples.observed, "cells" if survey.from_polygons else "samples"
    if not isinstance(survey.target, SoilTypes):
        figures = [number(value, 4) for value in (*np.quantile(observed, [0, 0.5, 1]), observed.mean())]
        return in_columns([(what, "minimum", "median", "maximum", "mean"), (f"{len(observed):,}", *figures)])
    rows = [
        (label, str(code), f"{count:,}", percent(count / len(observed)))
        for label, code, count in zip(survey.target.labels, survey.target.codes, np.bincount(observed), strict=True)
    ]
    return in_columns([("soil type", "code", what, "share"), *rows])


def _dropped(survey: Survey) -> list[str]:
    table, ids = survey.table[~survey.table["used"]], defaultdict(list)
    for name, reason in zip(table["id"], table["reason"], strict=True):
        ids[reason_in_brief(reason)].append(name)
    return _wrapped(f"{len(names):,} {reason}: {listing(names)}" for reason, names in ids.items())


def _wrapped(paragraphs: Iterable[str]) -> list[str]:
    width = min(shutil.get_terminal_size().columns, 120) - 3
    return [line for text in paragraphs for line in textwrap.wrap(text, width, subsequent_indent="  ")]
