"""Divide the samples for validation, and say how and why."""

from dataclasses import replace

import numpy as np

from soilnet.core.arrays import Floats, Integers
from soilnet.core.errors import DataError, UsageError
from soilnet.core.survey import Samples
from soilnet.core.validation import Folds
from soilnet.core.wording import length
from soilnet.training.folds_knndm import Match, are_shorter, matched_folds
from soilnet.training.folds_layout import Layout, deal_at_random, nearest
from soilnet.training.folds_weights import distance_weights
from soilnet.training.settings import SCHEMES

BLOCKS_ALONG = 8
HELD_OUT_SHARE = 0.3
MAP_POINTS = 1000
PLACES_A_PATCH = 4
# A model that lacks a fifth of a small survey is some two points worse than the map's, which would be understated.
SMALL_SURVEY, FOLDS_IF_SMALL, FOLDS = 1000, 10, 5


def make_folds(
    samples: Samples, area_positions: Floats, scheme: str = "knndm", count: int | None = None, seed: int = 0
) -> Folds:
    """Folds that keep each group of samples whole; fewer than `count` if there are fewer groups or blocks.

    Only kNNDM reweights the errors. The other schemes give the plain figure, which other studies report.
    """
    if scheme not in SCHEMES:
        raise UsageError(f"There is no validation scheme {scheme!r}. Choose one of {', '.join(SCHEMES)}.")
    layout = Layout.of(samples)
    count = count or (FOLDS_IF_SMALL if len(layout.positions) <= SMALL_SURVEY else FOLDS)
    map_distances = nearest(area_positions, layout.positions)
    fold, method, clustered = _divide(layout, map_distances[:MAP_POINTS], scheme, min(count, layout.group_count), seed)
    held_out = np.flatnonzero(fold >= 0)
    distances = np.full(len(fold), np.nan)
    distances[held_out] = layout.to_other_folds(fold, held_out)
    weights = (fold >= 0).astype(float)
    # Where groups are patches, as polygons are, the nearest tests lie on their edges and are unlike the rest.
    reweighted = scheme == "knndm" and len(layout.positions) < PLACES_A_PATCH * layout.group_count
    if reweighted:
        weights = distance_weights(distances, map_distances)
    if scheme == "knndm":
        # A pit that is listed three times tells no more about the map than one listed once.
        weights /= np.bincount(layout.places)
    weights = weights[layout.places]
    weights /= weights[fold[layout.places] >= 0].mean()
    reason = f"{method} {_likeness(distances[held_out], map_distances, reweighted)}"
    return Folds(scheme, reason, fold[layout.places], distances[layout.places], map_distances, weights, clustered)


def deal(samples: Samples, area_positions: Floats, count: int, seed: int) -> Integers:
    """Each sample's kNNDM fold and no more, for a committee's inner folds. A lone group is divided by place."""
    layout = Layout.of(samples)
    if layout.group_count == 1:
        layout = replace(layout, groups=np.arange(len(layout.groups)))
    map_distances = nearest(area_positions[:MAP_POINTS], layout.positions)
    return matched_folds(layout, map_distances, min(count, layout.group_count), seed).fold[layout.places]


def _divide(layout: Layout, map_distances: Floats, scheme: str, count: int, seed: int) -> tuple[Integers, str, bool]:
    """The fold of each place, a sentence on the method, and whether neighbours are held out together."""
    side = layout.extent / BLOCKS_ALONG
    parts = layout.squares(side) if scheme == "blocks" else layout.groups
    part_count = int(parts.max()) + 1
    if part_count < 2:
        raise DataError(
            "The samples cannot be validated: all belong to one place, polygon, group or block, so none can be held "
            "out. At least two are needed; add samples elsewhere, or choose another --validation."
        )
    if scheme == "knndm":
        match = matched_folds(layout, map_distances, count, seed)
        return match.fold, _why_matched(count, match), match.clusters > 0
    if scheme == "split":
        method = "As asked, one random 30% of the samples was held out, and 70% trained the model."
        return _split(parts, seed), method, False
    count = min(count, part_count)
    dealt = {
        "random": "the samples were",
        "blocks": f"{part_count:,} square blocks, {length(side)} wide, were",
        "group": f"{part_count:,} groups of samples were",
    }
    method = f"As asked, {dealt[scheme]} dealt at random into {count} folds."
    return deal_at_random(parts, count, seed), method, scheme == "blocks"


def _split(groups: Integers, seed: int) -> Integers:
    sizes = np.bincount(groups)
    order = np.random.default_rng(seed).permutation(len(sizes))
    taken = np.abs(sizes[order].cumsum()[:-1] - HELD_OUT_SHARE * len(groups)).argmin() + 1
    return np.where(np.isin(groups, order[:taken]), 0, -1)


def _why_matched(count: int, match: Match) -> str:
    if not match.clusters:
        return (
            f"The samples were dealt into {count} random folds, because holding out whole clusters of them would "
            "resemble the map no better (kNNDM)."
        )
    rest = "" if match.whole else ", and the other samples at random"
    return (
        "Part of the map lies farther from the samples than they lie from each other, so random folds would flatter "
        f"it. Instead, {match.clusters:,} clusters of neighbouring samples were held out whole{rest}, in {count} "
        "folds (kNNDM)."
    )


def _likeness(distances: Floats, map_distances: Floats, reweighted: bool) -> str:
    tested, mapped = (length(float(np.median(each))) for each in (distances, map_distances))
    medians = (
        f"A held-out sample was typically {tested} from the nearest that trained its model, "
        f"and a map cell is {mapped} from the nearest sample"
    )
    if reweighted:
        return f"{medians}; errors are weighted towards the map’s distances."
    if are_shorter(distances, map_distances[:MAP_POINTS]):
        return f"{medians}. Much of the map is farther from samples than this test was, so the figure may flatter it."
    return f"{medians}."
