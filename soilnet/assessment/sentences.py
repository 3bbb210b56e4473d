"""Where each soil type is mapped, and what it is confused with, in words."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from soilnet.assessment.accuracy import confusion_matrix
from soilnet.assessment.importance import Importance, responses
from soilnet.core.arrays import Flags, Floats, Integers
from soilnet.core.covariates import Layer
from soilnet.core.survey import Survey
from soilnet.core.target import SoilTypes
from soilnet.core.validation import Predictor, Validation
from soilnet.core.wording import counted, listing

MOSTLY = 0.8
TAILS = np.array([0.01, 0.05, (1 - MOSTLY) / 2])  # the shares of a type's cells that an end of its range may cut off
FEWEST_CELLS = 8
LEAST_CONTRAST = 0.2
LEAST_IMPORTANCE = 0.05
CANDIDATES, CONDITIONS, CATEGORIES = 6, 3, 4


@dataclass(frozen=True)
class Sentence:
    label: str
    text: str


def sentences(survey: Survey, validation: Validation, predictor: Predictor, importance: Importance) -> list[Sentence]:
    """One for each soil type, or for a property's highest and lowest fifth."""
    target, shares = survey.target, importance.shares_by_class
    mapped = responses(predictor.predict(survey.area.patterns, survey.area.positions), target)
    if not isinstance(target, SoilTypes):
        return _about_property(survey, mapped[:, 0], shares[0])
    held_out = validation.folds.fold >= 0
    predicted, observed = validation.predicted[held_out].argmax(axis=1), survey.samples.observed[held_out]
    matrix, hardened = confusion_matrix(predicted, observed, len(target.labels)), mapped.argmax(axis=1)
    return [
        Sentence(
            label, f"{label} is {_where(survey, hardened == k, shares[k])} {_confusions(matrix, k, target.labels)}"
        )
        for k, label in enumerate(target.labels)
    ]


def in_units(layer: Layer, value: float, spread: float) -> str:
    """A covariate's value as a reader wants it: a category by name, a number to a few hundredths of its spread."""
    if layer.kind == "categorical":
        return layer.category_names.get(int(value), str(int(value)))
    return _rounded(value, spread)


def _rounded(value: float, spread: float) -> str:
    decimals = 1 - int(np.floor(np.log10(spread or abs(value) or 1)))
    return f"{round(float(value), decimals) + 0:,.{max(decimals, 0)}f}"


def _about_property(survey: Survey, mapped: Floats, shares: Floats) -> list[Sentence]:
    low, high = np.quantile(mapped, [0.2, 0.8])
    fifths = ("highest", "above", high, mapped >= high), ("lowest", "below", low, mapped <= low)
    return [
        Sentence(
            name,
            f"The {name} fifth of {survey.target.name}, {side} {_rounded(limit, high - low)}, is "
            + _where(survey, cells, shares),
        )
        for name, side, limit, cells in fifths
    ]


def _where(survey: Survey, cells: Flags, shares: Floats) -> str:
    """Names the covariates that the network draws on for these cells, where they also set them apart on the map."""
    if cells.sum() < FEWEST_CELLS:
        return "mapped on too little of the area, if any, to say where."
    conditions = []
    for index in (-shares[:-1]).argsort(kind="stable")[:CANDIDATES]:
        layer, column = survey.layers[index], survey.area.patterns[:, index]
        text, holds = {"categorical": _categories, "circular": _arc}.get(layer.kind, _range)(layer, column, cells)
        if _contrast(holds, cells) >= LEAST_CONTRAST and shares[index] >= LEAST_IMPORTANCE * shares[:-1].max():
            conditions.append(f"{layer.name} is {text}")
    where = f"mostly where {listing(conditions[:CONDITIONS])}" if conditions else "in no one kind of land"
    location = ", though location counts for more than the covariates" if shares[-1] > 0.5 else ""
    return f"mapped {where}{location}."


def _contrast(holds: Flags, cells: Flags) -> float:
    """How much more often a condition holds in these cells than in the others."""
    own, inside = np.count_nonzero(cells), np.count_nonzero(holds & cells)
    return 0.0 if own == len(cells) else inside / own - (np.count_nonzero(holds) - inside) / (len(cells) - own)


def _range(layer: Layer, column: Floats, cells: Flags) -> tuple[str, Flags]:
    """The range that best sets the cells apart. It is left open at an end beyond which there is little land."""
    lows, highs = np.quantile(column[cells], [TAILS, 1 - TAILS])
    bottom, top = np.quantile(column, [0.05, 0.95])
    low = max(lows, key=lambda end: _contrast(column >= end, cells))
    high = max(highs, key=lambda end: _contrast(column <= end, cells))
    first, last = (in_units(layer, end, float(top - bottom or np.ptp(column))) for end in (low, high))
    if high >= top:
        return f"at least {first}", column >= low
    if low <= bottom:
        return f"at most {last}", column <= high
    return first if first == last else f"{first} to {last}", (column >= low) & (column <= high)


def _arc(layer: Layer, column: Floats, cells: Flags) -> tuple[str, Flags]:
    middle = np.angle(np.exp(1j * np.radians(column[cells])).mean(), deg=True)
    turns = (column - middle + 180) % 360 - 180
    low, high = np.quantile(turns[cells], [TAILS[-1], 1 - TAILS[-1]])
    return f"{(middle + low) % 360:.0f}° clockwise to {(middle + high) % 360:.0f}°", (turns >= low) & (turns <= high)


def _categories(layer: Layer, column: Floats, cells: Flags) -> tuple[str, Flags]:
    codes, counts = np.unique(column[cells], return_counts=True)
    order = (-counts).argsort(kind="stable")
    needed = codes[order][: np.searchsorted(counts[order].cumsum(), MOSTLY * cells.sum()) + 1]
    names = [in_units(layer, code, 0) for code in (needed if len(needed) > CATEGORIES else np.sort(needed))]
    if len(names) > CATEGORIES:
        names[CATEGORIES - 1 :] = [f"one of {len(names) - CATEGORIES + 1} others"]
    return " or ".join(names), np.isin(column, needed)


def _confusions(matrix: Integers, own: int, labels: Sequence[str]) -> str:
    """Counts mistakes in both directions."""
    mistakes = matrix[own] + matrix[:, own]
    if not mistakes.any():
        return "No sample of it was held out."
    mistakes[own] = 0
    rivals = [rival for rival in (-mistakes).argsort(kind="stable")[:2] if mistakes[rival]]
    if not rivals:
        return "In validation it was never confused with another type."
    named = listing(f"{labels[rival]} ({counted(mistakes[rival], 'sample')})" for rival in rivals)
    return f"It is confused most with {named}."
