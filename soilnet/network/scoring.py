"""Score patterns with a committee of perceptrons. Maps, validation and explanations all come through here."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from soilnet.core.arrays import Floats, Integers
from soilnet.network.compiling import formula, kernel, routine
from soilnet.network.forward import apply_head, forward
from soilnet.network.layout import BLOCK, Layout, Plan
from soilnet.network.vectors import (
    LANES,
    Pointer,
    Vector,
    address,
    aligned,
    aligned_zeros,
    fma,
    load,
    padded,
    splat,
    store,
)

SPAN = 8 * BLOCK
"""Patterns that one member scores before the next, so that its weights and table stay in the first-level cache."""

QUAD = 4 * LANES
Quad = tuple[Vector, Vector, Vector, Vector]


class Inputs(NamedTuple):
    """Encoded patterns. Ramps and categories are not spelled out, but given as places in a table."""

    dense: Floats
    """(pattern, column), from `aligned_zeros`: the first of the network's inputs."""
    places: Floats
    """(looked-up covariate, pattern): a fractional row of that covariate's part of the table."""
    sharpness: Floats
    """For each pattern, what its mean output sums are multiplied by: one over the temperature."""


@dataclass(frozen=True, eq=False)
class Committee:
    """Perceptrons of one layout, whose output sums are averaged before the head."""

    layout: Layout
    weights: Floats
    """(member, flat weight)."""
    levels: tuple[Floats, ...] = ()
    """For each looked-up covariate, its inputs at each whole place: (place, column). They follow the dense inputs."""

    def score(self, inputs: Inputs) -> Floats:
        """The activations, as (pattern, output) padded with zeros to whole vectors."""
        count = len(inputs.sharpness)
        if inputs.places.shape != (len(self.levels), count) or len(inputs.dense) != count:
            raise ValueError("The inputs do not fit this committee")
        out = np.empty((count, padded(self.layout.outputs)), np.float32)
        scratch = _Scratch(
            self.layout.workspace(),
            aligned_zeros(BLOCK, self._table.sums.shape[2]),
            np.empty((SPAN, len(self.levels)), np.int64),
            np.empty((SPAN, len(self.levels)), np.float32),
        )
        _score(self.layout.plan, self._aligned_weights, self._table, inputs, scratch, out)
        return out

    @cached_property
    def _aligned_weights(self) -> Floats:
        return aligned(self.weights)

    @cached_property
    def _table(self) -> "_Table":
        """What each place of each covariate adds to the first layer's sums.

        Between two places the inputs change linearly, and so do the sums: eight ramps cost one blend of two rows.
        """
        dense = self.layout.inputs - sum(level.shape[1] for level in self.levels)
        first = np.stack([self.layout.matrices(member)[0] for member in self.weights])
        columns = np.cumsum([1 + dense, *(level.shape[1] for level in self.levels)])
        rows = np.cumsum([1, *(len(level) for level in self.levels)], dtype=np.int64)
        sums = aligned_zeros(len(first), rows[-1] + 1, padded(first.shape[2], QUAD))
        sums[:, 0, : first.shape[2]] = first[:, 0]
        for level, column, row in zip(self.levels, columns, rows, strict=False):
            sums[:, row : row + len(level), : first.shape[2]] = level @ first[:, column : column + level.shape[1]]
        return _Table(sums, rows, dense)


class _Table(NamedTuple):
    sums: Floats
    """(member, row, unit). Row 0 has the biases, and a spare last row lets the last place blend with nothing."""
    first_rows: Integers
    dense: int


class _Scratch(NamedTuple):
    work: Floats
    looked_up: Floats
    offsets: Integers
    fractions: Floats


@formula
def _add_scaled(total: Quad, scale: Vector, at: Pointer) -> Quad:
    return (
        fma(scale, load(at), total[0]),
        fma(scale, load(at + LANES), total[1]),
        fma(scale, load(at + 2 * LANES), total[2]),
        fma(scale, load(at + 3 * LANES), total[3]),
    )


@routine
def _look_up(table: Pointer, offsets: Integers, fractions: Floats, first: int, rows: int, out: Floats) -> None:
    width, zero = out.shape[1], splat(0.0)
    for row in range(rows):
        for column in range(0, width, QUAD):
            below = _add_scaled((zero, zero, zero, zero), splat(1.0), table + column)
            above = (zero, zero, zero, zero)
            for covariate in range(offsets.shape[1]):
                at, fraction = (
                    table + (offsets[first + row, covariate] + column),
                    splat(fractions[first + row, covariate]),
                )
                below = _add_scaled(below, 1.0 - fraction, at)
                above = _add_scaled(above, fraction, at + width)
            for part in range(4):
                store(address(out) + (row * width + column + part * LANES), below[part] + above[part])


@routine
def _find_rows(table: _Table, places: Floats, first: int, count: int, offsets: Integers, fractions: Floats) -> None:
    for covariate in range(len(places)):
        top = table.first_rows[covariate]
        last = np.float32(table.first_rows[covariate + 1] - top - 1)
        for pattern in range(count):
            place = places[covariate, first + pattern]
            place = min(place, last) if place > 0 else np.float32(0)  # so that even NaN stays inside the table
            whole = np.int32(place)
            offsets[pattern, covariate] = (top + whole) * table.sums.shape[2]
            fractions[pattern, covariate] = place - np.float32(whole)


@kernel
def _score(plan: Plan, weights: Floats, table: _Table, inputs: Inputs, scratch: _Scratch, out: Floats) -> None:
    members, stride, width = len(weights), inputs.dense.shape[1], out.shape[1]
    for first in range(0, len(out), SPAN):
        count, totals = min(SPAN, len(out) - first), address(out) + first * width
        _find_rows(table, inputs.places, first, count, scratch.offsets, scratch.fractions)
        for member in range(members):
            flat = address(weights) + member * weights.shape[1]
            for block in range(0, count, BLOCK):
                rows, start = min(BLOCK, count - block), (flat, 0)
                if len(inputs.places):
                    own = address(table.sums) + member * table.sums.shape[1] * table.sums.shape[2]
                    _look_up(own, scratch.offsets, scratch.fractions, block, rows, scratch.looked_up)
                    start = (address(scratch.looked_up), scratch.looked_up.shape[1])
                dense = (address(inputs.dense) + (first + block) * stride, stride, table.dense)
                sums = forward(plan, flat, dense, start, rows, address(scratch.work), False)
                for column in range(0, width, LANES):
                    for row in range(rows):
                        total = totals + ((block + row) * width + column)
                        share = splat(inputs.sharpness[first + block + row]) * (1 / members)
                        store(
                            total,
                            fma(share, load(sums + (row * width + column)), load(total) if member else splat(0.0)),
                        )
        apply_head(plan.head, totals, totals, (count, plan.widths[-1], width))
