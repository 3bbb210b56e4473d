"""Kernels that take a source raster's values at given positions.

Each looks at a box of source cells about the position, weighted by their overlap with it. A box of one cell is bilinear
interpolation, and a box as large as the map's cell is its area-weighted mean. Missing cells carry no weight.
"""

import math

import numpy as np
from numba import njit

from soilnet.core.arrays import Floats

# A position on the border of two cells belongs to the second, whichever way rounding went.
NUDGE = 1e-7

Corner = tuple[int, int]
Box = tuple[float, float]


@njit(nogil=True, cache=True)
def nearest(source: Floats, corner: Corner, across: Floats, down: Floats, box: Box, out: Floats) -> None:
    """`source` is the part of a raster that starts at `corner`: its column and row."""
    for cell in range(out.size):
        out[cell] = _under(source, corner, across[cell], down[cell])


@njit(nogil=True, cache=True)
def mean(source: Floats, corner: Corner, across: Floats, down: Floats, box: Box, out: Floats) -> None:
    for cell in range(out.size):
        x, y = across[cell], down[cell]
        out[cell] = _between_four(source, corner, x, y) if box[0] * box[1] == 1 else np.nan
        if not math.isnan(out[cell]) or not _may_have_value(source, corner, x, y, box):
            continue
        total = weights = 0.0
        first, last = _span(x, box[0], corner[0], source.shape[1])
        top, bottom = _span(y, box[1], corner[1], source.shape[0])
        for row in range(top, bottom):
            row_weight = _overlap(row, y, box[1])
            for column in range(first, last):
                value = source[row - corner[1], column - corner[0]]
                if not math.isnan(value):
                    weight = row_weight * _overlap(column, x, box[0])
                    total += weight * value
                    weights += weight
        if weights >= _weight_needed(box):
            out[cell] = total / weights


@njit(nogil=True, cache=True)
def majority(source: Floats, corner: Corner, across: Floats, down: Floats, box: Box, out: Floats) -> None:
    codes = np.empty(int(box[0] + 2) * int(box[1] + 2), np.float32)
    weights = np.empty(codes.size)
    for cell in range(out.size):
        out[cell] = np.nan
        x, y = across[cell], down[cell]
        if not _may_have_value(source, corner, x, y, box):
            continue
        count = 0
        first, last = _span(x, box[0], corner[0], source.shape[1])
        top, bottom = _span(y, box[1], corner[1], source.shape[0])
        for row in range(top, bottom):
            for column in range(first, last):
                code = source[row - corner[1], column - corner[0]]
                if math.isnan(code):
                    continue
                slot = 0
                while slot < count and codes[slot] != code:
                    slot += 1
                if slot == count:
                    codes[slot], weights[slot] = code, 0.0
                    count += 1
                weights[slot] += _overlap(row, y, box[1]) * _overlap(column, x, box[0])
        if weights[:count].sum() >= _weight_needed(box):
            out[cell] = codes[weights[:count].argmax()]


@njit(forceinline=True)
def _under(source: Floats, corner: Corner, x: float, y: float) -> float:
    column, row = np.floor(x + NUDGE) - corner[0], np.floor(y + NUDGE) - corner[1]
    return source[int(row), int(column)] if 0 <= row < source.shape[0] and 0 <= column < source.shape[1] else np.nan


@njit(forceinline=True)
def _between_four(source: Floats, corner: Corner, x: float, y: float) -> float:
    """The short way to a bilinear value, which is NaN beside a gap or an edge."""
    left, top = np.floor(x - 0.5), np.floor(y - 0.5)
    if not (0 <= top - corner[1] < source.shape[0] - 1 and 0 <= left - corner[0] < source.shape[1] - 1):
        return np.nan
    # Unsigned indexes spare Numba its test for negative ones.
    row, column, one = np.uint64(top - corner[1]), np.uint64(left - corner[0]), np.uint64(1)
    east, south = x - 0.5 - left, y - 0.5 - top
    upper = source[row, column] * (1 - east) + source[row, column + one] * east
    lower = source[row + one, column] * (1 - east) + source[row + one, column + one] * east
    return upper * (1 - south) + lower * south


@njit(forceinline=True)
def _may_have_value(source: Floats, corner: Corner, x: float, y: float, box: Box) -> bool:
    """Interpolation must not grow a layer into its gaps."""
    return not math.isnan(_under(source, corner, x, y) if box[0] * box[1] == 1 else x + y)


@njit(forceinline=True)
def _weight_needed(box: Box) -> float:
    """A coarser cell has a value where the source covers half of it."""
    return NUDGE if box[0] * box[1] == 1 else box[0] * box[1] / 2 - NUDGE


@njit(forceinline=True)
def _span(centre: float, size: float, start: int, length: int) -> tuple[int, int]:
    return max(math.floor(centre - size / 2), start), min(math.ceil(centre + size / 2), start + length)


@njit(forceinline=True)
def _overlap(cell: int, centre: float, size: float) -> float:
    return min(cell + 1.0, centre + size / 2) - max(float(cell), centre - size / 2)
