"""Tell categories, quantities and directions apart by how a layer's values lie beside each other."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from soilnet.core.arrays import Array, Floats
from soilnet.core.covariates import Kind
from soilnet.inputs import limits
from soilnet.inputs.wording import words

Palette = Mapping[int, Sequence[int]]

# Names only settle what the values leave open.
DIRECTION_WORDS = ("aspect", "azimuth", "exposition", "direction", "orientation")
CATEGORY_WORDS = (
    "geol", "geomorph", "litho", "landuse", "landcover", "lulc", "landform", "class", "reclass", "parent", "unit",
    "zone", "type", "position",
)  # fmt: skip
SURFACE_WORDS = (
    "dem", "dtm", "dsm", "elev", "height", "altitude", "srtm", "slope", "temp", "precip", "rain", "depth", "twi",
    "wetness", "mrvbf", "mrrtf",
)  # fmt: skip

# Of all changes between neighbours, the share that are borders between two patches; above this a layer is patchy.
PATCHY = 0.25
# Of those borders, the share that skip a value. A rounded surface skips values only where it is steep.
SKIPPING = 0.05
# Past this `_disorder`, the order of the values says nothing about which lie side by side.
DISORDERED = 0.9
FEW_CODES = 20
ENOUGH_PAIRS = 20_000


@dataclass(frozen=True)
class Verdict:
    kind: Kind
    doubtful: bool = False


def judge_kind(
    patches: Sequence[Array], name: str = "", named: bool = False, palette: Palette | None = None
) -> Verdict:
    """The kind of a layer, from the whole of it or from patches: 2-D arrays on its own grid, NaN where missing.

    `named` says that the file names its categories.

    >>> x, y = np.meshgrid(np.arange(40), np.arange(40))
    >>> judge_kind([np.round(200 + (x + y) / 11)]).kind
    'continuous'
    >>> judge_kind([1 + x // 20 + 2 * (y // 20)]).kind
    'categorical'
    """
    line = _end_to_end(patches)
    values = line[np.isfinite(line)]
    if not values.size:
        return Verdict("continuous")
    whole = bool((values == np.round(values)).all())
    if whole and named:
        return Verdict("categorical")
    verdict = _judge_whole_numbers(line, np.unique(values), name, palette) if whole else Verdict("continuous")
    if (verdict.kind == "continuous" or verdict.doubtful) and _is_direction(line, values, name):
        return Verdict("circular")
    return verdict


def _end_to_end(patches: Sequence[Array]) -> Floats:
    """Every row and column in one line, with a NaN after each."""
    sides = [side for patch in patches for side in (np.asarray(patch, np.float32), np.asarray(patch, np.float32).T)]
    lines = [np.pad(side, ((0, 0), (0, 1)), constant_values=np.nan).ravel() for side in sides]
    return np.concatenate(lines) if lines else np.empty(0, np.float32)


def _judge_whole_numbers(line: Floats, codes: Floats, name: str, palette: Palette | None) -> Verdict:
    if not 1 < len(codes) <= limits.CATEGORIES:
        return Verdict("continuous")
    if palette and _zigzags(palette, codes):
        return Verdict("categorical")
    steps = np.abs(np.diff(line))
    level, changes = steps == 0, steps > 0
    if not changes.any():
        return _in_doubt("categorical" if len(codes) <= FEW_CODES else "continuous", name)
    borders, disorder = steps[1:-1][level[:-2] & changes[1:-1] & level[2:]], _disorder(line, codes, changes)
    if borders.size > PATCHY * changes.sum():
        return _judge_patches(borders, codes, disorder, name)
    if len(codes) <= FEW_CODES and level.sum() > 2 * changes.sum():
        return _judge_patches(steps[changes], codes, disorder, name)
    # Speckled categories, such as a classified image, change to any other code as readily as to the next one.
    speckled = (len(codes) <= FEW_CODES or level.sum() > changes.sum()) and changes.sum() >= 10 * len(codes) + 100
    return _in_doubt("categorical", name) if speckled and disorder > DISORDERED else Verdict("continuous")


def _judge_patches(borders: Floats, codes: Floats, disorder: float, name: str) -> Verdict:
    """`borders` holds the size of the step at each border between two patches."""
    unit = np.diff(codes).min()
    # Legends count from 0 or 1, and heights seldom do.
    from_one = 0 <= codes[0] <= unit
    if len(codes) == 2 and (from_one or unit > 1):
        return Verdict("categorical")
    if (borders > unit).mean() < SKIPPING:
        # Either contour bands, or categories that happen to lie in order.
        if len(codes) > FEW_CODES:
            return Verdict("continuous")
        return _in_doubt("categorical" if from_one and len(codes) <= 6 else "continuous", name)
    crowded = codes[0] > FEW_CODES and np.ptp(codes) < 6 * len(codes)
    if (crowded and disorder < 0.75) or (len(codes) > FEW_CODES and disorder < 0.25):
        # Terraces, or a coarse surface that was copied onto a finer grid.
        return _in_doubt("continuous", name)
    # A coarsely rounded quantity skips values too, though less freely than categories do.
    if disorder < DISORDERED and _in_doubt("categorical", name).kind == "continuous":
        return Verdict("continuous", doubtful=True)
    return Verdict("categorical")


def _in_doubt(kind: Kind, name: str) -> Verdict:
    parts = [*words(name), "".join(words(name))]
    if any(part.startswith(CATEGORY_WORDS) for part in parts):
        kind = "categorical"
    elif any(part.startswith(SURFACE_WORDS) for part in parts):
        kind = "continuous"
    return Verdict(kind, doubtful=True)


def _disorder(line: Floats, codes: Floats, changes: Array) -> float:
    """How far apart in rank unequal neighbours are, over the same for such cells paired at random."""
    at = np.flatnonzero(changes)
    at = at[:: -(-len(at) // ENOUGH_PAIRS)]
    before, after = np.searchsorted(codes, line[at]), np.searchsorted(codes, line[at + 1])
    shares = np.bincount(np.concatenate([before, after]), minlength=len(codes)) / (2 * len(before))
    below = np.cumsum(shares)
    by_chance = 2 * (below * (1 - below)).sum() / (1 - (shares**2).sum())
    return float(np.abs(before - after).mean() / by_chance)


def _zigzags(palette: Palette, codes: Floats) -> bool:
    """Along a ramp, each change of colour goes on much as the last one did."""
    colours = np.array([palette[code][:3] for code in map(int, codes) if code in palette], float).reshape(-1, 3)
    moves = np.diff(colours, axis=0)
    return bool((moves[1:] * moves[:-1]).sum() < -0.1 * (moves**2).sum())


def is_direction_in_radians(name: str, low: float, high: float) -> bool:
    """SAGA writes aspect so. Its sine, or an index made from it, spans much less than the circle."""
    return _sounds_like_direction(name) and -np.pi - 0.001 <= low < high - 1.5 * np.pi and high <= 2 * np.pi + 0.001


def _sounds_like_direction(name: str) -> bool:
    return any(word in "".join(words(name)) for word in DIRECTION_WORDS)


def _is_direction(line: Floats, values: Floats, name: str) -> bool:
    low, high = values.min(), values.max()
    if not ((low >= -1 and high <= 360.001) or (low >= -180.001 and high <= 180.001)) or high - low <= 2 * np.pi + 1:
        return False
    if _sounds_like_direction(name) and high - low > 180:
        return True
    # In any other quantity, the largest jumps between neighbours are the rarest.
    steps = np.abs(np.diff(line))
    round_north = ((steps > 315) & (np.minimum(line[1:], line[:-1]) > low)).sum()
    return bool(high - low > 350 and round_north > 5 + 2 * ((steps > 225) & (steps <= 270)).sum())
