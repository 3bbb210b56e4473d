"""Folds whose held-out samples lie as far from training as the map lies from the samples.

This is k-fold nearest neighbour distance matching (kNNDM; Linnenbrink et al. 2024).
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from soilnet.core.arrays import Floats, Integers
from soilnet.training.folds_layout import Layout, deal_at_random, deal_in_order

SIGNIFICANCE = 0.05
LARGEST_FOLD = 0.5
PROBES = 400  # places whose distances stand for all, when candidates are compared
WARD_LIMIT = 800  # Ward's method is quadratic, so it clusters at most this many squares
CUTS = 10
QUANTILES = (np.arange(100) + 0.5) / 100


class Match(NamedTuple):
    fold: Integers
    """The fold of each place."""
    clusters: int = 0
    """How many clusters are held out whole."""
    whole: bool = True
    """Whether every place is in one of those. The others are dealt at random."""


def matched_folds(layout: Layout, map_distances: Floats, count: int, seed: int) -> Match:
    """Random folds, unless some that hold out clusters resemble the map better.

    The published method holds out every cluster whole, and compares plain distances. Where a part of the map has no
    samples, that tests the sampled part from far away too, and understates the map by several points. So here half
    of the clusters may be dealt at random, and distances are compared by their logarithms.
    """
    probes = np.random.default_rng(seed).permutation(len(layout.positions))[:PROBES]
    at_random = Match(deal_at_random(layout.groups, count, seed))
    if not are_shorter(layout.to_other_folds(at_random.fold, probes), map_distances):
        return at_random
    wanted = np.quantile(map_distances, QUANTILES)

    def wasserstein(match: Match) -> float:
        both = np.array([np.quantile(layout.to_other_folds(match.fold, probes), QUANTILES), wanted])
        return float(np.ptp(log_distances(both, wanted), axis=0).mean())

    candidates = [at_random]
    for parts in _clusterings(layout, count):
        clusters = int(parts.max()) + 1
        fold = deal_in_order(parts, _along_main_axis(layout.centres(parts)), count)
        candidates.append(Match(fold, clusters))
        kept = np.random.default_rng(seed).permutation(clusters) < clusters / 2
        candidates.append(Match(np.where(kept[parts], fold, at_random.fold), int(kept.sum()), whole=False))
    return min((each for each in candidates if each is at_random or _are_even(each.fold, count)), key=wasserstein)


def log_distances(distances: Floats, typical: Floats) -> Floats:
    """Shifted by a part of the typical distance, so as not to make much of a few metres."""
    return np.log(distances + typical.mean() / 4)


def are_shorter(distances: Floats, others: Floats) -> bool:
    """Whether a one-sided Kolmogorov-Smirnov test finds the first distances shorter, by its large-sample form."""
    ordered = np.sort(distances)
    own = np.searchsorted(ordered, ordered, side="right") / len(ordered)
    lead = (own - np.searchsorted(np.sort(others), ordered, side="right") / len(others)).max()
    size = len(distances) * len(others) / (len(distances) + len(others))
    return bool(np.exp(-2 * size * lead**2) < SIGNIFICANCE)


def _are_even(fold: Integers, count: int) -> bool:
    sizes = np.bincount(fold, minlength=count)
    return bool(sizes.min() > 0 and sizes.max() <= LARGEST_FOLD * len(fold))


def _clusterings(layout: Layout, count: int) -> Iterator[Integers]:
    """The cluster of each place, from fine to coarse: lattices while there are many, then cuts of Ward's tree."""
    parts = layout.groups
    side = layout.extent / 4096
    offered = layout.group_count
    while parts.max() >= WARD_LIMIT:
        parts = layout.squares(side)
        side *= 1.5
        if parts.max() < offered / 3:
            offered = int(parts.max())
            yield parts
    leaves = int(parts.max()) + 1
    if leaves <= count:
        return
    tree = linkage(layout.centres(parts), "ward")
    for clusters in np.unique(np.geomspace(count, leaves, CUTS + 1)[:-1].round().astype(int))[::-1]:
        yield fcluster(tree, clusters, "maxclust").astype(np.int64)[parts] - 1


def _along_main_axis(centres: Floats) -> Integers:
    x, y = (centres - centres.mean(axis=0)).T
    angle = np.arctan2(2 * (x * y).sum(), (x * x - y * y).sum()) / 2
    return np.argsort(x * np.cos(angle) + y * np.sin(angle), kind="stable")
