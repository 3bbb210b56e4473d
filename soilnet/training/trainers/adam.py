"""AdamW in one cycle: the rate rises briefly, then falls along a cosine."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from soilnet.core.arrays import Floats, Integers
from soilnet.network.backward import Examples
from soilnet.network.descent import Adam, Corruption, adam_steps
from soilnet.network.layout import Layout
from soilnet.network.vectors import aligned, aligned_zeros
from soilnet.training.trainers import Checkpoint
from soilnet.training.trainers.exercise import Exercise, Pace

WARM_UP = 0.15
EPOCHS, RATE = 500, 0.003
"""Of a classical network."""


@dataclass(frozen=True)
class Cycle:
    steps: int
    rate: float = 0.01
    batch: int = 64
    checkpoints: int = 6


def adam(
    layout: Layout,
    weights: Floats,
    decay: Floats,
    data: tuple[Examples, Corruption],
    cycle: Cycle,
    rng: np.random.Generator,
) -> Iterator[Checkpoint]:
    """The decay of each weight and the corruption's masks may be changed in place between checkpoints."""
    examples = data[0]
    state = _at_rest(weights, decay)
    scratch = empty_batch(examples, cycle.batch), layout.workspace()
    picks, rates = draw_picks(data, cycle.steps, cycle.batch, rng), _rates(cycle)
    for start, stop in pairwise(np.unique(np.linspace(0, cycle.steps, cycle.checkpoints + 1).astype(int)).tolist()):
        loss = adam_steps(layout.plan, state, data, (picks[start:stop], rates[start:stop], start), scratch)
        yield Checkpoint(stop, state.weights.copy(), loss)


def train(exercise: Exercise, weights: Floats, pace: Pace) -> Iterator[Checkpoint]:
    """Plain Adam for a classical network: no cycle and no decay."""
    layout, data = exercise.layout, exercise.in_batches
    steps, size = pace.batches(len(exercise.examples.emphasis))
    state = _at_rest(weights, aligned_zeros(layout.size))
    state.square[~exercise.free] = np.inf  # which divides every step of such a weight to nothing
    scratch = empty_batch(exercise.examples, size), layout.workspace()
    for epoch, rate in enumerate(pace.along(pace.rate or RATE)):
        schedule = draw_picks(data, steps, size, pace.rng), np.full(steps, rate), epoch * steps
        adam_steps(layout.plan, state, data, schedule, scratch)
        yield Checkpoint(epoch + 1, state.weights.copy(), exercise.loss(state.weights))


def empty_batch(examples: Examples, size: int) -> Examples:
    inputs, targets = (aligned_zeros(size, part.shape[1]) for part in (examples.inputs, examples.targets))
    return Examples(inputs, targets, aligned_zeros(size), examples.squared)


def draw_picks(data: tuple[Examples, Corruption], steps: int, batch: int, rng: np.random.Generator) -> Integers:
    """(step, row, 3): the examples in a new order each epoch, each with a mask and a run of noise."""
    (examples, corruption), total = data, steps * batch
    count, width = examples.inputs.shape
    order = rng.permuted(np.tile(np.arange(count), (-(-total // count), 1)), axis=1).ravel()[:total]
    masks, runs = (
        rng.integers(len(corruption.masks), size=total),
        rng.integers(len(corruption.noise) - width, size=total),
    )
    return np.stack([order, masks, runs], axis=1).reshape(steps, batch, 3)


def _at_rest(weights: Floats, decay: Floats) -> Adam:
    gradient, mean, square = aligned_zeros(3, len(weights))
    return Adam(aligned(weights), gradient, mean, square, decay)


def _rates(cycle: Cycle) -> Floats:
    done = (np.arange(cycle.steps) + 0.5) / cycle.steps
    return cycle.rate * np.minimum(
        done / WARM_UP, (1 + np.cos(np.pi * np.maximum(done - WARM_UP, 0) / (1 - WARM_UP))) / 2
    )
