"""The shape of the ground at each cell, from its nearest neighbours.

Each kernel takes elevations with a rim of `RIM` cells, NaN where missing or off the grid, and the width and height in
metres of the cells of each inner row. Where neighbours are missing it uses one-sided differences of the others, so a
plane keeps its slope up to the last cell.
"""

import math

import numpy as np
from numba import njit

from soilnet.core.arrays import Floats

RIM = 2


@njit(nogil=True, cache=True, error_model="numpy")
def gradient(z: Floats, widths: Floats, heights: Floats) -> tuple[Floats, Floats]:
    """Horn's (1981) rise a metre, towards the next column and towards the next row."""
    shape = z.shape[0] - 2 * RIM, z.shape[1] - 2 * RIM
    across, down = np.empty(shape, np.float32), np.empty(shape, np.float32)
    for row in range(shape[0]):
        r = row + RIM
        a, b, c = z[r - 1, RIM - 1 :], z[r, RIM - 1 :], z[r + 1, RIM - 1 :]
        per_width, per_height = np.float32(0.125 / widths[row]), np.float32(0.125 / heights[row])
        # No branch here, so that it runs on vectors; the few cells beside a gap are done again below.
        for n in range(shape[1]):
            middle = b[n + 2] - b[n]
            across[row, n] = ((a[n + 2] - a[n]) + (c[n + 2] - c[n]) + (middle + middle)) * per_width
        for n in range(shape[1]):
            middle = c[n + 1] - a[n + 1]
            down[row, n] = ((c[n] - a[n]) + (c[n + 2] - a[n + 2]) + (middle + middle)) * per_height
        for n in range(shape[1]):
            if math.isnan(b[n + 1]):
                across[row, n] = down[row, n] = np.nan
            elif math.isnan(across[row, n] + down[row, n]):
                across[row, n] = _rise_beside_gap(z, r, n + RIM, 0, 1) / widths[row]
                down[row, n] = _rise_beside_gap(z, r, n + RIM, 1, 0) / heights[row]
    return across, down


@njit(nogil=True, cache=True, error_model="numpy")
def curvatures(z: Floats, widths: Floats, heights: Floats, across: Floats, down: Floats) -> tuple[Floats, Floats]:
    """The curvature of the contour and of the line of steepest descent, in 1/m: positive if convex, 0 on flats."""
    plan, profile = np.zeros_like(across), np.zeros_like(across)
    for row in range(across.shape[0]):
        # Plan curvature has no bound as the slope vanishes, but no grid can show a bend tighter than its cell.
        tightest = 1 / min(widths[row], heights[row])
        for column in range(across.shape[1]):
            p, q, r, c = np.float64(across[row, column]), np.float64(down[row, column]), row + RIM, column + RIM
            steepness = p * p + q * q
            if math.isnan(steepness):
                plan[row, column] = profile[row, column] = np.nan
            elif steepness > 0:
                xx, yy = _bend(z, r, c, 0, 1) / widths[row] ** 2, _bend(z, r, c, 1, 0) / heights[row] ** 2
                twist = 2 * p * q * _twist(z, r, c) / (widths[row] * heights[row])
                contour = -(xx * q * q - twist + yy * p * p) / (steepness * math.sqrt(steepness))
                plan[row, column] = min(max(contour, -tightest), tightest)
                stretch = (1 + steepness) * math.sqrt(1 + steepness)
                profile[row, column] = -(xx * p * p + twist + yy * q * q) / (steepness * stretch)
    return plan, profile


@njit(nogil=True, cache=True)
def ruggedness(z: Floats, widths: Floats, heights: Floats, across: Floats, down: Floats) -> Floats:
    """Riley's (1999) index: the root of the summed squares of the differences from the eight neighbours."""
    index = np.empty_like(across)
    for row in range(across.shape[0]):
        for column in range(across.shape[1]):
            total = 0.0
            for i in range(-1, 2):
                for j in range(-1, 2):
                    step = z[row + RIM + i, column + RIM + j] - z[row + RIM, column + RIM]
                    if math.isnan(step):
                        step = j * widths[row] * across[row, column] + i * heights[row] * down[row, column]
                    total += step * step
            index[row, column] = math.sqrt(total)
    return index


@njit(nogil=True, cache=True)
def _rise(z: Floats, r: int, c: int, i: int, j: int) -> float:
    """The rise a step of (i, j), from any two of the three cells in line."""
    rise = (z[r + i, c + j] - z[r - i, c - j]) / 2
    if math.isnan(rise):
        rise = z[r + i, c + j] - z[r, c]
    return z[r, c] - z[r - i, c - j] if math.isnan(rise) else rise


@njit(nogil=True, cache=True)
def _rise_beside_gap(z: Floats, r: int, c: int, i: int, j: int) -> float:
    """Horn's mean of three parallel lines; failing that, the middle one; failing that, the others."""
    before, middle, after = _rise(z, r - j, c - i, i, j), _rise(z, r, c, i, j), _rise(z, r + j, c + i, i, j)
    for rise in ((before + 2 * middle + after) / 4, middle, (before + after) / 2, before, after):
        if not math.isnan(rise):
            return rise
    return 0.0


@njit(nogil=True, cache=True)
def _bend(z: Floats, r: int, c: int, i: int, j: int) -> float:
    """The second difference along (i, j), at this cell or else at the one beside it."""
    for shift in (0, 1, -1):
        a, b = r + shift * i, c + shift * j
        bend = (z[a + i, b + j] - z[a, b]) + (z[a - i, b - j] - z[a, b])
        if not math.isnan(bend):
            return bend
    return 0.0


@njit(nogil=True, cache=True)
def _twist(z: Floats, r: int, c: int) -> float:
    """The mixed difference, as a mean over the complete squares of four cells that meet here."""
    total, count = 0.0, 0
    for a in range(r - 1, r + 1):
        for b in range(c - 1, c + 1):
            twist = (z[a + 1, b + 1] - z[a + 1, b]) - (z[a, b + 1] - z[a, b])
            if not math.isnan(twist):
                total, count = total + twist, count + 1
    return total / max(count, 1)
