"""How well soil types were predicted. Types are numbered from zero; a figure that is undefined is NaN."""

from dataclasses import dataclass

import numpy as np

from soilnet.core.arrays import Array, Floats, Integers

# A type that the model never saw has a share of zero, which would make the log loss infinite.
LEAST_SHARE = 1e-6


@dataclass(frozen=True)
class Scores:
    overall_accuracy: float
    kappa: float
    brier: float
    """The squared error of the shares, summed over types: 0 is perfect and 2 the worst."""
    log_loss: float


@dataclass(frozen=True)
class Reliability:
    """Samples in bins of the largest share: what was stated, and how often the type was right."""

    stated: Floats
    right: Floats
    samples: Integers


def shares_of(activations: Floats) -> Floats:
    """Activations rescaled to sum to one. Where all are zero, the types share alike."""
    shares = np.maximum(activations, np.finfo(np.float32).tiny)
    shares /= shares.sum(axis=1, keepdims=True)
    return shares


def ratio(part: Array, whole: Array) -> Floats:
    """`part / whole`, and NaN where there is no whole."""
    return np.asarray(part) / np.where(np.asarray(whole) > 0, whole, np.nan)


def confusion_matrix(mapped: Integers, observed: Integers, types: int, weights: Floats | None = None) -> Array:
    """Counts, or summed weights, with a row for each type as mapped and a column for each as observed."""
    pairs = np.asarray(mapped, np.int64) * types + observed
    return np.bincount(pairs, weights, types * types).reshape(types, types)


def users_accuracy(matrix: Array) -> Floats:
    """By type: of the samples mapped as it, the share that are it."""
    return ratio(matrix.diagonal(), matrix.sum(axis=1))


def producers_accuracy(matrix: Array) -> Floats:
    """By type: of the samples that are it, the share mapped as it."""
    return ratio(matrix.diagonal(), matrix.sum(axis=0))


def kappa(matrix: Array) -> float:
    """Cohen's kappa: the agreement beyond that of a random map with the same share of each type."""
    shares = matrix / matrix.sum()
    chance = shares.sum(axis=0) @ shares.sum(axis=1)
    return float(ratio(shares.trace() - chance, 1 - chance))


def scores(activations: Floats, observed: Integers, weights: Floats | None = None) -> Scores:
    shares = shares_of(activations)
    matrix = confusion_matrix(shares.argmax(axis=1), observed, shares.shape[1], weights)
    true_shares = shares[np.arange(len(shares)), observed]
    squared_errors = np.einsum("ij,ij->i", shares, shares) - 2 * true_shares + 1
    return Scores(
        overall_accuracy=float(matrix.trace() / matrix.sum()),
        kappa=kappa(matrix),
        brier=float(np.average(squared_errors, weights=weights)),
        log_loss=float(np.average(-np.log(np.maximum(true_shares, LEAST_SHARE)), weights=weights)),
    )


def reliability(activations: Floats, observed: Integers, bins: int = 10) -> Reliability:
    """Whether a stated 70% is right seven times in ten. Bins hold equal numbers, so that none rests on a handful."""
    shares = shares_of(activations)
    stated, right = shares.max(axis=1), shares.argmax(axis=1) == observed
    edges = np.quantile(stated, np.arange(1, bins) / bins)
    members = np.unique(np.searchsorted(edges, stated), return_inverse=True)[1]
    samples = np.bincount(members)
    return Reliability(np.bincount(members, stated) / samples, np.bincount(members, right) / samples, samples)
