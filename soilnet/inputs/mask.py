"""The polygons that a map keeps to."""

import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import ceil, floor
from pathlib import Path

import numpy as np
import shapely
from rasterio.features import rasterize
from rasterio.transform import Affine
from rasterio.windows import Window

from soilnet.core.arrays import Array, Flags
from soilnet.core.errors import DataError
from soilnet.core.grid import Grid
from soilnet.inputs.map_grid import cut
from soilnet.inputs.wording import extent

BLOCK = 256

# rasterize changes the filters of `warnings`, which belong to the whole process.
_drawing = threading.Lock()


@dataclass(frozen=True)
class Mask:
    """A cell is inside if its centre is. Polygons are drawn on fixed blocks, so no answer depends on the window."""

    polygons: Array
    """In columns and rows of the map."""
    boxes: Array
    _blocks: dict[tuple[int, int], Array | bool] = field(default_factory=dict, repr=False)

    def __reduce__(self) -> tuple[type, tuple[Array, Array]]:
        return Mask, (self.polygons, self.boxes)

    def inside(self, window: Window) -> Flags:
        result = np.empty((window.height, window.width), bool)
        for row, rows, block_rows in _pieces(window.row_off, window.height):
            for column, columns, block_columns in _pieces(window.col_off, window.width):
                result[rows, columns] = self._block(row, column)[block_rows, block_columns]
        return result

    def holds(self, rows: Array, columns: Array) -> Flags:
        """Whether each of these cells is inside."""
        blocks, which = np.unique(np.stack([rows, columns], 1) // BLOCK, axis=0, return_inverse=True)
        result = np.empty(len(rows), bool)
        for at, (row, column) in enumerate(blocks.tolist()):
            chosen = which == at
            result[chosen] = self._block(row, column)[rows[chosen] % BLOCK, columns[chosen] % BLOCK]
        return result

    def _block(self, row: int, column: int) -> Flags:
        if (row, column) not in self._blocks:
            drawn = self._draw(row * BLOCK, column * BLOCK)
            self._blocks[row, column] = bool(drawn[0, 0]) if drawn.min() == drawn.max() else np.packbits(drawn, axis=1)
        kept = self._blocks[row, column]
        return (
            np.broadcast_to(kept, (BLOCK, BLOCK)) if isinstance(kept, bool) else np.unpackbits(kept, axis=1).view(bool)
        )

    def _draw(self, top: int, left: int) -> Array:
        low, high = np.array([left, top]) - 1, np.array([left, top]) + BLOCK + 1
        near = (self.boxes[:, :2] < high).all(axis=1) & (self.boxes[:, 2:] > low).all(axis=1)
        with _drawing:
            pieces = [piece for piece in shapely.clip_by_rect(self.polygons[near], *low, *high) if piece.area > 0]
            if not pieces:
                return np.zeros((1, 1), np.uint8)
            # The margin keeps the transform from being the identity, which GDAL takes for none.
            frame = Affine.translation(left - 1, top - 1)
            return rasterize(pieces, (BLOCK + 1, BLOCK + 1), transform=frame, dtype="uint8")[1:, 1:]


def read_mask(path: Path, grid: Grid, crop: bool) -> tuple[Mask, Grid]:
    """The mask, and the grid that it is drawn on: with `crop`, the part of the grid that it reaches."""
    from soilnet.inputs.vectors import in_cells, read_polygons, to_crs

    shapes = read_polygons(path)
    polygons = in_cells(to_crs(shapes, grid, path), grid)
    polygons = polygons[np.isfinite(shapely.bounds(polygons)).all(axis=1)]
    polygons = polygons[shapely.intersects(polygons, shapely.box(0, 0, grid.width, grid.height))]
    left, top, right, bottom = shapely.total_bounds(polygons) if len(polygons) else np.zeros(4)
    left, top = max(floor(left + 1e-6), 0), max(floor(top + 1e-6), 0)
    right, bottom = min(ceil(right - 1e-6), grid.width), min(ceil(bottom - 1e-6), grid.height)
    if right <= left or bottom <= top:
        raise DataError(
            f"The mask {path} lies off the map. Check its CRS.\n  mask: {extent(shapes.total_bounds, shapes.crs)}\n"
            f"  map: {extent(grid.bounds, grid.crs)}"
        )
    if crop:
        grid = cut(grid, Window(left, top, right - left, bottom - top))
        polygons = shapely.transform(polygons, lambda points: points - [left, top])
    return Mask(polygons, shapely.bounds(polygons)), grid


def _pieces(start: int, length: int) -> Iterator[tuple[int, slice, slice]]:
    """Each block that a run of cells crosses, with the shared part as a slice of the run and of the block."""
    for block in range(start // BLOCK, (start + length - 1) // BLOCK + 1):
        first, last = max(start, block * BLOCK), min(start + length, (block + 1) * BLOCK)
        yield block, slice(first - start, last - start), slice(first - block * BLOCK, last - block * BLOCK)
