"""A folder of rasters, or one multi-band file, read as layers on one grid."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from math import isnan
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from rasterio.windows import Window

from soilnet.core.arrays import Floats
from soilnet.core.covariates import Layer
from soilnet.core.errors import DataError
from soilnet.core.grid import Grid
from soilnet.core.journal import Journal
from soilnet.core.options import CovariateOptions
from soilnet.core.wording import listing
from soilnet.inputs import map_grid
from soilnet.inputs.area import Census, take_census
from soilnet.inputs.finding import Found, find_bands, grid_of
from soilnet.inputs.layers import choose_bands, choose_layers, match_layers
from soilnet.inputs.probing import Probe
from soilnet.inputs.wording import extent, grid_summary
from soilnet.rasters.aligned import AlignedFile, Method
from soilnet.rasters.handles import Handles
from soilnet.rasters.placement import Placement

if TYPE_CHECKING:
    from soilnet.inputs.mask import Mask

TILE_BYTES = 64 << 20


@dataclass(frozen=True, eq=False)
class Stack:
    """Covariates in files. They stay open between reads, until `close` or the end of the stack."""

    grid: Grid
    probes: tuple[Probe, ...]
    files: tuple[Path, ...]
    """Every file that is read."""
    cover: Grid
    """Where the layers overlap, of which the map may be a part."""
    mask: "Mask | None"
    handles: Handles

    def __reduce__(self) -> tuple[Any, ...]:
        return Stack, tuple(getattr(self, field.name) for field in fields(self))

    def __enter__(self) -> "Stack":
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the files. A later read opens them again."""
        self.handles.close()

    @cached_property
    def layers(self) -> tuple[Layer, ...]:
        return tuple(probe.layer for probe in self.probes)

    def read(self, window: Window) -> Floats:
        """Float32 (layer, row, column), NaN where missing. A cell's values do not depend on the window."""
        window = Window(*map(int, window.flatten()))
        tile = np.empty((len(self.probes), window.height, window.width), np.float32)
        inside = None if self.mask is None else self.mask.inside(window)
        if inside is not None and not inside.any():
            tile.fill(np.nan)
            return tile
        for placement, sources in self._sources.items():
            positions = placement.positions(window) if placement.shift is None else None
            for slots, source in sources:
                with self.handles.borrow(source.address) as dataset:
                    if positions is not None:
                        tile[slots] = source.resample(dataset, *positions)
                    elif slots[-1] - slots[0] == len(slots) - 1:
                        source.copy(dataset, window, tile[slots[0] : slots[-1] + 1])
                    else:
                        source.copy(dataset, window, scattered := np.empty_like(tile[: len(slots)]))
                        tile[slots] = scattered
        if inside is not None and not inside.all():
            np.copyto(tile, np.nan, where=~inside)
        return tile

    @cached_property
    def tile_shape(self) -> tuple[int, int]:
        """The window that reads best. A strip is decoded whole, however little of it is wanted."""
        cells = TILE_BYTES // (4 * len(self.probes))
        if sum(map(self._is_striped, self.probes)) * 4 < len(self.probes):
            return (512, 512) if cells >= 512 * 512 else (256, 256)
        rows = max(1, min(cells, 512 * 512) // self.grid.width)
        return min(256, 1 << rows.bit_length() - 1), self.grid.width

    def by_layout(self) -> Iterator[tuple[list[int], "Stack", tuple[int, int]]]:
        """The layers in sets that are stored alike: their positions, a stack of them, and the shape of their blocks."""
        sets = defaultdict(list)
        for slot, probe in enumerate(self.probes):
            height, width = probe.band.block_shape
            if self._is_striped(probe):
                sets[min(height, 256), self.grid.width].append(slot)
            else:
                aligned = self._placements[probe.band.grid].shift is not None
                sets[(512, 512) if aligned and min(height, width) >= 512 else (256, 256)].append(slot)
        for shape, slots in sets.items():
            part = self if len(sets) == 1 else replace(self, probes=tuple(self.probes[slot] for slot in slots))
            yield slots, part, shape

    @cached_property
    def census(self) -> Census:
        return take_census(self)

    def describe(self, census: Census | None = None) -> list[dict[str, Any]]:
        """Each layer's facts. On a large grid, ranges and shares come from a sample of it."""
        census = census or self.census
        return [
            {
                "name": probe.layer.name,
                "file": probe.band.path.name,
                "kind": probe.layer.kind,
                "minimum": None if isnan(probe.minimum) else probe.minimum,
                "maximum": None if isnan(probe.maximum) else probe.maximum,
                "categories": probe.categories,
                "missing": float(missing),
                "costs": float(costs),
                "resampling": self.resampling(probe),
            }
            for probe, missing, costs in zip(self.probes, census.missing, census.costs, strict=True)
        ]

    def resampling(self, probe: Probe) -> Method:
        placement = self._placements[probe.band.grid]
        coarser = placement.footprint != (1.0, 1.0)
        if placement.shift is not None:
            return "none"
        if probe.layer.doubtful:
            return "nearest"
        if probe.layer.kind == "categorical":
            return "majority" if coarser else "nearest"
        if probe.layer.kind == "circular":
            return "circular"
        return "average" if coarser else "bilinear"

    def _is_striped(self, probe: Probe) -> bool:
        """Strips of a much coarser layer are few enough to stay in GDAL's cache."""
        return probe.band.is_striped and not probe.band.grid.cell_size > 3 * self.grid.cell_size

    @cached_property
    def _placements(self) -> dict[Grid, Placement]:
        return {probe.band.grid: Placement(self.grid, probe.band.grid) for probe in self.probes}

    @cached_property
    def _sources(self) -> dict[Placement, list[tuple[list[int], AlignedFile]]]:
        """The files on each grid, which share one set of positions, and where their bands go in a tile."""
        by_file = defaultdict(list)
        for slot, probe in enumerate(self.probes):
            by_file[probe.band.address].append(slot)
        sources = defaultdict(list)
        for slots in by_file.values():
            probes = [self.probes[slot] for slot in slots]
            placement = self._placements[probes[0].band.grid]
            bands, methods = tuple(probe.band for probe in probes), tuple(map(self.resampling, probes))
            sources[placement].append((slots, AlignedFile(bands, methods, placement)))
        return sources


def open_stack(source: Path, options: CovariateOptions, journal: Journal) -> Stack:
    """Every usable layer of a folder or file, in the order of their names."""
    source, handles = Path(source), Handles()
    found = find_bands(source, options.exclude, handles, journal)
    bands, kinds = choose_bands(found.bands, source, options)
    return _align(choose_layers(bands, kinds, handles, journal), found, options, handles, journal)


def open_stack_for(layers: tuple[Layer, ...], source: Path, options: CovariateOptions, journal: Journal) -> Stack:
    """A saved model's layers, matched by name, in its order and with its kinds."""
    source, handles = Path(source), Handles()
    found = find_bands(source, options.exclude, handles, journal)
    bands, _ = choose_bands(found.bands, source, options)
    return _align(match_layers(layers, bands, source, handles, journal), found, options, handles, journal)


def _align(
    probes: Sequence[Probe], found: Found, options: CovariateOptions, handles: Handles, journal: Journal
) -> Stack:
    grids = map_grid.with_crs({probe.layer.name: probe.band.grid for probe in probes}, journal)
    probes = [replace(probe, band=replace(probe.band, grid=grids[probe.layer.name])) for probe in probes]
    finest = map_grid.finest(grids)
    grid = cover = map_grid.overlap(finest, grids)
    if options.like is not None:
        grid = _grid_like(options.like, cover, grids, handles)
    elif cover.size < finest.size:
        journal.note("covariates", f"The map is cut to where all layers overlap: {extent(cover.bounds, cover.crs)}.")
    if options.resolution is not None:
        grid = map_grid.at_resolution(grid, options.resolution)
    mask = None
    if options.mask is not None:
        from soilnet.inputs.mask import read_mask

        mask, grid = read_mask(options.mask, grid, crop=options.like is None)
    map_grid.refuse_large(grid)

    files = [path for probe in probes for path in found.files[probe.band.address]]
    files += [Path(path).absolute() for path in (options.like, options.mask) if path is not None]
    stack = Stack(grid, tuple(probes), tuple(dict.fromkeys(files)), cover, mask, handles)
    journal.note("covariates", f"Grid: {grid_summary(grid)}.")
    methods = defaultdict(list)
    for probe in probes:
        methods[stack.resampling(probe)].append(probe.layer.name)
    for method, names in methods.items():
        if method != "none":
            journal.note("covariates", f"Aligned to the grid by {method} resampling: {listing(names)}.")
    return stack


def _grid_like(path: Path, cover: Grid, grids: dict[str, Grid], handles: Handles) -> Grid:
    with handles.borrow(str(Path(path).absolute())) as dataset:
        grid = grid_of(dataset)
    if grid.crs is None:
        grid = replace(grid, crs=cover.crs)
    try:
        map_grid.overlap(grid, grids)
    except DataError as error:
        raise DataError(f"--like {path} does not fit the layers. {error}") from error
    return grid
