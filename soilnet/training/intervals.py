"""Size a property's 90% intervals from the errors made on held-out samples."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from soilnet.core.arrays import Floats, Integers
from soilnet.core.covariates import Layer
from soilnet.network.bounds import Bounds
from soilnet.network.likeness import Likeness
from soilnet.training.course import Course
from soilnet.training.spaces import choose_space, prototypes

TAIL = 0.05
PROTOTYPES = 48
# For the value, the lack of samples nearby and odd covariates: a usual slope, how many samples' worth of doubt it
# takes to move it, and its limits. The last two always widen an interval.
USUAL_SLOPES, RELATIVE_SLOPE = np.array([0.0, 0.4, 0.3]), 0.7
FIRMNESS = np.array([20.0, 8.0, 8.0])
LEAST_SLOPES, GREATEST_SLOPES = np.array([-0.5, 0.1, 0.15]), np.array([1.2, 2.0, 1.0])


def fit_bounds(course: Course, layers: Sequence[Layer], tested: Integers, outputs: Floats, trust: Floats) -> Bounds:
    """`outputs` are of networks that did not train on the tested samples, and `trust` is in their evidence."""
    goal, patterns = course.goal, course.samples.patterns
    relative = goal.head == "exponential"
    likeness, distances = _likeness(patterns, layers, tested)
    usual = USUAL_SLOPES + np.array([RELATIVE_SLOPE * relative, 0, 0])
    bounds = Bounds(goal.offset, goal.scale, goal.floor, relative, likeness, usual, (0.0, 0.0))
    errors, weights, signs = (
        goal.values[tested] - outputs,
        goal.weights[tested],
        bounds.signs(outputs, trust, distances),
    )
    bounds = replace(bounds, slopes=_slopes(np.abs(errors), np.column_stack(signs), weights, usual))
    # With n samples, a new one falls below the k-th with a chance of k / (n + 1).
    tail = max(TAIL - 0.5 / weights.sum(), 0)
    low, high = np.quantile(errors / bounds.spreads(signs), [tail, 1 - tail], weights=weights, method="inverted_cdf")
    return replace(bounds, quantiles=(min(float(low), 0.0), max(float(high), 0.0)))


def _likeness(patterns: Floats, layers: Sequence[Layer], tested: Integers) -> tuple[Likeness, Floats]:
    """A likeness in units of the samples' median distance, and the tested samples' distances."""
    space = choose_space(patterns, layers, np.ones(len(layers)))
    likeness = Likeness(space, prototypes(space.of(patterns), min(PROTOTYPES, len(patterns) // 10 + 1)))
    distances = likeness.distances(patterns[tested])
    unit = np.float32(max(float(np.median(distances)), 0.1))
    return Likeness(replace(space, scales=space.scales / unit), likeness.references / unit), distances / unit


def _slopes(sizes: Floats, signs: Floats, weights: Floats, usual: Floats) -> Floats:
    """Fit the logarithm of the mean absolute error to the signs, by Fisher scoring for a Laplace distribution."""
    signs = signs - np.average(signs, axis=0, weights=weights)
    information = (signs.T * weights) @ signs + np.diag(FIRMNESS)
    slopes = usual
    for _ in range(20):
        relative = sizes / np.exp(signs @ slopes) + 1e-12
        surprise = np.minimum(relative / np.average(relative, weights=weights), 6)
        pull = (signs.T * weights) @ surprise - FIRMNESS * (slopes - usual)
        slopes = np.clip(slopes + np.linalg.solve(information, pull) / 2, LEAST_SLOPES, GREATEST_SLOPES)
    return slopes
