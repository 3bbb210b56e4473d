"""What a classical trainer is given: an error surface to descend, and a pace."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, Protocol

import numpy as np

from soilnet.core.arrays import Flags, Floats
from soilnet.network.backward import Examples
from soilnet.network.descent import Corruption
from soilnet.network.layout import Layout
from soilnet.network.objective import Objective, in_rows
from soilnet.network.vectors import aligned
from soilnet.training.trainers import Checkpoint

USUAL_BATCH = 32
NOISY_COPIES = 4

Schedule = float | tuple[float, float]
"""One value throughout, or the first and the last."""


@dataclass(frozen=True)
class Pace:
    """None leaves a choice to the trainer."""

    epochs: int
    rng: np.random.Generator
    rate: Schedule | None = None
    momentum: Schedule | None = None
    layer_rates: tuple[float, ...] | None = None
    batch: int | Literal["epoch"] | None = None
    rough: bool = False
    """Whether the error jumps, as with step units."""

    def along(self, schedule: Schedule) -> list[float]:
        """A value an epoch, in even steps."""
        first, last = schedule if isinstance(schedule, tuple) else (schedule, schedule)
        return np.linspace(first, last, self.epochs).tolist()

    def batches(self, examples: int) -> tuple[int, int]:
        """How many batches make an epoch, and their size."""
        size = examples if self.batch == "epoch" else min(self.batch or USUAL_BATCH, examples)
        return -(-examples // size), size


class Surface(Protocol):
    """All that a trainer needs if it takes a whole epoch at once."""

    @property
    def free(self) -> Flags:
        """Which weights may change. The gradient of the others is zero."""
        ...

    def loss(self, weights: Floats) -> float: ...

    def loss_and_gradient(self, weights: Floats) -> tuple[float, Floats]: ...


Trainer = Callable[[Any, Floats, Pace], Iterator[Checkpoint]]
"""Takes an `Exercise` and starting weights, and gives a checkpoint an epoch."""


@dataclass(frozen=True, eq=False)
class Exercise:
    """A network's surface on some examples. Owns a workspace, so each thread needs its own."""

    layout: Layout
    examples: Examples
    free: Flags
    noise: float
    rng: np.random.Generator

    def loss(self, weights: Floats) -> float:
        return self._objective.loss(weights)

    def loss_and_gradient(self, weights: Floats) -> tuple[float, Floats]:
        loss, gradient = self._objective.loss_and_gradient(weights)
        return loss, np.multiply(gradient, self.free, out=gradient)

    @cached_property
    def in_batches(self) -> tuple[Examples, Corruption]:
        """For a trainer that draws batches, whose noise is new each time."""
        ones = in_rows(np.ones((1, self.layout.inputs)))
        pool = self.rng.standard_normal(2**14 + ones.shape[1], np.float32)
        return self.examples, Corruption(ones, pool, aligned(self.noise * ones[0]))

    @cached_property
    def _objective(self) -> Objective:
        """A surface that moved would defeat a line search, so here the noise is drawn once, on a few copies."""
        if not self.noise:
            return Objective(self.layout, self.examples)
        copies = rows_of(self.examples, np.tile(np.arange(len(self.examples.emphasis)), NOISY_COPIES))
        inputs = copies.inputs[:, : self.layout.inputs]
        inputs += self.noise * self.rng.standard_normal(inputs.shape, np.float32)
        return Objective(self.layout, copies)


def rows_of(examples: Examples, rows: Any) -> Examples:
    inputs, targets, emphasis, squared = examples
    return Examples(aligned(inputs[rows]), aligned(targets[rows]), emphasis[rows], squared)
