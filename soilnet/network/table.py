"""A first layer's sums by table look-up, in place of a product over every input.

Between two knots of a covariate its inputs change linearly, and so do the sums: six ramps cost one blend of two rows.
The spatial inputs change linearly between nodes along a row of the map, so their product is taken at the nodes alone.
"""

from typing import NamedTuple

import numpy as np

from soilnet.core.arrays import Floats, Integers
from soilnet.network.compiling import formula, routine
from soilnet.network.product import add_product, transpose
from soilnet.network.vectors import (
    BLOCK,
    LANES,
    Pointer,
    Vector,
    address,
    aligned_empty,
    aligned_zeros,
    fma,
    load,
    padded,
    splat,
    store,
)

QUAD = 4 * LANES
Quad = tuple[Vector, Vector, Vector, Vector]
MOST_NODES = 2 * BLOCK
"""That the patterns of one block may lie between."""


class Nodes(NamedTuple):
    """The inputs that are not looked up, at some nodes, and where each pattern lies among them."""

    values: Floats
    """(node, input)."""
    along: Floats
    """(block, pattern): a fractional node. Within a block these never fall."""


class Table(NamedTuple):
    sums: Floats
    """(row, unit): what each place of each covariate adds. A spare last row lets the last place blend with nothing."""
    links: Floats
    """(1 + input, unit): the biases, and the weights of the inputs at the nodes."""


class Finger(NamedTuple):
    """Where a block's patterns lie in the tables: first among the nodes, and then for each covariate."""

    rows: Integers
    blends: Floats
    at_nodes: Floats
    looked_up: Floats


def a_node_each(inputs: Floats) -> Nodes:
    """For scattered patterns, from (pattern, input)."""
    along = np.minimum(np.arange(padded(len(inputs), BLOCK)), len(inputs) - 1)
    return Nodes(inputs, along.astype(np.float32).reshape(-1, BLOCK))


def tabulate(matrix: Floats, levels: tuple[Floats, ...]) -> Table:
    """From a layer's matrix, whose last rows are the weights of the levels' inputs."""
    dense = len(matrix) - sum(level.shape[1] for level in levels)
    links, *parts = np.split(matrix, np.cumsum([dense, *(level.shape[1] for level in levels)])[:-1])
    rows = [np.einsum("pi,iu->pu", level, part) for level, part in zip(levels, parts, strict=True)]
    return Table(_widened(np.vstack([*rows, matrix[:1] * 0])), _widened(links))


def new_finger(covariates: int, units: int) -> Finger:
    rows, blends = np.empty((BLOCK, 1 + covariates), np.int32), np.empty((BLOCK, 1 + covariates, 2), np.float32)
    return Finger(rows, blends, aligned_zeros(MOST_NODES + 1, padded(units, QUAD)), aligned_empty(LANES, QUAD))


def _widened(matrix: Floats) -> Floats:
    wide = aligned_zeros(len(matrix), padded(matrix.shape[1], QUAD))
    wide[:, : matrix.shape[1]] = matrix
    return wide


@routine
def point(finger: Finger, column: int, places: Pointer, first: int, last: int, top: int) -> None:
    """Find each pattern's two rows, where places `first` to `last` are the rows from `top` on."""
    for pattern in range(BLOCK):
        place = places[pattern]
        place = min(place, np.float32(last)) if place > first else np.float32(first)  # so that even NaN stays inside
        whole = np.int32(place)
        finger.rows[pattern, column] = top + whole - first
        finger.blends[pattern, column, 0] = np.float32(whole + 1) - place
        finger.blends[pattern, column, 1] = place - np.float32(whole)


@formula
def _add_scaled(total: Quad, scale: Vector, at: Pointer) -> Quad:
    return (
        fma(scale, load(at), total[0]),
        fma(scale, load(at + LANES), total[1]),
        fma(scale, load(at + 2 * LANES), total[2]),
        fma(scale, load(at + 3 * LANES), total[3]),
    )


@routine
def look_up(table: Table, nodes: tuple[Pointer, int, int], finger: Finger, size: tuple[int, int], out: Pointer) -> None:
    """Fill a block's rows of sums. `nodes` is its first, their stride and count; `size` is covariates and units.

    Here units lie along the vector, so the sums are turned after.
    """
    (covariates, units), stride, zero = size, table.links.shape[1], splat(0.0)
    links, at_nodes, sums = address(table.links), address(finger.at_nodes), address(finger.looked_up)
    for node in range(nodes[2]):
        for unit in range(0, stride, LANES):
            store(at_nodes + (node * stride + unit), load(links + unit))
    product = nodes[2], len(table.links) - 1, -(-units // LANES) * LANES
    add_product((at_nodes, stride), (nodes[0], nodes[1], 1), (links + stride, stride), product)
    for unit in range(0, units, QUAD):
        for first in range(0, BLOCK, LANES):
            for pattern in range(first, first + LANES):
                below = above = (zero, zero, zero, zero)
                rows = at_nodes + unit
                for column in range(1 + covariates):
                    at = rows + finger.rows[pattern, column] * stride
                    below = _add_scaled(below, splat(finger.blends[pattern, column, 0]), at)
                    above = _add_scaled(above, splat(finger.blends[pattern, column, 1]), at + stride)
                    rows = address(table.sums) + unit
                for part in range(4):
                    store(sums + ((pattern - first) * QUAD + part * LANES), below[part] + above[part])
            transpose((sums, QUAD), LANES, min(QUAD, units - unit), (out + (unit * BLOCK + first), BLOCK))
