"""Find the rasters among a folder's files, and name their bands."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from rasterio.crs import CRS
from rasterio.enums import ColorInterp, MaskFlags
from rasterio.errors import RasterioError
from rasterio.io import DatasetReader

from soilnet.core.errors import DataError
from soilnet.core.grid import Grid
from soilnet.core.journal import Journal
from soilnet.core.wording import listing
from soilnet.inputs import limits
from soilnet.inputs.map_grid import fits_degrees
from soilnet.inputs.wording import extent, natural_order
from soilnet.rasters.bands import Band
from soilnet.rasters.handles import Handles, open_raster

# A file of one of these types must open. One in neither list is a layer if GDAL can place it on the ground.
RASTERS = (
    ".tif .tiff .gtiff .geotiff .img .sdat .sg-grd-z .asc .vrt .nc .nc4 .hgt .bil .bip .bsq .flt .jp2 .rst .grd .ers "
    ".ecw .sid .hdf .he5 .kea .grib .grib2 .grb .grb2 .dt1 .dt2"
)
RAW = ("", ".dat", ".envi", ".raw", ".bin")
ARCHIVES = (".zip", ".gz", ".7z", ".rar", ".tar", ".tgz")
NOT_RASTERS = (
    ".xml .aux .ovr .msk .rrd .prj .hdr .mgrd .gri .rdc .tfw .wld .qml .qgz .qgs .shp .shx .dbf .cpg .sbn .sbx "
    ".csv .tsv .xlsx .xls .json .geojson .kml .kmz .pdf .html .md .docx .soilnet .bak .tmp .part"
)


@dataclass(frozen=True)
class Found:
    """The bands of a source by layer name, in the order of their names, and every file that they are read from."""

    bands: dict[str, Band]
    files: dict[str, tuple[Path, ...]]
    """By address."""


def find_bands(source: Path, exclude: Sequence[str], handles: Handles, journal: Journal) -> Found:
    """Files named in `exclude` are not even opened, so that a damaged one can be left out."""
    is_folder = source.is_dir() and not _is_grid_folder(source)
    if not is_folder and _is_samples(source):
        raise DataError(f"{source} is not a raster. Give the covariates first, and then the samples.")
    paths = _candidates(source, journal) if is_folder else [_data_file(source)]
    _refuse_many(source, sum(_must_open(path) for path in paths) - len(exclude))
    named: list[tuple[list[str], Band]] = []
    files = {}
    for path in paths:
        if is_folder and _is_passed_over(path, exclude):
            continue
        for address, variable in _addresses(path, handles):
            with handles.borrow(address) as dataset:
                _refuse_many(source, len(named) + dataset.count - len(exclude))
                named += _bands_of(dataset, path, address, variable)
                files[address] = tuple(Path(name).absolute() for name in dataset.files)
    named = _without_mosaic_parts(named, files)
    if not named:
        raise DataError(
            f"{source} holds no raster. Give a folder of rasters (its sub-folders are not read) or one multi-band file."
        )
    bands = dict(zip(_distinct_names([names for names, _ in named], journal), (band for _, band in named), strict=True))
    return Found({name: bands[name] for name in sorted(bands, key=natural_order)}, files)


def grid_of(dataset: DatasetReader) -> Grid:
    if not np.isfinite(dataset.transform[:6]).all() or dataset.transform.is_degenerate:
        raise DataError(f"{dataset.name} has cells of no size. Export it again with its georeferencing.")
    # ArcGIS writes a local system, which ties nothing to the ground, where it does not know the CRS.
    is_known = dataset.crs and not dataset.crs.to_wkt().startswith(("LOCAL_CS", "ENGCRS"))
    grid = Grid(dataset.height, dataset.width, dataset.transform, dataset.crs if is_known else _crs_of_axes(dataset))
    limits.refuse_past(limits.CELLS, grid.size, dataset.name, "cells", "Clip it to the area that is to be mapped.")
    if grid.crs is not None and grid.crs.is_geographic and not fits_degrees(grid):
        raise DataError(
            f"{dataset.name} has a CRS in degrees, and coordinates that are not: {extent(grid.bounds, grid.crs)}. "
            "Assign its true CRS."
        )
    return grid


def _crs_of_axes(dataset: DatasetReader) -> CRS | None:
    """Climate files seldom name a CRS: they only say that their axes are longitude and latitude."""
    units = {value for key, value in dataset.tags().items() if key.endswith("#units")}
    return CRS.from_epsg(4326) if {"degrees_east", "degrees_north"} <= units else None


def _refuse_many(source: Path, count: int) -> None:
    limits.refuse_past(
        limits.LAYERS, count, source, "layers or more", "Keep those that matter in a folder of their own."
    )


def _candidates(folder: Path, journal: Journal) -> list[Path]:
    visible = sorted(path for path in folder.iterdir() if not path.name.startswith((".", "~$")))
    folders = [path for path in visible if path.is_dir() and not _is_grid_folder(path)]
    if unread := [path.name for path in folders if _holds_covariates(path)]:
        journal.note("covariates", f"Sub-folders are not read: {listing(unread)}.")
    if packed := [path.name for path in visible if path.suffix.lower() in ARCHIVES]:
        journal.note("covariates", f"Archives are not read; unpack any that hold layers: {listing(packed)}.")
    # The header of a SAGA grid stands for it, so that a grid which has lost its data is an error.
    files = dict.fromkeys(_data_file(path) for path in visible if path not in folders)
    return [path for path in files if path.suffix.lower() not in (*NOT_RASTERS.split(), *ARCHIVES)]


def _data_file(path: Path) -> Path:
    return path.with_suffix({".sgrd": ".sdat", ".SGRD": ".SDAT"}.get(path.suffix, path.suffix))


def _is_samples(path: Path) -> bool:
    suffix = path.suffix.lower()
    return suffix in (".shp", ".csv", ".xlsx", ".geojson") or (suffix == ".gpkg" and _is_passed_over(path, ()))


def _is_grid_folder(path: Path) -> bool:
    """An ESRI grid is a folder."""
    return (path / "hdr.adf").is_file() or (path / "HDR.ADF").is_file()


def _holds_covariates(folder: Path) -> bool:
    return not any(folder.glob("*.qgz")) and any(_must_open(path) for path in folder.glob("*"))


def _must_open(path: Path) -> bool:
    is_raw = path.suffix.lower() in RAW and path.with_suffix(".hdr").is_file()
    return is_raw or path.suffix.lower() in RASTERS.split() or _is_grid_folder(path)


def _is_passed_over(path: Path, exclude: Sequence[str]) -> bool:
    if _must_open(path) and not {path.name, path.stem} & set(exclude):
        return False
    try:
        with open_raster(str(path.absolute())) as dataset:
            # GDAL would take a table of samples for a grid of x, y and z, and any sidecar of a header for its data.
            mistaken = dataset.driver in ("XYZ", "ENVI", "EHdr") and path.suffix.lower() != ".xyz"
            return mistaken or (dataset.transform.is_identity and not dataset.subdatasets)
    except (RasterioError, UnicodeEncodeError):
        return True
    except UnicodeDecodeError:
        return bool({path.name, path.stem} & set(exclude))


def _addresses(path: Path, handles: Handles) -> list[tuple[str, str]]:
    """What GDAL opens for each raster in a file, with its name where there are several."""
    address = str(path.absolute())
    with handles.borrow(address) as dataset:
        if dataset.count:
            return [(address, "")]
        inner = [value for key, value in dataset.tags(ns="SUBDATASETS").items() if key.endswith("_NAME")]
    placed = []
    for address in inner:
        with handles.borrow(address) as dataset:
            if not dataset.transform.is_identity:
                placed.append(address)
    if not placed:
        raise DataError(f"{path} holds no grid with coordinates. Export its variables as GeoTIFFs.")
    return [(address, address.rsplit(":", 1)[-1].strip('/"') if len(placed) > 1 else "") for address in placed]


def _bands_of(dataset: DatasetReader, path: Path, address: str, variable: str) -> list[tuple[list[str], Band]]:
    """Each band, with the names that it could go by, from the plainest to the most exact."""
    if any(dtype.startswith("complex") for dtype in dataset.dtypes):
        raise DataError(f"{path} holds complex numbers. Convert it to amplitudes, or move it out of the folder.")
    # GDAL reads the lost end of an ENVI file as zeros.
    if dataset.driver == "ENVI" and dataset.tags(ns="ENVI").get("file_compression") != "1":
        expected = dataset.count * dataset.height * dataset.width * np.dtype(dataset.dtypes[0]).itemsize
        if path.stat().st_size < expected:
            raise DataError(f"{path} is shorter than its header says. Replace it with a whole copy.")
    grid, alpha = grid_of(dataset), _alpha_band(dataset)
    indexes = [index for index in dataset.indexes if index != alpha]
    flags, nodata = dataset.mask_flag_enums, dataset.nodatavals
    descriptions = dataset.descriptions if dataset.count > 1 else (None,)
    scales, offsets = dataset.scales, dataset.offsets
    stem = path.name if path.is_dir() else path.stem
    result = []
    for index in indexes:
        at = index - 1
        masked = MaskFlags.per_dataset in flags[at] and (MaskFlags.alpha not in flags[at] or alpha is not None)
        fills = () if nodata[at] is None else (nodata[at],)
        layout = dataset.dtypes[at], dataset.block_shapes[at]
        band = Band(path, address, index, grid, *layout, fills, masked, scales[at] or 1.0, offsets[at])
        own, description = variable or stem, (descriptions[at] or "").strip()
        if len(indexes) == 1:
            names = [own, f"{stem}_{variable}", f"{path.name}_{variable}"] if variable else [stem, path.name]
        elif description:
            names = [description, f"{own}_{description}", f"{own}_{description}_{index}"]
        else:
            names = [f"{own}_{index}"]
        result.append(([*names, "_".join(filter(None, [path.name, variable, str(index)]))], band))
    return result


def _alpha_band(dataset: DatasetReader) -> int | None:
    """GDAL calls the fourth of four byte bands transparency, whatever it holds: it is that only if it is on or off."""
    if dataset.count < 2 or dataset.colorinterp[-1] != ColorInterp.alpha or dataset.descriptions[-1]:
        return None
    glance = dataset.read(dataset.count, out_shape=(min(dataset.height, 32), min(dataset.width, 32)))
    return dataset.count if np.isin(glance, (0, 255, 65535)).mean() > 0.9 else None


def _without_mosaic_parts(
    named: list[tuple[list[str], Band]], files: dict[str, tuple[Path, ...]]
) -> list[tuple[list[str], Band]]:
    """The sheets of a VRT mosaic are not layers beside it."""
    grids = {Path(band.address): band.grid for _, band in named}
    parts: set[Path] = set()
    for address, members in files.items():
        sheets = {path for path in members if path in grids and path != Path(address)}
        if len({grids[path].transform for path in sheets}) > 1:
            parts |= sheets
    return [(names, band) for names, band in named if Path(band.address) not in parts]


def _distinct_names(choices: list[list[str]], journal: Journal) -> list[str]:
    """All the bands that share a name move on to a longer one, so that no name depends on the order of the files."""
    levels = [0] * len(choices)
    for _ in range(max(map(len, choices))):
        names = [options[min(level, len(options) - 1)] for options, level in zip(choices, levels, strict=True)]
        counts = Counter(names)
        levels = [level + (counts[name] > 1) for level, name in zip(levels, names, strict=True)]
    if clashes := [name for name, count in counts.items() if count > 1]:
        raise DataError(f"Several layers would be named {listing(clashes)}. Rename their files.")
    if renamed := [name for name, level in zip(names, levels, strict=True) if level]:
        journal.note("covariates", f"Layers that share a name are told apart as {listing(renamed)}.")
    return names
