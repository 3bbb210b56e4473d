"""Backpropagation with momentum: sample by sample, in mini-batches or a whole epoch at once, always shuffled."""

from collections.abc import Iterator

from soilnet.core.arrays import Floats
from soilnet.network.momentum import Motion, momentum_steps
from soilnet.network.vectors import aligned, aligned_zeros
from soilnet.training.trainers import Checkpoint
from soilnet.training.trainers.adam import draw_picks, empty_batch
from soilnet.training.trainers.exercise import USUAL_BATCH, Exercise, Pace

EPOCHS = 500
RATE, MOMENTUM = (0.9, 0.05), (0.1, 0.9)
LINEAR_SHARE = 0.1
"""Of the usual rate, for a linear output, which has no saturation to hold its errors in."""
DIVERGED = 1.5


def train(exercise: Exercise, weights: Floats, pace: Pace) -> Iterator[Checkpoint]:
    """A rate that is given is followed exactly. The usual one is halved whenever an epoch diverges."""
    layout, data = exercise.layout, exercise.in_batches
    steps, size = pace.batches(len(exercise.examples.emphasis))
    state = Motion(aligned(weights), *(aligned_zeros(layout.size) for _ in range(3)))
    state.factors[exercise.free] = 1
    for factors, factor in zip(layout.matrices(state.factors), pace.layer_rates or (), strict=False):
        factors *= factor
    share = 1.0 if pace.rate else min(size / USUAL_BATCH, 1) * (LINEAR_SHARE if layout.head == "identity" else 1)
    scratch = empty_batch(exercise.examples, size), layout.workspace()
    rates, momenta = pace.along(pace.rate or RATE), pace.along(MOMENTUM if pace.momentum is None else pace.momentum)
    last = Checkpoint(0, weights, exercise.loss(weights))
    ceiling = DIVERGED * last.loss
    for epoch, (rate, momentum) in enumerate(zip(rates, momenta, strict=True), 1):
        picks = draw_picks(data, steps, size, pace.rng)
        momentum_steps(layout.plan, state, data, (picks, share * rate, momentum), scratch)
        loss = exercise.loss(state.weights)
        if pace.rate or loss <= ceiling:
            last = Checkpoint(epoch, state.weights.copy(), loss)
        else:
            state.weights[:], state.change[:], share = last.weights, 0, share / 2
        yield last._replace(step=epoch)
