"""Cut cells into the compressed blocks of a GeoTIFF, and shrink them for its overviews."""

import numpy as np
from isal import isal_zlib

from soilnet.core.arrays import Array, Flags
from soilnet.core.grid import Grid
from soilnet.core.products import Product, Ramp

BLOCK = 256
# Steps of four add a fifteenth to the work, where steps of two add a third. Each factor divides the block, so a
# tile's overviews need no cell from another tile.
STEP = 4
FACTORS = (4, 16, 64, 256)
FITS_A_SCREEN = 512


def overview_factors(grid: Grid) -> tuple[int, ...]:
    """Overviews are added until one fits a screen."""
    return tuple(factor for factor in FACTORS if max(grid.shape) * STEP > FITS_A_SCREEN * factor)


def whole_blocks(cells: int) -> int:
    """Round a length up to a multiple of the block."""
    return -(-cells // BLOCK) * BLOCK


def compressed_blocks(cells: Array) -> list[bytes]:
    """DEFLATE each block of an array whose sides are whole blocks, row by row. ISA-L releases the GIL."""
    return [
        isal_zlib.compress(np.ascontiguousarray(cells[row : row + BLOCK, column : column + BLOCK]).data, 1)
        for row in range(0, cells.shape[0], BLOCK)
        for column in range(0, cells.shape[1], BLOCK)
    ]


def overviews(cells: Array, product: Product, count: int) -> list[Array]:
    """The first `count` overviews: means of the cells that have data or, for categories, one cell."""
    if not count or not isinstance(product.style, Ramp):
        return [cells[::factor, ::factor] for factor in FACTORS[:count]]
    missing = _missing(cells, product.nodata)
    sums, counts = cells, None
    if missing.any():
        sums, counts = np.where(missing, 0, cells), (~missing).view(np.uint8)
    levels = []
    for factor in FACTORS[:count]:
        sums = _sum_squares(sums)
        counts = None if counts is None else _sum_squares(counts)
        means = sums / (factor**2 if counts is None else np.maximum(counts, 1))
        level = (means if cells.dtype.kind == "f" else np.rint(means)).astype(cells.dtype)
        if counts is not None:
            level[counts == 0] = product.nodata
        levels.append(level)
    return levels


def _missing(cells: Array, nodata: float) -> Flags:
    return np.isnan(cells) if np.isnan(nodata) else cells == cells.dtype.type(nodata)


def _sum_squares(cells: Array) -> Array:
    """Sum each square of four by four. Slices are many times quicker than a sum over short axes."""
    wide = np.uint16 if cells.dtype == np.uint8 else np.float64
    rows = cells.reshape(-1, STEP, cells.shape[1]).sum(axis=1, dtype=wide)
    return rows[:, 0::4] + rows[:, 1::4] + rows[:, 2::4] + rows[:, 3::4]
