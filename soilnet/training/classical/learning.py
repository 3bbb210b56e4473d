"""Train one network from one start: shaping, the trainer, and the rule that stops it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from importlib import import_module

import numpy as np

from soilnet.core.arrays import Floats
from soilnet.core.errors import UsageError
from soilnet.network.backward import Examples
from soilnet.training.recipe import Recipe
from soilnet.training.trainers import Checkpoint, escaping
from soilnet.training.trainers.exercise import Exercise, Pace, rows_of

SHAPING_SHARES, SHAPING_PART = (0.5, 0.75), 20
"""The most typical half of the samples, and then three quarters, each train for a twentieth of the epochs."""
PATIENT_PART = 5


@dataclass
class Learned:
    """The checkpoint that was kept, and the errors of every epoch."""

    kept: Checkpoint
    merit: float = np.inf
    """The error by which it was kept."""
    training: list[float] = field(default_factory=list)
    monitored: list[float] = field(default_factory=list)


def learn(exercise: Exercise, weights: Floats, monitor: Callable[[Floats], float], recipe: Recipe) -> Learned:
    module = import_module(f"soilnet.training.trainers.{str(recipe.trainer).replace('-', '_')}")
    epochs = recipe.epochs or module.EPOCHS
    pace = Pace(epochs, exercise.rng, recipe.rate, recipe.momentum, recipe.layer_rates, recipe.batch, recipe.has_steps)
    with np.errstate(over="ignore", invalid="ignore"):
        for share in SHAPING_SHARES if recipe.shaping else ():
            easier = replace(exercise, examples=typical(exercise.examples, exercise.layout.outputs, share))
            for point in module.train(easier, weights, replace(pace, epochs=-(-epochs // SHAPING_PART))):
                weights = point.weights
        trainer = partial(escaping.train, module.train) if recipe.anneal else module.train
        patience = recipe.patience or max(epochs // PATIENT_PART, 10)
        start = Checkpoint(0, weights, exercise.loss(weights))
        return _follow(start, trainer(exercise, weights, pace), monitor, recipe, patience)


def _follow(
    start: Checkpoint, points: Iterator[Checkpoint], monitor: Callable[[Floats], float], recipe: Recipe, patience: int
) -> Learned:
    """Keep the lowest monitored error if its rise is to stop the training, and otherwise the lowest training error."""
    learned = Learned(start)
    for point in points:
        if not np.isfinite(point.loss + point.weights.sum()):
            raise UsageError(
                f"Training by {recipe.trainer} diverged in epoch {point.step}. Lower the rate or momentum."
            )
        error = monitor(point.weights)
        learned.training.append(point.loss)
        learned.monitored.append(error)
        merit = error if recipe.stop == "rise" else point.loss
        small = recipe.small_error is not None and error <= recipe.small_error
        if merit < learned.merit or small:
            learned.kept, learned.merit = point, merit
        if small or (recipe.stop == "rise" and point.step - learned.kept.step >= patience):
            break
    return learned


def typical(examples: Examples, outputs: int, share: float) -> Examples:
    """This share of each soil type's examples: those nearest its mean inputs. A property is one type."""
    types, rows = examples.targets[:, :outputs].argmax(axis=1), []
    for own in (np.flatnonzero(types == each) for each in np.unique(types)):
        distances = np.linalg.norm(examples.inputs[own] - examples.inputs[own].mean(axis=0), axis=1)
        rows.append(own[np.argsort(distances, kind="stable")[: int(np.ceil(share * len(own)))]])
    return rows_of(examples, np.sort(np.concatenate(rows)))
