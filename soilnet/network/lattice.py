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
from soilnet.network.vectors import (
    BLOCK,
    LANES,
    address,
    aligned_empty,
    fma,
    load,
    padded,
    store,
    transpose_square,
)

LARGEST_POWER = 6


class _Nodes(NamedTuple):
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
) -> Callable[[slice], Floats]:
    """Given the rows and columns of some cells, return a function that gives the inputs of a run of them, in blocks."""
    lattices = [_nodes(field, surroundings, cells, positions_of, cell_side) for field in surroundings.fields]

    def inputs(run: slice) -> Floats:
        rows, columns = cells[0][run], cells[1][run]
        out, first = aligned_empty(padded(len(rows), BLOCK) // BLOCK, surroundings.width, BLOCK), 0
        for nodes in lattices:
            _blend(nodes, rows, columns, first, aligned_empty(2, LANES, LANES), out)
            first += nodes.width
        return out

    return inputs


def node_power(field: Field, cell_side: float) -> int:
    """A field's nodes are two to this power of cells apart."""
    return int(np.clip(np.log2(field.grain / cell_side), 0, LARGEST_POWER))


def _nodes(
    field: Field,
    surroundings: Surroundings,
    cells: tuple[Integers, Integers],
    positions_of: Callable[[Integers, Integers], Floats],
    cell_side: float,
) -> _Nodes:
    power = node_power(field, cell_side)
    down, across = (np.arange(each.min() >> power, (each.max() >> power) + 2) for each in cells)
    rows, columns = np.meshgrid(down << power, across << power, indexing="ij")
    values = field.at(surroundings.queries(positions_of(rows.ravel(), columns.ravel())))
    return _Nodes(in_rows(values).reshape(*rows.shape, -1), power, int(down[0]), int(across[0]), field.width)


@kernel
def _blend(nodes: _Nodes, rows: Integers, columns: Integers, first: int, scratch: Floats, out: Floats) -> None:
    """Bilinear, with a cell's inputs along the vector; sixteen cells are then turned to lie along it."""
    (_, across, depth), power = nodes.values.shape, nodes.power
    within, step = (1 << power) - 1, np.float32(1 / (1 << power))
    blended, turned = address(scratch), address(scratch) + LANES * LANES
    for start in range(0, len(out) * BLOCK, LANES):
        target = address(out) + ((start // BLOCK * out.shape[1] + first) * BLOCK + start % BLOCK)
        for part in range(0, depth, LANES):
            for lane in range(LANES):
                cell = min(start + lane, len(rows) - 1)
                row, column = rows[cell], columns[cell]
                node = ((row >> power) - nodes.top) * across + (column >> power) - nodes.left
                above = address(nodes.values) + (node * depth + part)
                below = above + across * depth
                right, lower = np.float32(column & within) * step, np.float32(row & within) * step
                upper_edge = fma(right, load(above + depth) - load(above), load(above))
                lower_edge = fma(right, load(below + depth) - load(below), load(below))
                store(blended + lane * LANES, fma(lower, lower_edge - upper_edge, upper_edge))
            transpose_square(blended, LANES, LANES, turned, LANES)
            for row in range(min(LANES, nodes.width - part)):
                store(target + (part + row) * BLOCK, load(turned + row * LANES))
