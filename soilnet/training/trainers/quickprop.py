"""Quickprop (Fahlman 1988): each weight jumps to the bottom of the parabola through its last two slopes."""

from collections.abc import Iterator

import numpy as np

from soilnet.core.arrays import Floats
from soilnet.training.trainers import Checkpoint
from soilnet.training.trainers.exercise import Pace, Surface

EPOCHS = 500
RATE = 0.1
GROWTH = 1.75
"""No step is more than this times the one before."""
SETBACK = 1.2


def train(surface: Surface, weights: Floats, pace: Pace) -> Iterator[Checkpoint]:
    """The parabolas ignore each other, and can overshoot together. Such a step is undone, and the steps start anew."""
    rate = pace.along(pace.rate or RATE)[0]
    loss, slope = surface.loss_and_gradient(weights)
    step, earlier = np.zeros_like(weights), slope
    for epoch in range(1, pace.epochs + 1):
        fresh, step = not step.any(), next_step(step, earlier, slope, rate)
        new_loss, new_slope = surface.loss_and_gradient(weights + step)
        if new_loss <= SETBACK * loss:
            weights, loss, earlier, slope = weights + step, new_loss, slope, new_slope
        else:
            step, rate = np.zeros_like(weights), rate / 2 if fresh else rate
        yield Checkpoint(epoch, weights, loss)


def next_step(step: Floats, earlier: Floats, slope: Floats, rate: float) -> Floats:
    """Plain descent joins in to start a weight moving, and for as long as its slope keeps its sign."""
    onward = slope * step < 0
    unbounded = onward & (np.abs(slope) >= GROWTH / (1 + GROWTH) * np.abs(earlier))
    jump = np.divide(slope, earlier - slope, out=np.zeros_like(slope), where=~unbounded & (earlier != slope))
    jump = np.where(unbounded, GROWTH, np.clip(jump, -GROWTH, GROWTH))
    return jump * step - rate * slope * (onward | (step == 0))
