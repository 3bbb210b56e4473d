"""The next sites of a survey: those that bring a sample nearest to the most doubtful land.

A cell's gap is its squared distance to the nearest sample, half in the covariates that the model relies on and half on
the ground. Each site in turn is the cell that most shrinks the gaps of all cells, weighted by the map's doubt in each.
The next one then goes elsewhere, and any first few sites are a design too.
"""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from soilnet.core.arrays import Flags, Floats, Integers
from soilnet.core.survey import Area
from soilnet.core.target import SoilTypes
from soilnet.model.model import Model
from soilnet.sampling.features import squared_distances

AT_ONCE = 32
TINY = 1e-12


@dataclass(frozen=True)
class Knowledge:
    """What a model knows of each cell of an area."""

    predicted: Floats
    doubts: Floats
    """The chance that the mapped soil type is wrong, or the width of a property's interval."""
    inside: Flags
    """Whether in the area of applicability."""
    distances: Floats
    """Metres to the nearest sample; infinite if the model keeps none."""

    @classmethod
    def of(cls, model: Model, area: Area) -> "Knowledge":
        predicted = model.predictor.predict(area.patterns, area.positions)
        if isinstance(model.target, SoilTypes):
            doubts = 1 - predicted.max(axis=1) / np.maximum(predicted.sum(axis=1), TINY)
        else:
            doubts = predicted[:, 2] - predicted[:, 1]
        dug = np.empty((0, 2)) if model.samples is None else model.samples.positions
        return cls(predicted, doubts, model.applicability.inside(area.patterns), KDTree(dug).query(area.positions)[0])


def infill(model: Model, area: Area, knowledge: Knowledge, count: int) -> Integers:
    """Indices into the area's cells, the most useful first."""
    scaled, middle = model.applicability.scaled, area.positions.mean(axis=0)
    covariates = scaled(area.patterns)
    spread = covariates.var(axis=0).sum() + TINY
    per_metre = np.sqrt(spread / (area.positions.var(axis=0).sum() + TINY))
    cells = np.column_stack([covariates, (area.positions - middle) * per_metre])
    if model.samples is None:
        # The most similar sample is known to exist, but not where.
        gaps = np.square(model.applicability.dissimilarity(area.patterns)) + spread
    else:
        samples = np.column_stack([scaled(model.samples.patterns), (model.samples.positions - middle) * per_metre])
        gaps = np.square(KDTree(samples).query(cells)[0])
    return close_gaps(cells, gaps, knowledge.doubts + TINY, knowledge.distances * per_metre, count)


def close_gaps(cells: Floats, gaps: Floats, weights: Floats, distances: Floats, count: int) -> Integers:
    """The last two columns of `cells` are on the ground, as are their `distances` from the nearest sample."""
    cells = (cells - cells.mean(axis=0)).astype(np.float32)
    # A sample far beyond the area is no better than none.
    farthest = np.square(np.ptp(cells, axis=0)).sum()
    gaps, room = (np.minimum(squares, farthest, dtype=np.float32) for squares in (gaps, np.square(distances)))
    gains, weights = np.full(len(cells), weights @ gaps + TINY, float), weights.astype(np.float32)
    sites: list[int] = []
    for _ in range(count):
        # A cell that is closer to a pit than the average cell counts for less, which keeps the sites apart.
        worth = np.minimum(room / (room.mean() + TINY), 1) + TINY
        worth[sites] = 0
        sites.append(site := _best(cells, gaps, weights, worth, gains))
        steps = np.square(cells - cells[site])
        gaps, room = np.minimum(gaps, steps.sum(axis=1)), np.minimum(room, steps[:, -2:].sum(axis=1))
    return np.array(sites)


def _best(cells: Floats, gaps: Floats, weights: Floats, worth: Floats, gains: Floats) -> int:
    """Gains only ever fall, so a cell's is measured again, in place, only while its old one would still win."""
    stale = np.ones(len(cells), bool)
    while stale[best := int(np.argmax(scores := worth * gains))]:
        leaders = np.argpartition(np.where(stale, -scores, np.inf), min(AT_ONCE, len(cells) - 1))[:AT_ONCE]
        tried = np.append(leaders, best)
        closed = gaps - squared_distances(cells[tried], cells)
        gains[tried], stale[tried] = np.maximum(closed, 0, out=closed) @ weights + TINY, False
    return best
