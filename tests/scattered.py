"""Samples made from bare arrays, for tests that need no files."""

import numpy as np

from soilnet.core.survey import Samples


def samples_at(positions, groups=None, patterns=None, observed=None):
    positions = np.asarray(positions, float)
    places = np.unique(positions, axis=0, return_inverse=True)[1].ravel()
    count = len(positions)
    return Samples(
        patterns=np.zeros((count, 1), np.float32) if patterns is None else np.asarray(patterns, np.float32),
        observed=np.zeros(count, int) if observed is None else np.asarray(observed),
        positions=positions,
        places=places,
        groups=places if groups is None else np.asarray(groups),
        records=np.arange(count),
    )


def spread(count, seed=0, side=10_000):
    return np.random.default_rng(seed).uniform(0, side, (count, 2))


def clustered(count, seed=0, clusters=12, radius=150):
    rng = np.random.default_rng(seed)
    return spread(clusters, seed + 100)[rng.integers(clusters, size=count)] + rng.normal(0, radius, (count, 2))
