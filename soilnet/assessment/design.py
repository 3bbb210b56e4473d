"""Estimates and standard errors from a stratified random sample (Olofsson et al. 2014; Stehman 2014).

A simple random sample is the case of one stratum. Pits are points, so there is no finite population correction.
"""

from dataclasses import dataclass

import numpy as np

from soilnet.assessment.accuracy import ratio
from soilnet.assessment.intervals import Z_95, wilson_interval
from soilnet.core.arrays import Array, Floats, Integers


@dataclass(frozen=True)
class Estimate:
    """NaN throughout where no sample speaks for it."""

    value: float
    standard_error: float
    samples: int

    @property
    def margin(self) -> float:
        """Half the width of the usual, symmetric 95% interval."""
        return Z_95 * self.standard_error

    @property
    def interval(self) -> tuple[float, float]:
        return self.value - self.margin, self.value + self.margin

    @property
    def share_interval(self) -> tuple[float, float]:
        """Wilson's, for as many independent samples as would give this standard error.

        The symmetric interval is too short for rare types, and claims certainty when a few samples all agree.
        """
        if np.isnan(self.value):
            return self.interval
        share = min(max(self.value, 0), 1)
        effective = share * (1 - share) / self.standard_error**2 if self.standard_error > 1e-7 else self.samples
        return wilson_interval(share, effective)


class Design:
    """Samples drawn at random within strata of known area. Estimates are of the strata that hold a sample."""

    def __init__(self, strata: Integers, areas: Floats) -> None:
        """`strata` is each sample's index into `areas`."""
        sampled, self._strata, self.counts = np.unique(strata, return_inverse=True, return_counts=True)
        self.area = float(areas[sampled].sum())
        self._shares = areas[sampled] / self.area

    @property
    def weights(self) -> Floats:
        """The share of the area that each sample stands for."""
        return (self._shares / self.counts)[self._strata]

    def mean(self, values: Array) -> Estimate:
        return self.ratio(values, np.ones(len(values)))

    def ratio(self, above: Array, below: Array) -> Estimate:
        """The mean of one quantity over that of another."""
        return self._ratios(above, below, np.zeros(len(above), int), 1)[0]

    def means_within(self, values: Array, types: Integers, count: int) -> list[Estimate]:
        """The mean over the land of each type, given each sample's."""
        return self._ratios(values, np.ones(len(values)), types, count)

    def shares(self, types: Integers, count: int) -> list[Estimate]:
        """The share of the area that is of each type."""
        shares = np.bincount(types, self.weights, count)
        errors = self._errors(np.ones(len(types)), types, count)
        return [Estimate(float(share), float(error), len(types)) for share, error in zip(shares, errors, strict=True)]

    def tau(self, credits: Floats, mapped: Integers, observed: Integers) -> Estimate:
        """The credit earned beyond that of chance, as a share of what could be (Rossiter, Zeng and Zhang 2017).

        `credits` has a row for each type that the map can give, all taken to be equally likely by chance, and a
        column for each that was observed.
        """
        earned, by_chance = credits[mapped, observed], credits.mean(axis=0)[observed]
        return self.ratio(earned - by_chance, 1 - by_chance)

    def _ratios(self, above: Array, below: Array, types: Integers, count: int) -> list[Estimate]:
        tops, bottoms = (np.bincount(types, self.weights * values, count) for values in (above, below))
        ratios = ratio(tops, bottoms)
        errors = ratio(self._errors(above - ratios[types] * below, types, count), bottoms)
        samples = np.bincount(types, minlength=count)
        return list(map(Estimate, ratios.tolist(), errors.tolist(), samples.tolist()))

    def _errors(self, values: Floats, types: Integers, count: int) -> Floats:
        """By type, the standard error of the mean of a quantity that is `values` in that type and zero elsewhere."""
        n, shares = self.counts[:, None], self._shares[:, None]
        means, squares = (
            np.bincount(self._strata * count + types, power, len(n) * count).reshape(-1, count) / n
            for power in (values, values**2)
        )
        within = np.maximum(squares - means**2, 0) * n / np.maximum(n - 1, 1)
        # A lone sample has no spread of its own; its distance from the overall mean errs on the wide side.
        variances = np.where(n > 1, within, (means - (shares * means).sum(axis=0)) ** 2)
        return np.sqrt((shares**2 * variances / n).sum(axis=0))
