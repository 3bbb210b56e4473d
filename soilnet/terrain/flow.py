"""Where water goes. It needs the whole DEM at once, so it alone is done in memory."""

import math
from dataclasses import dataclass

import numpy as np
import pyflwdir
from numba import njit

from soilnet.core.arrays import Flags, Floats, Integers

# The D8 code of each neighbour, as it lies around the cell.
D8 = np.array([[32, 64, 128], [16, 0, 1], [8, 4, 2]], np.uint8)


@dataclass(frozen=True)
class Flow:
    catchment: Floats
    """The area that drains through each cell, its own included, in square metres."""
    height_above_drainage: Floats


def route(elevation: Floats, widths: Floats, heights: Floats, drainage_area: float) -> Flow:
    """pyflwdir fills the hollows and finds a way over them and the flats. Channels begin at `drainage_area`."""
    filled, directions = pyflwdir.fill_depressions(elevation, nodata=np.nan)
    areas = elevation * 0 + (widths * heights).astype(np.float32)[:, None]
    if not directions[~np.isnan(elevation)].any():  # every cell is an outlet, and pyflwdir has no network to order
        return Flow(areas, areas * 0)
    # Filling adds a difference back to each cell, and the rounding of that leaves a lake not quite level.
    network = pyflwdir.from_array(directions, ftype="d8", check_ftype=False)
    _level(filled.ravel(), elevation.ravel(), network.idxs_seq, network.idxs_ds)
    uphill = network.idxs_seq[np.argsort(filled.ravel()[network.idxs_seq], kind="stable")]
    catchment = areas.copy()
    _spread(filled, uphill, network.idxs_ds, widths, heights, catchment, directions)
    del uphill, network
    network = pyflwdir.from_array(directions, ftype="d8", check_ftype=False)
    channels, water_level = network.accuflux(areas) >= drainage_area, filled.copy()
    _carry_up(water_level.ravel(), channels.ravel(), network.idxs_seq, network.idxs_ds)
    return Flow(catchment, np.subtract(filled, water_level, out=filled))


@njit(nogil=True, cache=True)
def _level(filled: Floats, elevation: Floats, uphill: Integers, downstream: Integers) -> None:
    for cell in uphill:
        filled[cell] = max(elevation[cell], filled[downstream[cell]])


@njit(nogil=True, cache=True)
def _carry_up(level: Floats, channels: Flags, uphill: Integers, downstream: Integers) -> None:
    """Give each cell the level of the channel that it drains to. pyflwdir's own `hand` is not compiled."""
    for cell in uphill:
        if not channels[cell]:
            level[cell] = level[downstream[cell]]


@njit(nogil=True, cache=True, error_model="numpy")
def _spread(
    z: Floats, uphill: Integers, downstream: Integers, widths: Floats, heights: Floats, area: Floats, d8: Integers
) -> None:
    """Pass each cell's area to all lower neighbours by their gradients (Freeman 1991), and point it at the steepest.

    pyflwdir points a cell at its lowest neighbour, which on any even slope is a diagonal one. Wetness from that
    would be striped at 45 degrees.
    """
    shares = np.empty((3, 3))
    for cell in uphill[::-1]:
        row, column = cell // z.shape[1], cell % z.shape[1]
        total = steepest = 0.0
        for i in range(-1, 2):
            for j in range(-1, 2):
                shares[i + 1, j + 1] = 0.0
                inside = 0 <= row + i < z.shape[0] and 0 <= column + j < z.shape[1]
                drop = z[row, column] - z[row + i, column + j] if inside else 0.0
                if drop > 0:
                    share = (drop / math.sqrt((i * heights[row]) ** 2 + (j * widths[row]) ** 2)) ** 1.1
                    shares[i + 1, j + 1], total = share, total + share
                    if share > steepest:
                        steepest, d8[row, column] = share, D8[i + 1, j + 1]
        for i in range(-1, 2):
            for j in range(-1, 2):
                if shares[i + 1, j + 1] > 0:
                    area[row + i, column + j] += area[row, column] * shares[i + 1, j + 1] / total
        if total == 0 and downstream[cell] != cell:
            area.flat[downstream[cell]] += area[row, column]
