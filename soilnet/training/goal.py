"""What a network is to output, for soil types and for a property."""

from dataclasses import dataclass, replace

import numpy as np

from soilnet.core.arrays import Array, Floats, Integers
from soilnet.core.survey import Samples
from soilnet.core.target import SoilTypes, Target
from soilnet.network.surroundings import Testimony

SKEWED = 1.0
SHARE_GAIN = 4.0
"""Brings the evidence for a soil type to about the size of the other inputs."""


@dataclass(frozen=True, eq=False)
class Goal:
    """Each sample wants `values` at its own column of the outputs, and zero at the others."""

    head: str
    columns: Integers
    values: Floats
    weights: Floats
    """The samples of one cell weigh one together: a pit that is listed three times is still one pit."""
    prior: Floats
    """The mean of each output."""
    offset: float = 0.0
    scale: float = 1.0
    """A property is the offset plus this times the output."""
    spread: float = 1.0
    """The standard deviation of `values`, for a property."""
    floor: float = -np.inf

    @property
    def outputs(self) -> int:
        return len(self.prior)

    @property
    def of_types(self) -> bool:
        return self.head in ("softmax", "sigmoid")

    @property
    def prior_sums(self) -> Floats:
        """The output sums that give the prior."""
        if self.head == "identity":
            return self.prior
        return np.log(self.prior / (1 - self.prior) if self.head == "sigmoid" else self.prior)

    def targets(self, chosen: Array) -> Floats:
        return (self.values[chosen, None] * (self.columns[chosen, None] == np.arange(self.outputs))).astype(np.float32)

    def testimony(self, positions: Floats) -> Testimony:
        said = positions, self.columns, self.values, self.weights, self.prior
        if self.of_types:
            return Testimony(*said, SHARE_GAIN, "root")
        return Testimony(*said, 1 / self.spread, "plain" if self.head == "identity" else "log")


def goal_for(samples: Samples, target: Target) -> Goal:
    places = np.unique(samples.places, return_inverse=True)[1]
    weights = 1 / np.bincount(places)[places]
    if not isinstance(target, SoilTypes):
        return _property_goal(samples.observed.astype(float), weights)
    # A type that is missing from these samples, as in a fold, keeps a little share.
    counts = np.bincount(samples.observed, weights, len(target.labels)) + 0.1
    return Goal("softmax", samples.observed.astype(np.int64), np.ones(len(samples)), weights, counts / counts.sum())


def _property_goal(observed: Floats, weights: Floats) -> Goal:
    """A skewed property is learned on its own scale, through an exponential output, so needs no back-transform."""
    mean = float(np.average(observed, weights=weights))
    deviation = float(np.sqrt(np.average((observed - mean) ** 2, weights=weights))) or 1e-6 * abs(mean) or 1.0
    scores, columns = (observed - mean) / deviation, np.zeros(len(observed), np.int64)
    goal = Goal("identity", columns, scores, weights, np.zeros(1), mean, deviation)
    if observed.min() < 0:
        return goal
    if np.average(scores**3, weights=weights) < SKEWED:
        return replace(goal, floor=0.0)
    return Goal("exponential", columns, observed / mean, weights, np.ones(1), 0.0, mean, deviation / mean, 0.0)
