"""The ways in which the report's map colours its samples."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from soilnet.core.arrays import Floats, Integers
from soilnet.core.products import Category
from soilnet.core.survey import Survey
from soilnet.core.target import SoilTypes
from soilnet.core.validation import Validation
from soilnet.core.wording import number
from soilnet.outputs.report.charts import BLUE, ORANGE

LOW_TO_HIGH = "#fee391", "#fe9929", "#cc4c02", "#8c2d04", "#3d1402"
UNDER_TO_OVER = "#2166ac", "#7fb5d6", "#e8e8e8", "#f09c78", "#b2182b"


class Colouring(NamedTuple):
    name: str
    title: str
    keys: tuple[Category, ...]
    kinds: Integers
    """Which key each sample has."""


def colourings(survey: Survey, validation: Validation | None) -> list[Colouring]:
    target, observed = survey.target, survey.samples.observed
    if isinstance(target, SoilTypes):
        seen = Colouring("observed", "Samples as observed", _keys(target.labels, target.colours), observed)
    else:
        edges = np.quantile(observed, [0.2, 0.4, 0.6, 0.8])
        seen = _graded("observed", "Samples as observed", observed, edges, LOW_TO_HIGH)
    if validation is None:
        return [seen]
    held = validation.folds.fold >= 0
    if isinstance(target, SoilTypes):
        wrong = validation.predicted.argmax(axis=1) != observed
        tested = Colouring(
            "tested", "Samples when held out", _keys(["Right", "Wrong"], [BLUE, ORANGE]), wrong.astype(int)
        )
    else:
        residuals = observed - validation.predicted[:, 0]
        edges = np.array([-1.5, -0.5, 0.5, 1.5]) * np.sqrt(np.mean(residuals[held] ** 2))
        tested = _graded("residuals", "Observed less predicted", residuals, edges, UNDER_TO_OVER)
    if not held.all():
        keys = (*tested.keys, Category(len(tested.keys), "Never held out", "#ffffff"))
        tested = tested._replace(keys=keys, kinds=np.where(held, tested.kinds, len(tested.keys)))
    return [seen, tested]


def _keys(labels: Iterable[str], colours: Iterable[str]) -> tuple[Category, ...]:
    return tuple(Category(code, *key) for code, key in enumerate(zip(labels, colours, strict=False)))


def _graded(name: str, title: str, values: Floats, edges: Floats, colours: Iterable[str]) -> Colouring:
    edges = np.unique(edges)
    ends = [number(edge) for edge in edges]
    labels = [f"up to {ends[0]}", *map(" to ".join, pairwise(ends)), f"over {ends[-1]}"]
    return Colouring(name, title, _keys(labels, colours), np.searchsorted(edges, values))
