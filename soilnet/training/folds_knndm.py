"""Folds whose held-out samples lie as far from training as the map lies from the samples.

This is k-fold nearest neighbour distance matching (kNNDM; Linnenbrink et al. 2024).
"""

from collections.abc import Iterator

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


def matched_folds(layout: Layout, map_distances: Floats, count: int, seed: int) -> tuple[Integers, int | None]:
    """The fold of each place, and how many clusters were dealt: None where random folds serve best."""
    probes = np.random.default_rng(seed).permutation(len(layout.positions))[:PROBES]
    best, clusters = deal_at_random(layout.groups, count, seed), None
    distances = layout.to_other_folds(best, probes)
    if not are_shorter(distances, map_distances):
        return best, None
    wanted = np.quantile(map_distances, QUANTILES)
    least = _wasserstein(distances, wanted)
    for parts in _clusterings(layout, count):
        fold = deal_in_order(parts, _along_main_axis(layout.centres(parts)), count)
        sizes = np.bincount(fold)
        if len(sizes) < count or sizes.max() > LARGEST_FOLD * len(fold):
            continue
        if (mismatch := _wasserstein(layout.to_other_folds(fold, probes), wanted)) < least:
            best, clusters, least = fold, int(parts.max()) + 1, mismatch
    return best, clusters


def are_shorter(distances: Floats, others: Floats) -> bool:
    """Whether a one-sided Kolmogorov-Smirnov test finds the first distances shorter, by its large-sample form."""
    ordered = np.sort(distances)
    own = np.searchsorted(ordered, ordered, side="right") / len(ordered)
    lead = (own - np.searchsorted(np.sort(others), ordered, side="right") / len(others)).max()
    size = len(distances) * len(others) / (len(distances) + len(others))
    return bool(np.exp(-2 * size * lead**2) < SIGNIFICANCE)


def _wasserstein(distances: Floats, wanted: Floats) -> float:
    return float(np.abs(np.quantile(distances, QUANTILES) - wanted).mean())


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
