"""Samples made from bare arrays, for tests that need no files."""

import numpy as np
from rasterio.transform import Affine

from soilnet.core.grid import Grid
from soilnet.core.plane import Plane
from soilnet.core.survey import Area, Samples, Survey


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


def survey_of(layers, target, draw, observe, count=600, seed=0):
    """`draw(random, count)` gives patterns, and `observe(patterns, positions, random)` what is found there."""
    random = np.random.default_rng(seed)
    patterns, positions = draw(random, count).astype(np.float32), spread(count, seed)
    samples = samples_at(positions, patterns=patterns, observed=observe(patterns, positions, random))
    cells = spread(3000, seed + 1)
    area = Area(draw(random, 3000).astype(np.float32), cells, *(cells.T // 10).astype(int), 1_000_000)
    grid = Grid(1000, 1000, Affine(10, 0, 0, 0, -10, 10_000), None)
    return Survey(grid, Plane.of(grid), tuple(layers), target, samples, area, table=None)
