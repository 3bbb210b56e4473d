"""Judge and temper a network by its output sums on samples that it did not train on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import minimize_scalar

from soilnet.core.arrays import Floats, Integers
from soilnet.network.layout import Layout
from soilnet.training.goal import Goal

FIRMNESS = 6.0
"""The summed error that it costs to move the logarithm of the temperature by one: few samples cannot move it far."""
SOFTEST, SHARPEST, SHARPEST_PROPERTY = -3.0, 1.0, 0.3
"""Logarithms. Sharpening much would blow up the rare high outputs of a skewed property."""
CLEARLY = 2.0
"""Standard errors."""


@dataclass(frozen=True, eq=False)
class Trial:
    """Held-out samples and their output sums, pooled over a committee's members."""

    goal: Goal
    samples: Integers
    sums: Floats

    def outputs(self, sharpness: float = 1.0) -> Floats:
        prior = self.goal.prior_sums.astype(np.float32)
        sums = prior + np.float32(sharpness) * (self.sums - prior)
        if self.goal.head == "identity":
            return sums
        if self.goal.head == "softmax":
            raised = np.exp(sums - sums.max(axis=1, keepdims=True))
            return raised / raised.sum(axis=1, keepdims=True)
        raised = np.exp(np.minimum(sums, 30))
        return raised / (1 + raised) if self.goal.head == "sigmoid" else raised

    def errors(self, sharpness: float) -> Floats:
        """Each sample's Brier score, or its squared error as a share of the property's variance."""
        errors = self.outputs(sharpness)
        errors[np.arange(len(errors)), self.goal.columns[self.samples]] -= self.goal.values[self.samples]
        return np.einsum("ij,ij->i", errors, errors) * self.goal.weights[self.samples] / self.goal.spread**2

    @cached_property
    def sharpness(self) -> float:
        """One over the temperature that fits best."""
        bounds = SOFTEST, SHARPEST if self.goal.of_types else SHARPEST_PROPERTY
        found = minimize_scalar(lambda log: self._cost(np.exp(log)), bounds=bounds, options={"xatol": 0.03})
        return float(np.exp(found.x))

    @property
    def cost(self) -> float:
        """The summed error at that temperature."""
        return self._cost(self.sharpness)

    def clearly_beats(self, other: "Trial") -> bool:
        gains = other.errors(other.sharpness) - self.errors(self.sharpness)
        return bool(gains.mean() > CLEARLY * gains.std() / np.sqrt(len(gains)))

    def _cost(self, sharpness: float) -> float:
        return float(self.errors(sharpness).sum() + FIRMNESS * np.log(sharpness) ** 2)


def retune(layout: Layout, weights: Floats, sharpness: float, shift: Floats) -> Floats:
    """The weights whose output sums are these weights' times `sharpness`, plus `shift`."""
    weights = weights.copy()
    last = layout.matrices(weights)[-1]
    last *= sharpness
    last[0] += shift
    layout.shortcut_weights(weights)[:] *= sharpness
    return weights
