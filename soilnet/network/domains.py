"""A network for each part of an area, joined into one predictor."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from soilnet.core.arrays import Flags, Floats
from soilnet.network.fitted import Fitted, Locator, Network
from soilnet.network.surroundings import Surroundings
from soilnet.network.table import Nodes
from soilnet.network.vectors import aligned


@dataclass(frozen=True, eq=False)
class Domains(Fitted):
    """A category of one layer says which network scores a cell."""

    layer: int
    categories: tuple[float, ...]
    parts: tuple[Network, ...]
    whole: Network
    """Trained on all samples, for the categories that have no network of their own."""
    history: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        outputs = {(each.committee.layout.outputs, each.bounds is None) for each in self.networks}
        if self.layer < 0 or len(self.categories) != len(self.parts) or len(outputs) > 1:
            raise ValueError("The networks do not fit their domains")

    @property
    def networks(self) -> tuple[Network, ...]:
        return (self.whole, *self.parts)

    def score(self, patterns: Floats, locate: Locator | None) -> Floats:
        outputs = self.whole.score(patterns, locate)
        for category, part in zip(self.categories, self.parts, strict=True):
            inside = patterns[:, self.layer] == category
            if (blocks := inside.any(axis=1)).any():
                own = part.score(aligned(patterns[blocks]), locate and _within(locate, blocks))
                outputs[blocks] = np.where(inside[blocks, None], own, outputs[blocks])
        return outputs


def _within(locate: Locator, blocks: Flags) -> Locator:
    def own(around: Surroundings) -> Nodes:
        values, along = locate(around)
        return Nodes(values, along[blocks])

    return own
