"""Delta-Bar-Delta (Jacobs 1988): each weight has a rate, which grows while its slope keeps its sign."""

from collections.abc import Iterator

import numpy as np

from soilnet.core.arrays import Floats
from soilnet.training.trainers import Checkpoint
from soilnet.training.trainers.exercise import Pace, Surface

EPOCHS = 500
RATE = 0.1
RISE = 0.5
"""Jacobs' kappa, as a share of the first rate."""
CUT, MEMORY = 0.3, 0.7
"""His phi and theta."""
DIVERGED = 1.5


def train(surface: Surface, weights: Floats, pace: Pace) -> Iterator[Checkpoint]:
    """A step that diverges is undone, and every rate is halved."""
    first = pace.along(pace.rate or RATE)[0]
    rates, average = np.full_like(weights, first), np.zeros_like(weights)
    loss, slope = surface.loss_and_gradient(weights)
    lowest = loss
    for epoch in range(1, pace.epochs + 1):
        agreement = slope * average
        rates = rates + RISE * first * (agreement > 0) - CUT * rates * (agreement < 0)
        average = (1 - MEMORY) * slope + MEMORY * average
        moved = weights - rates * slope
        new_loss, new_slope = surface.loss_and_gradient(moved)
        if new_loss <= DIVERGED * lowest:
            weights, loss, slope, lowest = moved, new_loss, new_slope, min(lowest, new_loss)
        else:
            rates, average = rates / 2, np.zeros_like(weights)
        yield Checkpoint(epoch, weights, loss)
