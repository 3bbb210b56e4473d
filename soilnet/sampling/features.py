"""Covariates on a common scale, on which cells can be compared."""

from dataclasses import dataclass

import numpy as np

from soilnet.core.arrays import Floats, Integers
from soilnet.core.covariates import Layer

TAIL = 0.02
MOST_CATEGORIES = 32


@dataclass(frozen=True)
class Features:
    """Gives every layer a variance of one over the area, and keeps a few extreme cells from counting for more."""

    layers: tuple[Layer, ...]
    levels: tuple[Floats, ...]
    """For each layer, the bounds that it is clipped to, or its commonest categories."""
    means: Floats
    scales: Floats
    owners: Integers
    """The layer that each feature comes from."""

    @classmethod
    def of(cls, layers: tuple[Layer, ...], patterns: Floats) -> "Features":
        levels = tuple(map(_levels, layers, patterns.T))
        blocks = list(map(_columns, layers, levels, patterns.T))
        owners = np.repeat(np.arange(len(layers)), [len(block) for block in blocks])
        spreads = np.sqrt([block.var(axis=1, dtype=float).sum() for block in blocks])
        scales = np.divide(1, spreads, out=np.zeros_like(spreads), where=spreads > 0)[owners]
        means = np.concatenate(blocks).mean(axis=1, dtype=float)
        return cls(layers, levels, means.astype(np.float32), scales.astype(np.float32), owners)

    def __call__(self, patterns: Floats) -> Floats:
        """(cell, layer) to (cell, feature)."""
        columns = np.concatenate(list(map(_columns, self.layers, self.levels, patterns.T)), dtype=np.float32)
        return (columns.T - self.means) * self.scales


def squared_distances(first: Floats, second: Floats) -> Floats:
    distances = first @ (-2 * second.T)
    distances += np.square(first).sum(axis=1)[:, None]
    distances += np.square(second).sum(axis=1)
    return np.maximum(distances, 0, out=distances)


def _levels(layer: Layer, values: Floats) -> Floats:
    if layer.kind == "categorical":
        codes, counts = np.unique(values, return_counts=True)
        return codes[np.argsort(-counts, kind="stable")[:MOST_CATEGORIES]]
    bounds = np.quantile(values, [TAIL, 1 - TAIL])
    return (bounds if bounds[0] < bounds[1] else np.quantile(values, [0, 1])).astype(np.float32)


def _columns(layer: Layer, levels: Floats, values: Floats) -> Floats:
    if layer.kind == "categorical":
        return (values == levels[:, None]).astype(np.float32)
    if layer.kind == "circular":
        return np.stack([np.sin(np.radians(values)), np.cos(np.radians(values))])
    return np.clip(values, *levels)[None]
