"""Where a Dataset lies on the ground: from its dimensions and coordinates to a Grid, and back."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import rioxarray  # noqa: F401  (gives xarray its `rio`)
import xarray as xr
from rasterio.crs import CRS
from rasterio.transform import Affine
from rasterio.windows import Window
from rioxarray.exceptions import MissingSpatialDimensionError, RioXarrayError

from soilnet.core.errors import DataError
from soilnet.core.grid import Grid
from soilnet.core.wording import listing
from soilnet.inputs.map_grid import cut
from soilnet.rasters.placement import ALIGNED_WITHIN

GRID_MAPPING = "spatial_ref"
NO_CRS = "The rasters have no CRS. Their coordinates are taken for metres."
USUAL_NAMES = (("y", "x"), ("latitude", "longitude"), ("lat", "lon"), ("northing", "easting"))


@dataclass(frozen=True, eq=False)
class Axes:
    """soilnet works with north up and west to the left, whichever way a Dataset runs."""

    dims: tuple[Hashable, Hashable]
    """Of y and x."""
    turn: dict[Hashable, slice]
    """Reverses the dimensions that run the other way. Doing it twice undoes it."""
    frame: Grid
    """The grid that the Dataset was cut from, as far as it reaches, so that a part is scored as in the whole."""
    window: Window
    """The Dataset's place in the frame."""
    coords: xr.Coordinates
    """For a result on the Dataset's own cells."""

    @property
    def grid(self) -> Grid:
        return cut(self.frame, self.window)


class _Axis(NamedTuple):
    edge: float
    step: float
    offset: int
    direction: int


def coordinates_of(grid: Grid) -> xr.Coordinates:
    """Cell centres, and the CRS as rioxarray keeps it. A rotated grid has only its transform."""
    coords = {}
    if _is_upright(grid.transform):
        rows, columns = np.arange(grid.height), np.arange(grid.width)
        coords = {"y": grid.centres(rows, columns[:1])[1], "x": grid.centres(rows[:1], columns)[0]}
    return _placed(xr.Dataset(coords=coords), ("y", "x"), grid.transform, grid.crs)


def spatial_dims(dataset: xr.Dataset | xr.DataArray) -> tuple[Hashable, Hashable]:
    """The names of y and x. Selecting one row or column leaves its name as a coordinate."""
    try:
        return dataset.rio.y_dim, dataset.rio.x_dim
    except MissingSpatialDimensionError:
        names = {str(name).lower(): name for name in (*dataset.coords, *dataset.dims)}
    for y, x in USUAL_NAMES:
        if y in names and x in names:
            return names[y], names[x]
    raise DataError(
        f"The Dataset's dimensions ({listing(dataset.dims)}) do not say which are x and y. "
        "Name them with .rio.set_spatial_dims(x_dim=..., y_dim=...)."
    )


def axes_of(dataset: xr.Dataset, dims: tuple[Hashable, Hashable]) -> Axes:
    """The coordinates decide. The stored transform, which subsetting leaves stale, only makes them exact."""
    if not all(dataset.sizes.get(dim) for dim in dims):
        raise DataError(
            f"The Dataset has no cells along {listing(dim for dim in dims if not dataset.sizes.get(dim))}. Give a "
            "grid, not a list of points; and in .sel, let each slice run the way that its coordinate does."
        )
    (y, x), (crs, stored) = dims, _georeferencing(dataset)
    height, width = dataset.sizes[y], dataset.sizes[x]
    own = xr.Dataset(coords={dim: dataset[dim].variable for dim in dims if dim in dataset.coords})
    if len(own.coords) < 2 or (stored is not None and not _is_upright(stored)):
        if stored is None:
            raise DataError(f"The Dataset has no coordinates along {y} and {x}. Assign those of its cells' centres.")
        grid = Grid(height, width, stored, crs)
        return Axes(dims, {}, grid, grid.window, _placed(own, dims, stored, crs))
    down = _axis(dataset[y], -1, None if stored is None else (stored.f, stored.e))
    across = _axis(dataset[x], 1, None if stored is None else (stored.c, stored.a))
    transform = Affine(across.step, 0, across.edge, 0, down.step, down.edge)
    frame = Grid(down.offset + height, across.offset + width, transform, crs)
    window = Window(across.offset, down.offset, width, height)
    turn = {y: slice(None, None, down.direction), x: slice(None, None, across.direction)}
    corner = Affine.translation(width * (across.direction < 0), height * (down.direction < 0))
    turned = cut(frame, window).transform * corner * Affine.scale(across.direction, down.direction)
    return Axes(dims, turn, frame, window, _placed(own, dims, turned, crs))


def _georeferencing(dataset: xr.Dataset) -> tuple[CRS | None, Affine | None]:
    # xarray reads a NetCDF file's CRS as one more variable, unless it is told otherwise.
    placed = dataset.set_coords([name for name, each in dataset.data_vars.items() if not each.dims])
    try:
        crs, name = dataset.rio.crs or placed.rio.crs, placed.rio.grid_mapping
    except RioXarrayError as error:
        raise DataError(f"The Dataset's variables differ in CRS ({error}). Use .rio.reproject_match.") from error
    attrs = placed.coords[name].attrs if name in placed.coords else {}
    if crs is None and attrs.get("comment") != NO_CRS:
        raise DataError('The Dataset has no CRS. Give it its own, such as with .rio.write_crs("EPSG:4326").')
    stored = attrs.get("GeoTransform")
    return crs, Affine.from_gdal(*map(float, stored.split())) if stored else None


def _axis(coordinate: xr.DataArray, sign: int, stored: tuple[float, float] | None) -> _Axis:
    """`sign` is that of the step when north is up, and `stored` holds an edge and a step."""
    values, count = coordinate.values, coordinate.size
    direction = 1 if sign * (float(values[-1]) - float(values[0])) >= 0 else -1
    centres = values[::direction].astype(float)

    def fits(edge: float, step: float) -> bool:
        slack = ALIGNED_WITHIN * abs(step) + 2 * np.spacing(np.abs(values).max())
        return bool(step and (np.abs(edge + (np.arange(count) + 0.5) * step - centres) <= slack).all())

    if stored is not None and stored[1]:
        edge, step = stored[0], sign * abs(stored[1])
        offset = np.round((centres[0] - edge) / step - 0.5)
        if fits(edge + offset * step, step):
            return _Axis(float(edge + min(offset, 0) * step), step, int(max(offset, 0)), direction)
    if count > 1:
        step = (centres[-1] - centres[0]) / (count - 1)
    elif stored is not None:
        step = sign * abs(stored[1])
    else:
        raise DataError(f"The Dataset has one cell along {coordinate.name}, of no known size. Select more cells.")
    if not fits(centres[0] - step / 2, step):
        raise DataError(
            f"The Dataset's {coordinate.name} is not evenly spaced. Select cells with slices, and leave others out "
            "with .where; or resample it with .rio.reproject."
        )
    return _Axis(float(centres[0] - step / 2), float(step), 0, direction)


def _is_upright(transform: Affine) -> bool:
    return transform.b == transform.d == 0


def _placed(own: xr.Dataset, dims: tuple[Hashable, Hashable], transform: Affine, crs: CRS | None) -> xr.Coordinates:
    placed = own.copy().rio.write_transform(transform, GRID_MAPPING)
    if crs is None:
        placed[GRID_MAPPING].attrs["comment"] = NO_CRS
    else:
        placed = placed.rio.write_crs(crs, GRID_MAPPING)
    if all(dim in placed.dims for dim in dims):
        # By these attributes rioxarray knows the axes of any part of the result, whatever their names.
        placed = placed.rio.set_spatial_dims(dims[1], dims[0]).rio.write_coordinate_system()
    return placed.coords
