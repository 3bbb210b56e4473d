"""Split and train again, and see how far the accuracy and the map move."""

from dataclasses import replace
from typing import Any

import numpy as np

from soilnet.core.arrays import Floats
from soilnet.core.journal import Journal
from soilnet.core.survey import Survey
from soilnet.core.target import SoilTypes
from soilnet.core.validation import Predictor, Validation
from soilnet.core.wording import counted, number, percent
from soilnet.training.fit import fit
from soilnet.training.settings import Settings
from soilnet.training.validate import cross_validate


def stability(
    survey: Survey, predictor: Predictor, validation: Validation, settings: Settings, workers: int, journal: Journal
) -> dict[str, Any]:
    """Each repeat is the run that the next seed would give. The first figure is this run's."""
    area, of_types = survey.area, isinstance(survey.target, SoilTypes)
    mapped = predictor.predict(area.patterns, area.positions)
    figures, moves = [held_out_figure(survey, validation)], []
    journal.progress("Stability", 0, settings.stability)
    for repeat in range(1, settings.stability + 1):
        again = replace(settings, seed=settings.seed + repeat)
        figures.append(held_out_figure(survey, cross_validate(survey, again, workers)))
        other = fit(survey.samples, survey.layers, survey.target, area.positions, again, workers)
        moves.append(_difference(mapped, other.predict(area.patterns, area.positions), of_types))
        journal.progress("Stability", repeat, settings.stability)

    text = _in_words(min(figures), max(figures), float(np.mean(moves)), of_types)
    return {
        "text": f"Over this run and {counted(settings.stability, 'repeat')} with new folds and weights, {text}.",
        "accuracy" if of_types else "rmse": figures,
        "map_change": moves,
    }


def _in_words(low: float, high: float, move: float, of_types: bool) -> str:
    if of_types:
        accuracy = f"held-out accuracy ran from {percent(low, 1)} to {percent(high, 1)}"
        return f"{accuracy}, and on average {percent(move)} of the map changed its soil type"
    return (
        f"held-out RMSE ran from {number(low)} to {number(high)}, and a cell’s value moved by {number(move)} on average"
    )


def held_out_figure(survey: Survey, validation: Validation) -> float:
    """The accuracy, or a property's RMSE."""
    held_out = validation.folds.fold >= 0
    predicted, observed = validation.predicted[held_out], survey.samples.observed[held_out]
    weights = validation.folds.weights[held_out]
    if isinstance(survey.target, SoilTypes):
        return float(np.average(predicted.argmax(axis=1) == observed, weights=weights))
    return float(np.sqrt(np.average((predicted[:, 0] - observed) ** 2, weights=weights)))


def _difference(first: Floats, second: Floats, of_types: bool) -> float:
    return float(np.mean(first.argmax(axis=1) != second.argmax(axis=1) if of_types else np.abs(first - second)[:, 0]))
