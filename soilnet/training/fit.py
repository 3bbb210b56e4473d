"""From samples to a fitted predictor. Validation repeats exactly this inside each fold."""

from collections.abc import Sequence

from soilnet.core.arrays import Floats
from soilnet.core.covariates import Layer
from soilnet.core.survey import Samples
from soilnet.core.target import Target
from soilnet.network.fitted import Fitted
from soilnet.training.committee import fit_committee
from soilnet.training.settings import Settings


def fit(
    samples: Samples,
    layers: Sequence[Layer],
    target: Target,
    area_positions: Floats,
    settings: Settings,
    workers: int = 1,
) -> Fitted:
    """`area_positions` stand for the places to be predicted. The result does not depend on `workers`."""
    return fit_committee(samples, layers, target, area_positions, settings, workers)
