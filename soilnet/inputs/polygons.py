"""Draw cells from inside labelled polygons."""

import numpy as np
import shapely

from soilnet.core.arrays import Array, Integers
from soilnet.core.grid import Grid
from soilnet.inputs.spread import spread_points
from soilnet.inputs.vectors import in_cells, polygon_parts

# Cells are shared out by area, so that the classes keep their shares of the map; even a small polygon gives a few.
CELLS = 3000
FEWEST_EACH = 3
TRIES = 20_000


def cells_inside(polygons: Array, grid: Grid) -> list[tuple[Integers, Integers]]:
    """For each polygon, rows and columns spread over its inside; none if it is off the grid."""
    frame = shapely.box(0, 0, grid.width, grid.height)
    shapes = in_cells(polygons, grid)
    shapes[~np.isfinite(shapely.bounds(shapes)).all(axis=1)] = shapely.Polygon()
    for at in np.flatnonzero(~shapely.is_valid(shapes)):
        shapes[at] = shapely.union_all(polygon_parts(shapes[at]))
    shapes = shapely.intersection(shapes, frame)
    areas = shapely.area(shapes)
    fewest = FEWEST_EACH if len(polygons) <= 10 * CELLS else 1
    counts = np.maximum(np.round(CELLS * areas / max(np.sort(areas).sum(), 1)), fewest).astype(int)
    return [_draw(shape, count) for shape, count in zip(shapes, counts, strict=True)]


def _draw(shape: shapely.Geometry, count: int) -> tuple[Integers, Integers]:
    """The cells depend on the polygon alone, not on its place in the file."""
    if shape.area == 0:
        return np.empty(0, int), np.empty(0, int)
    left, top, right, bottom = shape.bounds
    tries = min(TRIES, int(4 * count * (right - left) * (bottom - top) / shape.area) + 16)
    down, across = spread_points(np.arange(tries))
    cells = np.floor([top + down * (bottom - top), left + across * (right - left)]).astype(int)
    cells = cells[:, shapely.contains_xy(shape, cells[1] + 0.5, cells[0] + 0.5)]
    if not cells.size:
        # It is too small to hold any cell's centre.
        middle = shape.point_on_surface()
        return np.array([int(middle.y)]), np.array([int(middle.x)])
    first = np.sort(np.unique(cells, axis=1, return_index=True)[1])[:count]
    return cells[0, first], cells[1, first]
