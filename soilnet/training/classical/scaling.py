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
WIDE_SPAN, LOG_KNOTS = 100, 33


def classical_encoding(patterns: Floats, layers: Sequence[Layer], recipe: Recipe) -> Encoding:
    scaling = ramps if recipe.scaling == "ramps" else partial(_one_input, recipe=recipe)
    return choose_encoding(patterns, layers, scaling, category_level=1.0)


def _one_input(values: Floats, recipe: Recipe) -> tuple[Floats, Floats]:
    values = values.astype(float)
    positive = values[values > 0]
    if recipe.logs and values.min() >= 0 and positive.max() >= WIDE_SPAN * positive.min():
        # A zero counts as the least value above it.
        knots = blurred(np.geomspace(positive.min(), positive.max(), LOG_KNOTS))
        values, levels = np.log(np.maximum(values, positive.min())), np.log(knots)
    elif recipe.scaling == "range":
        knots = levels = blurred(np.array([values.min(), values.max()]))
    else:
        knots = levels = blurred(values.mean() + np.array([-FARTHEST, FARTHEST]) * values.std())
    if recipe.scaling == "range":
        return knots, (2 * (levels[:, None] - levels[0]) / (levels[-1] - levels[0]) - 1)
    return knots, (levels[:, None] - values.mean()) / values.std()
