"""Put samples on the map: find a table's coordinates and their CRS, and say why they miss if they do."""

import re

import numpy as np
import pandas as pd
import pyproj
import shapely
from geopandas import GeoSeries

from soilnet.core.arrays import Array, Floats
from soilnet.core.errors import DataError, UsageError
from soilnet.core.grid import Grid
from soilnet.core.options import SampleOptions
from soilnet.core.wording import listing
from soilnet.inputs.attributes import Attributes
from soilnet.inputs.column_names import GEOMETRY, coordinate_pairs, named
from soilnet.inputs.vectors import parse_crs, polygon_parts, to_crs
from soilnet.inputs.wording import crs_name, extent

DEGREES = "EPSG:4326"
_PART, _MARK = r"\d{1,3}(?:\.\d+)?", "[ :°º'\"’”\u2032\u2033]"
ANGLE = re.compile(
    rf"[-+NSEW]? ?(?P<d>{_PART})(?:{_MARK}+(?P<m>{_PART}))?(?:{_MARK}+(?P<s>{_PART}))?{_MARK}*[NSEW]?", re.ASCII
)


def locate(table: Attributes, shapes: GeoSeries | None, grid: Grid, options: SampleOptions) -> Array:
    """Each row's shape in the grid's CRS, or None. `shapes` are the file's own, if it has any."""
    if (options.x is None) != (options.y is None):
        raise UsageError("Give both --x and --y, or neither.")
    readings = {"": shapes} if shapes is not None and options.x is None else _from_columns(table, options)
    faults = []
    for columns, found in readings.items():
        try:
            placed, crs = _place(_flat(found), table.source, grid, options)
        except DataError as fault:
            faults.append(fault)
            continue
        if columns:
            table.journal.note("samples", f"Coordinates: {columns}, in {crs_name(crs)}.")
        elif found.crs is None or options.crs is not None:
            table.journal.note("samples", f"The samples are taken to be in {crs_name(crs)}.")
        return placed
    raise faults[0]


def _from_columns(table: Attributes, options: SampleOptions) -> dict[str, GeoSeries]:
    pairs = coordinate_pairs(table.columns)
    if options.x is not None and options.y is not None:
        pairs = [(table.find(options.x, "--x"), table.find(options.y, "--y"))]
    readings = {}
    for x, y in pairs:
        points = np.column_stack([_axis(table, x), _axis(table, y)])
        if (known := np.isfinite(points).all(axis=1)).any():
            readings[f"{x} and {y}"] = GeoSeries(np.where(known, shapely.points(np.nan_to_num(points)), None))
    for column in named(table.columns, GEOMETRY) if not readings else ():
        readings[column] = GeoSeries(shapely.from_wkt(table.texts(column), on_invalid="ignore"))
    if pairs and not readings:
        shown = "\n".join(map(table.examples, pairs[0]))
        raise DataError(f"The coordinates in {table.source} are not numbers. Give metres or degrees.\n{shown}")
    if not readings:
        raise DataError(
            f"{table.source} has no columns with the usual names of coordinates. Name them with --x and --y. "
            f"Its columns are {listing((column[:40] for column in table.columns), 40)}."
        )
    return readings


def _axis(table: Attributes, column: str) -> Floats:
    values = table.numbers(column)
    if (unread := np.isnan(values)).any():
        values[unread] = [_degrees(text) for text in table.texts(column)[unread]]
    return values


def _degrees(text: str) -> float:
    """An angle with minutes and seconds, or with the letter of its hemisphere; NaN for anything else.

    >>> _degrees("33°30'36 S"), _degrees("E 9 15"), _degrees("9 75")
    (-33.51, 9.25, nan)
    """
    found = ANGLE.fullmatch(text.replace(",", ".").replace("−", "-"))
    if not found:
        return np.nan
    degrees, minutes, seconds = (float(found[part] or 0) for part in ("d", "m", "s"))
    sign = -1 if re.search("[-SW]", text.replace("−", "-")) else 1
    return sign * (degrees + minutes / 60 + seconds / 3600) if max(minutes, seconds) <= 60 else np.nan


def _flat(shapes: GeoSeries) -> GeoSeries:
    """Without heights, and with None for a shape that is nowhere."""
    flat = shapely.force_2d(shapes.to_numpy())
    flat[~np.isfinite(shapely.bounds(flat)).all(axis=1)] = None
    # Clipping or mending a polygon can leave it in a collection, with stray lines.
    for row in np.flatnonzero(shapely.get_type_id(flat) == shapely.GeometryType.GEOMETRYCOLLECTION):
        if len(parts := polygon_parts(flat[row])):
            flat[row] = shapely.MultiPolygon(list(parts))
    return GeoSeries(flat, crs=shapes.crs)


def _place(shapes: GeoSeries, source: str, grid: Grid, options: SampleOptions) -> tuple[Array, object]:
    if shapes.isna().all():
        raise DataError(f"No sample in {source} has a location.")
    stated = parse_crs(options.crs) if options.crs is not None else shapes.crs
    if stated is not None:
        placed = _in(shapes, stated, grid, source)
        if _share_on(placed, grid) > 0:
            return placed, stated
    else:
        fitting = [
            (placed, crs) for crs in _guesses(grid) if _share_on(placed := _in(shapes, crs, grid, source), grid) > 0.5
        ]
        if len(fitting) == 1:
            return fitting[0]
        if fitting:
            raise DataError(
                f"The coordinates in {source} fit the map both as degrees and in {crs_name(grid.crs)}. "
                "Say which with --crs."
            )
    raise DataError(
        f"{'Most' if stated is None else 'All'} of the samples in {source} lie off the map. "
        f"{_likely_cause(shapes, stated, grid, source)}\n"
        f"  samples: {extent(shapes.total_bounds, stated)}\n  map: {extent(grid.bounds, grid.crs)}"
    )


def _guesses(grid: Grid) -> list[object]:
    if grid.crs is None:
        return [None]
    return [grid.crs.to_wkt(), DEGREES] if grid.crs.is_projected else [grid.crs.to_wkt()]


def _in(shapes: GeoSeries, crs: object, grid: Grid, source: str) -> Array:
    placed = to_crs(shapes.set_crs(crs, allow_override=True), grid, source)
    if grid.crs is not None and grid.crs.is_geographic and grid.bounds[2] > 180.5:
        # The grid counts longitude from 0 to 360.
        return shapely.transform(placed, lambda xy: xy + [360, 0] * (xy[:, :1] < min(grid.bounds[0], 0)))
    return placed


def _share_on(shapes: Array, grid: Grid) -> float:
    """Of the distinct places, so that a placeholder such as 0, 0 counts once."""
    west, south, east, north = grid.bounds
    boxes = pd.DataFrame(shapely.bounds(shapes)).dropna(how="all")
    boxes = boxes[~boxes.duplicated() | np.isinf(boxes).any(axis=1)].to_numpy()
    on = (boxes[:, :2] <= [east, north]).all(axis=1) & (boxes[:, 2:] >= [west, south]).all(axis=1)
    return float(on.mean()) if len(on) else 0.0


def _likely_cause(shapes: GeoSeries, stated: pyproj.CRS | None, grid: Grid, source: str) -> str:
    swapped = GeoSeries(shapely.transform(shapes.to_numpy(), lambda xy: xy[:, ::-1]))
    for crs in _guesses(grid) if stated is None else [stated]:
        if _share_on(_in(swapped, crs, grid, source), grid) > 0.5:
            return "Their x and y (longitude and latitude) look swapped. In a table, name the columns with --x and --y."
    if grid.crs is None:
        return "The rasters have no CRS, so nothing can be converted to theirs. Assign it to them."
    for crs in _guesses(grid):
        if share := _share_on(_in(shapes, crs, grid, source), grid):
            code = pyproj.CRS.from_user_input(crs).to_authority() if crs else None
            option = f"--crs {':'.join(code)}" if code else "it with --crs"
            return f"In {crs_name(crs)}, {share:.0%} would be on it. If that is their CRS, give {option}."
    return "They are probably in another CRS, which --crs names, or belong to another area."
