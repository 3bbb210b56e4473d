"""A tile of a DEM to a tile of each terrain layer."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from rasterio.windows import Window

from soilnet.core.arrays import Floats, Integers
from soilnet.core.covariates import Covariates
from soilnet.core.grid import Grid
from soilnet.terrain import position, surface
from soilnet.terrain.settings import POSITION_RADII

if TYPE_CHECKING:
    from soilnet.terrain.flow import Flow

# Wetness divides by the gradient, so level ground is given this one: a metre in a kilometre.
LEAST_GRADIENT = 0.001


@dataclass(frozen=True)
class Terrain:
    """The job that `write_rasters` runs. Its one total is the number of cells with data."""

    dem: Covariates
    names: tuple[str, ...]
    metres_per_unit: float = 1.0
    flow: "Flow | None" = None

    def __call__(self, window: Window) -> tuple[list[Floats], Floats]:
        rim = int(self.reaches.max(initial=surface.RIM))
        around = self.elevation(window, rim)
        widths, heights = self.sides[:, window.toslices()[0]]
        shape = _Shape(np.ascontiguousarray(_trim(around, rim - surface.RIM)), widths, heights, self.dem.grid)
        layers: dict[str, Floats] = {}
        if len(self.reaches):
            layers.update(zip(self._positions, position.positions(around, rim, self.reaches), strict=True))
        if self.flow is not None:
            layers["wetness_index"] = shape.wetness(self.flow.catchment[window.toslices()])
            layers["height_above_drainage"] = self.flow.height_above_drainage[window.toslices()]
        cells = np.count_nonzero(~np.isnan(shape.elevation))
        return [layers[name] if name in layers else getattr(shape, name) for name in self.names], np.array([cells])

    def elevation(self, window: Window, rim: int = 0) -> Floats:
        """Metres, with a rim of cells on every side that is NaN where it leaves the grid."""
        wanted = Window(window.col_off - rim, window.row_off - rim, window.width + 2 * rim, window.height + 2 * rim)
        inside = wanted.intersection(self.dem.grid.window)
        values = self.dem.read(inside)[0]
        if self.metres_per_unit != 1:
            values = values * np.float32(self.metres_per_unit)
        margins = np.abs(np.subtract(wanted.toranges(), inside.toranges())).astype(int)
        return np.pad(values, margins, constant_values=np.nan) if margins.any() else values

    def with_flow(self, drainage_area: float) -> "Terrain":
        from soilnet.terrain.flow import route

        elevation = np.empty(self.dem.grid.shape, np.float32)
        for window in self.dem.grid.tiles(1024, self.dem.grid.width):
            elevation[window.toslices()] = self.elevation(window)
        return replace(self, flow=route(elevation, self.sides[0], self.sides[1], drainage_area))

    @cached_property
    def sides(self) -> Floats:
        """The width, and the height, in metres of the cells of every row."""
        return np.array(self.dem.grid.cell_sides(np.arange(self.dem.grid.height)))

    @cached_property
    def reaches(self) -> Integers:
        """The rows and columns that each window of topographic position reaches, so that it is square on the ground."""
        middle = self.sides[::-1, self.dem.grid.height // 2]
        radii = np.array([POSITION_RADII[name] for name in self._positions])
        return np.outer(radii, np.minimum(middle.max() / middle, 4)).round().astype(np.int64)

    @property
    def _positions(self) -> list[str]:
        return [name for name in self.names if name in POSITION_RADII]


@dataclass(frozen=True)
class _Shape:
    """The layers that need only a cell's nearest neighbours, each computed if it is asked for."""

    around: Floats
    widths: Floats
    heights: Floats
    grid: Grid

    @property
    def elevation(self) -> Floats:
        return _trim(self.around, surface.RIM)

    @property
    def slope(self) -> Floats:
        angle = np.arctan(self._steepness)
        angle *= np.float32(180 / np.pi)
        return angle

    @property
    def eastness(self) -> Floats:
        return self._facing[0]

    @property
    def northness(self) -> Floats:
        return self._facing[1]

    @property
    def aspect(self) -> Floats:
        # Adding zero turns -0 into 0, so that flats face 0 and not 180.
        return (np.degrees(np.arctan2(self.eastness, self.northness + 0)) + 360) % 360

    @property
    def plan_curvature(self) -> Floats:
        return self._curvatures[0]

    @property
    def profile_curvature(self) -> Floats:
        return self._curvatures[1]

    @property
    def ruggedness(self) -> Floats:
        return surface.ruggedness(self.around, self.widths, self.heights, *self._gradient)

    def wetness(self, catchment: Floats) -> Floats:
        contour = np.sqrt(self.widths * self.heights).astype(np.float32)[:, None]
        return np.log(catchment / (contour * np.maximum(self._steepness, LEAST_GRADIENT)))

    @cached_property
    def _gradient(self) -> tuple[Floats, Floats]:
        return surface.gradient(self.around, self.widths, self.heights)

    @cached_property
    def _steepness(self) -> Floats:
        across, down = self._gradient
        return np.sqrt(across * across + down * down)

    @cached_property
    def _curvatures(self) -> tuple[Floats, Floats]:
        return surface.curvatures(self.around, self.widths, self.heights, *self._gradient)

    @cached_property
    def _facing(self) -> list[Floats]:
        """The east and north parts of a unit step downhill, whichever way the grid's rows run; 0 on flats."""
        t, (across, down) = self.grid.transform, self._gradient
        axes = np.array([[t.a, t.b], [t.d, t.e]])
        downhill = (-axes / np.hypot(*axes)).astype(np.float32)
        return [np.clip((a * across + b * down) / np.maximum(self._steepness, 1e-20), -1, 1) for a, b in downhill]


def _trim(cells: Floats, rim: int) -> Floats:
    return cells[rim : cells.shape[0] - rim, rim : cells.shape[1] - rim]
