"""An order of a grid's blocks in which any first few are spread over all of it."""

from collections.abc import Iterator

import numpy as np
from rasterio.windows import Window

from soilnet.core.arrays import Array, Floats

BLOCK = 256
# Steps of 1/p and 1/p², where p³ = p + 1, fill a square more evenly than any other pair known.
PLASTIC = 1.324717957244746


def spread_points(turns: Array) -> tuple[Floats, Floats]:
    """These points of an endless sequence that fills the unit square evenly."""
    return (0.5 + turns / PLASTIC) % 1, (0.5 + turns / PLASTIC**2) % 1


def spread_blocks(height: int, width: int) -> Iterator[Window]:
    """Each block once. The order depends on the shape alone, so a raster's format never changes what is looked at."""
    down, across = -(-height // BLOCK), -(-width // BLOCK)
    waiting = np.ones((down, across), bool)
    start, batch = 0, 1024
    while waiting.any():
        y, x = spread_points(np.arange(start, start + batch))
        rows, columns = (y * down).astype(int), (x * across).astype(int)
        fresh = waiting[rows, columns]
        for row, column in zip(rows[fresh].tolist(), columns[fresh].tolist(), strict=True):
            if waiting[row, column]:
                waiting[row, column] = False
                top, left = row * BLOCK, column * BLOCK
                yield Window(left, top, min(BLOCK, width - left), min(BLOCK, height - top))
        start, batch = start + batch, min(2 * batch, 1 << 20)
