"""The one function from a window of covariates to the map's rasters. Threads, Dask and xarray all run it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, partial

import numpy as np
from rasterio.windows import Window

from soilnet.core.arrays import Array, Floats, Integers
from soilnet.core.covariates import Covariates
from soilnet.core.grid import Grid
from soilnet.core.products import MapSummary, Product
from soilnet.core.target import SoilTypes
from soilnet.mapping.cells import gather, mappable, scatter
from soilnet.mapping.harden import FIRST, IGNORANCE, SECOND, TOTAL, harden
from soilnet.mapping.products import products_for
from soilnet.model.model import Model
from soilnet.network.blocks import into_blocks
from soilnet.network.fitted import Locator
from soilnet.network.lattice import interpolate
from soilnet.network.surroundings import Surroundings
from soilnet.network.table import Nodes

AT_ONCE = 2**14
"""Cells that go through the steps together: enough to hide Python's overhead, and few enough to stay in cache."""


@dataclass(frozen=True, eq=False)
class Mapper:
    model: Model
    grid: Grid
    float32: bool = False

    @cached_property
    def products(self) -> list[Product]:
        model = self.model
        return products_for(model.target, self.float32, model.extremes, model.applicability.threshold)

    def read_and_map(self, covariates: Covariates, window: Window) -> tuple[list[Array], Floats]:
        return self.map(covariates.read(window), window)

    def map(self, tile: Floats, window: Window) -> tuple[list[Array], Floats]:
        """From float32 (layer, row, column): a raster a product, and totals that add up to the `summary`."""
        rasters = [np.full(tile.shape[1:], product.nodata, product.dtype) for product in self.products]
        totals = np.zeros(3 + len(self.model.applicability.seen) + self._own_totals)
        flat = np.ascontiguousarray(tile, np.float32).reshape(len(tile), -1)
        for cells, areas, locate in self._runs(mappable(flat), window):
            layers, sums = self._score(gather(flat, cells), into_blocks(areas[None])[:, 0], locate)
            for values, product, raster in zip(layers, self.products, rasters, strict=True):
                scatter(values, cells, product, raster.ravel())
            totals += np.hstack([len(cells), *sums])
        return rasters, totals

    def summary(self, totals: Floats) -> MapSummary:
        seen = self.model.applicability.seen
        (cells, area, outside), unseen, own = np.split(totals, [3, 3 + len(seen)])
        unseen_areas = {self.model.layers[at].name: float(each) for at, each in zip(seen, unseen, strict=True) if each}
        common = int(cells), float(area), float(outside), unseen_areas
        if isinstance(self.model.target, SoilTypes):
            return MapSummary(*common, mapped_areas=own[: len(own) // 2], expected_areas=own[len(own) // 2 :])
        return MapSummary(*common, mean=float(own[0] / area) if cells else None)

    @property
    def _own_totals(self) -> int:
        return 2 * len(self.model.target.labels) if isinstance(self.model.target, SoilTypes) else 1

    def _runs(self, cells: Integers, window: Window) -> Iterator[tuple[Integers, Floats, Locator]]:
        """Some cells at a time, with their areas and the way to their surroundings."""
        down, across = np.divmod(cells, window.width)
        areas = self.grid.cell_areas(window.row_off + np.arange(window.height)).astype(np.float32)
        inputs = surroundings_of(self.model, self.grid, down + window.row_off, across + window.col_off)
        for start in range(0, len(cells), AT_ONCE):
            run = slice(start, start + AT_ONCE)
            yield cells[run], areas[down[run]], partial(inputs, run)

    def _score(self, patterns: Floats, areas: Floats, locate: Locator) -> tuple[list[Array], list[Array]]:
        """Each product as (block, pattern), and the totals after the count. Cells that fill up a block have no area."""

        def total(values: Array) -> Array:
            return np.einsum("b...p,bp->b...", values, areas).sum(axis=0, dtype=float)

        target, outputs = self.model.target, self.model.predictor.score(patterns, locate)
        dissimilarity, inside, unseen = self.model.applicability.judge(patterns)
        totals = [areas.sum(dtype=float), *map(total, [~inside, *unseen])]
        if not isinstance(target, SoilTypes):
            return [*outputs.swapaxes(0, 1), dissimilarity, inside], [*totals, total(outputs[:, 0])]
        hardened = harden(outputs, self.model.set_threshold)
        first, second, codes = (
            hardened[:, FIRST].astype(np.intp),
            hardened[:, SECOND].astype(np.intp),
            np.array(target.codes),
        )
        doubts = hardened[:, IGNORANCE:TOTAL].swapaxes(0, 1)
        totals += [np.bincount(first.ravel(), areas.ravel(), len(codes)), total(outputs / hardened[:, TOTAL, None])]
        return [codes.take(first), codes.take(second), *outputs.swapaxes(0, 1), *doubts, dissimilarity, inside], totals


def surroundings_of(
    model: Model, grid: Grid, rows: Integers, columns: Integers
) -> Callable[[slice, Surroundings], Nodes]:
    """For some cells that lie close together, a function that gives the spatial inputs of a run of them."""

    @cache
    def lattice(surroundings: Surroundings) -> Callable[[slice], Nodes]:
        longer_side = float(np.max(grid.cell_sides(np.array([grid.height // 2]))))
        return interpolate(surroundings, (rows, columns), partial(model.plane.positions, grid), longer_side)

    return lambda run, surroundings: lattice(surroundings)(run)
