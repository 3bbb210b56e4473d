"""Say what sets a site or a zone apart from the rest of the area."""

import numpy as np
import pandas as pd

from soilnet.core.arrays import Flags, Floats, Integers
from soilnet.core.covariates import Layer
from soilnet.core.target import SoilTypes, Target
from soilnet.core.wording import length, number, percent
from soilnet.sampling.infill import Knowledge

TRAITS = 3
COMPASS = ("north", "east", "south", "west")


def typical(layer: Layer, values: Floats) -> float | str:
    """The median, the mean direction, or the name of the commonest category."""
    if layer.kind == "categorical":
        code = int(pd.Series(values).mode()[0])
        return layer.category_names.get(code, str(code))
    if layer.kind == "circular":
        return float(np.angle(np.exp(1j * np.radians(values)).sum(), deg=True) % 360)
    return float(np.median(values))


def zone_traits(layers: tuple[Layer, ...], patterns: Floats, members: Flags) -> list[str]:
    """For each row of `members`, such as "high slope, geology = Shale, low wetness"."""
    ranks = _ranks(patterns)
    return [_traits(layers, patterns, patterns[cells], ranks[cells].mean(axis=0)) for cells in members]


def site_traits(layers: tuple[Layer, ...], patterns: Floats, sites: Integers) -> list[str]:
    ranks = _ranks(patterns)
    return [_traits(layers, patterns, patterns[[site]], ranks[site]) for site in sites]


def site_doubts(target: Target, knowledge: Knowledge, site: int) -> str:
    """Such as "Gleysol (41%) or Podzol (35%); unlike any sample; 620 m from the nearest sample"."""
    row, distance = knowledge.predicted[site], knowledge.distances[site]
    if isinstance(target, SoilTypes):
        parts = [" or ".join(f"{target.labels[at]} ({percent(row[at])})" for at in np.argsort(-row)[:2])]
    else:
        parts = [f"{target.name} from {number(row[1])} to {number(row[2])}"]
    if not knowledge.inside[site]:
        parts.append("unlike any sample")
    if np.isfinite(distance):
        parts.append(f"{length(distance)} from the nearest sample")
    return "; ".join(parts)


def _ranks(patterns: Floats) -> Floats:
    """From -1 for the lowest value of a layer to 1 for the highest."""
    return (2 * pd.DataFrame(patterns).rank().to_numpy() - 1) / len(patterns) - 1


def _traits(layers: tuple[Layer, ...], patterns: Floats, own: Floats, ranks: Floats) -> str:
    found = sorted(map(_trait, layers, patterns.T, own.T, ranks), reverse=True)
    return ", ".join(text for strength, text in found[:TRAITS] if strength > 0.25) or "middling covariates"


def _trait(layer: Layer, everywhere: Floats, own: Floats, rank: float) -> tuple[float, str]:
    """How far, from 0 to 1, these cells stand out in a layer, and the words for it."""
    if layer.kind == "continuous":
        return abs(rank), f"{'very ' if abs(rank) > 0.8 else ''}{'high' if rank > 0 else 'low'} {layer.name}"
    if layer.kind == "circular":
        everywhere, own = (np.round(degrees / 90) % 4 for degrees in (everywhere, own))
    codes, counts = np.unique(own, return_counts=True)
    code = int(codes[counts.argmax()])
    name = COMPASS[code] if layer.kind == "circular" else layer.category_names.get(code, code)
    return counts.max() / len(own) - np.mean(everywhere == code), f"{layer.name} = {name}"
