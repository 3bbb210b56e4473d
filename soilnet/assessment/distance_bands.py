"""Held-out results by distance from the nearest training sample, beside the distances that the map has to bridge."""

from dataclasses import dataclass

import numpy as np

from soilnet.assessment.accuracy import ratio
from soilnet.core.arrays import Array, Floats, Integers

BANDS = 5


@dataclass(frozen=True)
class DistanceBands:
    starts: Floats
    """In metres. Each band runs to the start of the next, and the last has no end."""
    map_shares: Floats
    samples: Integers
    means: Floats
    """The mean of the held-out samples' values; NaN in a band that has none."""


def distance_bands(values: Array, distances: Floats, map_distances: Floats) -> DistanceBands:
    """Average one value a held-out sample in bands that suit both sets of distances, however they differ."""
    levels = np.linspace(0, 1, 200)
    both = np.concatenate([np.quantile(distances, levels), np.quantile(map_distances, levels)])
    starts = np.unique([0, *(float(f"{edge:.2g}") for edge in np.quantile(both, np.arange(1, BANDS) / BANDS))])
    # On a lattice, two edges can fall between one possible distance and the next.
    starts = np.unique([0, *starts[np.searchsorted(starts, both, side="right") - 1]])

    def totals(of: Floats, weights: Array | None = None) -> Array:
        return np.bincount(np.searchsorted(starts, of, side="right") - 1, weights, len(starts))

    samples = totals(distances)
    return DistanceBands(
        starts, totals(map_distances) / len(map_distances), samples, ratio(totals(distances, values), samples)
    )
