"""Choose the grid of the map: the finest of the layers, cut to where they all overlap."""

from collections import Counter
from dataclasses import replace
from math import ceil, floor

import numpy as np
from pyproj.exceptions import ProjError
from rasterio.crs import CRS
from rasterio.transform import Affine
from rasterio.windows import Window

from soilnet.core.errors import DataError
from soilnet.core.grid import Grid
from soilnet.core.journal import Journal
from soilnet.core.wording import listing
from soilnet.inputs import limits
from soilnet.inputs.wording import crs_name, extent
from soilnet.rasters.placement import ALIGNED_WITHIN, Placement

TOO_FINE_FOR_METRES = 0.05

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, in cells of some grid."""


def with_crs(grids: dict[str, Grid], journal: Journal) -> dict[str, Grid]:
    """Give a layer without a CRS that of a layer on the very same grid. Anything else would be a guess."""
    placed = {name: grid for name, grid in grids.items() if grid.crs is not None}
    models = list(dict.fromkeys(placed.values())) or [Counter(grids.values()).most_common(1)[0][0]]
    result = dict(grids)
    for name in (name for name in grids if name not in placed):
        twins = [
            grid for grid in models if grid.shape == grids[name].shape and Placement(grid, grids[name]).shift == (0, 0)
        ]
        if not twins:
            other = next(other for other, grid in grids.items() if grid == models[0])
            raise DataError(
                f"The layer {name} has no CRS, and its grid differs from the others, so it cannot be placed. "
                f"Assign its CRS, or leave it out with --exclude.\n{_extents(grids, [name, other])}"
            )
        result[name] = twins[0]
    if not placed and fits_degrees(models[0]) and abs(models[0].transform.determinant) < TOO_FINE_FOR_METRES**2:
        journal.warn("covariates", "The layers have no CRS. They are taken to be in WGS 84 longitude and latitude.")
        return {name: replace(grid, crs=CRS.from_epsg(4326)) for name, grid in result.items()}
    if not placed:
        journal.warn("covariates", "The layers have no CRS. Their coordinates are taken for metres.")
    elif bare := [name for name in grids if name not in placed]:
        journal.note("covariates", f"Without a CRS, and given that of the layers on the same grid: {listing(bare)}.")
    return result


def fits_degrees(grid: Grid) -> bool:
    """The outer cells of a global grid may be centred on the poles."""
    x, y = grid.centres(np.array([0, grid.height - 1]), np.array([0, grid.width - 1]))
    return bool((np.abs(x) <= 400).all() and (np.abs(y) <= 100).all())


def finest(grids: dict[str, Grid]) -> Grid:
    """Among grids that are equally fine, the one that most layers are on. North is up in the result."""
    counts = Counter(grids.values())
    smallest = np.fmin.reduce([grid.cell_size for grid in counts])
    fine = [grid for grid in counts if not grid.cell_size > smallest * 1.01]
    best = min(fine, key=lambda grid: (-counts[grid], grid.metres_per_unit is None, grid.size, grid.transform[:6]))
    t = best.transform
    if t.b == t.d == 0 and t.a > 0 > t.e:
        return best
    x, y = best.centres(*_outline(best))
    width, height = np.hypot(t.a, t.d), np.hypot(t.b, t.e)
    upright = Affine(width, 0, x.min(), 0, -height, y.max())
    return Grid(round(np.ptp(y) / height), round(np.ptp(x) / width), upright, best.crs)


def overlap(grid: Grid, grids: dict[str, Grid]) -> Grid:
    """The part of a grid in which every layer lies."""
    boxes = {source: _box(source, grid, grids) for source in set(grids.values())}
    window = _cells_in(_common([(0, 0, grid.width, grid.height), *boxes.values()]))
    if window is not None:
        return cut(grid, window)
    meets = {
        name: sum(_cells_in(_common([boxes[source], boxes[other]])) is not None for other in grids.values())
        for name, source in grids.items()
    }
    order = sorted(grids, key=lambda name: meets[name])
    fault = (
        f"The layer {order[0]} does not overlap all the others. Check its CRS, or leave it out with --exclude. "
        "Join the sheets of one layer into a VRT (gdalbuildvrt)."
        if meets[order[0]] < len(grids)
        else f"The layers have no cell in common on the map's grid, {extent(grid.bounds, grid.crs)}."
    )
    raise DataError(f"{fault}\n{_extents(grids, list(dict.fromkeys(order[:4] + order[-2:])))}")


def cut(grid: Grid, window: Window) -> Grid:
    t = grid.transform
    x, y = grid.centres(window.row_off - 0.5, window.col_off - 0.5)
    return Grid(window.height, window.width, Affine(t.a, t.b, float(x), t.d, t.e, float(y)), grid.crs)


def at_resolution(grid: Grid, resolution: float) -> Grid:
    """The same area in square cells, from the same corner. The unit is the CRS's own."""
    west, south, east, north = grid.bounds
    if not 0 < resolution <= max(east - west, north - south):
        unit = "degrees" if grid.crs is not None and grid.crs.is_geographic else f"the unit of {crs_name(grid.crs)}"
        raise DataError(
            f"--resolution {resolution:g} does not fit the map, {extent(grid.bounds, grid.crs)}. Give it in {unit}."
        )
    height, width = (max(1, floor(min(side / resolution, 1e15) + 0.5)) for side in (north - south, east - west))
    return replace(grid, height=height, width=width, transform=Affine(resolution, 0, west, 0, -resolution, north))


def refuse_large(grid: Grid) -> None:
    advice = "Choose a coarser --resolution, or a smaller area with --mask."
    limits.refuse_past(limits.CELLS, grid.size, "The map", "cells", advice)


def _outline(grid: Grid) -> tuple[np.ndarray, np.ndarray]:
    """Rows and columns of a lattice that reaches the outer edges of a grid."""
    rows, columns = np.meshgrid(np.linspace(0, grid.height, 41) - 0.5, np.linspace(0, grid.width, 41) - 0.5)
    return rows.ravel(), columns.ravel()


def _box(source: Grid, grid: Grid, grids: dict[str, Grid]) -> Box:
    """Where a source lies on a grid."""
    try:
        across, down = Placement(grid, source).exact(*_outline(grid))
        # A continental layer may reach where the map's projection is not defined; it is enough that it covers the map.
        slack = 1e-6
        if (
            (np.minimum(across, down) >= -slack) & (across <= source.width + slack) & (down <= source.height + slack)
        ).all():
            return 0, 0, grid.width, grid.height
        rows, columns = _outline(grid)
        inside = (across >= 0) & (down >= 0) & (across <= source.width) & (down <= source.height)
        across, down = Placement(source, grid).exact(*_outline(source))
    except ProjError as error:
        name = next(name for name, other in grids.items() if other == source)
        raise DataError(
            f"The CRS of the layer {name} ({crs_name(source.crs)}) cannot be converted to the map's "
            f"({crs_name(grid.crs)}). Assign its true CRS, or leave it out with --exclude."
        ) from error
    across, down = np.append(across, columns[inside] + 0.5), np.append(down, rows[inside] + 0.5)
    if np.isnan(across).all():
        return 0, 0, 0, 0
    return float(np.nanmin(across)), float(np.nanmin(down)), float(np.nanmax(across)), float(np.nanmax(down))


def _common(boxes: list[Box]) -> Box:
    left, top, right, bottom = zip(*boxes, strict=True)
    return max(left), max(top), min(right), min(bottom)


def _cells_in(box: Box) -> Window | None:
    """The cells whose centres lie in a box."""
    left, top, right, bottom = (ceil(side - 0.5 - ALIGNED_WITHIN / 100) for side in box)
    return Window(left, top, right - left, bottom - top) if right > left and bottom > top else None


def _extents(grids: dict[str, Grid], names: list[str]) -> str:
    return "\n".join(f"  {name}: {extent(grids[name].bounds, grids[name].crs)}" for name in names)
