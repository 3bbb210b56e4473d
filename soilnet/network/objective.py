"""A network's loss on a set of examples, as a function of its flat weights."""

import numpy as np

from soilnet.core.arrays import Floats
from soilnet.network.backward import Examples, loss_and_gradient
from soilnet.network.layout import Layout
from soilnet.network.vectors import aligned_zeros, padded

NO_GRADIENT = np.empty(0, np.float32)


def in_rows(values: Floats) -> Floats:
    """A matrix as the kernels want it: float32, aligned, its rows padded with zeros to whole vectors."""
    rows = aligned_zeros(len(values), padded(values.shape[1]))
    rows[:, : values.shape[1]] = values
    return rows


class Objective:
    """Owns a workspace, so each thread needs its own."""

    def __init__(self, layout: Layout, examples: Examples) -> None:
        count = len(examples.emphasis)
        if examples.inputs.shape != (count, padded(layout.inputs)):
            raise ValueError("The inputs do not fit this layout")
        if examples.targets.shape != (count, padded(layout.outputs)):
            raise ValueError("The targets do not fit this layout")
        self.layout, self.examples, self.workspace = layout, examples, layout.workspace()

    def loss(self, weights: Floats) -> float:
        return self._run(weights, NO_GRADIENT)

    def loss_and_gradient(self, weights: Floats) -> tuple[float, Floats]:
        gradient = aligned_zeros(self.layout.size)
        return self._run(weights, gradient), gradient

    def _run(self, weights: Floats, gradient: Floats) -> float:
        flat = np.ascontiguousarray(weights, np.float32).reshape(self.layout.size)
        return loss_and_gradient(self.layout.plan, flat, self.examples, gradient, self.workspace)
