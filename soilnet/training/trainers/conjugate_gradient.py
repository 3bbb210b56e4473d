"""Conjugate gradients: Polak-Ribière directions, with a line minimisation along each."""

from collections.abc import Iterator
from typing import NamedTuple

from soilnet.core.arrays import Floats
from soilnet.training.trainers import Checkpoint
from soilnet.training.trainers.exercise import Pace, Surface

EPOCHS = 200
FLAT = 0.1
"""A line's minimum is found when its slope is within this share of the slope at the start."""
MOST_PROBES, LONGEST_LEAP = 12, 4.0


class Probe(NamedTuple):
    distance: float
    loss: float
    slope: float
    gradient: Floats


def train(surface: Surface, weights: Floats, pace: Pace) -> Iterator[Checkpoint]:
    """An epoch is one direction. Ends early if even the steepest leads no lower."""
    loss, gradient = surface.loss_and_gradient(weights)
    direction, distance, kept = -gradient, 1.0, 0.0
    for epoch in range(1, pace.epochs + 1):
        here = Probe(0.0, loss, float(gradient @ direction), gradient)
        found = _minimise_along(surface, weights, direction, here, distance) if here.slope < 0 else here
        if found is here and not kept:
            return
        weights, loss, distance = weights + found.distance * direction, found.loss, found.distance or distance
        kept = max(float(found.gradient @ (found.gradient - gradient)) / (float(gradient @ gradient) or 1), 0.0)
        gradient, direction = found.gradient, kept * direction - found.gradient
        yield Checkpoint(epoch, weights, loss)


def _minimise_along(surface: Surface, weights: Floats, direction: Floats, start: Probe, distance: float) -> Probe:
    """Seek the zero of the slope by secants, which is exact on a parabola: outward at first, then within a bracket."""
    best, near, far = start, start, None
    for count in range(MOST_PROBES):
        loss, gradient = surface.loss_and_gradient(weights + distance * direction)
        probe = Probe(distance, loss, float(gradient @ direction), gradient)
        best = probe if loss < best.loss else best
        if count and best is probe and abs(probe.slope) <= FLAT * -start.slope:
            break
        if probe.slope < 0 and loss <= near.loss:
            behind, near = near, probe
        else:
            far = probe
        if far is None:
            distance = min(_zero_of_slope(behind, near), LONGEST_LEAP * distance)
        else:
            distance = _zero_of_slope(near, far)
            # On a sharp bend secants only creep, so a bracket that lasts is halved.
            if not near.distance <= distance <= far.distance or count > 2:
                distance = (near.distance + far.distance) / 2
    return best


def _zero_of_slope(first: Probe, second: Probe) -> float:
    if not second.slope > first.slope:
        return float("inf")
    return first.distance + (second.distance - first.distance) * first.slope / (first.slope - second.slope)
