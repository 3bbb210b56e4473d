"""What the samples show of each covariate, and how much of the mapped area they leave unseen."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from soilnet.core.arrays import Floats, Integers
from soilnet.core.covariates import Kind, Layer
from soilnet.core.survey import Survey
from soilnet.core.validation import Folds

OUTLIER_DEVIATIONS = 4


@dataclass(frozen=True)
class Spread:
    minimum: float
    mean: float
    maximum: float
    deviation: float
    outliers: int
    """Samples further from the mean of all samples than `OUTLIER_DEVIATIONS` of their standard deviations."""


@dataclass(frozen=True)
class CovariateStatistics:
    name: str
    kind: Kind
    uncovered: float
    """The share of the area beyond the samples' range, or on a category that none has."""
    categories: int | None = None
    overall: Spread | None = None
    by_fold: tuple[Spread, ...] = ()
    """In the order of the folds, after the samples that are never held out if there are any."""


def covariate_statistics(survey: Survey, folds: Folds | None = None) -> list[CovariateStatistics]:
    parts = [] if folds is None else [np.flatnonzero(folds.fold == number) for number in np.unique(folds.fold)]
    return [
        _statistics(layer, survey.samples.patterns[:, index].astype(float), survey.area.patterns[:, index], parts)
        for index, layer in enumerate(survey.layers)
    ]


def _statistics(layer: Layer, values: Floats, area: Floats, parts: Sequence[Integers]) -> CovariateStatistics:
    if layer.kind == "categorical":
        codes = np.unique(values)
        return CovariateStatistics(layer.name, layer.kind, float(np.isin(area, codes, invert=True).mean()), len(codes))
    if layer.kind == "circular":
        return CovariateStatistics(layer.name, layer.kind, _in_widest_gap(values, area))
    far = np.abs(values - values.mean()) > OUTLIER_DEVIATIONS * values.std()

    def spread(part: Integers | slice) -> Spread:
        own = values[part]
        return Spread(float(own.min()), float(own.mean()), float(own.max()), float(own.std()), int(far[part].sum()))

    uncovered = float(((area < values.min()) | (area > values.max())).mean())
    return CovariateStatistics(layer.name, layer.kind, uncovered, None, spread(slice(None)), tuple(map(spread, parts)))


def _in_widest_gap(directions: Floats, area: Floats) -> float:
    """Directions have no ends, so what lies beyond their range is the widest arc without a sample."""
    ordered = np.sort(directions % 360)
    gaps = np.diff(ordered, append=ordered[0] + 360)
    turned = (area - ordered[gaps.argmax()]) % 360
    return float(((turned > 0) & (turned < gaps.max())).mean())
