"""The surroundings of a map's cells, interpolated between nodes that are a few cells apart.

Each field has its own spacing, a power of two, and its nodes count from the grid's corner. So a cell gets the same
inputs whichever window it is scored in.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from soilnet.core.arrays import Floats, Integers
from soilnet.network.compiling import kernel
from soilnet.network.objective import in_rows
from soilnet.network.surroundings import Field, Surroundings
from soilnet.network.table import Nodes
from soilnet.network.vectors import BLOCK, LANES, address, aligned_empty, fma, load, padded, store

LARGEST_POWER = 6


class _Lattice(NamedTuple):
    values: Floats
    """(row, column, input), padded to whole vectors."""
    power: int
    top: int
    left: int
    width: int


def interpolate(
    surroundings: Surroundings,
    cells: tuple[Integers, Integers],
    positions_of: Callable[[Integers, Integers], Floats],
    cell_side: float,
) -> Callable[[slice], Nodes]:
    """Given the rows and columns of some cells, return a function that gives the inputs of a run of them.

    Along a row, every field is linear between the columns of the finest lattice, so those are the run's nodes.
    """
    lattices = [_lattice(field, surroundings, cells, positions_of, cell_side) for field in surroundings.fields]
    finest = min(lattice.power for lattice in lattices)

    def inputs(run: slice) -> Nodes:
        rows, columns = cells[0][run], cells[1][run]
        chain, along = np.empty((2 * len(rows), 2), np.int64), aligned_empty(padded(len(rows), BLOCK) // BLOCK, BLOCK)
        chain = chain[: _chain(rows, columns, finest, chain, along.ravel())]
        values, first = aligned_empty(len(chain), padded(surroundings.width) + LANES), 0
        for lattice in lattices:
            _blend(lattice, chain, first, values)
            first += lattice.width
        return Nodes(values, along)

    return inputs


def node_power(field: Field, cell_side: float) -> int:
    """A field's nodes are two to this power of cells apart."""
    return int(np.clip(np.log2(field.grain / cell_side), 0, LARGEST_POWER))


def _lattice(
    field: Field,
    surroundings: Surroundings,
    cells: tuple[Integers, Integers],
    positions_of: Callable[[Integers, Integers], Floats],
    cell_side: float,
) -> _Lattice:
    power = node_power(field, cell_side)
    down, across = (np.arange(each.min() >> power, (each.max() >> power) + 3) for each in cells)
    rows, columns = np.meshgrid(down[:-1] << power, across << power, indexing="ij")
    values = field.at(surroundings.queries(positions_of(rows.ravel(), columns.ravel())))
    return _Lattice(in_rows(values).reshape(*rows.shape, -1), power, int(down[0]), int(across[0]), field.width)


@kernel
def _chain(rows: Integers, columns: Integers, power: int, chain: Integers, along: Floats) -> int:
    """List the nodes to the left and right of the cells, and where each cell lies among them. Returns their number."""
    step, count, at = 1 << power, 0, 0
    for cell in range(len(rows)):
        row, left = rows[cell], columns[cell] >> power << power
        if not (count and chain[at, 0] == row and chain[at, 1] == left):
            if not (count and chain[count - 1, 0] == row and chain[count - 1, 1] == left):
                chain[count, 0], chain[count, 1] = row, left
                count += 1
            at = count - 1
        if columns[cell] > left and at == count - 1:
            chain[count, 0], chain[count, 1] = row, left + step
            count += 1
        along[cell] = at + (columns[cell] - left) / step
    for cell in range(len(rows), len(along)):
        along[cell] = along[cell - 1]
    return count


@kernel
def _blend(lattice: _Lattice, chain: Integers, first: int, out: Floats) -> None:
    """Bilinear. The padding of a field's inputs spills over those of the next, which is written after it."""
    (_, across, depth), power = lattice.values.shape, lattice.power
    within, step = (1 << power) - 1, np.float32(1 / (1 << power))
    for node in range(len(chain)):
        row, column = chain[node, 0], chain[node, 1]
        corner = ((row >> power) - lattice.top) * across + (column >> power) - lattice.left
        right, lower = np.float32(column & within) * step, np.float32(row & within) * step
        for part in range(0, depth, LANES):
            above = address(lattice.values) + (corner * depth + part)
            below = above + across * depth
            upper_edge = fma(right, load(above + depth) - load(above), load(above))
            lower_edge = fma(right, load(below + depth) - load(below), load(below))
            store(address(out) + (node * out.shape[1] + first + part), fma(lower, lower_edge - upper_edge, upper_edge))
