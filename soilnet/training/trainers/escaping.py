"""Descend from an annealed start, and anneal out of each minimum: steps 1 to 3 of Zhu's protocol."""

from collections.abc import Iterator
from dataclasses import replace

from soilnet.core.arrays import Floats
from soilnet.training.trainers import Checkpoint, annealing
from soilnet.training.trainers.exercise import Pace, Surface, Trainer

TEMPERATURES, TRIALS = 10, 20
TRIVIAL = 0.01
"""A round's gain, as a share of the error."""
TRIVIAL_ROUNDS, MOST_ROUNDS = 3, 6


def train(descend: Trainer, surface: Surface, weights: Floats, pace: Pace) -> Iterator[Checkpoint]:
    """Each descent has all the epochs of the pace. An annealing counts as one."""
    best, done, trivial = Checkpoint(0, weights, float("inf")), 0, 0
    for _ in range(MOST_ROUNDS):
        before = best.loss
        *_, annealed = annealing.train(surface, best.weights, replace(pace, epochs=TEMPERATURES), TRIALS)
        if annealed.loss < before:
            best, done = annealed, done + 1
            yield best._replace(step=done)
            for point in descend(surface, annealed.weights, pace):
                best, done = point if point.loss < best.loss else best, done + 1
                yield point._replace(step=done)
        trivial = trivial + 1 if best.loss >= (1 - TRIVIAL) * before else 0
        if trivial == TRIVIAL_ROUNDS:
            return
