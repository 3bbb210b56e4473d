"""Distance-weighted sums over the samples around each of many positions."""

from typing import NamedTuple

import numpy as np

from soilnet.core.arrays import Floats, Integers
from soilnet.network.compiling import formula, kernel, routine
from soilnet.network.vectors import (
    LANES,
    Vector,
    address,
    aligned_zeros,
    fma,
    if_less,
    load,
    maximum,
    padded,
    splat,
    sqrt,
    store,
)

BUNCH = 32
"""Sources that share a bounding box, and are passed over together when it is out of reach."""
BATCH = 512
"""Queries that share a short list of bunches."""

Box = tuple[float, float, float, float]


class Sources(NamedTuple):
    """Each adds `amount` to its own column and `weight` to the total, both scaled down with distance."""

    x: Floats
    y: Floats
    column: Integers
    amount: Floats
    weight: Floats
    boxes: Floats
    """West, south, east and north of each bunch."""


def along_curve(positions: Floats) -> Integers:
    """An order in which consecutive positions tend to be close: that of a Z-shaped curve through their ranks."""
    cells = np.argsort(np.argsort(positions, axis=0, kind="stable"), axis=0) * 1024 // max(len(positions), 1)
    bits = np.arange(10)
    spread = (((np.arange(1024)[:, None] >> bits) & 1) << (2 * bits)).sum(axis=1)
    return np.argsort(spread[cells[:, 0]] + 2 * spread[cells[:, 1]], kind="stable")


def gather_sources(positions: Floats, columns: Integers, amounts: Floats, weights: Floats) -> Sources:
    order = along_curve(positions)
    points, firsts = positions[order].astype(np.float32), np.arange(0, len(order), BUNCH)
    boxes = np.hstack([np.minimum.reduceat(points, firsts), np.maximum.reduceat(points, firsts)])
    return Sources(
        points[:, 0].copy(),
        points[:, 1].copy(),
        columns[order].astype(np.int64),
        amounts[order].astype(np.float32),
        weights[order].astype(np.float32),
        boxes,
    )


def weighted_sums(sources: Sources, columns: int, queries: Floats, reach: float, core: float) -> Floats:
    """For each query of x, y and a radius within which sources are ignored: the columns' sums, then the total.

    A source's weight is (1 - d / reach) ** 8, nearly exp(-8 d / reach) but exactly zero out of reach, so a sum does
    not depend on which queries are made together. It is quickest when consecutive queries are close. The distance d
    is never less than `core`, which rounds off the peak at each source.
    """
    count = len(queries)
    lanes = np.ascontiguousarray(np.pad(queries, ((0, padded(count) - count), (0, 0)), "edge").T, np.float32)
    out = np.empty((padded(count), columns + 1), np.float32)
    scratch = aligned_zeros(columns + 1, LANES), np.empty(len(sources.boxes), np.int64)
    _sum(sources, lanes, np.float32(reach), np.float32(core), scratch, out)
    return out[:count]


@formula
def _closeness(squared: Vector, reach: float, core: float) -> Vector:
    near = maximum(1.0 - sqrt(squared + core * core) * (1 / reach), 0.0)
    near = near * near
    near = near * near
    return near * near


@routine
def _box(queries: Floats, first: int, stop: int) -> Box:
    west = east = queries[0, first]
    south = north = queries[1, first]
    for query in range(first, min(stop, queries.shape[1])):
        west, east = min(west, queries[0, query]), max(east, queries[0, query])
        south, north = min(south, queries[1, query]), max(north, queries[1, query])
    return west, south, east, north


@formula
def _in_reach(box: Box, boxes: Floats, bunch: int, reach: float) -> bool:
    across = max(box[0] - boxes[bunch, 2], boxes[bunch, 0] - box[2], 0.0)
    up = max(box[1] - boxes[bunch, 3], boxes[bunch, 1] - box[3], 0.0)
    return across * across + up * up <= (1.001 * reach) ** 2


@kernel
def _sum(
    sources: Sources, queries: Floats, reach: float, core: float, scratch: tuple[Floats, Integers], out: Floats
) -> None:
    (sums, shortlist), count, listed = scratch, queries.shape[1], 0
    for first in range(0, count, LANES):
        if first % BATCH == 0:
            box, listed = _box(queries, first, first + BATCH), 0
            for bunch in range(len(sources.boxes)):
                shortlist[listed] = bunch
                listed += _in_reach(box, sources.boxes, bunch, reach)
        box, at = _box(queries, first, first + LANES), address(queries) + first
        x, y, hidden, total = load(at), load(at + count), load(at + 2 * count), splat(0.0)
        for column in range(len(sums)):
            store(address(sums) + column * LANES, total)
        for entry in range(listed):
            bunch = shortlist[entry]
            if not _in_reach(box, sources.boxes, bunch, reach):
                continue
            for source in range(bunch * BUNCH, min((bunch + 1) * BUNCH, len(sources.x))):
                dx, dy = x - sources.x[source], y - sources.y[source]
                squared = fma(dx, dx, dy * dy)
                closeness = if_less(squared, hidden * hidden, 0.0, _closeness(squared, reach, core))
                own = address(sums) + sources.column[source] * LANES
                store(own, fma(closeness, sources.amount[source], load(own)))
                total = fma(closeness, sources.weight[source], total)
        store(address(sums) + (len(sums) - 1) * LANES, total)
        for lane in range(LANES):
            for column in range(len(sums)):
                out[first + lane, column] = sums[column, lane]
