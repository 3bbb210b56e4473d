"""Topographic position: how far a cell stands above the ground around it.

In a whole window that is its height less the mean of the others. In a window cut by an edge or a gap the mean would lie
up or down the slope, so the plane fitted to the remaining cells stands in for it.
"""

import math

import numpy as np
from numba import njit

from soilnet.core.arrays import Floats, Integers

# Sums of whole numbers are exact, so a cell's value does not depend on where its tile begins.
STEPS_A_METRE = 2.0**14
BLOCK = 256


def positions(z: Floats, rim: int, reaches: Integers) -> Floats:
    """One layer for each window, given as the rows and columns that it reaches each way, at most `rim`."""
    result = np.empty((len(reaches), z.shape[0] - 2 * rim, z.shape[1] - 2 * rim), np.float32)
    for left in range(0, result.shape[2], BLOCK):
        block = np.ascontiguousarray(z[:, left : left + BLOCK + 2 * rim])
        sums = _running_sums(block)
        for layer, (rows, columns) in zip(result, reaches, strict=True):
            layer[:, left : left + BLOCK] = _position(block, sums, rim, rows, columns)
    return result


@njit(nogil=True, cache=True)
def _running_sums(z: Floats) -> Integers:
    """Summed-area tables of 1, z, x, y, xx, xy, yy, xz and yz over the cells that have data."""
    sums = np.zeros((9, z.shape[0] + 1, z.shape[1] + 1), np.int64)
    for y in range(z.shape[0]):
        along = np.zeros(9, np.int64)
        for x in range(z.shape[1]):
            if not math.isnan(z[y, x]):
                h = round(z[y, x] * STEPS_A_METRE)
                for k, term in enumerate((1, h, x, y, x * x, x * y, y * y, x * h, y * h)):
                    along[k] += term
            for k in range(9):
                sums[k, y + 1, x + 1] = sums[k, y, x + 1] + along[k]
    return sums


@njit(nogil=True, cache=True, error_model="numpy")
def _position(z: Floats, sums: Integers, rim: int, rows: int, columns: int) -> Floats:
    result = np.full((z.shape[0] - 2 * rim, z.shape[1] - 2 * rim), np.nan, np.float32)
    whole, window = (2 * rows + 1) * (2 * columns + 1), np.empty(9, np.int64)
    for y in range(rim, z.shape[0] - rim):
        for x in range(rim, z.shape[1] - rim):
            if math.isnan(z[y, x]):
                continue
            top, bottom, left, right = y - rows, y + rows + 1, x - columns, x + columns + 1
            for k in range(9):
                window[k] = sums[k, bottom, right] - sums[k, bottom, left] - sums[k, top, right] + sums[k, top, left]
                if k == 1 and window[0] == whole:
                    break
            count, h = window[0], round(z[y, x] * STEPS_A_METRE)
            tilt = 0.0 if count == whole else _tilt(window, x, y)
            result[y - rim, x - rim] = (count * h - window[1] - tilt) / (max(count - 1, 1) * STEPS_A_METRE)
    return result


@njit(nogil=True, cache=True, error_model="numpy")
def _tilt(window: Integers, x: int, y: int) -> float:
    """The rise of the least-squares plane from the centroid of a window's cells to (x, y), times their number."""
    n, sz, sx, sy = window[0], window[1], window[2], window[3]
    # The small addition keeps the plane level across cells that all lie in one line.
    xx, yy = (n * window[4] - sx * sx) + 1e-6 * n, (n * window[6] - sy * sy) + 1e-6 * n
    xy, xz, yz = float(n * window[5] - sx * sy), float(n * window[7] - sx * sz), float(n * window[8] - sy * sz)
    return ((xz * yy - yz * xy) * (n * x - sx) + (yz * xx - xz * xy) * (n * y - sy)) / (xx * yy - xy * xy)
