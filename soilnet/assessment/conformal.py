"""Conformal sets: the soil types that must be named at a place to include the true one nine times in ten."""

import numpy as np

from soilnet.assessment.accuracy import shares_of
from soilnet.core.arrays import Flags, Floats, Integers

COVERAGE = 0.9


def set_threshold(activations: Floats, observed: Integers, weights: Floats | None = None) -> float:
    """The least share that earns a type a place in the set, from held-out activations. NaN rows are passed over.

    A set is every type whose share of the activations is at least this, and always the largest. With fewer than
    nine samples nothing can be promised: the threshold is zero, and the set is every type.
    """
    weights = np.ones(len(observed)) if weights is None else weights
    known = ~np.isnan(activations[:, 0]) & (weights > 0)
    if not known.any():
        return 0.0
    shares, observed, weights = shares_of(activations[known]), observed[known], weights[known]
    # The largest is in the set whatever the threshold, so a sample that is mapped rightly never lowers it.
    needed = np.where(shares.argmax(axis=1) == observed, 1.0, shares[np.arange(len(shares)), observed])
    order = np.argsort(needed, kind="stable")
    # The place to be predicted counts as one more sample, of average weight, that may be missed too.
    missed = np.cumsum(weights[order]) - weights[order] + weights.mean()
    allowed = needed[order][missed <= (1 - COVERAGE + 1e-9) * (weights.sum() + weights.mean())]
    return float(allowed[-1]) if len(allowed) else 0.0


def conformal_sets(activations: Floats, threshold: float) -> Flags:
    """(sample, type): whether the type is in the sample's set."""
    shares = shares_of(activations)
    sets = shares >= threshold
    sets[np.arange(len(sets)), shares.argmax(axis=1)] = True
    return sets


def held_out_sets(activations: Floats, observed: Integers, weights: Floats, fold: Integers) -> Flags:
    """Each fold's sets by the other folds' threshold, so that no sample calibrates the set that judges it."""
    sets = np.zeros(activations.shape, bool)
    for number in np.unique(fold):
        own = fold == number
        sets[own] = conformal_sets(activations[own], set_threshold(activations[~own], observed[~own], weights[~own]))
    return sets
