"""Read bands of a raster as float32, with NaN for every way of saying 'missing'."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from rasterio.io import DatasetReader
from rasterio.windows import Window

from soilnet.core.arrays import Floats
from soilnet.core.grid import Grid

# No covariate is this large. The ends of the float types are, however rounding has changed them.
HUGE = 1e30


@dataclass(frozen=True)
class Band:
    """One band of a file, and how its stored numbers become values."""

    path: Path
    address: str
    """What GDAL opens: the absolute path, or a variable inside the file."""
    index: int
    grid: Grid
    dtype: str
    block_shape: tuple[int, int]
    fills: tuple[float, ...] = ()
    """Stored numbers that mean 'missing'."""
    masked: bool = False
    scale: float = 1.0
    offset: float = 0.0

    @property
    def is_striped(self) -> bool:
        return self.block_shape[1] >= self.grid.width


def read_stored(dataset: DatasetReader, bands: Sequence[Band], window: Window, out: Floats | None = None) -> Floats:
    """The stored numbers of some bands of one file, in one call, so that interleaved bands are decoded once."""
    if out is None:
        out = np.empty((len(bands), window.height, window.width), np.float32)
    dataset.read([band.index for band in bands], window=window, out=out)
    for band, plane in zip(bands, out, strict=True):
        if band.masked:
            np.copyto(plane, np.nan, where=dataset.read_masks(band.index, window=window) == 0)
    return out


def read_values(dataset: DatasetReader, bands: Sequence[Band], window: Window, out: Floats | None = None) -> Floats:
    """The values of some bands of one file, as (band, row, column), in a window that lies inside it."""
    out = read_stored(dataset, bands, window, out)
    for band, plane in zip(bands, out, strict=True):
        decode(plane, band.fills, band.scale, band.offset)
    return out


def decode(stored: Floats, fills: Sequence[float], scale: float = 1.0, offset: float = 0.0) -> Floats:
    """Turn stored float32 numbers into values, in place. Most tiles hold no fill, which their range shows quickly."""
    low, high = np.fmin.reduce(stored, axis=None), np.fmax.reduce(stored, axis=None)
    if low <= -HUGE:
        np.copyto(stored, np.nan, where=stored <= -HUGE)
    if high >= HUGE:
        np.copyto(stored, np.nan, where=stored >= HUGE)
    for fill in fills:
        if abs(fill) < HUGE and low <= np.float32(fill) <= high:
            np.copyto(stored, np.nan, where=stored == np.float32(fill))
    if (scale, offset) != (1.0, 0.0):
        stored[...] = stored * np.float64(scale) + offset
    return stored
