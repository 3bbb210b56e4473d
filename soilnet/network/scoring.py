"""Score patterns with a committee of perceptrons. Maps, validation and explanations all come through here."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from soilnet.core.arrays import Floats, Integers
from soilnet.network.blocks import into_blocks, out_of_blocks
from soilnet.network.compiling import formula, kernel, routine
from soilnet.network.forward import VALUES, apply_head, forward, room
from soilnet.network.layout import Layout, Plan
from soilnet.network.product import transpose
from soilnet.network.vectors import (
    BLOCK,
    LANES,
    Pointer,
    Vector,
    address,
    aligned,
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


class Inputs(NamedTuple):
    """Encoded patterns in blocks (see `blocks.py`). Ramps and categories are given as places in a table."""

    dense: Floats
    """The first of the network's inputs."""
    places: Floats
    """For each looked-up covariate, a fractional row of its part of the table."""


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

    def on_rows(self, inputs: Floats) -> Floats:
        """(pattern, output) from (pattern, input), for a committee that looks nothing up."""
        blocks = into_blocks(inputs[:, : self.layout.inputs].T)
        return out_of_blocks(self.score(Inputs(blocks, aligned_empty(len(blocks), 0, BLOCK))), len(inputs))

    def score(self, inputs: Inputs) -> Floats:
        """The activations, in blocks."""
        blocks, table = len(inputs.dense), self._table
        if [part.shape for part in inputs] != [(blocks, rows, BLOCK) for rows in (table.dense, len(self.levels))]:
            raise ValueError("The inputs do not fit this committee")
        out = aligned_empty(blocks, self.layout.outputs, BLOCK)
        scratch = _Scratch(
            self.layout.workspace(),
            aligned_empty(LANES, QUAD),
            np.empty((BLOCK, len(self.levels)), np.int64),
            np.empty((BLOCK, len(self.levels), 2), np.float32),
        )
        _score(self.layout.plan, self._aligned_weights, table, inputs, scratch, out)
        return out

    @cached_property
    def _aligned_weights(self) -> Floats:
        return aligned(self.weights)

    @cached_property
    def _table(self) -> "_Table":
        """What each place of each covariate adds to the first layer's sums.

        Between two places the inputs change linearly, and so do the sums: eight ramps cost one blend of two rows.
        """
        first = np.stack([self.layout.matrices(member)[0] for member in self.weights])
        columns = np.cumsum([1 + self.dense, *(level.shape[1] for level in self.levels)])
        rows = np.cumsum([1, *(len(level) for level in self.levels)], dtype=np.int64)
        sums = aligned_zeros(len(first), rows[-1] + 1, padded(first.shape[2], QUAD))
        sums[:, 0, : first.shape[2]] = first[:, 0]
        for level, column, row in zip(self.levels, columns, rows, strict=False):
            sums[:, row : row + len(level), : first.shape[2]] = np.einsum(
                "pc,mcu->mpu", level, first[:, column : column + level.shape[1]]
            )
        return _Table(sums, rows, self.dense)


class _Table(NamedTuple):
    sums: Floats
    """(member, row, unit). Row 0 has the biases, and a spare last row lets the last place blend with nothing."""
    first_rows: Integers
    dense: int


class _Scratch(NamedTuple):
    work: Floats
    looked_up: Floats
    offsets: Integers
    blends: Floats


@formula
def _add_scaled(total: Quad, scale: Vector, at: Pointer) -> Quad:
    return (
        fma(scale, load(at), total[0]),
        fma(scale, load(at + LANES), total[1]),
        fma(scale, load(at + 2 * LANES), total[2]),
        fma(scale, load(at + 3 * LANES), total[3]),
    )


@routine
def _find_rows(table: _Table, places: Pointer, offsets: Integers, blends: Floats) -> None:
    for covariate in range(offsets.shape[1]):
        top = table.first_rows[covariate]
        last = np.float32(table.first_rows[covariate + 1] - top - 1)
        for pattern in range(BLOCK):
            place = places[covariate * BLOCK + pattern]
            place = min(place, last) if place > 0 else np.float32(0)  # so that even NaN stays inside the table
            whole = np.int32(place)
            offsets[pattern, covariate] = (top + whole) * table.sums.shape[2]
            blends[pattern, covariate, 0] = np.float32(whole + 1) - place
            blends[pattern, covariate, 1] = place - np.float32(whole)


@routine
def _look_up(table: tuple[Pointer, int], scratch: _Scratch, units: int, out: Pointer) -> None:
    """Start a block's first layer from the table. Here units lie along the vector, so the sums are turned after."""
    (rows, stride), offsets, blends, sums = table, scratch.offsets, scratch.blends, address(scratch.looked_up)
    zero = splat(0.0)
    for unit in range(0, units, QUAD):
        for first in range(0, BLOCK, LANES):
            for pattern in range(first, first + LANES):
                above = (zero, zero, zero, zero)
                below = _add_scaled(above, splat(1.0), rows + unit)
                for covariate in range(offsets.shape[1]):
                    at = rows + (offsets[pattern, covariate] + unit)
                    below = _add_scaled(below, splat(blends[pattern, covariate, 0]), at)
                    above = _add_scaled(above, splat(blends[pattern, covariate, 1]), at + stride)
                for part in range(4):
                    store(sums + ((pattern - first) * QUAD + part * LANES), below[part] + above[part])
            transpose((sums, QUAD), LANES, min(QUAD, units - unit), (out + (unit * BLOCK + first), BLOCK))


@kernel
def _score(plan: Plan, weights: Floats, table: _Table, inputs: Inputs, scratch: _Scratch, out: Floats) -> None:
    members, outputs, covariates = len(weights), out.shape[1], inputs.places.shape[1]
    work, (_, table_rows, stride) = address(scratch.work), table.sums.shape
    for block in range(len(out)):
        dense, totals = address(inputs.dense) + block * table.dense * BLOCK, address(out) + block * outputs * BLOCK
        _find_rows(table, address(inputs.places) + block * covariates * BLOCK, scratch.offsets, scratch.blends)
        for member in range(members):
            if covariates:
                own = address(table.sums) + member * table_rows * stride
                _look_up((own, stride), scratch, plan.widths[1], room(plan, work, VALUES, 1))
            sums = forward(plan, address(weights) + member * weights.shape[1], (dense, table.dense), BLOCK, work, False)
            for at in range(0, outputs * BLOCK, LANES):
                store(totals + at, fma(1 / members, load(sums + at), load(totals + at) if member else splat(0.0)))
        apply_head(plan.head, totals, outputs, BLOCK)
