"""Where the samples lie: the geometry that every validation scheme shares."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from soilnet.core.arrays import Floats, Integers
from soilnet.core.survey import Samples


@dataclass(frozen=True)
class Layout:
    """A survey's distinct places, in groups that no fold may cut. Labels play no part in it."""

    positions: Floats
    """(place, 2), in metres."""
    groups: Integers
    """The group of each place, from 0."""
    places: Integers
    """The place of each sample, from 0."""

    @classmethod
    def of(cls, samples: Samples) -> "Layout":
        _, first, places = np.unique(samples.places, return_index=True, return_inverse=True)
        groups = np.unique(samples.groups[first], return_inverse=True)[1]
        return cls(np.asarray(samples.positions[first], float), groups, places)

    @property
    def group_count(self) -> int:
        return int(self.groups.max()) + 1

    def centres(self, parts: Integers) -> Floats:
        """The middle of each part, given the part of each place."""
        sums = [np.bincount(parts, weights=coordinate) for coordinate in self.positions.T]
        return np.stack(sums, axis=1) / np.bincount(parts)[:, None]

    def squares(self, side: float) -> Integers:
        """The square of a lattice that each place belongs to, from 0. A group goes where its middle is."""
        corner = self.positions.min(axis=0)
        column, row = ((self.centres(self.groups) - corner) / side).astype(np.int64).T
        return np.unique(column * (row.max() + 1) + row, return_inverse=True)[1][self.groups]

    @property
    def extent(self) -> float:
        """A hair over the longer side of the survey, so that its far edge starts no new square."""
        return float(np.ptp(self.positions, axis=0).max()) * (1 + 1e-9) + 1e-9

    def to_other_folds(self, fold: Integers, chosen: Integers) -> Floats:
        """The distance from each chosen place to the nearest place of another fold."""
        distances = np.full(len(chosen), np.inf)
        for number in np.unique(fold):
            others = fold[chosen] != number
            found = nearest(self.positions[chosen[others]], self.positions[fold == number])
            distances[others] = np.minimum(distances[others], found)
        return distances


def nearest(points: Floats, places: Floats) -> Floats:
    """The distance from each point to the nearest of these places."""
    return np.asarray(KDTree(places, balanced_tree=False).query(points)[0])


def deal_in_order(parts: Integers, order: Integers, count: int) -> Integers:
    """The fold of each place, when whole parts are dealt in this order.

    Each round gives every fold one part, the largest to the emptiest, so parts that follow each other are kept apart
    and the folds stay of a size.
    """
    sizes = np.bincount(parts)
    fold = np.empty(len(sizes), np.int64)
    if sizes.min() == sizes.max():
        fold[order] = np.arange(len(order)) % count
        return fold[parts]
    loads = np.zeros(count, np.int64)
    for start in range(0, len(order), count):
        hand = order[start : start + count]
        hand = hand[(-sizes[hand]).argsort(kind="stable")]
        takers = loads.argsort(kind="stable")[: len(hand)]
        fold[hand] = takers
        loads[takers] += sizes[hand]
    return fold[parts]


def deal_at_random(parts: Integers, count: int, seed: int) -> Integers:
    return deal_in_order(parts, np.random.default_rng(seed).permutation(int(parts.max()) + 1), count)
