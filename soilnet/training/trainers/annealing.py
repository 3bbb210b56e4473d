"""Simulated annealing, which needs no gradient: random moves, some of them uphill, ever fewer as it cools."""

from collections.abc import Iterator

import numpy as np

from soilnet.core.arrays import Floats
from soilnet.training.trainers import Checkpoint
from soilnet.training.trainers.exercise import Pace, Surface

EPOCHS = 200
TRIALS = 100
"""At each temperature."""
HOT, COLD = 1.0, 1e-3
FIRST_REACH, WIDEST_REACH = 0.05, 0.5
ACCEPTED = 0.3
ROUGH_REACH = 0.03
"""The least reach among jumps, where the moves that succeed most often are those too small to cross one."""


def train(surface: Surface, weights: Floats, pace: Pace, trials: int = TRIALS) -> Iterator[Checkpoint]:
    """An epoch is one temperature, and gives the best weights so far. The moves' reach follows their success."""
    rng, free = pace.rng, surface.free.astype(weights.dtype)
    loss, reach = surface.loss(weights), FIRST_REACH
    best = Checkpoint(0, weights, loss)
    # Every weight takes its share of the heat, so a large network must be kept cooler to stay near the bottom.
    temperatures = np.geomspace(HOT, COLD, pace.epochs) * loss / free.sum() ** 1.5
    for epoch, temperature in enumerate(temperatures, 1):
        move = None
        for allowance in (temperature * rng.standard_exponential(trials)).tolist():
            mirrored = move is not None
            move = reach * free * rng.standard_normal(len(free), np.float32) if move is None else -move
            tried = surface.loss(weights + move)
            accepted = tried < loss + allowance
            if accepted:
                weights, loss = weights + move, tried
                best = Checkpoint(epoch, weights, loss) if loss < best.loss else best
            reach = min(max(reach * 1.1 ** (accepted - ACCEPTED), ROUGH_REACH * pace.rough), WIDEST_REACH)
            # What led uphill most likely leads downhill the other way.
            move = None if accepted or mirrored else move
        yield best._replace(step=epoch)
