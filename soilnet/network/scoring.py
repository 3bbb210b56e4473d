"""Score patterns with a committee of perceptrons. Maps, validation and explanations all come through here."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from soilnet.core.arrays import Floats, Integers
from soilnet.network.blocks import into_blocks, out_of_blocks
from soilnet.network.compiling import formula, kernel
from soilnet.network.forward import VALUES, apply_head, forward, room
from soilnet.network.layout import Layout, Plan
from soilnet.network.table import MOST_NODES, Finger, Nodes, Table, look_up, new_finger, point, tabulate
from soilnet.network.vectors import (
    BLOCK,
    LANES,
    Pointer,
    address,
    aligned,
    aligned_empty,
    fma,
    load,
    prefetch,
    splat,
    store,
)


class _Tables(NamedTuple):
    sums: Floats
    links: Floats
    """These two are the members' first layers, stacked."""
    shortcuts: Table
    """The mean of the members' shortcuts, as a layer of its own."""
    first_rows: Integers


@dataclass(frozen=True, eq=False)
class Committee:
    """Perceptrons of one layout, whose output sums are averaged before the head."""

    layout: Layout
    weights: Floats
    """(member, flat weight)."""
    levels: tuple[Floats, ...] = ()
    """For each looked-up covariate, its inputs at each whole place: (place, column). They follow the dense inputs."""

    def __post_init__(self) -> None:
        if self.weights.shape[1:] != (self.layout.size,) or not len(self.weights):
            raise ValueError("The weights do not fit this layout")
        if any(start + self.layout.outputs > self.dense for start in (-self.layout.outputs, *self.layout.shortcuts)):
            raise ValueError("The inputs do not fit this layout")

    def __reduce__(self) -> tuple[Any, ...]:
        return Committee, (self.layout, self.weights, self.levels)  # a copy would lose the cached arrays' alignment

    @property
    def dense(self) -> int:
        """How many inputs are not looked up."""
        return self.layout.inputs - sum(level.shape[1] for level in self.levels)

    def score(self, inputs: Floats) -> Floats:
        """The activations from all the inputs, both in blocks (see `blocks.py`)."""
        if inputs.shape[1:] != (self.layout.inputs, BLOCK):
            raise ValueError("The inputs do not fit this committee")
        out = aligned_empty(len(inputs), self.layout.outputs, BLOCK)
        _score(self.layout.plan, self._aligned_weights, inputs, self.layout.workspace(), out)
        return out

    def on_rows(self, inputs: Floats) -> Floats:
        """The same as (pattern, output) from (pattern, input)."""
        return out_of_blocks(self.score(into_blocks(inputs[:, : self.layout.inputs].T)), len(inputs))

    def look_up(self, nodes: Nodes, places: Floats) -> Floats:
        """The same with the first layer from tables. `places` has a row a covariate: fractional rows of its levels."""
        fits = places.shape[1:] == (len(self.levels), BLOCK) and nodes.along.shape == (len(places), BLOCK)
        if not fits or nodes.values.shape[1] < self.dense or not len(nodes.values):
            raise ValueError("The inputs do not fit this committee")
        plan = self.layout.plan._replace(shortcuts=np.empty(0, np.int64))
        scratch = self.layout.workspace(), new_finger(len(self.levels), int(plan.widths[1:].max()))
        out = aligned_empty(len(places), self.layout.outputs, BLOCK)
        _score_by_table(plan, self._aligned_weights, self._tables, (nodes, places), scratch, out)
        return out

    @cached_property
    def _aligned_weights(self) -> Floats:
        return aligned(self.weights)

    @cached_property
    def _tables(self) -> _Tables:
        layout = self.layout
        sums, links = zip(*(tabulate(layout.matrices(each)[0], self.levels) for each in self.weights), strict=True)
        shortcuts = np.zeros((1 + self.dense, layout.outputs))
        for weight, start in zip(
            np.mean(list(map(layout.shortcut_weights, self.weights)), 0), layout.shortcuts, strict=True
        ):
            shortcuts[1 + start :][: layout.outputs] += weight * np.eye(layout.outputs)
        first_rows = np.cumsum([0, *map(len, self.levels)], dtype=np.int64)
        return _Tables(aligned(np.stack(sums)), aligned(np.stack(links)), tabulate(shortcuts, ()), first_rows)


@formula
def _add_vote(totals: Pointer, sums: Pointer, outputs: int, members: int) -> None:
    for at in range(0, outputs * BLOCK, LANES):
        store(totals + at, fma(1 / members, load(sums + at), load(totals + at)))


@kernel
def _score(plan: Plan, weights: Floats, inputs: Floats, workspace: Floats, out: Floats) -> None:
    (members, size), depth, outputs = weights.shape, inputs.shape[1], out.shape[1]
    for block in range(len(out)):
        values, totals = address(inputs) + block * depth * BLOCK, address(out) + block * outputs * BLOCK
        for at in range(0, outputs * BLOCK, LANES):
            store(totals + at, splat(0.0))
        for at in range(depth * BLOCK, 2 * depth * BLOCK, LANES):
            prefetch(values + at)
        for member in range(members):
            sums = forward(plan, address(weights) + member * size, (values, depth), BLOCK, address(workspace), False)
            _add_vote(totals, sums, outputs, members)
        apply_head(plan.head, totals, outputs, BLOCK)


@kernel
def _score_by_table(
    plan: Plan,
    weights: Floats,
    tables: _Tables,
    inputs: tuple[Nodes, Floats],
    scratch: tuple[Floats, Finger],
    out: Floats,
) -> None:
    (members, size), (nodes, places), (workspace, finger) = weights.shape, inputs, scratch
    covariates, outputs, (node_count, node_stride) = places.shape[1], out.shape[1], nodes.values.shape
    work, rows = address(workspace), tables.first_rows
    for block in range(len(out)):
        first = min(max(int(nodes.along[block, 0]), 0), node_count - 1)
        count = min(max(int(nodes.along[block, BLOCK - 1]) + 2 - first, 1), node_count - first, MOST_NODES)
        own = address(nodes.values) + first * node_stride, node_stride, count
        point(finger, 0, address(nodes.along) + block * BLOCK, first, first + count - 1, 0)
        for at in range(covariates):
            point(
                finger,
                1 + at,
                address(places) + (block * covariates + at) * BLOCK,
                0,
                rows[at + 1] - rows[at] - 1,
                rows[at],
            )

        totals = address(out) + block * outputs * BLOCK
        look_up(tables.shortcuts, own, finger, (0, outputs), room(plan, work, VALUES, len(plan.widths) - 1))
        for at in range(0, outputs * BLOCK, LANES):
            store(totals + at, load(room(plan, work, VALUES, len(plan.widths) - 1) + at))
        for member in range(members):
            table = Table(tables.sums[member], tables.links[member])
            look_up(table, own, finger, (covariates, plan.widths[1]), room(plan, work, VALUES, 1))
            _add_vote(
                totals, forward(plan, address(weights) + member * size, (work, 0), BLOCK, work, False), outputs, members
            )
        apply_head(plan.head, totals, outputs, BLOCK)
