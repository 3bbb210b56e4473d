"""Judge and temper a network by its output sums on samples that it did not train on."""

from dataclasses import dataclass

import numpy as np

from soilnet.core.arrays import Floats, Integers
from soilnet.network.layout import Layout
from soilnet.training.goal import Goal
from soilnet.training.knobs import K

SHARPNESSES = np.exp(np.linspace(-2, 0.6, 27))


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

    def error(self, sharpness: float = 1.0) -> float:
        """The Brier score, or a property's mean squared error as a share of its variance."""
        errors = self.outputs(sharpness)
        errors[np.arange(len(errors)), self.goal.columns[self.samples]] -= self.goal.values[self.samples]
        squares = np.einsum("ij,ij->i", errors, errors)
        return float(np.average(squares, weights=self.goal.weights[self.samples])) / self.goal.spread**2

    def best_sharpness(self) -> tuple[float, float]:
        """One over the temperature, and the error with it. Few samples cannot move it far from a usual value."""
        usual, pull = (K.t0, K.tprior) if self.goal.of_types else (K.pt0, K.ptprior)
        pull /= self.goal.weights[self.samples].sum()
        from scipy.optimize import minimize_scalar

        found = minimize_scalar(
            lambda log: self.error(np.exp(log)) + pull * (log - usual) ** 2, bounds=(-3, 1), options={"xatol": 0.02}
        )
        return float(np.exp(found.x)), float(found.fun)


def retune(layout: Layout, weights: Floats, sharpness: float, shift: Floats) -> Floats:
    """The weights whose output sums are these weights' times `sharpness`, plus `shift`."""
    weights = weights.copy()
    last = layout.matrices(weights)[-1]
    last *= sharpness
    last[0] += shift
    layout.shortcut_weights(weights)[:] *= sharpness
    return weights
