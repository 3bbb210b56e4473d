"""How far a pattern is from the nearest of some references, in standardised and weighted covariates."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from soilnet.core.arrays import Floats, Integers
from soilnet.network.blocks import into_blocks, out_of_blocks
from soilnet.network.compiling import kernel
from soilnet.network.product import weigh
from soilnet.network.vectors import (
    BLOCK,
    LANES,
    address,
    aligned_empty,
    fma,
    load,
    maximum,
    minimum,
    splat,
    sqrt,
    store,
)

QUANTITY, CATEGORY, DIRECTION = range(3)
AT_ONCE = 48
"""References whose distances to a block fit in the nearest cache."""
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
        out = aligned_empty(len(patterns), BLOCK)
        _nearest(self._links, self.space.in_blocks(patterns), aligned_empty(AT_ONCE, BLOCK), out)
        return out

    def distances(self, patterns: Floats) -> Floats:
        return self.in_blocks(into_blocks(patterns.T)).ravel()[: len(patterns)]

    @cached_property
    def _links(self) -> Floats:
        """|x - r|² = |x|² + (|r|² - 2 r·x), and the bracket is a layer's weighted sum: (group, 1 + axis, reference)."""
        references = self.references.astype(float)
        links = np.column_stack([(references**2).sum(axis=1), -2 * references])
        links = np.pad(links, ((0, -len(links) % AT_ONCE), (0, 0)), "edge")
        return np.ascontiguousarray(links.reshape(-1, AT_ONCE, links.shape[1]).swapaxes(1, 2), np.float32)


@kernel
def _nearest(links: Floats, points: Floats, scratch: Floats, out: Floats) -> None:
    axes, sums = points.shape[1], address(scratch)
    for block in range(len(points)):
        values, least = address(points) + block * axes * BLOCK, address(out) + block * BLOCK
        a = b = c = d = splat(np.inf)
        for group in range(len(links)):
            own = address(links) + group * (axes + 1) * AT_ONCE
            weigh(sums, (own, True), (own + AT_ONCE, AT_ONCE), values, (AT_ONCE, axes, BLOCK))
            for at in range(0, AT_ONCE * BLOCK, BLOCK):
                a, b = minimum(a, load(sums + at)), minimum(b, load(sums + (at + LANES)))
                c, d = minimum(c, load(sums + (at + 2 * LANES))), minimum(d, load(sums + (at + 3 * LANES)))
        for part, squared in enumerate((a, b, c, d)):
            for at in range(part * LANES, axes * BLOCK, BLOCK):
                squared = fma(load(values + at), load(values + at), squared)
            store(least + part * LANES, sqrt(maximum(squared, 0.0)))
