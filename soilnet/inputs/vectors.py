"""Read points and polygons, and bring them onto a grid."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import geopandas
import numpy as np
import pyogrio
import pyproj
import shapely
from geopandas import GeoDataFrame, GeoSeries
from pyogrio.errors import DataLayerError, DataSourceError
from pyproj.exceptions import ProjError

from soilnet.core.arrays import Array
from soilnet.core.errors import DataError, UsageError
from soilnet.core.grid import Grid
from soilnet.core.journal import Journal
from soilnet.core.wording import listing
from soilnet.inputs.limits import refuse_large_file, refuse_large_table
from soilnet.inputs.tables import check_encoding, not_decodable
from soilnet.inputs.wording import crs_name

POINTS = (shapely.GeometryType.POINT, shapely.GeometryType.MULTIPOINT)
POLYGONS = (shapely.GeometryType.POLYGON, shapely.GeometryType.MULTIPOLYGON)


def parse_crs(text: str) -> pyproj.CRS:
    try:
        return pyproj.CRS.from_user_input(int(text) if text.isdecimal() else text)
    except ProjError as error:
        raise UsageError(f"--crs {text} is not a known CRS. Give its code, such as EPSG:4326.") from error


def read_features(path: Path, layer: str | None, encoding: str | None, journal: Journal) -> GeoDataFrame:
    """The layer of samples: the one that is named, or else the only one of points, or else the only one there is."""
    check_encoding(encoding)
    with _reading(path, encoding):
        layer = _choose_layer(path, layer, journal)
        info = pyogrio.read_info(path, layer=layer, encoding=encoding, force_feature_count=True)
        refuse_large_table(path, info["features"], len(info["fields"]))
        if encoding is None and info["driver"] == "ESRI Shapefile" and info["encoding"].upper() != "UTF-8":
            # pyogrio would read a shapefile that declares no encoding as Latin-1, which never fails and often garbles.
            encoding = "UTF-8"
        # A GeoPackage may keep the samples' own numbers as its key.
        key = info["fid_column"] if info["fid_column"] not in ("", "fid", *info["fields"]) else None
        features = geopandas.read_file(
            path, layer=layer, encoding=encoding, fid_as_index=bool(key), on_invalid="ignore", datetime_as_string=True
        )
        return features.rename_axis(key).reset_index() if key else features


def _choose_layer(path: Path, layer: str | None, journal: Journal) -> str:
    layers = {name: shape or "" for name, shape in pyogrio.list_layers(path) if name != "layer_styles"}
    if layer is not None:
        if layer not in layers:
            raise UsageError(f"--layer {layer}: {path} has no such layer. Its layers are {listing(layers, 30)}.")
        return layer
    if len(layers) == 1:
        return next(iter(layers))
    filled = [name for name in layers if pyogrio.read_info(path, layer=name, force_feature_count=True)["features"]]
    drawn = [name for name in filled if layers[name]]
    choices = [name for name in drawn if "Point" in layers[name]] or drawn or filled
    if not choices:
        raise DataError(f"{path} holds no samples.")
    if len(choices) > 1:
        raise DataError(f"{path} has several layers: {listing(choices, 30)}. Choose one with --layer.")
    journal.note("samples", f"Of {Path(path).name}, the layer {choices[0]} is read.")
    return choices[0]


def read_polygons(path: Path) -> GeoSeries:
    """All the polygons of a file's one polygon layer, mended where they cross themselves."""
    with _reading(path, None):
        layers = [
            name for name, shape in pyogrio.list_layers(path) if shape and not ("Point" in shape or "Line" in shape)
        ]
        if len(layers) > 1:
            raise DataError(f"The mask {path} has several layers of polygons: {listing(layers)}. Export one of them.")
        shapes = geopandas.read_file(path, layer=layers[0], columns=[]).geometry if layers else GeoSeries()
    parts = polygon_parts(shapes.to_numpy())
    if not len(parts):
        raise DataError(f"The mask {path} holds no polygon. Give a file of polygons that outline the area to map.")
    return GeoSeries(parts, crs=shapes.crs)


def polygon_parts(shapes: Array) -> Array:
    parts = shapely.get_parts(shapely.get_parts(shapely.make_valid(shapely.force_2d(shapes))))
    return parts[(shapely.get_type_id(parts) == shapely.GeometryType.POLYGON) & ~shapely.is_empty(parts)]


def to_crs(shapes: GeoSeries, grid: Grid, source: object) -> Array:
    """The shapes in the grid's CRS. Where either has none, they are taken to be in it already."""
    if shapes.crs is None or shapes.crs.is_engineering or grid.crs is None:
        return shapes.to_numpy()
    try:
        return shapes.to_crs(grid.crs.to_wkt()).to_numpy()
    except (ProjError, shapely.errors.GEOSException) as error:
        raise DataError(
            f"{source} cannot be converted from its CRS ({crs_name(shapes.crs)}) to the rasters' "
            f"({crs_name(grid.crs)}). Check that its CRS is the true one."
        ) from error


def in_cells(shapes: Array, grid: Grid) -> Array:
    """Shapes in the grid's CRS, in its columns and rows."""
    t = ~grid.transform
    with np.errstate(invalid="ignore"):
        return shapely.transform(shapes, lambda xy: xy[:, :1] * [t.a, t.d] + xy[:, 1:] * [t.b, t.e] + [t.c, t.f])


@contextmanager
def _reading(path: Path, encoding: str | None) -> Iterator[None]:
    if Path(path).suffix.lower() in (".json", ".geojson", ".kml"):
        refuse_large_file(path, Path(path).stat().st_size)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except UnicodeError as error:
        raise not_decodable(path, encoding) from error
    except UnboundLocalError as error:
        # This is how pyogrio fails on a CRS whose name is not UTF-8.
        raise DataError(f"The CRS of {path} cannot be read. Export the file again, or mend its .prj.") from error
    except (DataSourceError, DataLayerError, ProjError, ValueError, IndexError, shapely.errors.GEOSException) as error:
        reason = str(error).split("; It might help")[0]
        raise DataError(
            f"{path} cannot be read as points or polygons ({reason}). Give a whole GeoPackage, shapefile or GeoJSON."
        ) from error
