"""The charts of what the network has learned."""

import numpy as np

from soilnet.outputs.report.charts import BLUE, GREY, Axis, Chart, Series
from soilnet.outputs.report.findings import Json

MOST_CHARTS, MOST_TYPES, MOST_CATEGORIES = 9, 4, 6
LETTERS_ACROSS = 42
FLAT = 0.05  # of the height of the strongest curve


def response_charts(curves: list[Json], classes: list[Json]) -> list[Chart]:
    """One chart a covariate, with the soil types that respond to it most."""
    colours = {each["label"]: each["colour"] for each in classes}
    heights = [np.ptp(list(curve["effects"].values()), axis=1).max() for curve in curves]
    telling = [curve for curve, height in zip(curves, heights, strict=True) if height >= FLAT * max(heights)]
    drawn = {curve["layer"]: _responses(curve, colours) for curve in telling[:MOST_CHARTS]}
    # On a scale of its own, a covariate that hardly matters would look as strong as the first.
    effects = [series.y for _, several in drawn.values() for series in several]
    y = Axis.spanning("Effect, in points" if colours else "Effect", 0, *effects, steps=6)
    return [Chart(layer, x, y, series, 330, 230) for layer, (x, series) in drawn.items()]


def _responses(curve: Json, colours: dict[str, str]) -> tuple[Axis, list[Series]]:
    effects = {label: np.array(values, float) * (100 if colours else 1) for label, values in curve["effects"].items()}
    labels = sorted(effects, key=lambda label: -np.ptp(effects[label]))[:MOST_TYPES]
    styles = [(colours[label], label) if colours else (BLUE, "") for label in labels]
    shown = np.array([effects[label] for label in labels])
    if names := curve["names"]:
        kept = np.sort(np.argsort(-np.abs(shown).max(axis=0), kind="stable")[:MOST_CATEGORIES])
        title = (
            "Category" if len(kept) == len(names) else f"The {len(kept)} of {len(names)} categories that matter most"
        )
        x = Axis.named(title, [_shortened(names[index], LETTERS_ACROSS // len(kept)) for index in kept])
        width = 0.8 / len(labels)
        series = [
            Series("bars", np.arange(len(kept)) + (rank + 0.5) * width - 0.4, shown[rank, kept], colour, label, width)
            for rank, (colour, label) in enumerate(styles)
        ]
    else:
        x = Axis.spanning("", curve["values"], steps=4)
        series = [Series("line", curve["values"], values, *style) for values, style in zip(shown, styles, strict=True)]
    return x, [Series("dashed", [x.low, x.high], [0, 0], GREY), *series]


def _shortened(name: str, letters: int) -> str:
    return name if len(name) <= letters else name[: letters - 1] + "…"
