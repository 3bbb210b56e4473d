"""From covariate values to a network's inputs.

Ramps, standard scores, logarithms, directions and categories are all one thing: a table of input levels at some knots.
A value becomes a place among the knots, and its inputs are the blend of the two nearest rows.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from soilnet.core.arrays import Flags, Floats, Integers
from soilnet.network.blocks import into_blocks, out_of_blocks
from soilnet.network.compiling import kernel, routine
from soilnet.network.functions import clip
from soilnet.network.vectors import BLOCK, LANES, Pointer, address, aligned_empty, load, splat, store


@dataclass(frozen=True, eq=False)
class Code:
    """How one layer enters the network. Values beyond the outer knots count as those knots."""

    layer: int
    knots: Floats
    """Float32, rising. For categories, their codes."""
    levels: Floats
    """(knot, input). Categories have one row more, for any code that is not a knot."""

    def __post_init__(self) -> None:
        if self.levels.ndim != 2 or self.knots.ndim != 1 or len(self.levels) - len(self.knots) not in (0, 1):
            raise ValueError("The levels do not fit the knots")
        if self.layer < 0 or not len(self.knots) or not (np.diff(self.knots) > 0).all():
            raise ValueError("The knots do not rise")

    @property
    def categorical(self) -> bool:
        return len(self.levels) > len(self.knots)


class _Packed(NamedTuple):
    layers: Integers
    categorical: Flags
    starts: Integers
    knots: Floats


@dataclass(frozen=True, eq=False)
class Encoding:
    codes: tuple[Code, ...]

    @property
    def levels(self) -> tuple[Floats, ...]:
        return tuple(code.levels for code in self.codes)

    @property
    def widths(self) -> list[int]:
        """The number of inputs of each code."""
        return [code.levels.shape[1] for code in self.codes]

    def places(self, patterns: Floats) -> Floats:
        """Blocks with a row a code, from blocks with a row a layer."""
        if self._packed.layers.max(initial=-1) >= patterns.shape[1]:
            raise ValueError("The patterns lack a layer")
        places = aligned_empty(len(patterns), len(self.codes), BLOCK)
        _place(self._packed, patterns, places)
        return places

    def spell_out(self, patterns: Floats) -> Floats:
        """(pattern, input) from (pattern, layer). Training needs these; scoring looks their effect up instead."""
        places = out_of_blocks(self.places(into_blocks(patterns.T)), len(patterns))
        inputs = np.empty((len(patterns), sum(self.widths)), np.float32)
        for code, place, stop in zip(self.codes, places.T, np.cumsum(self.widths), strict=True):
            whole = place.astype(np.int32)
            rises = np.diff(code.levels, axis=0, append=code.levels[-1:])
            blend = (place - whole)[:, None].astype(np.float32)
            inputs[:, stop - rises.shape[1] : stop] = code.levels[whole] + blend * rises[whole]
        return inputs

    @cached_property
    def _packed(self) -> _Packed:
        return _Packed(
            np.array([code.layer for code in self.codes], np.int64),
            np.array([code.categorical for code in self.codes], bool),
            np.cumsum([0, *(len(code.knots) for code in self.codes)], dtype=np.int64),
            np.concatenate([[], *(code.knots for code in self.codes)]).astype(np.float32),
        )


@routine
def _among_categories(values: Pointer, codes: Pointer, count: int, out: Pointer) -> None:
    for pattern in range(BLOCK):
        value, low, high = values[pattern], 0, count - 1
        if pattern and value == values[pattern - 1]:
            out[pattern] = out[pattern - 1]
            continue
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if codes[middle] < value else (low, middle)
        out[pattern] = low if codes[low] == value else count


@routine
def _along_knots(values: Pointer, knots: Pointer, count: int, out: Pointer) -> None:
    for at in range(0, BLOCK, LANES):
        store(out + at, splat(0.0))
    for knot in range(count - 1):
        slope = np.float32(1) / (knots[knot + 1] - knots[knot])
        for at in range(0, BLOCK, LANES):
            store(out + at, load(out + at) + clip((load(values + at) - knots[knot]) * slope, 0.0, 1.0))


@kernel
def _place(packed: _Packed, patterns: Floats, places: Floats) -> None:
    for block in range(len(places)):
        for code in range(len(packed.layers)):
            values = address(patterns) + (block * patterns.shape[1] + packed.layers[code]) * BLOCK
            out = address(places) + (block * places.shape[1] + code) * BLOCK
            knots, count = address(packed.knots) + packed.starts[code], packed.starts[code + 1] - packed.starts[code]
            if packed.categorical[code]:
                _among_categories(values, knots, count, out)
            else:
                _along_knots(values, knots, count, out)
