"""The shape of a perceptron, and where each of its weights lies in one flat vector."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from soilnet.core.arrays import Flags, Floats, Integers
from soilnet.network.functions import ACTIVATIONS
from soilnet.network.vectors import BLOCK, aligned_zeros, padded

HEADS = ("softmax", "sigmoid", "identity", "exponential")
SOFTMAX, SIGMOID, IDENTITY, EXPONENTIAL = range(len(HEADS))

WIDEST = 1_000_000

Slab = tuple[int, str]
"""A number of hidden units, and their activation."""


class Plan(NamedTuple):
    """A layout as the kernels read it."""

    widths: Integers
    strides: Integers
    starts: Integers
    """Where each layer begins among the weights; the shortcuts come last."""
    rows: Integers
    """Where the inputs and each layer begin among the rows of a workspace."""
    slabs: Integers
    """Rows of layer, first unit, number of units and activation."""
    shortcuts: Integers
    head: int


@dataclass(frozen=True)
class Layout:
    """Each layer is a matrix: a row of biases, then a row for each of its inputs, padded to whole vectors."""

    inputs: int
    hidden: tuple[tuple[Slab, ...], ...]
    outputs: int
    head: str = "softmax"
    shortcuts: tuple[int, ...] = ()
    """Where runs of inputs begin that have one value an output, and add straight to it through one shared weight."""

    def __post_init__(self) -> None:
        widths = [
            self.inputs,
            self.outputs,
            *map(len, self.hidden),
            *(slab[0] for each in self.hidden for slab in each),
        ]
        if not all(isinstance(width, int) and 0 < width <= WIDEST for width in widths):
            raise ValueError(f"A layer needs from 1 to {WIDEST:,} units")
        if min(self.shortcuts, default=0) < 0:
            raise ValueError("A shortcut starts before the inputs")

    @cached_property
    def plan(self) -> Plan:
        widths = [self.inputs, *(sum(units for units, _ in slabs) for slabs in self.hidden), self.outputs]
        sizes = [(before + 1) * padded(after) for before, after in pairwise(widths)]
        spans = [
            (layer, stop - units, units, ACTIVATIONS.index(activation))
            for layer, slabs in enumerate(self.hidden)
            for stop, (units, activation) in zip(np.cumsum([slab[0] for slab in slabs]), slabs, strict=True)
        ]
        return Plan(
            np.array(widths, np.int64),
            np.array([padded(width) for width in widths], np.int64),
            np.cumsum([0, *sizes], dtype=np.int64),
            np.cumsum([0, *map(padded, widths)], dtype=np.int64),
            np.array(spans, np.int64).reshape(-1, 4),
            np.array(self.shortcuts, np.int64),
            HEADS.index(self.head),
        )

    @property
    def size(self) -> int:
        """The length of the flat vector, padding included."""
        return int(self.plan.starts[-1]) + padded(len(self.shortcuts))

    def matrices(self, weights: Floats) -> list[Floats]:
        """A view of each layer without its padding: (1 + inputs, units), biases first."""
        widths, _, starts, *_ = self.plan
        return [
            weights[start:stop].reshape(before + 1, -1)[:, :after]
            for (start, stop), (before, after) in zip(pairwise(starts), pairwise(widths), strict=True)
        ]

    @property
    def hidden_units(self) -> int:
        return int(self.plan.widths[1:-1].sum())

    def shortcut_weights(self, weights: Floats) -> Floats:
        return weights[self.plan.starts[-1] :][: len(self.shortcuts)]

    @cached_property
    def real(self) -> Flags:
        """Which entries of the flat vector are weights. The others are padding, and stay zero."""
        flags = np.zeros(self.size, np.float32)
        for view in (*self.matrices(flags), self.shortcut_weights(flags)):
            view[...] = 1
        return flags > 0

    def random_weights(self, rng: np.random.Generator, limit: float | None = None) -> Floats:
        """Uniform within `limit` of zero, or by default within one over the root of a layer's inputs."""
        weights = aligned_zeros(self.size)
        for matrix in self.matrices(weights):
            matrix[...] = rng.uniform(-1, 1, matrix.shape) * (limit or len(matrix) ** -0.5)
        return weights

    def workspace(self) -> Floats:
        """Room for a block, a row a unit: its values, slopes and errors, and two spare parts."""
        return aligned_zeros(5, int(self.plan.rows[-1]), BLOCK)
