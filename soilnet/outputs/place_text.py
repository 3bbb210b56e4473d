"""Why one place got its prediction, as lines for the terminal."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from soilnet.assessment.conformal import conformal_sets
from soilnet.assessment.pushes import Pushes
from soilnet.assessment.sentences import in_units
from soilnet.core.arrays import Floats
from soilnet.core.covariates import Layer
from soilnet.core.target import SoilTypes, Target
from soilnet.core.wording import counted, in_columns, length, listing, number, percent

MOST_TYPES, MOST_LAYERS, TYPES_PUSHED = 10, 10, 3


class Similar(NamedTuple):
    id: str
    observed: float
    """The index of its soil type, or its value."""
    dissimilarity: float
    metres: float


@dataclass(frozen=True)
class Place:
    target: Target
    layers: tuple[Layer, ...]
    row: int
    column: int
    pattern: Floats
    ranks: Floats
    """By layer, the share of the area that has a lower value."""
    pushes: Pushes
    spatial: bool
    set_threshold: float
    dissimilarity: float
    threshold: float
    """The greatest dissimilarity inside the area of applicability."""
    unseen: list[str]
    """The layers whose category here is one that no sample has."""
    similar: list[Similar]
    """Empty for a model that holds no samples."""


def place_lines(place: Place) -> list[str]:
    target = place.target
    prediction = _soil_types(place, target) if isinstance(target, SoilTypes) else _property(place)
    return [*prediction, "", _applicability(place), "", *_similar(place)]


def _soil_types(place: Place, target: SoilTypes) -> list[str]:
    activations = place.pushes.predicted
    order = (-activations).argsort(kind="stable")
    likely = conformal_sets(activations[None], place.set_threshold)[0]
    shown = [k for rank, k in enumerate(order[:MOST_TYPES]) if rank < TYPES_PUSHED or activations[k] >= 0.005]
    pushed = {target.labels[k]: k for k in order[:TYPES_PUSHED]}
    return [
        f"The cell in row {place.row}, column {place.column} is mapped as {target.labels[order[0]]}.",
        f"Its 90% set of likely types is {listing(target.labels[k] for k in order if likely[k])}.",
        "",
        *in_columns([["Soil type", "Activation"], *([target.labels[k], percent(activations[k])] for k in shown)]),
        "",
        "What pushed the activations there, in percentage points:",
        *_pushes(place, pushed, percent, lambda push: f"{100 * push:+z.0f}"),
    ]


def _property(place: Place) -> list[str]:
    value, lower, upper = place.pushes.predicted
    places = max(0, 2 - int(np.floor(np.log10(upper - lower or 1))))
    return [
        f"The cell in row {place.row}, column {place.column} is mapped with {place.target.name} {number(value)} "
        f"(90% interval {number(lower)} to {number(upper)}).",
        "",
        "What pushed the prediction there:",
        *_pushes(place, {place.target.name: 0}, f"{{:z,.{places}f}}".format, f"{{:+z,.{places}f}}".format),
    ]


def _pushes(
    place: Place, outputs: dict[str, int], level: Callable[[float], str], change: Callable[[float], str]
) -> list[str]:
    """From the area's average, through the strongest covariates and the location, to the prediction."""
    found, columns = place.pushes, list(outputs.values())

    def row(title: str, values: Floats, text: Callable[[float], str], facts: Sequence[str] = ("", "")) -> list[str]:
        return [title, *facts, *map(text, values[columns])]

    order = (-np.abs(found.by_layer[:, columns]).max(axis=1)).argsort(kind="stable")
    rows = [["", "Value", "Percentile", *outputs], row("Average of the area", found.start, level)]
    named, others = np.split(order, [MOST_LAYERS if len(order) > MOST_LAYERS + 1 else len(order)])
    rows += [row(place.layers[i].name, found.by_layer[i], change, _facts(place, i)) for i in named]
    if len(others):
        rows.append(row(counted(len(others), "other covariate"), found.by_layer[others].sum(axis=0), change))
    if place.spatial:
        rows.append(row("Location and nearby samples", found.location, change))
    return in_columns([*rows, row("Here", found.predicted, level)])


def _facts(place: Place, index: int) -> tuple[str, str]:
    layer, value = place.layers[index], place.pattern[index]
    text = in_units(layer, value, 0) if layer.kind == "categorical" else number(value, 4)
    return text, f"{100 * place.ranks[index]:.0f}" if layer.kind == "continuous" else ""


def _applicability(place: Place) -> str:
    figures = f"dissimilarity {place.dissimilarity:.2f}; the limit is {place.threshold:.2f}"
    if place.unseen:
        figures = f"none has its category of {listing(place.unseen)}"
    elif place.dissimilarity <= place.threshold:
        return f"This land resembles the samples ({figures})."
    return f"This land is unlike any sample ({figures}): treat the prediction as a guess."


def _similar(place: Place) -> list[str]:
    if not place.similar:
        return ["The model holds no samples, so the most similar cannot be listed."]
    target = place.target
    rows = [
        [
            each.id,
            target.labels[int(each.observed)] if isinstance(target, SoilTypes) else number(each.observed),
            f"{each.dissimilarity:.2f}",
            length(each.metres),
        ]
        for each in place.similar
    ]
    return in_columns([["Most similar samples", target.name, "Dissimilarity", "Distance"], *rows])
