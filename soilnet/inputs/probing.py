"""Look at a bounded part of each layer, to learn its fills, its range and its kind."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from math import degrees

import numpy as np
from rasterio.enums import ColorInterp
from rasterio.io import DatasetReader
from rasterio.windows import Window

from soilnet.core.arrays import Floats
from soilnet.core.covariates import Kind, Layer
from soilnet.inputs.category_names import category_names
from soilnet.inputs.fills import SURE, find_fills
from soilnet.inputs.kinds import Palette, is_direction_in_radians, judge_kind
from soilnet.inputs.spread import spread_blocks
from soilnet.rasters.bands import HUGE, Band, decode, read_stored

WHOLE_UP_TO = 1 << 20
# Patches are wide and low, so that they cost little in striped files as well as in tiled ones.
PATCH_ROWS = 16
PATCHES = 24
MOST_PATCHES = 400
# A layer that seems to be constant or empty is read to the end, unless it has more cells than this.
SEARCH_UP_TO = 1 << 30

Reader = Callable[[Sequence[Band], Window], Floats]
"""Gives the stored numbers of some bands, as float32 (band, row, column)."""


@dataclass(frozen=True)
class Probe:
    """What a layer was found to be. Its range and count are those of the cells that were looked at."""

    layer: Layer
    band: Band
    """With the untagged fills among its own."""
    minimum: float
    maximum: float
    """NaN if no value was seen."""
    categories: int | None
    untagged: tuple[float, ...]
    """The untagged fills that were seen."""
    is_uniform: bool
    """No two cells have different values."""


def patch_windows(height: int, width: int) -> Iterator[Window]:
    """The whole of a small raster, or patches spread over a large one."""
    if height * width <= WHOLE_UP_TO:
        yield Window(0, 0, width, height)
        return
    for turn, block in enumerate(islice(spread_blocks(height, width), MOST_PATCHES)):
        rows = min(PATCH_ROWS, block.height)
        yield Window(
            block.col_off, block.row_off + turn * 5 * PATCH_ROWS % (block.height - rows + 1), block.width, rows
        )


def probe_bands(dataset: DatasetReader, bands: dict[str, Band], kinds: dict[str, Kind]) -> list[Probe]:
    """Probe some bands of one file. `kinds` holds those that are settled already."""
    names = category_names(dataset)
    layers = {Layer(name, category_names=names[band.index]): band for name, band in bands.items()}
    paletted = [band.index for band in bands.values() if dataset.colorinterp[band.index - 1] == ColorInterp.palette]
    return probe_layers(partial(read_stored, dataset), layers, kinds, {at: dataset.colormap(at) for at in paletted})


def probe_layers(
    read: Reader, layers: dict[Layer, Band], kinds: dict[str, Kind], palettes: dict[int, Palette]
) -> list[Probe]:
    """Probe bands on one grid, wherever they are kept. `palettes` go by band index."""
    probes = []
    for (layer, band), patches in zip(layers.items(), _patches(read, list(layers.values())), strict=True):
        searched = band.grid.size <= WHOLE_UP_TO
        if not searched and not _vary(patches, band) and band.grid.size <= SEARCH_UP_TO:
            patches, searched = _search(read, band, patches), True
        probe = probe_patches(layer, band, patches, kinds.get(layer.name), palettes.get(band.index))
        probes.append(replace(probe, is_uniform=searched and not probe.minimum < probe.maximum))
    return probes


def _patches(read: Reader, bands: Sequence[Band]) -> list[list[Floats]]:
    """For each band, the stored numbers of the first patches that hold any values."""
    patches: list[list[Floats]] = [[] for _ in bands]
    filled = np.zeros(len(bands), int)
    for window in patch_windows(*bands[0].grid.shape):
        for at, patch in enumerate(read(bands, window)):
            if filled[at] < PATCHES:
                has_values = not np.isnan(_range(patch, bands[at])[0])
                # One empty patch is kept, since it may show an untagged fill.
                if has_values or len(patches[at]) == filled[at]:
                    patches[at].append(patch)
                filled[at] += has_values
        if filled.min() >= PATCHES:
            break
    return patches


def _range(patch: Floats, band: Band) -> tuple[float, float]:
    values = decode(patch.copy(), band.fills + SURE)
    return np.fmin.reduce(values, None), np.fmax.reduce(values, None)


def _vary(patches: Sequence[Floats], band: Band) -> bool:
    ends = np.ravel([_range(patch, band) for patch in patches])
    return bool(np.fmin.reduce(ends) < np.fmax.reduce(ends))


def _search(read: Reader, band: Band, patches: list[Floats]) -> list[Floats]:
    """Read on until a second value turns up: a layer of rare features is not a constant one."""
    ends = np.ravel([_range(patch, band) for patch in patches])
    known = np.fmin.reduce(ends)
    shape = (max(1, WHOLE_UP_TO // band.grid.width), band.grid.width) if band.is_striped else (1024, 1024)
    for window in band.grid.tiles(*shape):
        (patch,) = read([band], window)
        low, high = _range(patch, band)
        if not np.isnan(low) and not low == high == known:
            patches = [*patches, patch]
            if low < high or not np.isnan(known):
                break
            known = low
    return patches


def probe_patches(layer: Layer, band: Band, patches: list[Floats], kind: Kind | None, palette: Palette | None) -> Probe:
    """What these patches of stored numbers show."""
    stored = np.concatenate([patch.ravel() for patch in patches])
    huge = stored[np.abs(stored) >= HUGE]
    stored = stored[~np.isnan(decode(stored, band.fills))]

    fills, may_be_direction = find_fills(stored, codes=True), kind in (None, "circular")
    if kind is None:
        patches = [decode(patch, band.fills + fills, band.scale, band.offset) for patch in patches]
        verdict = judge_kind(patches, layer.name, len(layer.category_names) > 1, palette)
        kind, layer = verdict.kind, replace(layer, doubtful=verdict.doubtful)
    if kind != "categorical":
        fills, layer = find_fills(stored, dtype=band.dtype), replace(layer, category_names={})

    low, high = stored.min(initial=np.inf), stored.max(initial=-np.inf)
    untagged = [fill for fill in fills if low <= np.float32(fill) <= high and (stored == np.float32(fill)).any()]
    values = stored[~np.isin(stored, np.array(untagged, np.float32))] if untagged else stored
    if np.isfinite(huge).any() and not any(abs(fill) >= HUGE for fill in band.fills):
        untagged.append(float(huge[np.isfinite(huge)][0]))
    ends = np.array([values.min(), values.max()] if values.size else [np.nan, np.nan], np.float32)
    minimum, maximum = np.sort(decode(ends, (), band.scale, band.offset)).tolist()
    categories = len(np.unique(values)) if kind == "categorical" else None
    band = replace(band, fills=band.fills + fills)
    if may_be_direction and is_direction_in_radians(layer.name, minimum, maximum) and (values % 1).any():
        band = replace(band, scale=degrees(band.scale), offset=degrees(band.offset))
        kind, minimum, maximum = "circular", degrees(minimum), degrees(maximum)
    return Probe(replace(layer, kind=kind), band, minimum, maximum, categories, tuple(untagged), is_uniform=False)
