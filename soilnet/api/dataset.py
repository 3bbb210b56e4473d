"""A Dataset as covariates, judged by the same rules as a folder of rasters."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import xarray as xr
from rasterio.windows import Window

from soilnet.api.axes import Axes, axes_of, spatial_dims
from soilnet.api.variables import TILE, UNNAMED, Sheet, find_sheets
from soilnet.core.arrays import Array, Floats
from soilnet.core.covariates import Kind, Layer
from soilnet.core.grid import Grid
from soilnet.core.journal import Journal
from soilnet.core.options import CovariateOptions
from soilnet.inputs.layers import BANDS_AT_ONCE, choose_bands, namesakes, usable_layers
from soilnet.inputs.probing import Probe, probe_layers
from soilnet.inputs.wording import grid_summary
from soilnet.rasters.bands import Band, decode

SOURCE = Path("The Dataset")
"""Stands where a message would name the folder."""
LARGEST_TILE = 1024


@dataclass(frozen=True, eq=False)
class DatasetCovariates:
    """Follows `core.covariates.Covariates`. Each sheet's band holds the fills that were found in it."""

    grid: Grid
    layers: tuple[Layer, ...]
    sheets: tuple[Sheet, ...]
    dims: tuple[Hashable, Hashable]

    def read(self, window: Window) -> Floats:
        return decoded(_stored(self.sheets, self.dims, window), [sheet.band for sheet in self.sheets])

    @property
    def tile_shape(self) -> tuple[int, int]:
        """A strip of a file and a chunk of Dask's are read whole, however little of them is wanted."""
        height, width = np.median([sheet.band.block_shape for sheet in self.sheets], axis=0).astype(int).tolist()
        if width >= self.grid.width and height < TILE:
            return max(height, min(TILE**2 // self.grid.width, TILE)), self.grid.width
        return min(max(height, TILE), LARGEST_TILE), min(max(width, TILE), LARGEST_TILE)

    def by_layout(self) -> Iterator[tuple[range, "DatasetCovariates", tuple[int, int]]]:
        """As `Stack.by_layout`, with all layers in one set."""
        yield range(len(self.layers)), self, self.tile_shape


def covariates_in(
    covariates: xr.Dataset | xr.DataArray, options: CovariateOptions, journal: Journal
) -> DatasetCovariates:
    """Every usable layer of a Dataset."""
    axes, sheets = _examine(covariates, journal)
    bands, kinds = choose_bands({name: sheet.band for name, sheet in sheets.items()}, SOURCE, options)
    probes = usable_layers(_judge([sheets[name] for name in bands], axes, kinds), journal)
    journal.note("covariates", f"Grid: {grid_summary(axes.grid)}.")
    return _covariates(axes, [sheets[probe.layer.name] for probe in probes], probes)


def sheets_for(
    layers: Sequence[Layer], covariates: xr.Dataset | xr.DataArray, journal: Journal
) -> tuple[Axes, list[Sheet]]:
    """Those that a model's layers name, in the model's order."""
    axes, sheets = _examine(covariates, journal)
    bands = namesakes(layers, {name: sheet.band for name, sheet in sheets.items()}, SOURCE, journal)
    return axes, [sheets[band.address] for band in bands.values()]


def covariates_for(layers: Sequence[Layer], axes: Axes, sheets: Sequence[Sheet]) -> DatasetCovariates:
    """These sheets as a model's layers."""
    return _covariates(axes, sheets, _probe(sheets, axes, layers, {layer.name: layer.kind for layer in layers}))


def as_float32(arrays: Sequence[Array]) -> Floats:
    # The ends of float64, which some programs write for 'missing', become infinite, and so missing.
    with np.errstate(over="ignore"):
        return np.stack(arrays, dtype=np.float32, casting="unsafe")


def decoded(stored: Floats, bands: Sequence[Band]) -> Floats:
    for plane, band in zip(stored, bands, strict=True):
        decode(plane, band.fills, band.scale, band.offset)
    return stored


def _examine(covariates: xr.Dataset | xr.DataArray, journal: Journal) -> tuple[Axes, dict[str, Sheet]]:
    """Where a Dataset lies and which layers it has, without reading a cell."""
    dims = spatial_dims(covariates)
    if isinstance(covariates, xr.DataArray):
        covariates = covariates.to_dataset(name=UNNAMED if covariates.name is None else covariates.name)
    if points := [dim for dim in dims if dim in covariates.coords and not covariates[dim].dims]:
        covariates = covariates.expand_dims(points)
    axes = axes_of(covariates, dims)
    return axes, find_sheets(covariates, axes, journal)


def _stored(sheets: Sequence[Sheet], dims: tuple[Hashable, Hashable], window: Window) -> Floats:
    """One computation for all layers, and transposed only then: a lazy array is slow to index once it has been."""
    where = dict(zip(dims, window.toslices(), strict=True))
    parts = [sheet.cells.isel(where) for sheet in sheets]
    if any(part.chunks for part in parts):
        parts = list(xr.Dataset({str(index): part for index, part in enumerate(parts)}).compute().variables.values())
    return as_float32([part.values if part.dims == dims else part.values.T for part in parts])


def _judge(sheets: Sequence[Sheet], axes: Axes, given: dict[str, Kind]) -> list[Probe]:
    """A layer's kind is the one given, or else the one stated, unless arithmetic has left it plainly untrue."""
    stated = {sheet.name: layer for sheet in sheets if (layer := sheet.stated)}
    layers = [stated.get(sheet.name, Layer(sheet.name)) for sheet in sheets]
    layers = [replace(layer, doubtful=False) if layer.name in given else layer for layer in layers]
    kinds = {name: layer.kind for name, layer in stated.items()} | given
    probes = _probe(sheets, axes, layers, kinds)
    for at, (sheet, probe) in enumerate(zip(sheets, probes, strict=True)):
        if not sheet.as_opened and sheet.name not in given and _belies_its_kind(probe):
            probes[at : at + 1] = _probe([sheet], axes, [Layer(sheet.name)], {})
    return probes


def _belies_its_kind(probe: Probe) -> bool:
    span = probe.maximum - probe.minimum
    if probe.categories is not None:
        return bool(probe.minimum % 1 or probe.maximum % 1 or probe.categories > span + 1)
    return probe.layer.kind == "circular" and span < 2 * np.pi + 1


def _probe(sheets: Sequence[Sheet], axes: Axes, layers: Sequence[Layer], kinds: dict[str, Kind]) -> list[Probe]:
    read = partial(_read_bands, {sheet.band.index: sheet for sheet in sheets}, axes.dims)
    pairs = [(layer, sheet.band) for layer, sheet in zip(layers, sheets, strict=True)]
    batches = (dict(pairs[at : at + BANDS_AT_ONCE]) for at in range(0, len(pairs), BANDS_AT_ONCE))
    return [probe for batch in batches for probe in probe_layers(read, batch, kinds, {})]


def _read_bands(
    sheets: dict[int, Sheet], dims: tuple[Hashable, Hashable], bands: Sequence[Band], window: Window
) -> Floats:
    return _stored([sheets[band.index] for band in bands], dims, window)


def _covariates(axes: Axes, sheets: Sequence[Sheet], probes: Sequence[Probe]) -> DatasetCovariates:
    probed = (replace(sheet, band=probe.band) for sheet, probe in zip(sheets, probes, strict=True))
    return DatasetCovariates(axes.grid, tuple(probe.layer for probe in probes), tuple(probed), axes.dims)
