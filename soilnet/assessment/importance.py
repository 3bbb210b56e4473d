"""What the held-out predictions owe to location, and how much they worsen when a covariate is shuffled.

Location is not shuffled like a covariate. Neighbours echo whatever varies smoothly, so it would take the credit for
elevation or geology even where the soil follows those alone. It is owed only what the covariates cannot do without it.
"""

from dataclasses import dataclass

import numpy as np

from soilnet.assessment.accuracy import shares_of
from soilnet.core.arrays import Array, Floats, Integers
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
    gains: Floats
    """(soil type, 2): the fall from guessing to the covariates alone, and from those to the map's model."""

    @property
    def overall(self) -> Floats:
        """One a layer."""
        return self.by_class.sum(axis=0)

    @property
    def location(self) -> float:
        """The rise when the model has to do without location."""
        return float(self.gains[:, 1].sum())

    @property
    def shares(self) -> Floats:
        """Each layer's share of the gain over guessing, and last the location's."""
        return _divided(self.overall, self.gains.sum(axis=0))

    @property
    def shares_by_class(self) -> Floats:
        return _divided(self.by_class, self.gains)


def importance(survey: Survey, validation: Validation, seed: int = 0, workers: int = 1) -> Importance:
    return Importance(_rises(survey, validation, seed, workers), _gains(survey, validation))


def responses(predicted: Floats, target: Target) -> Floats:
    """What is explained, a row a prediction: each soil type's share of the activations, or the property alone."""
    return shares_of(predicted) if isinstance(target, SoilTypes) else predicted[:, :1].astype(float)


def _rises(survey: Survey, validation: Validation, seed: int, workers: int) -> Floats:
    """Each held-out sample is scored by its own fold's predictor: several times if they are few, a subset if many."""
    samples, folds, random = survey.samples, validation.folds, np.random.default_rng(seed)
    held_out = random.permutation(np.flatnonzero(folds.fold >= 0))
    work_a_trial = (len(survey.layers) + 1) * (len(survey.layers) + validation.predicted.shape[1])
    count = min(MOST_REPEATS * len(held_out), np.clip(WORK // work_a_trial, FEWEST_TRIALS, MOST_TRIALS))
    trials = np.resize(held_out, count)
    # Values come from the whole survey: a fold of a few clusters holds too little of a covariate's range.
    donors = np.resize(random.permutation(len(samples)), count)[random.permutation(count)]

    def summed_losses(batch: Integers) -> Floats:
        predictor = validation.predictors[folds.fold[trials[batch[0]]]]
        losses = _losses(predictor, survey.target, samples.take(trials[batch]), samples.patterns[donors[batch]])
        return np.einsum("vtk,t->kv", losses, folds.weights[trials[batch]])

    size = max(1, WORK // work_a_trial)
    by_fold = [np.flatnonzero(folds.fold[trials] == number) for number in range(folds.count)]
    batches = [own[start : start + size] for own in by_fold for start in range(0, len(own), size)]
    losses = np.sum(in_parallel(summed_losses, batches, workers), axis=0) / folds.weights[trials].sum()
    return losses[:, 1:] - losses[:, :1]


def _losses(predictor: Predictor, target: Target, trials: Samples, donated: Floats) -> Floats:
    """Squared errors without location (variant, trial, soil type): untouched, then with each layer donated in turn."""
    count, layers = donated.shape
    varied = np.repeat(trials.patterns[None], layers + 1, axis=0)
    varied[np.arange(layers) + 1, :, np.arange(layers)] = donated.T
    found = responses(predictor.predict(varied.reshape(-1, layers)), target).reshape(layers + 1, count, -1)
    return (found - _truth(trials.observed, target)) ** 2


def _gains(survey: Survey, validation: Validation) -> Floats:
    held = validation.folds.fold >= 0
    truth, weights = _truth(survey.samples.observed[held], survey.target), validation.folds.weights[held]
    alone = validation.predicted if validation.covariates_only is None else validation.covariates_only
    guess = np.average(truth, axis=0, weights=weights)
    stages = guess, *(responses(predicted[held], survey.target) for predicted in (alone, validation.predicted))
    return -np.diff([np.average((stage - truth) ** 2, axis=0, weights=weights) for stage in stages], axis=0).T


def _truth(observed: Array, target: Target) -> Array:
    return observed[:, None] == np.arange(len(target.labels)) if isinstance(target, SoilTypes) else observed[:, None]


def _divided(rises: Floats, gains: Floats) -> Floats:
    """Location takes its share of the gains, and the layers divide the rest in proportion to their rises."""
    # Where the whole model gains nothing over guessing, there is nothing for location to be owed.
    location = _shares(gains)[..., 1:] * (gains.sum(axis=-1, keepdims=True) > 0)
    return np.concatenate([(1 - location) * _shares(rises), location], axis=-1)


def _shares(values: Floats) -> Floats:
    positive = np.maximum(values, 0)
    return positive / np.maximum(positive.sum(axis=-1, keepdims=True), np.finfo(float).tiny)
