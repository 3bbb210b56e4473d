"""What keeps a member of the committee from learning noise: dropout of whole covariates, input noise and decay."""

from functools import cached_property

import numpy as np
from scipy.sparse import block_diag, coo_array

from soilnet.core.arrays import Floats
from soilnet.network.backward import Examples
from soilnet.network.descent import Corruption
from soilnet.network.layout import Layout
from soilnet.network.objective import in_rows
from soilnet.network.vectors import aligned_zeros, padded
from soilnet.training.course import Course

DROPOUT, MOST_DROPOUT, NOISE = 0.25, 0.7, 0.25
LOCATION_GROUPS = 4
BLIND = 0.1
"""The share of examples without any spatial input, as at a place far from the survey."""
LEAST_DECAY, FOCUS_DECAY, MOST_DECAY = 0.05, 1.0, 20.0
DECAY_FOR_TYPES, DECAY_FOR_PROPERTY = 380.0, 700.0
"""A prior counts for less as samples accumulate, so most of the decay is shared out among them."""
MASKS, NOISE_POOL, PROBES = 512, 2**14, 400


class Restraint:
    """At first alike for every group of inputs: a covariate, a range of evidence, or a part of the location."""

    def __init__(self, course: Course, layout: Layout, examples: Examples, rng: np.random.Generator) -> None:
        self._layout, self._examples, self._dense = layout, examples, course.dense
        spatial = []
        if around := course.surroundings:
            spatial = [each.width for each in around.evidence]
            spatial += [
                len(part) for part in np.array_split(range(around.location.width), LOCATION_GROUPS) if len(part)
            ]
        widths = [*spatial, *course.encoding.widths]
        self._groups = np.repeat(np.arange(len(widths)), widths)
        self._draws = rng.random((MASKS, len(widths)))
        shared = DECAY_FOR_TYPES if course.goal.of_types else DECAY_FOR_PROPERTY
        self._decay = min(LEAST_DECAY + shared / course.goal.weights.sum(), MOST_DECAY)

        self.decay = aligned_zeros(layout.size)
        for matrix in layout.matrices(self.decay):
            matrix[1:] = self._decay
        noise = rng.standard_normal(NOISE_POOL + padded(layout.inputs), np.float32)
        spreads = in_rows(np.full((1, layout.inputs), NOISE))[0]
        self.corruption = Corruption(aligned_zeros(MASKS, len(spreads)), noise, spreads)
        self._drop(DROPOUT)

    def focus(self, weights: Floats) -> None:
        """Ease off the groups that these weights rely on, and bear down on the others.

        Even restraint spreads an effect over every covariate that is correlated with its cause, and keeps idle ones
        alive. Where a few covariates decide the soil, that loses to a forest, which picks them out.
        """
        first, second = self._layout.matrices(weights)
        links = first[1:] * np.linalg.norm(second[1:], axis=1)
        variances = np.bincount(self._groups, np.einsum("iu,iu->i", self._covariance @ links, links)).clip(1e-12)
        neglect = variances.mean() / variances
        decay = np.minimum(max(self._decay, FOCUS_DECAY) * neglect, MOST_DECAY)
        self._layout.matrices(self.decay)[0][1:] = decay[self._groups, None]
        self._drop(np.minimum(DROPOUT * np.sqrt(neglect), MOST_DROPOUT))

    def _drop(self, dropout: Floats | float) -> None:
        masks = self.corruption.masks
        masks[:, : len(self._groups)] = np.float32((self._draws >= dropout) / (1 - dropout)).take(self._groups, axis=1)
        masks[: int(BLIND * MASKS), : self._dense] = 0

    @cached_property
    def _covariance(self) -> Floats:
        """Of the inputs within each group."""
        inputs = self._examples.inputs[:: len(self._examples.inputs) // PROBES + 1, : len(self._groups)]
        centred = inputs - inputs.mean(axis=0)
        within = np.split(centred, np.flatnonzero(np.diff(self._groups)) + 1, axis=1)
        return block_diag([coo_array(part.T @ part / len(part)) for part in within], "csr")
