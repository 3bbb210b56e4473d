"""The cells of a map, and their size on the ground."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import pyproj
from rasterio.crs import CRS
from rasterio.transform import Affine, array_bounds
from rasterio.windows import Window

from soilnet.core.arrays import Array, Floats, Integers

# National grids and UTM zones are true to well within this; Web Mercator is not.
SCALE_TOLERANCE = 0.01


@dataclass(frozen=True)
class Grid:
    """A raster's shape, transform and CRS. Without a CRS, its units are taken for metres."""

    height: int
    width: int
    transform: Affine
    crs: CRS | None

    @property
    def shape(self) -> tuple[int, int]:
        return self.height, self.width

    @property
    def size(self) -> int:
        return self.height * self.width

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        """West, south, east and north."""
        return array_bounds(self.height, self.width, self.transform)

    @property
    def window(self) -> Window:
        return Window(0, 0, self.width, self.height)

    def tiles(self, height: int, width: int) -> list[Window]:
        """Windows that cover the grid, row by row."""
        return [
            Window(column, row, min(width, self.width - column), min(height, self.height - row))
            for row in range(0, self.height, height)
            for column in range(0, self.width, width)
        ]

    def centres(self, rows: Array, columns: Array) -> tuple[Floats, Floats]:
        """The x and y of cell centres, in the grid's CRS."""
        return _apply(self.transform, np.asarray(columns) + 0.5, np.asarray(rows) + 0.5)

    def cells(self, x: Array, y: Array) -> tuple[Integers, Integers]:
        """The row and column that hold each point; both are -1 off the grid."""
        columns, rows = np.floor(_apply(~self.transform, np.asarray(x, float), np.asarray(y, float)))
        inside = (rows >= 0) & (rows < self.height) & (columns >= 0) & (columns < self.width)
        return np.where(inside, rows, -1).astype(np.int64), np.where(inside, columns, -1).astype(np.int64)

    def cell_sides(self, rows: Array) -> tuple[Floats, Floats]:
        """The width and height on the ground, in metres, of the cells in each of these rows."""
        if self.metres_per_unit is None:
            return self._geodesic_sides(rows)
        width, height = np.multiply(self._nominal_sides, self.metres_per_unit)
        return np.full(np.shape(rows), width), np.full(np.shape(rows), height)

    def cell_areas(self, rows: Array) -> Floats:
        """Square metres of a cell in each of these rows."""
        if self.crs is not None and self.crs.is_projected and self._is_equal_area:
            return np.full(np.shape(rows), abs(self.transform.determinant) * self.crs.linear_units_factor[1] ** 2)
        return np.multiply(*self.cell_sides(rows))

    @cached_property
    def cell_size(self) -> float:
        """The side in metres of a square as large as the middle cell."""
        return float(np.sqrt(self.cell_areas(np.array([self.height // 2]))[0]))

    @cached_property
    def metres_per_unit(self) -> float | None:
        """The length of the CRS's unit, or None where coordinates are no measure of ground distance."""
        if self.crs is None or not (self.crs.is_geographic or self.crs.is_projected):
            return 1.0
        if self.crs.is_geographic:
            return None
        unit = self.crs.linear_units_factor[1]
        # A grid that cannot be placed on the ellipsoid gives NaN here, and keeps its nominal unit.
        return None if (np.abs(self._scales - 1) > SCALE_TOLERANCE).any() else float(unit)

    def longitudes_latitudes(self, rows: Array, columns: Array) -> tuple[Floats, Floats]:
        """Degrees east and north of cell centres, for a grid that has a CRS."""
        assert self.crs is not None
        return transformer(self.crs.to_wkt(), "EPSG:4326").transform(*self.centres(rows, columns))

    @property
    def _nominal_sides(self) -> tuple[float, float]:
        t = self.transform
        return float(np.hypot(t.a, t.d)), float(np.hypot(t.b, t.e))

    @cached_property
    def _scales(self) -> Floats:
        """Ground length over projected length, across and down, in the first, middle and last row."""
        assert self.crs is not None
        nominal = np.multiply(self._nominal_sides, self.crs.linear_units_factor[1])
        return np.array(self._geodesic_sides(np.array([0, self.height // 2, self.height - 1]))) / nominal[:, None]

    @property
    def _is_equal_area(self) -> bool:
        return bool((np.abs(self._scales.prod(axis=0) - 1) < SCALE_TOLERANCE).all())

    def _geodesic_sides(self, rows: Array) -> tuple[Floats, Floats]:
        across = np.array([-0.5, 0.5, 0, 0])[:, None] + np.full(np.size(rows), self.width // 2)
        down = np.array([0, 0, -0.5, 0.5])[:, None] + np.ravel(rows)
        east, north = self.longitudes_latitudes(down, across)
        lengths = pyproj.Geod(ellps="WGS84").inv(east[::2], north[::2], east[1::2], north[1::2])[2]
        return lengths[0].reshape(np.shape(rows)), lengths[1].reshape(np.shape(rows))


@lru_cache(maxsize=64)
def transformer(source: str, destination: str) -> pyproj.Transformer:
    """From x and y in one CRS to those in another. PROJ is slow to find one."""
    return pyproj.Transformer.from_crs(source, destination, always_xy=True)


def _apply(t: Affine, x: Array, y: Array) -> tuple[Floats, Floats]:
    return t.a * x + t.b * y + t.c, t.d * x + t.e * y + t.f
