"""Fit a survey's surroundings to where its samples lie."""

from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from soilnet.core.arrays import Floats
from soilnet.network.nearby import along_curve, weighted_sums
from soilnet.network.surroundings import Location, Range, Surroundings, Testimony
from soilnet.training.goal import Goal

PROBES = 2000
RANKS = (1, 4, 20)
CORE, SHRINKAGE, CEILING = 0.5, 0.2, 0.95
"""Of a `Range`: a share of the samples' spacing, a weight in samples, and a quantile of the weights at samples."""
ANCHORS, SURFACES, VARIANCE = 64, 24, 30.0
MARGIN, FADE = 0.1, 0.2
"""Shares of the survey's extent: how far beyond it location counts in full, and over how much more it fades."""
OWN_PLACE = 0.01
"""Metres within which a sample never sees another."""


def choose_surroundings(positions: Floats, goal: Goal, rng: np.random.Generator) -> Surroundings | None:
    """None if the samples lie in too few places to say anything of location."""
    origin = (positions.min(axis=0) + positions.max(axis=0)) / 2
    places = np.unique(positions, axis=0) - origin
    if len(places) < 4:
        return None
    probes = places[rng.permutation(len(places))[:PROBES]]
    testimony = goal.testimony(positions - origin)
    ranges = _ranges(places, probes[along_curve(probes)], testimony)
    return Surroundings((float(origin[0]), float(origin[1])), testimony, ranges, _location(probes, rng))


def _ranges(places: Floats, probes: Floats, testimony: Testimony) -> tuple[Range, ...]:
    """Weights fall by about e over half the typical distance to a place's neighbour of each rank."""
    ranks = [min(rank, len(places) - 1) + 1 for rank in (1, *RANKS)]
    spacing, *distances = np.median(KDTree(places, balanced_tree=False).query(probes, ranks)[0], axis=0).tolist()
    queries, core = np.column_stack([probes, np.full(len(probes), OWN_PLACE)]), CORE * spacing
    ranges = []
    for distance in distances:
        weights = weighted_sums(testimony.sources, len(testimony.prior), queries, 4 * distance, core)[:, -1]
        ranges.append(Range(4 * distance, core, SHRINKAGE, float(np.quantile(weights, CEILING))))
    return tuple(ranges)


def _location(places: Floats, rng: np.random.Generator) -> Location:
    """The leading components of a smooth random surface over the survey (Nyström's method), turned at random.

    The turn gives every input a like variance, so that each can take the same noise and dropout.
    """
    anchors, gap = _spread_out(places, ANCHORS)
    extent = float(np.hypot(*np.ptp(places, axis=0)))
    margin = max(gap, MARGIN * extent)
    blank = Location(anchors, extent, np.zeros((len(anchors) + 1, 1)), (margin, margin + FADE * extent))
    between, closeness = (blank.closeness(np.pad(each, ((0, 0), (0, 1)))).astype(float) for each in (anchors, places))
    strengths, shapes = np.linalg.eigh(between)
    whitening = shapes / np.sqrt(np.maximum(strengths, 1e-5))
    centre = closeness.mean(axis=0)
    features = (closeness - centre) @ whitening
    variances, components = np.linalg.eigh(features.T @ features / len(features))
    count = min(SURFACES, len(anchors) - 1)
    components = components[:, -count:] * np.sign((whitening @ components[:, -count:])[0])  # a sign is arbitrary
    turn = np.linalg.qr(rng.standard_normal((count, count)))[0]
    mixture = whitening @ components @ turn * np.sqrt(VARIANCE / variances[-count:].sum())
    return replace(blank, mixture=np.vstack([-centre @ mixture, mixture]).astype(np.float32))


def _spread_out(places: Floats, count: int) -> tuple[Floats, float]:
    """Places that are each the farthest from those before, and the farthest that any place is from them all."""
    chosen, gaps = [0], np.hypot(*(places - places[0]).T)
    while len(chosen) < min(count, len(places)):
        chosen.append(int(gaps.argmax()))
        gaps = np.minimum(gaps, np.hypot(*(places - places[chosen[-1]]).T))
    return places[chosen], float(gaps.max())
