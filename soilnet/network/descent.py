"""Mini-batch steps of AdamW on corrupted inputs, without a return to Python between them."""

from typing import NamedTuple

from soilnet.core.arrays import Floats, Integers
from soilnet.network.backward import Examples, loss_and_gradient
from soilnet.network.compiling import kernel, routine
from soilnet.network.layout import Plan
from soilnet.network.vectors import LANES, address, fma, load, sqrt, store

MOMENTUM, MEMORY = 0.9, 0.99


class Corruption(NamedTuple):
    """Pools that are drawn once and picked from at random, which is far quicker than new numbers for each example."""

    masks: Floats
    """(mask, input): zero where an input is dropped."""
    noise: Floats
    """Standard normal numbers, of which an example takes a run."""
    spreads: Floats
    """The standard deviation of each input's noise."""


class Adam(NamedTuple):
    weights: Floats
    gradient: Floats
    mean: Floats
    square: Floats
    decay: Floats
    """The weight decay of each weight."""


@routine
def draw_batch(examples: Examples, corruption: Corruption, picks: Integers, batch: Examples) -> None:
    """Fill a batch from rows of picks: an example, a mask, and where its noise starts."""
    width, outputs = examples.inputs.shape[1], examples.targets.shape[1]
    for row in range(len(picks)):
        example = picks[row, 0]
        clean, mask = address(examples.inputs) + example * width, address(corruption.masks) + picks[row, 1] * width
        noise, spreads = address(corruption.noise) + picks[row, 2], address(corruption.spreads)
        for column in range(0, width, LANES):
            value = fma(load(noise + column), load(spreads + column), load(clean + column)) * load(mask + column)
            store(address(batch.inputs) + (row * width + column), value)
        for column in range(0, outputs, LANES):
            target = load(address(examples.targets) + (example * outputs + column))
            store(address(batch.targets) + (row * outputs + column), target)
        batch.emphasis[row] = examples.emphasis[example]


@routine
def _update(state: Adam, rate: float, step: int) -> None:
    pace, settle = rate / (1 - MOMENTUM**step), 1 / (1 - MEMORY**step)
    for at in range(0, len(state.weights), LANES):
        gradient, weights = load(address(state.gradient) + at), load(address(state.weights) + at)
        mean = fma(load(address(state.mean) + at), MOMENTUM, gradient * (1 - MOMENTUM))
        square = fma(load(address(state.square) + at), MEMORY, gradient * gradient * (1 - MEMORY))
        # The tiny terms keep a dead unit's moments from fading into subnormal numbers, which are very slow.
        store(address(state.mean) + at, (mean + 1e-20) - 1e-20)
        store(address(state.square) + at, square + 1e-20)
        kept = weights * (1.0 - load(address(state.decay) + at) * rate)
        store(address(state.weights) + at, kept - mean * pace / sqrt(fma(square, settle, 1e-16)))


@kernel
def adam_steps(
    plan: Plan,
    state: Adam,
    data: tuple[Examples, Corruption],
    schedule: tuple[Integers, Floats, int],
    scratch: tuple[Examples, Floats],
) -> float:
    """Take a step for each batch of picks and rate in the schedule, which also counts the steps taken before.

    The scratch is a batch and a workspace. Returns the batches' mean loss.
    """
    (examples, corruption), (picks, rates, taken), (batch, workspace) = data, schedule, scratch
    loss = 0.0
    for step in range(len(rates)):
        draw_batch(examples, corruption, picks[step], batch)
        loss += loss_and_gradient(plan, state.weights, batch, state.gradient, workspace)
        _update(state, rates[step], taken + step + 1)
    return loss / len(rates)
