"""The inputs that depend on where a cell lies: what the samples nearby say, and its location within the survey.

All of them fade to zero away from the survey, which is also their value when training drops them.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Protocol

import numpy as np

from soilnet.core.arrays import Floats, Integers
from soilnet.network.layout import Layout
from soilnet.network.nearby import Sources, along_curve, gather_sources, weighted_sums
from soilnet.network.scoring import Committee

FAR = 1e9
"""Metres: stands in for a position that is unknown or cannot be projected."""
MEASURES: dict[str, Callable[[Floats], Floats]] = {
    "plain": lambda means: means,
    "root": lambda shares: np.sqrt(np.abs(shares)),
    "log": lambda ratios: np.log(np.abs(ratios) + np.float32(0.1)),
}


class Field(Protocol):
    """Some inputs that change smoothly over the ground."""

    @property
    def width(self) -> int: ...

    @property
    def grain(self) -> float:
        """Metres over which they are close to linear."""
        ...

    def at(self, queries: Floats) -> Floats:
        """(query, input), for rows of x, y and a radius within which samples are ignored."""
        ...


@dataclass(frozen=True, eq=False)
class Testimony:
    """What each sample says: a vote for its soil type, or its value of a property."""

    positions: Floats
    """Metres from the survey's origin."""
    columns: Integers
    values: Floats
    weights: Floats
    """The samples of one cell weigh one together."""
    prior: Floats
    """The mean of each column, which holds where no sample is near."""
    gain: float
    measure: Literal["plain", "root", "log"]
    """The scale on which a mean is compared with the prior: one that evens out its variance."""

    def __post_init__(self) -> None:
        count = len(self.columns)
        shapes = self.positions.shape, self.columns.shape, self.values.shape, self.weights.shape, self.prior.ndim
        if shapes != ((count, 2), (count,), (count,), (count,), 1):
            raise ValueError("The samples' arrays differ in length")
        if self.columns.min() < 0 or self.columns.max() >= len(self.prior):
            raise ValueError("A sample has no column")

    @cached_property
    def sources(self) -> Sources:
        return gather_sources(self.positions, self.columns, self.values * self.weights, self.weights)


@dataclass(frozen=True)
class Range:
    """How far evidence carries."""

    reach: float
    core: float
    """Nearer than this, coming closer to a sample adds little, so the map has no bull's-eyes."""
    shrinkage: float
    """The weight of the prior."""
    ceiling: float
    """The most that the samples may weigh together: beside a sample, evidence must not pass what training saw."""

    def __post_init__(self) -> None:
        if not min(self.reach, self.shrinkage, self.ceiling) > 0:
            raise ValueError("A range must be positive")


@dataclass(frozen=True, eq=False)
class Evidence:
    """How the samples nearby depart from the prior, a column each, and last how far they outweigh it, from 0 to 2."""

    testimony: Testimony
    range: Range

    @property
    def width(self) -> int:
        return len(self.testimony.prior) + 1

    @property
    def grain(self) -> float:
        return self.range.reach / 32

    def at(self, queries: Floats) -> Floats:
        said, scale = self.testimony, self.range
        sums = weighted_sums(said.sources, len(said.prior), queries, scale.reach, scale.core)
        weight = np.minimum(sums[:, -1:], np.float32(scale.ceiling))
        trust = weight / (weight + np.float32(scale.shrinkage))
        prior = np.append(said.prior, 0).astype(np.float32)
        sums *= trust / np.maximum(sums[:, -1:], np.float32(1e-20))
        sums += (1 - trust) * prior
        sums = MEASURES[said.measure](sums) - MEASURES[said.measure](prior)
        sums *= np.float32(said.gain)
        sums[:, -1:] = 2 * trust
        return sums


@dataclass(frozen=True, eq=False)
class Location:
    """Broad, smooth surfaces. Unlike coordinates they favour no direction, so they leave no straight edge."""

    anchors: Floats
    extent: float
    mixture: Floats
    """(1 + anchor, input): the inputs as biases plus weighted closenesses to the anchors."""
    fade: tuple[float, float]
    """The inputs fall to zero between these distances from the nearest anchor."""

    def __post_init__(self) -> None:
        if self.mixture.ndim != 2 or self.anchors.shape != (len(self.mixture) - 1, 2):
            raise ValueError("The mixture does not fit the anchors")
        if not 0 < self.fade[0] < self.fade[1] < 8 * self.extent:
            raise ValueError("The location does not fade")

    @property
    def width(self) -> int:
        return self.mixture.shape[1]

    @property
    def grain(self) -> float:
        return self.extent / 128

    def closeness(self, queries: Floats) -> Floats:
        """(query, anchor): about exp(-distance / extent)."""
        unhidden = queries * np.array([1, 1, 0], np.float32)
        return weighted_sums(self._sources, len(self.anchors), unhidden, 8 * self.extent, self.extent / 20)[:, :-1]

    def at(self, queries: Floats) -> Floats:
        closeness = self.closeness(queries)
        near, far = (np.float32((1 - np.hypot(each / self.extent, 1 / 20) / 8) ** 8) for each in self.fade)
        within = np.clip((closeness.max(axis=1, keepdims=True) - far) / (near - far), 0, 1)
        return self._mixer.on_rows(closeness) * (within * within * (3 - 2 * within))

    @cached_property
    def _sources(self) -> Sources:
        ones = np.ones(len(self.anchors))
        return gather_sources(self.anchors, np.arange(len(ones)), ones, ones)

    @cached_property
    def _mixer(self) -> Committee:
        """A network without hidden units. Unlike BLAS, it gives a position the same sums in any company."""
        layout = Layout(len(self.anchors), (), self.width, "identity")
        weights = np.zeros(layout.size, np.float32)
        layout.matrices(weights)[0][...] = self.mixture
        return Committee(layout, weights[None])


@dataclass(frozen=True, eq=False)
class Surroundings:
    origin: tuple[float, float]
    """Positions are measured from here, so that float32 holds them well."""
    testimony: Testimony
    ranges: tuple[Range, ...]
    location: Location

    @cached_property
    def evidence(self) -> tuple[Evidence, ...]:
        return tuple(Evidence(self.testimony, each) for each in self.ranges)

    @property
    def fields(self) -> tuple[Field, ...]:
        return *self.evidence, self.location

    @property
    def width(self) -> int:
        return sum(field.width for field in self.fields)

    @property
    def evidence_starts(self) -> tuple[int, ...]:
        return tuple(index * each.width for index, each in enumerate(self.evidence))

    @property
    def trust_inputs(self) -> list[int]:
        """The inputs that say how much evidence there is."""
        return [start + len(self.testimony.prior) for start in self.evidence_starts]

    def queries(self, positions: Floats, hidden: Floats | float = 0.0) -> Floats:
        queries = np.empty((len(positions), 3), np.float32)
        queries[:, :2] = np.nan_to_num(positions - self.origin, nan=FAR, posinf=FAR, neginf=FAR)
        queries[:, 2] = hidden
        return queries

    def at(self, positions: Floats, hidden: Floats | float = 0.0) -> Floats:
        """(position, input), ignoring the samples within `hidden` of each."""
        queries = self.queries(positions, hidden)
        order = along_curve(queries[:, :2])
        inputs = np.empty((len(queries), self.width), np.float32)
        if len(queries):
            inputs[order] = np.hstack([field.at(queries[order]) for field in self.fields])
        return inputs
