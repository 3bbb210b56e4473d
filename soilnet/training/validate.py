"""Nested validation: all that is learned or chosen from labels is learned again without each fold."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from soilnet.core.arrays import Floats
from soilnet.core.journal import Journal
from soilnet.core.survey import Samples, Survey
from soilnet.core.threads import in_parallel
from soilnet.core.validation import Folds, Predictor, Validation
from soilnet.network.fitted import Fitted
from soilnet.training.fit import fit
from soilnet.training.folds import make_folds
from soilnet.training.forest import Forest
from soilnet.training.settings import Settings


def validate(survey: Survey, settings: Settings, workers: int, journal: Journal) -> Validation:
    """The model's own validation, and on the same folds those of the models that it is compared with."""
    validation = cross_validate(survey, settings, workers, journal)

    def rival(stage: str, train: Callable[[Samples], Predictor]) -> Floats:
        progress = partial(journal.progress, stage)
        return _across_folds(survey.samples, validation.folds, train, False, workers, progress)[1]

    covariates_only = forest = None
    if any(isinstance(predictor, Fitted) and predictor.spatial for predictor in validation.predictors):
        covariates_only = rival("Without location", partial(_fit, survey, replace(settings, spatial=False)))
    if settings.compare_forest:
        grow = partial(Forest.fit, layers=survey.layers, target=survey.target, seed=settings.seed)
        with warnings.catch_warnings():  # around all the folds, since threads share one set of filters
            warnings.filterwarnings("ignore", "The number of unique classes")  # scikit-learn says so for every tree
            forest = rival("Random forest", grow)
    return replace(validation, covariates_only=covariates_only, forest=forest)


def cross_validate(survey: Survey, settings: Settings, workers: int, journal: Journal | None = None) -> Validation:
    journal = journal or Journal()
    folds = make_folds(survey.samples, survey.area.positions, settings.validation, settings.folds, settings.seed)
    journal.note("validation", folds.reason)
    train, progress = partial(_fit, survey, settings), partial(journal.progress, "Validating")
    return Validation(folds, *_across_folds(survey.samples, folds, train, True, workers, progress))


def _fit(survey: Survey, settings: Settings, samples: Samples) -> Fitted:
    return fit(samples, survey.layers, survey.target, survey.area.positions, settings)


def _across_folds(
    samples: Samples,
    folds: Folds,
    train: Callable[[Samples], Predictor],
    keep: bool,
    workers: int,
    progress: Callable[[int, int], None],
) -> tuple[tuple, Floats]:
    """Each fold's predictor, if they are to be kept, and every sample's held-out prediction."""

    def hold_out(number: int) -> tuple[Predictor | None, Floats]:
        predictor, held_out = train(samples.take(folds.fold != number)), samples.take(folds.fold == number)
        return predictor if keep else None, predictor.predict(held_out.patterns, held_out.positions)

    predictors, parts = zip(*in_parallel(hold_out, range(folds.count), workers, progress), strict=True)
    predicted = np.full((len(samples), parts[0].shape[1]), np.nan)
    for number, part in enumerate(parts):
        predicted[folds.fold == number] = part
    return predictors, predicted
