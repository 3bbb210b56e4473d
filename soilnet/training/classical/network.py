"""From samples to one classical network. All that is chosen from labels is chosen here, so validation repeats it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from soilnet.core.arrays import Floats
from soilnet.core.covariates import Layer
from soilnet.core.survey import Samples
from soilnet.core.target import Target
from soilnet.network.encoding import Encoding
from soilnet.network.fitted import Network, trust_in
from soilnet.network.scoring import Committee
from soilnet.training.calibration import retune
from soilnet.training.classical import account
from soilnet.training.classical.bench import Bench, Candidate, Shape
from soilnet.training.classical.genetic import genetic
from soilnet.training.classical.grow import grow
from soilnet.training.classical.pruning import prune
from soilnet.training.classical.scaling import classical_encoding
from soilnet.training.classical.selection import MAX_CORRELATION, forward_selection, near_duplicates
from soilnet.training.classical.sizes import record, smallest_good
from soilnet.training.classical.sweep import sweep
from soilnet.training.course import Course
from soilnet.training.goal import Goal, goal_for
from soilnet.training.intervals import fit_bounds
from soilnet.training.recipe import Recipe
from soilnet.training.settings import Settings

SEARCHES = {"sweep": sweep, "grow": grow, "genetic": genetic}


def fit_classical(
    samples: Samples, layers: Sequence[Layer], target: Target, area_positions: Floats, settings: Settings, workers: int
) -> Network:
    recipe = settings.recipe or Recipe()
    course = Course(samples, _goal(samples, target, recipe), classical_encoding(samples.patterns, layers, recipe))
    if settings.spatial:
        course = course.with_surroundings(area_positions, np.random.default_rng(settings.seed))
    bench, names = Bench.of(course, recipe, settings.seed), [layers[code.layer].name for code in course.encoding.codes]
    history: dict[str, Any] = {"balanced": settings.balance, "memberships": course.goal.head == "sigmoid"}

    codes, remarks = _choose_covariates(bench, layers, names, workers)
    if recipe.search:
        tried = SEARCHES[recipe.search](bench, codes, workers)
        chosen = smallest_good(tried)
        history["search"] = record(recipe.search, tried, chosen)
        remarks += [account.evolution(names, codes, chosen)] * (recipe.search == "genetic")
    else:
        chosen = bench.train(Shape(recipe.layers, codes))
    history["learning_curves"] = [account.learning_curve(bench, chosen)]
    if remarks:
        history["selection"] = {"text": " ".join(remarks), "kept": [names[code] for code in chosen.shape.codes]}
    if recipe.prune:
        whole, chosen = chosen, prune(bench.quick, chosen)
        history["pruning"] = account.pruning(names, whole, chosen)
    history["description"] = account.description(bench, chosen)
    return replace(_network(bench, chosen, layers, settings.balance), history=history)


def _goal(samples: Samples, target: Target, recipe: Recipe) -> Goal:
    """A property is learned as its standard score, through a linear output, however skewed it is."""
    goal = goal_for(samples, target)
    if goal.head != "exponential":
        return replace(goal, head=recipe.head) if goal.of_types else goal
    scores, deviation = (goal.values - 1) / goal.spread, goal.scale * goal.spread
    return Goal("identity", goal.columns, scores, goal.weights, np.zeros(1), goal.scale, deviation, floor=goal.floor)


def _choose_covariates(
    bench: Bench, layers: Sequence[Layer], names: Sequence[str], workers: int
) -> tuple[tuple[int, ...], list[str]]:
    recipe, codes, remarks = bench.recipe, tuple(range(len(names))), []
    if recipe.select or recipe.max_correlation:
        limit = recipe.max_correlation or MAX_CORRELATION
        twins = near_duplicates(bench.course, layers, limit)
        codes = tuple(code for code in codes if code not in twins)
        remarks.append(account.duplicates(names, twins, limit))
    if recipe.select:
        order = forward_selection(bench.quick, Shape(recipe.layers, codes), workers)
        codes = tuple(sorted(order))
        remarks.append(account.selection(names, order))
    return codes, remarks


def _network(bench: Bench, chosen: Candidate, layers: Sequence[Layer], balance: bool) -> Network:
    course, weights, bounds = bench.course, chosen.weights, None
    encoding = Encoding(tuple(course.encoding.codes[code] for code in chosen.shape.codes))
    if balance:
        weights = retune(chosen.layout, weights, 1.0, bench.mean_sums.mean() - bench.mean_sums)
    if not course.goal.of_types:
        trust = trust_in(bench.test.inputs, course.surroundings)
        bounds = fit_bounds(course, layers, bench.monitored, chosen.outputs[:, 0], trust)
    return Network(encoding, course.surroundings, Committee(chosen.layout, weights[None], encoding.levels), bounds)
