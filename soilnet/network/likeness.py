"""How far a pattern is from the nearest of some references, in standardised and weighted covariates."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from soilnet.core.arrays import Floats, Integers
from soilnet.network.blocks import into_blocks, out_of_blocks
from soilnet.network.tree import Tree, grow_tree, nearest_in

QUANTITY, CATEGORY, DIRECTION = range(3)
LIMIT = 1e6
"""Of a coordinate, so that an absurd covariate cannot overflow its square."""


@dataclass(frozen=True, eq=False)
class Space:
    """An axis is its scale times one of: a layer less the centre, whether the layer equals the centre (a category),
    or the cosine of the layer less the centre (a direction)."""

    layers: Integers
    kinds: Integers
    centres: Floats
    scales: Floats

    def __post_init__(self) -> None:
        if {part.shape for part in (self.kinds, self.centres, self.scales)} != {(len(self.layers),)}:
            raise ValueError("The axes differ in length")

    def in_blocks(self, patterns: Floats) -> Floats:
        axes = np.take(patterns, self.layers, axis=1)
        axes -= self.centres[:, None]
        if (chosen := self.kinds == CATEGORY).any():
            axes[:, chosen] = axes[:, chosen] == 0
        if (chosen := self.kinds == DIRECTION).any():
            axes[:, chosen] = np.cos(np.radians(axes[:, chosen]))
        with np.errstate(over="ignore"):
            axes *= self.scales[:, None]
        return np.clip(axes, -LIMIT, LIMIT, out=axes)

    def of(self, patterns: Floats) -> Floats:
        """(pattern, axis) from (pattern, layer)."""
        return out_of_blocks(self.in_blocks(into_blocks(patterns.T)), len(patterns))


@dataclass(frozen=True, eq=False)
class Likeness:
    space: Space
    references: Floats
    """(reference, axis)."""

    def __post_init__(self) -> None:
        if self.references.shape[1:] != self.space.layers.shape or not len(self.references):
            raise ValueError("The references do not fit the axes")

    def in_blocks(self, patterns: Floats) -> Floats:
        """The distance to the nearest reference: (block, pattern)."""
        return nearest_in(self._tree, self.space.in_blocks(patterns))

    def distances(self, patterns: Floats) -> Floats:
        return self.in_blocks(into_blocks(patterns.T)).ravel()[: len(patterns)]

    @cached_property
    def _tree(self) -> Tree:
        return grow_tree(self.references)
