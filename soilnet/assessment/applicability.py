"""The dissimilarity index and the area of applicability (Meyer and Pebesma 2021)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from soilnet.core.arrays import Flags, Floats, Integers
from soilnet.core.covariates import Layer
from soilnet.core.survey import Samples
from soilnet.network.blocks import into_blocks
from soilnet.network.likeness import QUANTITY, Likeness, Space
from soilnet.training.spaces import choose_space, prototypes

MOST_REFERENCES = 4000
PROBES = 1000
"""Samples whose mean distance from each other stands for that of all."""
NEGLIGIBLE = 0.001
"""The share of squared distance that the least important layers may hold together and still be left out."""
LEAST_THRESHOLD = 0.005
"""Above the rounding error of a distance, so that a cell which equals a sample is always inside."""


@dataclass(frozen=True, eq=False)
class Applicability:
    likeness: Likeness
    """In units of the mean distance between samples."""
    threshold: float
    seen: Mapping[int, Floats]
    """For each categorical layer, by its position, the codes that some sample falls on."""

    def scaled(self, patterns: Floats) -> Floats:
        """(pattern, axis), in the space where dissimilarity is distance."""
        return self.likeness.space.of(patterns)

    def dissimilarity(self, patterns: Floats) -> Floats:
        return self.likeness.distances(patterns)

    def inside(self, patterns: Floats) -> Flags:
        return self.judge(into_blocks(patterns.T))[1].ravel()[: len(patterns)]

    def layers_out_of_range(self, patterns: Floats) -> list[int]:
        """The continuous layers so far beyond the samples' range that each alone puts most patterns outside."""
        space, references, points = self.likeness.space, self.likeness.references, self.scaled(patterns)
        beyond = np.abs(points - np.clip(points, references.min(axis=0), references.max(axis=0)))
        return list(space.layers[(space.kinds == QUANTITY) & (np.median(beyond, axis=0) > self.threshold)])

    def judge(self, patterns: Floats) -> tuple[Floats, Flags, list[Flags]]:
        """For blocks of patterns: the dissimilarity, whether inside, and by categorical layer whether unseen."""
        dissimilarity = self.likeness.in_blocks(patterns)
        unseen = [
            codes.take(np.searchsorted(codes, patterns[:, layer]), mode="clip") != patterns[:, layer]
            for layer, codes in self.seen.items()
        ]
        return dissimilarity, ~np.logical_or.reduce([dissimilarity > self.threshold, *unseen]), unseen


def fit_applicability(
    samples: Samples, layers: Sequence[Layer], importances: Floats, fold: Integers, private: bool
) -> Applicability:
    """The threshold comes from each sample's distance to the other folds. A `private` one holds no sample's values."""
    from scipy.spatial.distance import pdist  # slow to import, and `predict` has no use for it

    first = np.unique(samples.places, return_index=True)[1]
    order = np.random.default_rng(0).permutation(first)
    patterns, fold = samples.patterns[order], fold[order]
    space = choose_space(patterns, layers, _weights(importances))
    unit = pdist(space.of(patterns[:PROBES])).mean() or 1.0
    space = replace(space, scales=space.scales / np.float32(unit))
    own = np.concatenate(
        [
            _likeness(space, patterns[fold != number], private).distances(patterns[fold == number][:MOST_REFERENCES])
            for number in range(fold.max() + 1)
        ]
    )
    lower, upper = np.quantile(own, [0.25, 0.75])
    threshold = max(min(upper + 1.5 * (upper - lower), own.max()), LEAST_THRESHOLD)
    seen = {index: np.unique(patterns[:, index]) for index, layer in enumerate(layers) if layer.kind == "categorical"}
    return Applicability(_likeness(space, patterns, private), float(threshold), seen)


def _weights(importances: Floats) -> Floats:
    weights = np.maximum(importances, 0) if importances.max() > 0 else np.ones(len(importances))
    weights = weights / np.linalg.norm(weights)
    order = np.argsort(weights, kind="stable")
    weights[order[np.cumsum(weights[order] ** 2) < NEGLIGIBLE]] = 0
    return weights


def _likeness(space: Space, patterns: Floats, private: bool) -> Likeness:
    """Of many samples, which come shuffled, the first stand for the rest, with those that they stand for worst."""
    if len(patterns) > MOST_REFERENCES:
        kept, rest = np.split(patterns, [MOST_REFERENCES // 2])
        for _ in range(4):
            worst = np.argsort(-Likeness(space, space.of(kept)).distances(rest), kind="stable")
            kept, rest = np.vstack([kept, rest[worst[: MOST_REFERENCES // 8]]]), rest[worst[MOST_REFERENCES // 8 :]]
        patterns = kept
    points = space.of(patterns)
    return Likeness(space, prototypes(points, MOST_REFERENCES) if private else np.unique(points, axis=0))
