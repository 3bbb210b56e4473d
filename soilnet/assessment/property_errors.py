"""How well a soil property was predicted. A figure that is undefined is NaN."""

from dataclasses import dataclass

import numpy as np

from soilnet.assessment.accuracy import ratio
from soilnet.core.arrays import Floats

# Below this share of the typical value, one sample's percentage error would swamp all the others'.
NEAR_ZERO = 0.05


@dataclass(frozen=True)
class PropertyErrors:
    rmse: float
    mae: float
    largest_error: float
    mape: float
    """The mean of the errors as shares of the observed values; NaN if any of those is near zero."""
    bias: float
    """The mean of predicted less observed."""
    r: float
    r2: float
    """The share of the variance that is explained: not the square of r, and negative if the mean does better."""
    concordance: float
    """Lin's coefficient: how closely the pairs follow the 1:1 line."""


def property_errors(predicted: Floats, observed: Floats, weights: Floats | None = None) -> PropertyErrors:
    def mean(values: Floats) -> float:
        return float(np.average(values, weights=weights))

    predicted, observed = np.asarray(predicted, float), np.asarray(observed, float)
    errors, sizes = predicted - observed, np.abs(observed)
    (spread, covariance), (_, variance) = np.cov(predicted, observed, aweights=weights, ddof=0)
    return PropertyErrors(
        rmse=mean(errors**2) ** 0.5,
        mae=mean(np.abs(errors)),
        largest_error=float(np.abs(errors).max()),
        mape=mean(np.abs(errors) / sizes) if sizes.min() > NEAR_ZERO * np.median(sizes) else np.nan,
        bias=mean(errors),
        r=float(ratio(covariance, np.sqrt(spread * variance))),
        r2=float(1 - ratio(np.array(mean(errors**2)), variance)),
        concordance=float(ratio(2 * covariance, spread + variance + mean(errors) ** 2)),
    )
