"""Read the bands of one file on the grid of a map."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from rasterio.io import DatasetReader
from rasterio.windows import Window

from soilnet.core.arrays import Floats
from soilnet.core.covariates import FLAT
from soilnet.rasters.bands import Band, read_values
from soilnet.rasters.placement import Placement

Method = Literal["none", "nearest", "majority", "bilinear", "average", "circular"]

# A tile of a coarse map can cover any number of source cells; they are read this many at a time.
SOURCE_VALUES = 1 << 22


@dataclass(frozen=True)
class AlignedFile:
    """Bands of one file, each with its way onto the map's grid."""

    bands: tuple[Band, ...]
    methods: tuple[Method, ...]
    placement: Placement

    @property
    def address(self) -> str:
        return self.bands[0].address

    def copy(self, dataset: DatasetReader, window: Window, out: Floats) -> None:
        """Fill `out` from a file whose cells are the map's."""
        assert self.placement.shift is not None
        top, left = window.row_off + self.placement.shift[0], window.col_off + self.placement.shift[1]
        inside = self._clip(top, left, top + window.height, left + window.width)
        if (inside.height, inside.width) == (window.height, window.width):
            read_values(dataset, self.bands, inside, out)
            return
        out.fill(np.nan)
        if inside.height and inside.width:
            row, column = inside.row_off - top, inside.col_off - left
            out[:, row : row + inside.height, column : column + inside.width] = read_values(dataset, self.bands, inside)

    def resample(self, dataset: DatasetReader, across: Floats, down: Floats) -> Floats:
        """(band, position): the values at these positions in the file, which run along the first axis."""
        box = self.placement.footprint
        needed = self._around(across, down)
        if needed.height * needed.width * len(self.bands) > SOURCE_VALUES and across.size > 1:
            axis = int(across.shape[1] > across.shape[0])
            halves = zip(np.array_split(across, 2, axis), np.array_split(down, 2, axis), strict=True)
            return np.concatenate([self.resample(dataset, *half) for half in halves], axis + 1)
        out = np.full((len(self.bands), *across.shape), np.nan, np.float32)
        if needed.height and needed.width:
            where = (needed.col_off, needed.row_off), across.ravel(), down.ravel(), box
            for method, source, plane in zip(self.methods, read_values(dataset, self.bands, needed), out, strict=True):
                _kernel(method)(source, *where, plane.reshape(-1))
        return out

    def _around(self, across: Floats, down: Floats) -> Window:
        extremes = [(np.fmin.reduce(axis, None), np.fmax.reduce(axis, None)) for axis in (across, down)]
        if np.isnan(extremes).any():
            return Window(0, 0, 0, 0)
        reach = np.divide(self.placement.footprint, 2) + 1
        (left, right), (top, bottom) = np.floor(extremes + reach[:, None] * [-1, 1])
        return self._clip(int(top), int(left), int(bottom), int(right))

    def _clip(self, top: int, left: int, bottom: int, right: int) -> Window:
        height, width = self.placement.source.shape
        top, left = max(top, 0), max(left, 0)
        return Window(left, top, max(min(right, width) - left, 0), max(min(bottom, height) - top, 0))


def _kernel(method: Method) -> Callable[..., None]:
    # Numba takes half a second to import, which a stack on one grid never needs.
    from soilnet.rasters.resampling import majority, mean, nearest

    def mean_direction(degrees: Floats, *where_and_out: Floats) -> None:
        *where, out = where_and_out
        radians, north, sloping = np.radians(degrees), np.empty_like(out), degrees != FLAT
        mean(np.sin(radians) * sloping, *where, out)
        mean(np.cos(radians) * sloping, *where, north)
        out[:] = np.where((out == 0) & (north == 0), FLAT, np.degrees(np.arctan2(out, north)) % 360)

    return {"nearest": nearest, "majority": majority, "circular": mean_direction}.get(method, mean)
