"""The tiles of a job: how each becomes a shard, and how the shards give back each raster's blocks."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from pathlib import Path

import numpy as np
from rasterio.windows import Window

from soilnet.core.arrays import Array, Floats
from soilnet.core.grid import Grid
from soilnet.core.products import Product
from soilnet.rasters.blocks import BLOCK, compressed_blocks, overview_factors, overviews, whole_blocks
from soilnet.rasters.shards import is_whole, read_parts, write_shard

Job = Callable[[Window], tuple[Sequence[Array], Array]]
"""Gives one array a product for a window, and a vector of totals. Safe to call from many threads, and picklable."""


@dataclass(frozen=True)
class Tiling:
    """A shard's parts are the tile's totals and then, for each product, its raw overviews and compressed blocks."""

    grid: Grid
    products: tuple[Product, ...]
    window_shape: tuple[int, int]
    """The most that the job is asked for at once. A tile is this, rounded up to whole blocks."""
    shards: Path

    @property
    def shape(self) -> tuple[int, int]:
        return whole_blocks(self.window_shape[0]), whole_blocks(self.window_shape[1])

    @property
    def factors(self) -> tuple[int, ...]:
        return overview_factors(self.grid)

    @cached_property
    def tiles(self) -> list[Window]:
        return self.grid.tiles(*self.shape)

    def is_done(self, tile: Window) -> bool:
        return is_whole(self._shard(tile))

    def totals(self, tile: Window) -> Floats:
        return np.frombuffer(read_parts(self._shard(tile), 0, 1)[0], np.float64)

    def run(self, job: Job, tile: Window) -> None:
        """Compute a tile and write its shard."""
        rasters, totals = self._compute(job, tile)
        parts = [totals.tobytes()]
        for product in self.products:
            cells = rasters.pop(0)  # so that a wide tile is not held twice
            parts += [level.tobytes() for level in overviews(cells, product, len(self.factors))]
            parts += compressed_blocks(cells)
        write_shard(self._shard(tile), parts)

    def blocks(self, index: int) -> Iterator[bytes]:
        """A product's compressed blocks, in the order of a TIFF."""
        for tiles in self._rows():
            row = [self._read(tile, index, len(self.factors), _block_count(tile)) for tile in tiles]
            for block_row in range(whole_blocks(tiles[0].height) // BLOCK):
                for tile, blocks in zip(tiles, row, strict=True):
                    across = whole_blocks(tile.width) // BLOCK
                    yield from blocks[block_row * across : (block_row + 1) * across]

    def overview_blocks(self, index: int, level: int) -> Iterator[bytes]:
        """The same for one of its overviews, each block of which draws on several tiles."""
        product, factor = self.products[index], self.factors[level]
        waiting = np.empty((0, whole_blocks(self.grid.width) // factor), product.dtype)
        for tiles in self._rows():
            pieces = [np.frombuffer(self._read(tile, index, level, 1)[0], product.dtype) for tile in tiles]
            height = whole_blocks(tiles[0].height) // factor
            waiting = np.vstack([waiting, np.hstack([piece.reshape(height, -1) for piece in pieces])])
            is_last = tiles[0].row_off + tiles[0].height == self.grid.height
            ready, waiting = np.split(waiting, [len(waiting) if is_last else len(waiting) // BLOCK * BLOCK])
            padding = [(0, whole_blocks(side) - side) for side in ready.shape]
            yield from compressed_blocks(np.pad(ready, padding))

    def _compute(self, job: Job, tile: Window) -> tuple[list[Array], Floats]:
        shape = whole_blocks(tile.height), whole_blocks(tile.width)
        rasters = [np.full(shape, product.nodata, product.dtype) for product in self.products]
        totals = []
        for part in replace(self.grid, height=tile.height, width=tile.width).tiles(*self.window_shape):
            arrays, sums = job(
                Window(tile.col_off + part.col_off, tile.row_off + part.row_off, part.width, part.height)
            )
            for raster, array in zip(rasters, arrays, strict=True):
                raster[part.toslices()] = array
            totals.append(sums)
        return rasters, np.sum(totals, axis=0, dtype=np.float64)

    def _rows(self) -> Iterator[list[Window]]:
        for _, tiles in groupby(self.tiles, key=lambda tile: tile.row_off):
            yield list(tiles)

    def _read(self, tile: Window, index: int, first: int, count: int) -> list[bytes]:
        parts_a_product = len(self.factors) + _block_count(tile)
        return read_parts(self._shard(tile), 1 + index * parts_a_product + first, count)

    def _shard(self, tile: Window) -> Path:
        return self.shards / f"{tile.row_off}_{tile.col_off}_{tile.height}_{tile.width}.shard"


def _block_count(tile: Window) -> int:
    return whole_blocks(tile.height) * whole_blocks(tile.width) // BLOCK**2
