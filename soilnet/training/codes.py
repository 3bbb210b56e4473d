"""Choose how each covariate enters the network, from the training samples' values."""

from collections.abc import Callable, Sequence

import numpy as np

from soilnet.core.arrays import Floats
from soilnet.core.covariates import FLAT, Layer
from soilnet.network.encoding import Code, Encoding

RAMPS = 6
MOST_CATEGORIES = 128
"""Of one layer. The rarest others count as unknown."""
CATEGORY_LEVEL = 4.0
DIRECTIONS = 16

Scaling = Callable[[Floats], tuple[Floats, Floats]]
"""Gives the knots and levels of a continuous covariate that has at least two values."""


def ramps(values: Floats) -> tuple[Floats, Floats]:
    """One input between each two quantiles, from -1 to 1, which makes skew and outliers harmless."""
    knots = blurred(np.unique(np.quantile(values.astype(float), np.linspace(0, 1, RAMPS + 1))))
    return knots, np.where(np.arange(len(knots))[:, None] > np.arange(len(knots) - 1), 1.0, -1.0)


def blurred(knots: Floats) -> Floats:
    """Move each knot a little, to a number that is no sample's value: such a value can give a sample's cell away."""
    gaps = np.diff(knots)
    steps = 2.0 ** np.floor(np.log2(np.minimum(np.r_[gaps[0], gaps], np.r_[gaps, gaps[-1]]) / 8))
    moved = np.unique(((np.floor(knots / steps) + 1 / 3) * steps).astype(np.float32))
    return moved if len(moved) > 1 else knots[[0, -1]].astype(np.float32)


def choose_encoding(
    patterns: Floats, layers: Sequence[Layer], scaling: Scaling = ramps, category_level: float = CATEGORY_LEVEL
) -> Encoding:
    codes = []
    for index, (layer, values) in enumerate(zip(layers, patterns.T, strict=True)):
        if values.min() == values.max():
            continue
        if layer.kind == "categorical":
            knots = commonest(values, MOST_CATEGORIES)
            levels: Floats = category_level * np.eye(len(knots) + 1, len(knots))
        else:
            knots, levels = _compass() if layer.kind == "circular" else scaling(values)
        codes.append(Code(index, knots.astype(np.float32), levels.astype(np.float32)))
    # Where no layer tells the samples apart, one input that is always zero leaves the network its biases.
    return Encoding(tuple(codes) or (Code(0, np.zeros(1, np.float32), np.zeros((1, 1), np.float32)),))


def commonest(values: Floats, most: int) -> Floats:
    """The commonest categories, in rising order of their codes."""
    codes, counts = np.unique(values, return_counts=True)
    return np.sort(codes[np.argsort(-counts, kind="stable")[:most]])


def _compass() -> tuple[Floats, Floats]:
    """A cosine and a sine."""
    degrees = np.linspace(0, 360, DIRECTIONS + 1)
    levels = np.sqrt(2) * np.column_stack([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
    return np.r_[FLAT, degrees], np.vstack([[0, 0], levels])
