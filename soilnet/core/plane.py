"""The flat frame, in metres, in which distances between samples and cells are measured."""

from dataclasses import dataclass

import numpy as np
import pyproj

from soilnet.core.arrays import Array, Floats
from soilnet.core.grid import Grid, transformer


@dataclass(frozen=True)
class Plane:
    """A grid's own CRS where that is true to scale, and otherwise an equidistant projection about its middle."""

    wkt: str | None
    metres_per_unit: float

    @classmethod
    def of(cls, grid: Grid) -> "Plane":
        if grid.metres_per_unit is not None:
            return cls(None if grid.crs is None else grid.crs.to_wkt(), grid.metres_per_unit)
        east, north = grid.longitudes_latitudes(np.array([grid.height // 2]), np.array([grid.width // 2]))
        return cls(pyproj.CRS(proj="aeqd", lon_0=float(east[0]), lat_0=float(north[0]), datum="WGS84").to_wkt(), 1.0)

    def positions(self, grid: Grid, rows: Array, columns: Array) -> Floats:
        """The centres of a grid's cells as rows of x and y. A grid without a CRS is taken to be in the plane's."""
        x, y = grid.centres(rows, columns)
        if self.wkt is not None and grid.crs is not None and (source := grid.crs.to_wkt()) != self.wkt:
            x, y = transformer(source, self.wkt).transform(x, y)
        return np.stack([x, y], axis=-1) * self.metres_per_unit
