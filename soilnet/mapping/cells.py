"""Move values between a tile's rasters and the blocks in which its mappable cells are scored."""

import numpy as np

from soilnet.core.arrays import Array, Floats, Integers
from soilnet.core.products import Product
from soilnet.network.compiling import kernel
from soilnet.network.vectors import BLOCK, aligned_empty, padded


def mappable(tile: Floats) -> Integers:
    """The cells of (layer, cell) that no layer lacks."""
    return np.flatnonzero(~np.isnan(tile.max(axis=0)))


def gather(tile: Floats, cells: Integers) -> Floats:
    """Blocks of these cells, which rise. The last fills any room that is left."""
    blocks = aligned_empty(padded(len(cells), BLOCK) // BLOCK, len(tile), BLOCK)
    _gather(tile, cells, blocks)
    return blocks


def scatter(values: Array, cells: Integers, product: Product, raster: Array) -> None:
    """Store (block, pattern) in these cells of a flat raster, as the product keeps it."""
    if product.scale != 1:
        values = np.minimum(values * np.float32(1 / product.scale) + np.float32(0.5), np.float32(product.nodata - 1))
    stored = values.astype(raster.dtype, order="C").ravel()[: len(cells)]
    unbroken = cells[-1] - cells[0] == len(cells) - 1
    raster[slice(cells[0], cells[-1] + 1) if unbroken else cells] = stored


@kernel
def _gather(tile: Floats, cells: Integers, blocks: Floats) -> None:
    for layer in range(len(tile)):
        for block in range(len(blocks)):
            for pattern in range(BLOCK):
                blocks[block, layer, pattern] = tile[layer, cells[min(block * BLOCK + pattern, len(cells) - 1)]]
