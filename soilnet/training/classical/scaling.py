"""Classical inputs: one for a continuous covariate, and one for each category."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from soilnet.core.arrays import Floats
from soilnet.core.covariates import Layer
from soilnet.network.encoding import Encoding
from soilnet.training.codes import blurred, choose_encoding, ramps
from soilnet.training.recipe import Recipe

FARTHEST = 6
"""Standard scores stop here, so that one wild cell cannot drive a linear unit anywhere."""
WIDE_SPAN = 100
KNOTS = 33
"""Along a logarithm. A straight line keeps only the first and last, which `blurred` then moves very little."""


def classical_encoding(patterns: Floats, layers: Sequence[Layer], recipe: Recipe) -> Encoding:
    scaling = ramps if recipe.scaling == "ramps" else partial(_one_input, recipe=recipe)
    return choose_encoding(patterns, layers, scaling, category_level=1.0)


def _one_input(values: Floats, recipe: Recipe) -> tuple[Floats, Floats]:
    values = values.astype(float)
    if recipe.logs and _spans_magnitudes(values):
        least = values[values > 0].min()  # which a zero counts as
        knots = blurred(np.geomspace(least, values.max(), KNOTS))
        values, levels = np.log(np.maximum(values, least)), np.log(knots)
    else:
        reach = max(FARTHEST * values.std(), 1e-6 * abs(values.mean()))  # so that the ends differ in float32
        low, high = (values.min(), values.max()) if recipe.scaling == "range" else values.mean() + np.r_[-reach, reach]
        knots = levels = blurred(np.linspace(low, high, KNOTS))[[0, -1]]
    if recipe.scaling == "range":
        return knots, 2 * (levels[:, None] - levels[0]) / (levels[-1] - levels[0]) - 1
    return knots, (levels[:, None] - values.mean()) / values.std()


def _spans_magnitudes(values: Floats) -> bool:
    """Judged without the extremes, since any layer that reaches zero has a few values close to it."""
    if values.min() < 0:
        return False
    low, high = np.quantile(values[values > 0], [0.02, 0.98])
    return bool(high >= WIDE_SPAN * low)
