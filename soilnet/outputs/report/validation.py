"""The `validation` part of a report: what the held-out predictions say of the map."""

from dataclasses import asdict

import numpy as np

from soilnet.assessment import accuracy
from soilnet.assessment.conformal import COVERAGE, held_out_sets
from soilnet.assessment.distance_bands import distance_bands
from soilnet.assessment.intervals import Bootstrap
from soilnet.assessment.property_errors import property_errors
from soilnet.core.arrays import Array, Floats
from soilnet.core.survey import Survey
from soilnet.core.target import SoilTypes
from soilnet.core.validation import Validation
from soilnet.outputs.report.findings import Json

# Programs may count on these keys, so they are null where a run has no such figure.
ALWAYS_PRESENT = "scheme", "overall_accuracy", "overall_accuracy_interval", "kappa", "brier"
SAMPLES_A_BIN = 25


class HeldOut:
    """A validation cut down to the samples that were held out."""

    def __init__(self, survey: Survey, validation: Validation) -> None:
        folds = validation.folds
        held = folds.fold >= 0
        self.samples = survey.samples.take(held)
        self.observed = self.samples.observed
        self.predicted = validation.predicted[held]
        rivals = {"covariates_only": validation.covariates_only, "forest": validation.forest}
        self.rivals = {name: predicted[held] for name, predicted in rivals.items() if predicted is not None}
        self.fold, self.weights, self.distances = folds.fold[held], folds.weights[held], folds.distances[held]
        self.map_distances = folds.map_distances
        self.bootstrap = Bootstrap(self.samples.positions, self.samples.groups, self.weights, folds.clustered)

    def mean(self, values: Array) -> float:
        return float(np.average(values, weights=self.weights))

    def by_distance(self, name: str, values: Array, power: float = 1) -> Json:
        bands = distance_bands(values, self.distances, self.map_distances)
        return {
            "starts": bands.starts,
            "map_shares": bands.map_shares,
            "samples": bands.samples,
            name: bands.means**power,
        }


def validation_figures(survey: Survey | None, validation: Validation | None) -> Json:
    figures: Json = dict.fromkeys(ALWAYS_PRESENT)
    if survey is None or validation is None:
        return figures
    held, folds = HeldOut(survey, validation), validation.folds
    figures |= {"scheme": folds.scheme, "reason": folds.reason, "folds": folds.count, "held_out": len(held.observed)}
    figures |= _soil_types(held, survey.target) if isinstance(survey.target, SoilTypes) else _property(held)
    return figures | {
        "weighted": not np.allclose(held.weights, 1),
        "bootstrap_groups": held.bootstrap.units,
        "distances": {
            "held_out_median": np.median(held.distances),
            "map_median": np.median(held.map_distances),
            "map_share_beyond": np.mean(held.map_distances > held.distances.max()),
        },
    }


def matrix_figures(matrix: Array) -> Json:
    """A confusion matrix of counts and the accuracy of each type, as the page's tables take them."""
    return {
        "confusion_matrix": matrix,
        "users_accuracy": accuracy.users_accuracy(matrix),
        "producers_accuracy": accuracy.producers_accuracy(matrix),
    }


def _soil_types(held: HeldOut, target: SoilTypes) -> Json:
    def hits_of(activations: Floats) -> Floats:
        return (activations.argmax(axis=1) == held.observed).astype(float)

    def scored(activations: Floats) -> Json:
        interval = held.bootstrap.share_interval(hits_of(activations))
        return asdict(accuracy.scores(activations, held.observed, held.weights)) | {
            "overall_accuracy_interval": interval
        }

    def rival(activations: Floats) -> Json:
        return scored(activations) | {"map_is": held.bootstrap.standing(hits - hits_of(activations))}

    types, hits = len(target.labels), hits_of(held.predicted)
    shares = np.bincount(held.observed, held.weights, types) / held.weights.sum()
    bins = int(np.clip(len(hits) // SAMPLES_A_BIN, 2, 10))
    return {
        **scored(held.predicted),
        "unweighted": accuracy.scores(held.predicted, held.observed),
        "guess": rival(np.broadcast_to(shares, held.predicted.shape)) | {"label": target.labels[shares.argmax()]},
        **{name: rival(activations) for name, activations in held.rivals.items()},
        **matrix_figures(accuracy.confusion_matrix(held.predicted.argmax(axis=1), held.observed, types)),
        "mean_confidence": held.mean(accuracy.shares_of(held.predicted).max(axis=1)),
        "reliability": accuracy.reliability(held.predicted, held.observed, bins),
        "conformal": _conformal(held, types),
        "by_distance": held.by_distance("accuracy", hits),
    }


def _conformal(held: HeldOut, types: int) -> Json:
    # A single held-out part has no other folds, so its two halves calibrate each other.
    parts = held.fold if held.fold.any() else np.unique(held.samples.groups, return_inverse=True)[1] % 2
    sets = held_out_sets(held.predicted, held.observed, held.weights, parts)
    covered = sets[np.arange(len(sets)), held.observed]
    by_class = accuracy.ratio(np.bincount(held.observed, covered, types), np.bincount(held.observed, minlength=types))
    return {
        "level": COVERAGE,
        "coverage": held.mean(covered),
        "mean_size": held.mean(sets.sum(axis=1)),
        "coverage_by_class": by_class,
    }


def _property(held: HeldOut) -> Json:
    def scored(predicted: Floats) -> Json:
        interval = np.sqrt(np.maximum(held.bootstrap.interval((predicted - held.observed) ** 2), 0))
        return asdict(property_errors(predicted, held.observed, held.weights)) | {"rmse_interval": interval}

    def rival(predicted: Floats) -> Json:
        return scored(predicted) | {"map_is": held.bootstrap.standing((predicted - held.observed) ** 2 - squares)}

    predicted, lower, upper = held.predicted.T
    squares, mean = (predicted - held.observed) ** 2, held.mean(held.observed)
    return {
        **scored(predicted),
        "unweighted": property_errors(predicted, held.observed),
        "guess": rival(np.full(len(predicted), mean)) | {"value": mean, "bias": 0.0, "r": None},
        **{name: rival(columns[:, 0]) for name, columns in held.rivals.items()},
        "interval": {
            "level": COVERAGE,
            "coverage": held.mean((lower <= held.observed) & (held.observed <= upper)),
            "mean_width": held.mean(upper - lower),
        },
        "by_distance": held.by_distance("rmse", squares, power=0.5),
    }
