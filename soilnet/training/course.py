"""Turn samples into the examples that a network trains on and is tested on."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from soilnet.core.arrays import Floats, Integers
from soilnet.core.survey import Samples
from soilnet.network.backward import Examples
from soilnet.network.encoding import Encoding
from soilnet.network.objective import in_rows
from soilnet.network.surroundings import Surroundings
from soilnet.network.vectors import aligned_zeros, padded
from soilnet.training.folds_layout import nearest
from soilnet.training.goal import Goal
from soilnet.training.spatial import OWN_PLACE, choose_surroundings

MOST_VALUES = 2**24
"""In one network's examples. Past this, each member of a committee trains on its own random part of the samples."""
MOST_TESTS = 2000
VIEWS = 2
"""How many examples a sample gives, each with its own draw of hidden neighbours."""
UNHIDDEN = 0.3
"""The share of examples that see all their neighbours."""


@dataclass(frozen=True, eq=False)
class Course:
    """The samples of one fit, and how they become inputs and targets."""

    samples: Samples
    goal: Goal
    encoding: Encoding
    surroundings: Surroundings | None = None
    map_distances: Floats | None = None
    """From cells of the map to their nearest samples. Needed with surroundings."""

    @property
    def dense(self) -> int:
        return self.surroundings.width if self.surroundings else 0

    @property
    def inputs(self) -> int:
        return self.dense + sum(self.encoding.widths)

    def with_surroundings(self, area_positions: Floats, rng: np.random.Generator) -> "Course":
        around = choose_surroundings(self.samples.positions, self.goal, rng)
        return replace(self, surroundings=around, map_distances=nearest(area_positions, self.samples.positions))

    def lesson(self, taught: Integers, rng: np.random.Generator) -> Examples:
        """Examples of these samples, whose evidence comes from each other alone.

        A sample never sees its own place. It also ignores its neighbours within a distance drawn from the map's,
        so that the network learns to predict as far from samples as the map will ask of it.
        """
        views = VIEWS if self.surroundings else 1
        chosen = np.sort(rng.permutation(np.tile(taught, views))[: MOST_VALUES // self.inputs])
        hidden = np.zeros(len(chosen)) if self.map_distances is None else rng.choice(self.map_distances, len(chosen))
        hidden[rng.random(len(chosen)) < UNHIDDEN] = 0
        return self._examples(chosen, taught, np.maximum(hidden, OWN_PLACE))

    def test(self, taught: Integers, held_out: Integers) -> Examples:
        """Examples of the held-out samples, with evidence from the taught ones."""
        return self._examples(held_out, taught, OWN_PLACE)

    def _examples(self, chosen: Integers, witnesses: Integers, hidden: Floats | float) -> Examples:
        inputs = aligned_zeros(len(chosen), padded(self.inputs))
        if (around := self.surroundings) is not None:
            said = around.testimony
            own = {name: getattr(said, name)[witnesses] for name in ("positions", "columns", "values", "weights")}
            around = replace(around, testimony=replace(said, **own))
            inputs[:, : self.dense] = around.at(self.samples.positions[chosen], hidden)
        inputs[:, self.dense : self.inputs] = self._spelled_out(chosen)
        emphasis = self.goal.weights[chosen] / self.goal.weights.mean()
        return Examples(inputs, in_rows(self.goal.targets(chosen)), emphasis.astype(np.float32), False)

    def _spelled_out(self, chosen: Integers) -> Floats:
        if len(self.samples) * self.inputs > MOST_VALUES:
            return self.encoding.spell_out(self.samples.patterns[chosen])
        return self._all_spelled_out[chosen]

    @cached_property
    def _all_spelled_out(self) -> Floats:
        return self.encoding.spell_out(self.samples.patterns)


def divide(fold: Integers, rng: np.random.Generator) -> list[tuple[Integers, Integers]]:
    """For each fold, the samples to teach and some or all of those to hold out."""
    return [
        (np.flatnonzero(fold != number), np.sort(rng.permutation(np.flatnonzero(fold == number))[:MOST_TESTS]))
        for number in range(fold.max() + 1)
    ]
