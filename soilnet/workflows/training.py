"""From a survey to a validated model, without touching a file."""

from dataclasses import dataclass, replace

import numpy as np

from soilnet.assessment.applicability import fit_applicability
from soilnet.assessment.conformal import set_threshold
from soilnet.assessment.importance import Importance, importance
from soilnet.core.errors import UsageError
from soilnet.core.journal import Journal
from soilnet.core.options import SampleOptions
from soilnet.core.survey import Survey
from soilnet.core.target import SoilTypes
from soilnet.core.validation import Validation
from soilnet.model.model import Model
from soilnet.network.fitted import Fitted
from soilnet.training.fit import fit
from soilnet.training.recipe import PROTOCOLS
from soilnet.training.settings import Settings
from soilnet.training.stability import stability
from soilnet.training.validate import validate


@dataclass(frozen=True)
class Trained:
    survey: Survey
    validation: Validation
    importance: Importance
    model: Model


def check_settings(settings: Settings, reading: SampleOptions) -> None:
    """Refuse what cannot work, before any file is read."""
    if settings.validation == "group" and reading.group is None:
        raise UsageError("--validation group needs --group COLUMN, the column whose equal values stay in one fold.")


def train_model(survey: Survey, settings: Settings, workers: int, journal: Journal) -> Trained:
    if not isinstance(survey.target, SoilTypes):
        check_for_property(settings, survey.target.name)
    if survey.from_polygons and settings.spatial:
        journal.note("model", "Polygons are mapped from the covariates alone: location would only copy their outlines.")
        settings = Settings(**settings.flat() | {"spatial": False})
    journal.progress("Training", 0, 1)
    predictor = fit(survey.samples, survey.layers, survey.target, survey.area.positions, settings, workers)
    journal.progress("Training", 1, 1)
    journal.note("model", predictor.history["description"])
    for step in ("selection", "pruning", "domains"):
        if step in predictor.history:
            journal.note("model", predictor.history[step]["text"])
    validation = validate(survey, settings, workers, journal)
    if settings.stability:
        moved = stability(survey, predictor, validation, settings, workers, journal)
        journal.note("validation", moved["text"])
        predictor = replace(predictor, history={**predictor.history, "stability": moved})  # type: ignore[type-var]
    found = importance(survey, validation, settings.seed, workers)
    return Trained(survey, validation, found, _assemble(survey, predictor, validation, found))


def check_for_property(settings: Settings, name: str) -> None:
    """A protocol's preset may speak of soil types' outputs, and still serves."""
    flat = settings.flat()
    chosen = dict(flat.items() - PROTOCOLS.get(flat.get("protocol", ""), {}).items())
    for_types = {
        "--balance": settings.balance,
        'error = "cross-entropy"': chosen.get("error") == "cross-entropy",
        "output": "output" in chosen,
        "targets": "targets" in chosen,
    }
    for setting, given in for_types.items():
        if given:
            raise UsageError(f"The setting {setting} is for soil types, and {name} is mapped as a property.")
    if chosen.get("monitor") == 0:
        raise UsageError(f"With monitor = 0 no samples are left to size the intervals of {name}.")


def _assemble(survey: Survey, predictor: Fitted, validation: Validation, found: Importance) -> Model:
    samples, private = survey.samples, not predictor.spatial
    applicability = fit_applicability(samples, survey.layers, found.overall, validation.folds.fold, private)
    threshold, extremes = 0.0, (0.0, 1.0)
    if isinstance(survey.target, SoilTypes):
        threshold = set_threshold(validation.predicted, samples.observed, validation.folds.weights)
    else:
        low, high = np.quantile(predictor.predict(survey.area.patterns, survey.area.positions)[:, 0], [0.005, 0.995])
        extremes = float(low), float(high)
    kept = (None, None) if private else (samples, tuple(map(str, survey.table["id"].iloc[samples.records])))
    return Model(survey.target, survey.layers, survey.plane, predictor, applicability, threshold, extremes, *kept)
