"""From a network's output to a property's value and its 90% interval."""

from dataclasses import dataclass

import numpy as np

from soilnet.core.arrays import Floats
from soilnet.network.likeness import Likeness

SIGNS = 3
LARGEST_LOG_SPREAD = 3.0


@dataclass(frozen=True, eq=False)
class Bounds:
    """The interval's width follows three signs: the value itself, the lack of samples nearby, and odd covariates."""

    offset: float
    scale: float
    """The value is the offset plus this times the output."""
    floor: float
    """Zero for a property that no sample has below zero, and otherwise minus infinity."""
    relative: bool
    """Whether the output is a ratio to the mean, whose logarithm is the first sign."""
    likeness: Likeness
    slopes: Floats
    """Of the logarithm of the spread, against each sign."""
    quantiles: tuple[float, float]
    """The ends of the interval, in spreads from the output."""

    def __post_init__(self) -> None:
        if self.slopes.shape != (SIGNS,) or not self.quantiles[0] <= 0 <= self.quantiles[1]:
            raise ValueError("The interval does not hold its prediction")

    def signs(self, outputs: Floats, trust: Floats, distances: Floats) -> list[Floats]:
        """`trust` is from 0, with no sample near, to 1. Distances are in units of a typical held-out sample's."""
        level = np.log(np.maximum(outputs, 0.05)) if self.relative else np.clip(outputs, -2, 2)
        return [level, 1 - trust, np.log1p(distances)]

    def spreads(self, signs: list[Floats]) -> Floats:
        logs = sum(np.float32(slope) * sign for slope, sign in zip(self.slopes, signs, strict=True))
        return np.exp(np.minimum(logs, LARGEST_LOG_SPREAD))

    def in_blocks(self, outputs: Floats, trust: Floats, patterns: Floats) -> Floats:
        """Blocks of the value, lower and upper bound, from (block, pattern) and blocks of covariates."""
        spreads = self.spreads(self.signs(outputs, trust, self.likeness.in_blocks(patterns)))
        ends = outputs[:, None] + np.array([0, *self.quantiles], np.float32)[:, None] * spreads[:, None]
        return np.maximum(np.float32(self.offset) + np.float32(self.scale) * ends, np.float32(self.floor))
