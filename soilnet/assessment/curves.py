"""Response curves: accumulated local effects (Apley and Zhu 2020) over the mapped area.

Each cell is moved only a small step along one covariate, so the network is not asked about land that does not exist,
and a covariate that the network ignores gets no credit for one that it goes with. Location is withheld, as for the
importances, since the samples nearby would hold each cell to its own soil.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from soilnet.assessment.importance import responses
from soilnet.core.arrays import Floats, Integers
from soilnet.core.covariates import Layer
from soilnet.core.survey import Survey
from soilnet.core.validation import Predictor

CELLS = 1500
STEPS = 16
TAIL = 0.01  # left off each end, so that one outlier does not stretch the axis
MOST_CATEGORIES = 12


@dataclass(frozen=True)
class Curve:
    layer: Layer
    values: Floats
    """In the covariate's own units, rising; or the codes of its commonest sampled categories."""
    effects: Floats
    """(value, soil type): the change in a type's share of the activations, or in the property, from its average."""


@dataclass(frozen=True)
class _Path:
    """Values of one covariate, and the cells that speak for each step between them."""

    values: Floats
    steps: Sequence[Integers]
    cells: Floats
    """How many cells lie at each value."""


def response_curves(survey: Survey, predictor: Predictor, chosen: Sequence[int]) -> list[Curve]:
    """For the layers at these places in the stack, less any that do not vary over the map."""
    patterns = survey.area.patterns[:CELLS]
    curves = []
    for index in chosen:
        layer = survey.layers[index]
        path = _among_categories(survey, index) if layer.kind == "categorical" else _along_quantiles(patterns[:, index])
        if not path.steps:
            continue
        cells, sizes = np.concatenate(path.steps), np.array([len(step) for step in path.steps])
        moved = patterns[np.tile(cells, 2)]
        moved[:, index] = np.concatenate([path.values[:-1].repeat(sizes), path.values[1:].repeat(sizes)])
        before, after = np.split(responses(predictor.predict(moved), survey.target), 2)
        rises = np.add.reduceat(after - before, sizes.cumsum() - sizes) / sizes[:, None]
        effects = np.vstack([np.zeros_like(rises[0]), rises.cumsum(axis=0)])
        effects -= np.average(effects, axis=0, weights=path.cells)
        order = path.values.argsort()
        curves.append(Curve(layer, path.values[order], effects[order]))
    return curves


def _along_quantiles(column: Floats) -> _Path:
    # Quantiles that are values of cells leave no step empty.
    values = np.unique(np.quantile(column, np.linspace(TAIL, 1 - TAIL, STEPS + 1), method="inverted_cdf"))
    steps = [np.flatnonzero((column >= low) & (column <= high)) for low, high in pairwise(values)]
    halfway = (values[:-1] + values[1:]) / 2
    return _Path(values, steps, np.bincount(np.searchsorted(halfway, column), minlength=len(values)).astype(float))


def _among_categories(survey: Survey, index: int) -> _Path:
    """Categories have no order, so each step is between two that lie in similar land."""
    patterns = survey.area.patterns[:CELLS]
    column = patterns[:, index]
    codes, counts = np.unique(column[np.isin(column, survey.samples.patterns[:, index])], return_counts=True)
    kept = (-counts).argsort(kind="stable")[:MOST_CATEGORIES]
    land = patterns[:, [layer.kind == "continuous" for layer in survey.layers]].astype(float)
    if land.size and len(kept) > 2:
        means = np.array([land[column == code].mean(axis=0) for code in codes[kept]]) / (land.std(axis=0) + 1e-12)
        kept = kept[np.linalg.svd(means - means.mean(axis=0), full_matrices=False)[0][:, 0].argsort()]
    steps = [np.flatnonzero(np.isin(column, pair)) for pair in pairwise(codes[kept])]
    return _Path(codes[kept], steps, counts[kept].astype(float))
