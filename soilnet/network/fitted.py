"""A trained committee with all that turns covariates and positions into its inputs."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from soilnet.core.arrays import Floats
from soilnet.network.blocks import into_blocks, out_of_blocks
from soilnet.network.bounds import Bounds
from soilnet.network.encoding import Encoding
from soilnet.network.scoring import Committee
from soilnet.network.surroundings import Surroundings
from soilnet.network.table import Nodes, a_node_each
from soilnet.network.vectors import BLOCK, aligned_zeros

Locator = Callable[[Surroundings], Nodes]
"""Gives these surroundings' inputs for the patterns that are being scored."""

AT_ONCE = 256 * BLOCK


class Fitted(ABC):
    """What training returns. Maps score it in blocks, and all else by `predict`."""

    history: Mapping[str, Any]
    """Plain data on how it was trained, for the report."""

    @property
    @abstractmethod
    def networks(self) -> tuple["Network", ...]: ...

    @abstractmethod
    def score(self, patterns: Floats, locate: Locator | None) -> Floats:
        """Blocks of what `predict` gives, from blocks with a row a layer."""

    @property
    def spatial(self) -> bool:
        return any(network.surroundings is not None for network in self.networks)

    def predict(self, patterns: Floats, positions: Floats | None = None) -> Floats:
        """One row a pattern: the activations, or a property's prediction and its lower and upper bound.

        Without positions, the answer is that for a place far from every sample.
        """

        def part(run: slice) -> Floats:
            locate = (
                None
                if positions is None or not len(patterns)
                else lambda around: a_node_each(around.at(positions[run]))
            )
            return out_of_blocks(self.score(into_blocks(patterns[run].T), locate), len(patterns[run]))

        return np.vstack([part(slice(start, start + AT_ONCE)) for start in range(0, len(patterns) or 1, AT_ONCE)])


@dataclass(frozen=True, eq=False)
class Network(Fitted):
    """The committee's inputs are those of the surroundings, if any, and then those of the encoding."""

    encoding: Encoding
    surroundings: Surroundings | None
    committee: Committee
    bounds: Bounds | None = None
    """For a property."""
    history: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.committee.dense != (self.surroundings.width if self.surroundings else 0):
            raise ValueError("The committee does not fit its inputs")

    @property
    def networks(self) -> tuple["Network", ...]:
        return (self,)

    def score(self, patterns: Floats, locate: Locator | None) -> Floats:
        around = self.surroundings
        if around and locate:
            nodes = locate(around)
        else:
            nodes = Nodes(aligned_zeros(1, self.committee.dense), aligned_zeros(len(patterns), BLOCK))
        outputs = self.committee.look_up(nodes, self.encoding.places(patterns))
        if self.bounds is None:
            return outputs
        trust = np.interp(nodes.along, np.arange(len(nodes.values)), trust_in(nodes.values, around))
        return self.bounds.in_blocks(outputs[:, 0], trust.astype(np.float32), patterns)


def trust_in(inputs: Floats, surroundings: Surroundings | None) -> Floats:
    """From 0 to 1, how far the samples nearby outweigh the prior."""
    if surroundings is None:
        return np.zeros(len(inputs), np.float32)
    return inputs[:, surroundings.trust_inputs].mean(axis=1) / 2
