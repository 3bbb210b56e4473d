"""95% intervals for figures that are weighted means over held-out samples."""

from typing import Literal

import numpy as np
from scipy.special import stdtrit

from soilnet.core.arrays import Array, Floats, Integers

Standing = Literal["better", "level", "worse"]

DRAWS = 2000
# Far from all training, errors are alike over a wider area, so clustered folds get fewer and larger neighbourhoods.
HALVINGS, HALVINGS_IF_CLUSTERED = 6, 4
Z_95 = 1.959964


def spatial_groups(positions: Floats, groups: Integers, halvings: int = HALVINGS) -> Integers:
    """Gather samples into neighbourhoods of equally many groups, by halving so often across the longer side."""
    _, first, members = np.unique(groups, return_index=True, return_inverse=True)
    points = positions[first]
    parts: list[Integers] = [np.arange(len(points))]
    for _ in range(halvings):
        parts = [half for part in parts for half in _halves(part, points[part]) if len(half)]
    neighbourhoods = np.empty(len(points), np.int64)
    for number, part in enumerate(parts):
        neighbourhoods[part] = number
    return neighbourhoods[members]


def _halves(part: Integers, points: Floats) -> list[Integers]:
    return np.array_split(part[np.argsort(points[:, np.ptp(points, axis=0).argmax()], kind="stable")], 2)


class Bootstrap:
    """Redraws whole neighbourhoods of samples: errors near each other are alike, so single samples would flatter."""

    def __init__(self, positions: Floats, groups: Integers, weights: Floats, clustered: bool = False) -> None:
        self._units = spatial_groups(positions, groups, HALVINGS_IF_CLUSTERED if clustered else HALVINGS)
        self._weights = weights
        self._places = _effective_count(np.bincount(np.unique(groups, return_inverse=True)[1], weights))
        self.units = int(self._units.max()) + 1
        self._draws = np.random.default_rng(0).integers(self.units, size=(DRAWS, self.units))
        self._drawn_weights = self._drawn_sums(weights)
        # Percentiles of few units are too close together, by the factor that Student's t corrects in a plain mean.
        count = max(2.0, _effective_count(np.bincount(self._units, weights)))
        self._widening = (count / (count - 1)) ** 0.5 * stdtrit(count - 1, 0.975) / Z_95 if self.units > 1 else np.nan

    def interval(self, values: Array) -> tuple[float, float]:
        """For the weighted mean of one value a sample. NaN if all samples are of one group."""
        mean = np.average(values, weights=self._weights)
        ends = np.quantile(self._drawn_sums(self._weights * values) / self._drawn_weights, [0.025, 0.975])
        low, high = mean + (ends - mean) * self._widening
        return float(low), float(high)

    def share_interval(self, hits: Array) -> tuple[float, float]:
        """For a share. Never narrower than Wilson's, since a few samples that all agree have no spread to redraw."""
        low, high = wilson_interval(float(np.average(hits, weights=self._weights)), self._places)
        drawn = np.clip(self.interval(hits), 0, 1)
        return float(np.fmin(low, drawn[0])), float(np.fmax(high, drawn[1]))

    def standing(self, gains: Array) -> Standing:
        """Whether the mean of each sample's gain over a rival is clear of zero."""
        low, high = self.interval(gains)
        return "better" if low > 0 else "worse" if high < 0 else "level"

    def _drawn_sums(self, values: Floats) -> Floats:
        return np.bincount(self._units, values)[self._draws].sum(axis=1)


def _effective_count(weights: Array) -> float:
    """How many equal weights would give a mean as steady as these do (Kish)."""
    return float(weights.sum() ** 2 / (weights**2).sum())


def wilson_interval(share: float, count: float) -> tuple[float, float]:
    """For a share of this many independent trials."""
    pull = Z_95**2 / count
    middle, half = share + pull / 2, (pull * share * (1 - share) + pull**2 / 4) ** 0.5
    return max(0.0, (middle - half) / (1 + pull)), min(1.0, (middle + half) / (1 + pull))
