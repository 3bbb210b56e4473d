"""What pushed the prediction at one place away from that of ordinary land."""

from dataclasses import dataclass

import numpy as np

from soilnet.core.arrays import Floats
from soilnet.core.validation import Predictor

MOST_CELLS, FEWEST_CELLS = 1000, 100
WORK = 4_000_000  # cells times layers squared


@dataclass(frozen=True)
class Pushes:
    """Each has a column for each of the predictor's. The start and all the pushes add up to the prediction."""

    start: Floats
    """The mean prediction over the area, from the covariates alone."""
    by_layer: Floats
    location: Floats
    """What the place's position adds, once its covariates are known."""
    predicted: Floats


def pushes(predictor: Predictor, pattern: Floats, position: Floats, area_patterns: Floats) -> Pushes:
    """Shapley values, by sampling: cells of the area take on this place's covariates one at a time.

    Each cell does so in a random order and then in the reverse, which cancels most of the luck of the draw.
    """
    layers = len(pattern)
    cells = area_patterns[: np.clip(WORK // layers**2, FEWEST_CELLS, MOST_CELLS)]
    turns = np.random.default_rng(0).random(cells.shape).argsort(axis=1)
    cells, turns = np.tile(cells, (2, 1)), np.vstack([turns, layers - 1 - turns])
    before = predictor.predict(cells).astype(float)
    start, by_layer = before.mean(axis=0), np.zeros((layers, before.shape[1]))
    for turn in range(layers):
        after = predictor.predict(np.where(turns <= turn, pattern, cells)).astype(float)
        np.add.at(by_layer, (turns == turn).argmax(axis=1), (after - before) / len(cells))
        before = after
    predicted = predictor.predict(pattern[None], position[None])[0].astype(float)
    return Pushes(start, by_layer, predicted - before[0], predicted)
