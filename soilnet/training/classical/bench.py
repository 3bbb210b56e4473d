"""Where networks of any shape are trained on one split of the samples, and scored on those that monitor them."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from soilnet.core.arrays import Flags, Floats, Integers
from soilnet.network.backward import Examples
from soilnet.network.layout import Layout
from soilnet.network.objective import Objective, in_rows
from soilnet.network.scoring import Committee
from soilnet.training.classical.learning import Learned, learn
from soilnet.training.course import Course
from soilnet.training.recipe import Hidden, Recipe, widths
from soilnet.training.trainers.exercise import Exercise

TARGETS = (0.1, 0.9)
"""For sigmoid outputs under squared error, which would stall in saturation on the way to 0 and 1."""
TRIVIAL = 0.01


class Shape(NamedTuple):
    hidden: Hidden
    codes: tuple[int, ...]
    """The covariates that are inputs, by their rising positions in the course's encoding."""


@dataclass(frozen=True, eq=False)
class Candidate:
    """A trained network, and how it did on each monitoring sample."""

    shape: Shape
    layout: Layout
    learned: Learned
    outputs: Floats
    errors: Floats
    """Squared, and summed over the outputs."""
    scores: Floats
    """Their mean is the accuracy, or for a property the share of the variance that is explained."""

    @property
    def weights(self) -> Floats:
        return self.learned.kept.weights

    @property
    def error(self) -> float:
        return float(self.errors.mean())

    def rivals(self, other: "Candidate") -> bool:
        """Whether it is no worse than the other by more than chance or a trifle."""
        return self.error <= (1 + TRIVIAL) * other.error + standard_error(self.errors - other.errors)


@dataclass(frozen=True, eq=False)
class Bench:
    """What it trains depends on the seed and the shape alone, so threads may share it."""

    course: Course
    recipe: Recipe
    seed: int
    monitored: Integers
    lesson: Examples
    test: Examples

    @classmethod
    def of(cls, course: Course, recipe: Recipe, seed: int) -> "Bench":
        rng, goal = np.random.default_rng(seed), course.goal
        taught, monitored = _split(course, recipe.monitor, rng)
        low, high = _targets(recipe) if goal.of_types else (0, 1)

        def aimed(examples: Examples) -> Examples:
            targets = in_rows(low + (high - low) * examples.targets[:, : goal.outputs])
            return examples._replace(targets=targets, squared=recipe.error == "squared")

        return cls(
            course, recipe, seed, monitored, *map(aimed, (course.lesson(taught, rng), course.test(taught, monitored)))
        )

    @property
    def mean_sums(self) -> Floats:
        """The output sums that give the mean of the targets."""
        goal, (low, high) = self.course.goal, _targets(self.recipe)
        return replace(goal, prior=low + (high - low) * goal.prior).prior_sums if goal.of_types else goal.prior_sums

    @property
    def quick(self) -> "Bench":
        """For the many trials of a selection or a pruning: one start, and no annealing between descents."""
        return replace(self, recipe=replace(self.recipe, restarts=1, anneal=False))

    def columns(self, codes: tuple[int, ...]) -> Integers:
        """The course's inputs that these covariates make, after any that come from location."""
        owners = np.repeat(np.arange(len(self.course.encoding.codes)), self.course.encoding.widths)
        return np.flatnonzero(np.r_[np.ones(self.course.dense, bool), np.isin(owners, codes)])

    def examples(self, shape: Shape) -> list[Examples]:
        """The lesson and the test."""
        columns = self.columns(shape.codes)
        return [each._replace(inputs=in_rows(each.inputs[:, columns])) for each in (self.lesson, self.test)]

    def layout(self, shape: Shape) -> Layout:
        return Layout(len(self.columns(shape.codes)), shape.hidden, self.course.goal.outputs, self.course.goal.head)

    def random(self, shape: Shape, attempt: int = 0) -> np.random.Generator:
        return np.random.default_rng([self.seed, attempt, *widths(shape.hidden)])

    def start(self, shape: Shape, rng: np.random.Generator) -> Floats:
        """Small random weights, with the output biases about the soil types' shares."""
        layout = self.layout(shape)
        weights = layout.random_weights(rng, self.recipe.start)
        layout.matrices(weights)[-1][0] += self.mean_sums
        return weights

    def train(self, shape: Shape) -> Candidate:
        """The best of as many starts as the recipe asks for."""
        randoms = [self.random(shape, attempt) for attempt in range(self.recipe.restarts)]
        attempts = (self._learn(shape, self.start(shape, rng), None, rng) for rng in randoms)
        return min(attempts, key=lambda candidate: candidate.learned.merit)

    def resume(self, shape: Shape, weights: Floats, free: Flags | None = None) -> Candidate:
        """Train on from these weights, changing only the free ones."""
        return replace(self, recipe=replace(self.recipe, shaping=False))._learn(
            shape, weights, free, self.random(shape)
        )

    def _learn(self, shape: Shape, weights: Floats, free: Flags | None, rng: np.random.Generator) -> Candidate:
        layout, (lesson, test), goal = self.layout(shape), self.examples(shape), self.course.goal
        exercise = Exercise(layout, lesson, layout.real if free is None else free, self.recipe.noise, rng)
        learned = learn(exercise, weights, Objective(layout, test).loss, self.recipe)
        outputs = Committee(layout, learned.kept.weights[None]).on_rows(test.inputs)
        errors = ((outputs - test.targets[:, : goal.outputs]) ** 2).sum(axis=1, dtype=float)
        scores = 1.0 * (outputs.argmax(axis=1) == goal.columns[self.monitored]) if goal.of_types else 1 - errors
        return Candidate(shape, layout, learned, outputs, errors, scores)


def standard_error(values: Floats) -> float:
    return float(values.std() / np.sqrt(len(values)))


def _targets(recipe: Recipe) -> tuple[float, float]:
    return recipe.targets or (TARGETS if recipe.head == "sigmoid" and recipe.error == "squared" else (0.0, 1.0))


def _split(course: Course, share: float, rng: np.random.Generator) -> tuple[Integers, Integers]:
    """The samples to teach and those to monitor: whole groups, drawn evenly over the soil types or the values.

    With a share of zero, or a single place, the taught samples monitor themselves.
    """
    samples, everything = course.samples, np.arange(len(course.samples))
    parts = samples.groups if np.ptp(samples.groups) else samples.places
    _, first, parts = np.unique(parts, return_index=True, return_inverse=True)
    if not share or len(first) == 1:
        return everything, everything
    order = np.lexsort((rng.random(len(first)), samples.observed[first]))
    count = max(round(share * len(first)), 1)
    drawn = np.isin(parts, order[((np.arange(count) + rng.random()) * len(first) / count).astype(int)])
    return everything[~drawn], everything[drawn]
