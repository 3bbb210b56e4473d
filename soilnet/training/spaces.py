"""Choose the axes and the references by which patterns are called like or unlike the samples."""

from collections.abc import Sequence

import numpy as np

from soilnet.core.arrays import Floats, Integers
from soilnet.core.covariates import Layer
from soilnet.network.likeness import CATEGORY, DIRECTION, QUANTITY, Space
from soilnet.training.codes import commonest

MOST_CATEGORIES = 32
"""Of one layer, each with an axis. The rarer ones lie together at the origin."""
FEWEST_IN_PROTOTYPE = 3


def choose_space(patterns: Floats, layers: Sequence[Layer], weights: Floats) -> Space:
    """Each layer has a standard deviation equal to its weight, over all its axes. One without weight has none."""
    axes: list[tuple[int, int, float]] = []
    for index in np.flatnonzero(weights).tolist():
        values, kind = patterns[:, index], layers[index].kind
        if kind == "categorical":
            axes += [(index, CATEGORY, code) for code in commonest(values, MOST_CATEGORIES)]
        elif kind == "circular":
            axes += [(index, DIRECTION, 0.0), (index, DIRECTION, 90.0)]
        else:
            axes.append((index, QUANTITY, float(values.mean(dtype=float))))
    owners, kinds, centres = np.array(axes).T
    plain = Space(
        owners.astype(np.int64), kinds.astype(np.int64), centres.astype(np.float32), np.ones(len(axes), np.float32)
    )
    variances = np.where(
        kinds == QUANTITY, patterns.var(axis=0, dtype=float)[plain.layers], plain.of(patterns).var(axis=0)
    )
    deviations = np.sqrt(np.bincount(plain.layers, variances)[plain.layers])
    scales = weights[plain.layers] / np.where(deviations > 0, deviations, 1)
    return Space(plain.layers, plain.kinds, plain.centres, scales.astype(np.float32))


def prototypes(points: Floats, most: int) -> Floats:
    """Means of similar points, each of at least three distinct ones, so that none is a sample's own covariates."""
    points = np.unique(points, axis=0)
    if len(points) < FEWEST_IN_PROTOTYPE:
        return points.mean(axis=0, keepdims=True).round(1)

    def divided(group: Integers, parts: int) -> list[Floats]:
        own = points[group]
        if parts == 1:
            return [own.mean(axis=0)]
        order, half = group[np.argsort(own[:, own.var(axis=0).argmax()], kind="stable")], parts // 2
        cut = len(group) * half // parts
        return divided(order[:cut], half) + divided(order[cut:], parts - half)

    return np.array(divided(np.arange(len(points)), min(most, len(points) // FEWEST_IN_PROTOTYPE)))
