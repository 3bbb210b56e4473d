"""Where the cells of a map lie in a source raster.

Every position is a function of the map's own row and column numbers, never of the window that is asked for. That is
what gives a sample exactly its cell's values, and it is what GDAL's warper does not promise.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from rasterio.windows import Window

from soilnet.core.arrays import Array, Floats
from soilnet.core.grid import Grid, transformer

# Grids that agree to this share of a cell are one grid, written down with different rounding.
ALIGNED_WITHIN = 0.01
# Between projections, positions are exact on a lattice and linear between. At this spacing they are off by under 0.2 m.
LATTICE_METRES = 2000
LATTICE_CELLS = 32


@dataclass(frozen=True)
class Placement:
    """Positions are (column, row) in the source, in cells from its corner."""

    grid: Grid
    source: Grid

    def exact(self, rows: Array, columns: Array) -> tuple[Floats, Floats]:
        """The positions of these cells' centres; NaN where the source's projection does not reach."""
        x, y = self.grid.centres(*np.broadcast_arrays(rows, columns))
        if self._projections:
            x, y = transformer(*self._projections).transform(x, y)
            x, y = np.where(np.isfinite(x), x, np.nan), np.where(np.isfinite(y), y, np.nan)
        if self.source.crs is not None and self.source.crs.is_geographic:
            # Longitudes may run from -180 or from 0.
            middle = (self.source.bounds[0] + self.source.bounds[2]) / 2
            x = x - 360 * np.round((x - middle) / 360)
        t = ~self.source.transform
        return t.a * x + t.b * y + t.c, t.d * x + t.e * y + t.f

    def positions(self, window: Window) -> tuple[Floats, Floats]:
        """The positions of all the cells of a window."""
        rows = np.arange(window.row_off, window.row_off + window.height)
        columns = np.arange(window.col_off, window.col_off + window.width)
        step = self._lattice_step
        if step == 1:
            return self.exact(rows[:, None], columns)
        node_rows, node_columns = (np.arange(cells[0] // step, cells[-1] // step + 2) for cells in (rows, columns))
        across, down = (
            _between(_between(nodes.T, columns, step).T.copy(), rows, step)
            for nodes in self.exact(node_rows[:, None] * step, node_columns * step)
        )
        return across, down

    @cached_property
    def shift(self) -> tuple[int, int] | None:
        """The source's row and column at the map's first cell, if their cells coincide."""
        rows, columns, across, down = self._overview
        shifts = np.array([down - rows, across - columns]).reshape(2, -1) - 0.5
        whole = np.round(shifts[:, :1])
        if not (np.abs(shifts - whole) <= ALIGNED_WITHIN).all():
            return None
        return int(whole[0, 0]), int(whole[1, 0])

    @cached_property
    def footprint(self) -> tuple[float, float]:
        """How many source columns and rows a map cell spans; one each unless the map is clearly coarser."""
        row, column = self.grid.height // 2, self.grid.width // 2
        positions = self.exact(row + np.array([0, 1, 0]), column + np.array([0, 0, 1]))
        width, height = (float(np.fmax(1, np.hypot(*(axis[1:] - axis[0])))) for axis in positions)
        return (width, height) if max(width, height) >= 1.5 else (1.0, 1.0)

    @cached_property
    def _projections(self) -> tuple[str, str] | None:
        if self.grid.crs is None or self.source.crs is None:
            return None
        ours, theirs = self.grid.crs.to_wkt(), self.source.crs.to_wkt()
        return None if ours == theirs else (ours, theirs)

    @cached_property
    def _overview(self) -> tuple[Floats, Floats, Floats, Floats]:
        """Rows and columns that span the map, and their positions."""
        rows, columns = np.linspace(0, self.grid.height, 9)[:, None] - 0.5, np.linspace(0, self.grid.width, 9) - 0.5
        return rows, columns, *self.exact(rows, columns)

    @cached_property
    def _lattice_step(self) -> int:
        across = self._overview[2]
        bend = max(np.abs(np.diff(across, 2, axis=axis)).max() for axis in (0, 1))
        # Nothing can be interpolated over the date line or the edge of a projection.
        if not bend <= np.ptp(across) / 4:
            return 1
        if not self._projections:
            return LATTICE_CELLS
        return int(np.clip(np.nan_to_num(LATTICE_METRES / self.grid.cell_size), 1, LATTICE_CELLS))


def _between(nodes: Floats, cells: Array, step: int) -> Floats:
    """Interpolate along the first axis, from every `step`th cell to these."""
    before = cells // step - cells[0] // step
    result = np.diff(nodes, axis=0)[before]
    result *= (cells % step / step)[:, None]
    result += nodes[before]
    return result
