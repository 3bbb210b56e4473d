"""Some thousands of cells that stand for the whole map, and what the layers' gaps cost it.

Which cells are chosen depends on the grid and its gaps alone, never on how the layers are stored.
"""

import threading
from dataclasses import dataclass
from itertools import islice

import numpy as np
from rasterio.windows import Window

from soilnet.core.arrays import Array, Flags, Floats, Integers
from soilnet.core.covariates import Covariates
from soilnet.core.errors import DataError
from soilnet.core.options import usable_cores
from soilnet.core.plane import Plane
from soilnet.core.survey import Area
from soilnet.core.threads import in_parallel
from soilnet.core.wording import listing
from soilnet.inputs.extract import patterns_at
from soilnet.inputs.spread import BLOCK, spread_blocks

COUNT = 5000
EXACT_UP_TO = 1 << 21
# More cells are drawn than are wanted, so that they can be thinned to an even spread.
SURPLUS = 4
CELLS_A_BLOCK = 160
# Drawn cells keep to a few rows of each block, which spares striped files.
ROWS_A_BLOCK = 8


@dataclass(frozen=True)
class Census:
    """Mappable cells drawn at random, and counts over all the cells that were looked at."""

    cells: Integers
    """Row times width plus column."""
    patterns: Floats
    mappable: int
    missing: Floats
    """By layer, the share of the grid (inside its mask) where it has no value."""
    costs: Floats
    """By layer, the share of the otherwise mappable area that it alone loses."""


class _Tally:
    def __init__(self, layers: int, keep: int) -> None:
        self.keep = keep
        self.cells: Integers = np.empty(0, np.int64)
        self.patterns = np.empty((0, layers), np.float32)
        self.seen = self.inside = self.mappable = 0.0
        self.missing, self.alone = np.zeros(layers), np.zeros(layers)

    def add(self, values: Floats, cells: Integers, inside: Flags | None) -> None:
        """`values` is (layer, cell)."""
        gaps = np.isnan(values)
        counts = gaps.sum(axis=0, dtype=np.uint16)
        outside = 0 if inside is None else len(cells) - int(inside.sum())
        lone = counts == 1 if inside is None else (counts == 1) & inside
        self.seen += len(cells)
        self.inside += len(cells) - outside
        self.missing += [np.count_nonzero(layer) - outside for layer in gaps]
        self.alone += gaps[:, lone].sum(axis=1)
        usable = np.flatnonzero(counts == 0)
        self.mappable += len(usable)
        usable = usable[_lucky(cells[usable], self.keep)]
        cells = np.concatenate([self.cells, cells[usable]])
        kept = _lucky(cells, self.keep)
        self.cells, self.patterns = cells[kept], np.concatenate([self.patterns, values[:, usable].T])[kept]

    def census(self, size: int) -> Census:
        costs = self.alone / np.maximum(self.alone + self.mappable, 1)
        mappable = round(self.mappable * size / self.seen)
        return Census(self.cells, self.patterns, mappable, self.missing / max(self.inside, 1), costs)


def sample_area(covariates: Covariates, plane: Plane, count: int = COUNT) -> Area:
    """Up to `count` mappable cells, spread evenly and shuffled."""
    census = getattr(covariates, "census", None) if count == COUNT else None
    return area_from(census or take_census(covariates, count), covariates, plane, count)


def area_from(census: Census, covariates: Covariates, plane: Plane, count: int) -> Area:
    if not census.mappable:
        worst = np.argsort(-census.missing, kind="stable")
        gaps = listing(f"{covariates.layers[at].name} {census.missing[at]:.0%}" for at in worst)
        raise DataError(f"No cell has a value in every layer. Missing: {gaps}. Leave the worst out with --exclude.")
    rows, columns = np.divmod(census.cells, covariates.grid.width)
    chosen = _thin(rows, columns, count)
    chosen = chosen[np.argsort(_scramble(census.cells[chosen]))]
    rows, columns = rows[chosen], columns[chosen]
    return Area(
        census.patterns[chosen], plane.positions(covariates.grid, rows, columns), rows, columns, census.mappable
    )


def take_census(covariates: Covariates, count: int = COUNT) -> Census:
    """Look at every cell of a small grid, and at a bounded sample of a large one."""
    grid = covariates.grid
    tally = _draw(covariates, count) if grid.size > EXACT_UP_TO * min(count / COUNT, 1) else None
    # Drawing can all but miss a map that is nearly all gap.
    if tally is None or tally.mappable < count / 5:
        tally = _scan(covariates, count)
    return tally.census(grid.size)


def _scan(covariates: Covariates, count: int) -> _Tally:
    grid, mask = covariates.grid, getattr(covariates, "mask", None)
    tally = _Tally(len(covariates.layers), SURPLUS * count)
    adding = threading.Lock()

    def add(window: Window) -> None:
        rows, columns = (np.arange(*ends) for ends in window.toranges())
        cells = (rows[:, None] * grid.width + columns).ravel()
        inside = None if mask is None else mask.inside(window).ravel()
        values = covariates.read(window).reshape(-1, len(cells))
        with adding:  # the cells that are kept do not depend on the order
            tally.add(values, cells, inside)

    in_parallel(add, grid.tiles(*getattr(covariates, "tile_shape", (512, 512))), min(usable_cores(), 4))
    return tally


def _draw(covariates: Covariates, count: int) -> _Tally:
    """Draw from more and more blocks, until enough of the cells are mappable."""
    grid, mask = covariates.grid, getattr(covariates, "mask", None)
    tally = _Tally(len(covariates.layers), SURPLUS * count)
    blocks = spread_blocks(*grid.shape)
    density = max(CELLS_A_BLOCK / BLOCK**2, tally.keep / grid.size)
    while tally.mappable < tally.keep * 0.75 and (batch := list(islice(blocks, -(-tally.keep // CELLS_A_BLOCK)))):
        cells = np.concatenate([_cells_of(block, density, grid.width) for block in batch])
        rows, columns = np.divmod(cells, grid.width)
        tally.add(patterns_at(covariates, rows, columns).T, cells, None if mask is None else mask.holds(rows, columns))
    return tally


def _cells_of(block: Window, density: float, width: int) -> Integers:
    """Cells of a block, as dense in one at the grid's edge as in a whole one."""
    row_count = min(block.height, max(ROWS_A_BLOCK, int(4 * density * BLOCK)))
    rows = block.row_off + ((np.arange(row_count) + 0.5) * block.height / row_count).astype(np.int64)
    cells = (rows[:, None] * width + block.col_off + np.arange(block.width)).ravel()
    return cells[_lucky(cells, round(density * block.height * block.width))]


def _lucky(cells: Integers, count: int) -> Integers:
    """The positions of a random `count` of these cells. A cell's luck is its own, whatever others it is drawn with."""
    return np.arange(len(cells)) if len(cells) <= count else np.argpartition(_scramble(cells), count)[:count]


def _scramble(cells: Integers) -> Array:
    """A one-to-one hash: the finaliser of the SplitMix generator."""
    bits = cells.astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits = (bits ^ (bits >> np.uint64(shift))) * np.uint64(factor)
    return bits ^ (bits >> np.uint64(31))


def _thin(rows: Integers, columns: Integers, count: int) -> Integers:
    """Every so many cells along belts across the map, which leaves fewer clumps and holes than chance does."""
    if len(rows) <= count:
        return np.arange(len(rows))
    belt = max(1, int(np.sqrt((np.ptp(rows) + 1) * (np.ptp(columns) + 1) / count)))
    return np.lexsort((rows, columns, rows // belt))[((np.arange(count) + 0.5) * len(rows) / count).astype(int)]
