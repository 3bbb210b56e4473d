"""From samples to a fitted predictor. Validation repeats exactly this inside each fold."""

from collections.abc import Sequence

from soilnet.core.arrays import Floats
from soilnet.core.covariates import Layer
from soilnet.core.survey import Samples
from soilnet.core.target import Target
from soilnet.network.fitted import Fitted, Network
from soilnet.training.classical.network import fit_classical
from soilnet.training.committee import fit_committee
from soilnet.training.domains import fit_domains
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
    train = fit_committee if settings.recipe is None else fit_classical

    def network(own: Samples, area: Floats) -> Network:
        return train(own, layers, target, area, settings, workers)

    if settings.by is None:
        return network(samples, area_positions)
    return fit_domains(samples, layers, settings.by, area_positions, network)
