"""Weights that carry held-out errors over to the distances at which the map predicts."""

import numpy as np

from soilnet.core.arrays import Floats
from soilnet.training.folds_knndm import QUANTILES, log_distances

BANDWIDTH = 0.25  # on log distance: a quarter farther counts as much the same
HEAVIEST = 5.0
LEAST_EFFECTIVE_SHARE = 0.5
LEAST_EFFECTIVE_PLACES = 30


def distance_weights(distances: Floats, map_distances: Floats) -> Floats:
    """A weight for each held-out place, with a mean of one.

    Each percent of the map hands its share to the places that were held out at about its own distance. Map beyond
    the distances that were tested goes to the nearest that were.
    """
    if not distances.any():
        return np.ones(len(distances))
    tested = log_distances(distances, distances)
    wanted = log_distances(np.quantile(map_distances, QUANTILES), distances).clip(*np.quantile(tested, [0.02, 0.98]))
    weights = np.zeros(len(tested))
    for distance in wanted:
        gaps = ((tested - distance) / BANDWIDTH) ** 2 / 2
        likeness = np.exp(gaps.min() - gaps)
        weights += likeness / likeness.sum()
    return _restrained(weights / weights.mean())


def _restrained(weights: Floats) -> Floats:
    """Cap the weights, then draw them towards one until enough places carry the figure (Kish's effective size)."""
    weights = np.minimum(weights, HEAVIEST)
    weights /= weights.mean()
    least = max(LEAST_EFFECTIVE_SHARE, LEAST_EFFECTIVE_PLACES / len(weights))
    allowed_variance = max(1 / least - 1, 0)
    kept = min(1, np.sqrt(allowed_variance / max(weights.var(), 1e-12)), (HEAVIEST - 1) / max(weights.max() - 1, 1e-12))
    return 1 + kept * (weights - 1)
