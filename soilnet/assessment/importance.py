"""How much the held-out predictions worsen when a covariate, or the location, is shuffled."""

from dataclasses import dataclass

import numpy as np

from soilnet.assessment.accuracy import shares_of
from soilnet.core.arrays import Floats, Integers
from soilnet.core.survey import Samples, Survey
from soilnet.core.target import SoilTypes, Target
from soilnet.core.threads import in_parallel
from soilnet.core.validation import Predictor, Validation

MOST_REPEATS = 10
FEWEST_TRIALS, MOST_TRIALS = 400, 4000
WORK = 4_000_000  # covariate values and activations in all trials together, and at most in one call


@dataclass(frozen=True)
class Importance:
    """Rises in the Brier score, or in a property's mean squared error. One that is near zero may be negative."""

    by_class: Floats
    """(soil type, layer): the rise in each type's own term of the score. A property has one row."""
    location_by_class: Floats

    @property
    def overall(self) -> Floats:
        """One a layer."""
        return self.by_class.sum(axis=0)

    @property
    def location(self) -> float:
        """The rise when samples keep their covariates and are moved to random places on the map."""
        return float(self.location_by_class.sum())

    @property
    def shares(self) -> Floats:
        """Each layer's share of all rises, and last the location's."""
        return _shares(np.append(self.overall, self.location))

    @property
    def shares_by_class(self) -> Floats:
        return _shares(np.column_stack([self.by_class, self.location_by_class]))


def importance(survey: Survey, validation: Validation, seed: int = 0, workers: int = 1) -> Importance:
    """Each held-out sample is scored by its own fold's predictor: several times if they are few, a subset if many."""
    samples, folds, random = survey.samples, validation.folds, np.random.default_rng(seed)
    held_out = random.permutation(np.flatnonzero(folds.fold >= 0))
    variants = len(survey.layers) + 2
    work_a_trial = variants * (len(survey.layers) + validation.predicted.shape[1])
    count = min(MOST_REPEATS * len(held_out), np.clip(WORK // work_a_trial, FEWEST_TRIALS, MOST_TRIALS))
    trials = np.resize(held_out, count)
    # Values come from the whole survey: a fold of a few clusters holds too little of a covariate's range.
    donors = np.resize(random.permutation(len(samples)), count)[random.permutation(count)]
    elsewhere = np.resize(np.arange(len(survey.area.positions)), count)

    def summed_losses(batch: Integers) -> Floats:
        predictor = validation.predictors[folds.fold[trials[batch[0]]]]
        shuffled = samples.patterns[donors[batch]], survey.area.positions[elsewhere[batch]]
        losses = _losses(predictor, survey.target, samples.take(trials[batch]), *shuffled)
        return np.einsum("vtk,t->kv", losses, folds.weights[trials[batch]])

    size = max(1, WORK // work_a_trial)
    by_fold = [np.flatnonzero(folds.fold[trials] == number) for number in range(folds.count)]
    batches = [own[start : start + size] for own in by_fold for start in range(0, len(own), size)]
    losses = np.sum(in_parallel(summed_losses, batches, workers), axis=0) / folds.weights[trials].sum()
    rises = losses[:, 1:] - losses[:, :1]
    return Importance(rises[:, :-1], rises[:, -1])


def responses(predictor: Predictor, target: Target, patterns: Floats, positions: Floats) -> Floats:
    """What is explained, a row a pattern: each soil type's share of the activations, or the property alone."""
    predicted = predictor.predict(patterns, positions)
    return shares_of(predicted) if isinstance(target, SoilTypes) else predicted[:, :1].astype(float)


def _losses(predictor: Predictor, target: Target, trials: Samples, patterns: Floats, positions: Floats) -> Floats:
    """Squared errors (variant, trial, soil type): untouched, with each of these layers in turn, then moved."""
    count, layers = patterns.shape
    varied = np.repeat(trials.patterns[None], layers + 2, axis=0)
    varied[np.arange(layers) + 1, :, np.arange(layers)] = patterns.T
    places = np.concatenate([np.tile(trials.positions, (layers + 1, 1)), positions])
    errors = responses(predictor, target, varied.reshape(-1, layers), places).reshape(layers + 2, count, -1)
    if isinstance(target, SoilTypes):
        errors[:, np.arange(count), trials.observed] -= 1
    else:
        errors -= trials.observed[:, None]
    return errors**2


def _shares(rises: Floats) -> Floats:
    gains = np.maximum(rises, 0)
    return gains / np.maximum(gains.sum(axis=-1, keepdims=True), np.finfo(float).tiny)
