"""The values of a soil property, at points or as means over a depth interval."""

import re

import numpy as np
import pandas as pd

from soilnet.core.arrays import Array, Floats
from soilnet.core.errors import DataError, UsageError
from soilnet.core.wording import counted, listing
from soilnet.inputs.attributes import MISSING_WORDS, Attributes
from soilnet.inputs.column_names import BOTTOM, INTERVAL, TOP, named
from soilnet.inputs.fills import find_fills
from soilnet.rasters.bands import HUGE

Depth = tuple[float, float]

NO_VALUE = "no value"
# A mean of less of the interval than this speaks for another depth.
LEAST_COVER = 2 / 3
RANGE = re.compile(r"(\d+(?:[.,]\d+)?) ?(?:-|–|to|:) ?(\d+(?:[.,]\d+)?) ?(?:cm)?")


def read_values(table: Attributes, column: str) -> tuple[Floats, Array]:
    """Each row's number or NaN, and the reason for each NaN."""
    values, texts = table.numbers(column), table.texts(column)
    reasons = np.where(np.isnan(values), NO_VALUE, "").astype(object)
    words = [row for row in np.flatnonzero(np.isnan(values)) if texts[row] and not MISSING_WORDS.fullmatch(texts[row])]
    if words:
        reasons[words] = [f"“{text[:40]}” is not a number" for text in texts[words]]
        table.journal.warn(
            "samples",
            f"{column} has text in place of a number in {counted(len(words), 'row')}, left out: "
            f"{listing((text[:40] for text in pd.unique(texts[words])), 5)}. To use them, write numbers there.",
        )
    stored = np.clip(values, -HUGE, HUGE).astype(np.float32)
    ordinary = np.abs(stored) < HUGE
    filled = ~np.isnan(values) & (~ordinary | np.isin(stored, np.array(find_fills(stored[ordinary]), np.float32)))
    if filled.any():
        reasons[filled] = [f"{NO_VALUE} ({text} marks a missing one)" for text in texts[filled]]
        fills = listing(pd.unique(texts[filled]))
        table.journal.note("samples", f"In {column}, {fills} is far from all other values and is read as missing.")
    return np.where(filled, np.nan, values), reasons


def parse_depth(text: str) -> Depth:
    top, bottom = _range(text.strip())
    if not top < bottom:
        raise UsageError(f"--depth {text} is not an interval. Give its top and then its bottom, such as 0-30.")
    return top, bottom


def depth_columns(table: Attributes) -> list[str]:
    """The columns of the horizons' top and bottom, or the one of their range, or none."""
    tops, bottoms = named(table.columns, TOP), named(table.columns, BOTTOM)
    return [tops[0], bottoms[0]] if len(tops) == len(bottoms) == 1 else named(table.columns, INTERVAL)[:1]


def depth_means(horizons: Attributes, column: str, profiles: Array, depth: Depth) -> pd.DataFrame:
    """By profile, the mean `observed` over the interval, weighted by thickness, or the `reason` why there is none."""
    values, reasons = read_values(horizons, column)
    tops, bottoms = np.clip(_limits(horizons, depth), *depth)
    within = bottoms > tops
    parts = pd.DataFrame({"profile": profiles, "top": tops, "bottom": bottoms, "value": values, "reason": reasons})
    measured = parts[within & ~np.isnan(values)].sort_values(["profile", "top", "bottom", "value"])
    profile, thickness = measured["profile"], measured["bottom"] - measured["top"]
    means = (measured["value"] * thickness).groupby(profile).sum() / thickness.groupby(profile).sum()
    # Where horizons overlap, as replicates do, the depth is covered only once.
    reached = measured["bottom"].groupby(profile).cummax().groupby(profile).shift().fillna(depth[0])
    covered = (measured["bottom"] - np.maximum(measured["top"], reached)).clip(lower=0).groupby(profile).sum()

    result = pd.DataFrame({"observed": means, "covered": covered}).reindex(pd.unique(profiles)).fillna({"covered": 0})
    remarks = parts[within & ~np.isin(reasons, ("", NO_VALUE))].groupby("profile")["reason"].first().to_dict()
    enough = result["covered"] >= LEAST_COVER * (depth[1] - depth[0]) * (1 - 1e-6)
    result["reason"] = [
        ""
        if used
        else f"too little of the depth interval covered ({cover:.3g} of {depth[0]:g}-{depth[1]:g})"
        + (f"; {remarks[name]}" if name in remarks else "")
        for name, cover, used in zip(result.index, result["covered"], enough, strict=True)
    ]
    result["observed"] = result["observed"].where(enough)
    return result[["observed", "reason"]]


def _range(text: str) -> Depth:
    found = RANGE.fullmatch(text)
    return (float(found[1].replace(",", ".")), float(found[2].replace(",", "."))) if found else (np.nan, np.nan)


def _limits(horizons: Attributes, depth: Depth) -> Floats:
    """The top and the bottom of each horizon, counted downwards."""
    columns = depth_columns(horizons)
    if len(columns) == 2:
        limits = np.array([read_values(horizons, column)[0] for column in columns])
    else:
        limits = np.array([_range(text) for column in columns for text in horizons.texts(column)]).reshape(-1, 2).T
    if np.isnan(limits).any(axis=0).all():
        raise DataError(
            f"--depth needs each horizon's depths, and {horizons.source} does not give them. Name their columns `top` "
            "and `bottom`, or give a table that has them with --horizons."
        )
    if np.nanmax(limits) <= 0:
        limits = -limits
    deepest = np.nanmax(limits)
    metres_for_centimetres = deepest >= 10 and depth[1] <= 1 and not (limits == depth[1]).any()
    if metres_for_centimetres or deepest < min(10, LEAST_COVER * depth[1]):
        raise DataError(f"The horizons in {horizons.source} end at a depth of {deepest:g}. Give --depth in their unit.")
    if upturned := int((limits[0] > limits[1]).sum()):
        horizons.journal.warn("samples", f"Left out, with the bottom above the top: {counted(upturned, 'horizon')}.")
    horizons.journal.note(
        "samples",
        f"Values are means over the depth {depth[0]:g}-{depth[1]:g}, weighted by thickness ({listing(columns)}), "
        "of the profiles that cover two thirds of it.",
    )
    return limits
