"""The charts of a report."""

from itertools import pairwise

import numpy as np

from soilnet.assessment.intervals import wilson_interval
from soilnet.core.arrays import Floats
from soilnet.core.wording import number, percent
from soilnet.outputs.report.charts import BLUE, GREY, ORANGE, Axis, Chart, Series, Shape
from soilnet.outputs.report.findings import Json

FEWEST_IN_BAND = 5
MOST_CURVES, MOST_STEPS = 10, 200


def distance_charts(validation: Json) -> list[Chart]:
    """Held-out results by distance from the nearest sample, and how much of the map lies at each distance."""
    bands = validation["by_distance"]
    axis, samples = _distance_axis(bands["starts"]), np.array(bands["samples"])
    x, tested = np.arange(len(samples)), samples / samples.sum()
    shares = [
        Series("bars", x - 0.2, bands["map_shares"], ORANGE, "The map’s cells", 0.38),
        Series("bars", x + 0.2, tested, BLUE, "Held-out samples", 0.38),
    ]
    classes = "accuracy" in bands
    results = np.where(samples >= FEWEST_IN_BAND, np.array(bands["accuracy" if classes else "rmse"], float), np.nan)
    guess = validation["guess"]["overall_accuracy" if classes else "rmse"]
    series = [
        Series("dashed", [axis.low, axis.high], [guess, guess], GREY, "Guessing, overall"),
        Series("line", x, results, label=f"Held out (bands of {FEWEST_IN_BAND} samples or more)"),
        Series("dots", x, results),
    ]
    y = Axis.spanning("Predicted rightly" if classes else "RMSE", 0, guess, results, text=percent if classes else None)
    return [
        Chart("Near samples and far from them", axis, y, series),
        Chart(
            "The distances that the map must bridge", axis, _share_axis("Share", bands["map_shares"], tested), shares
        ),
    ]


def _distance_axis(starts: list[float]) -> Axis:
    unit, size = ("km", 1000) if starts[-1] >= 5000 else ("m", 1)
    edges = [number(start / size) for start in starts]
    names = [*map("–".join, pairwise(edges)), f"over {edges[-1]}"]
    return Axis.named(f"Distance from the nearest sample ({unit})", names)


def _share_axis(title: str, *shares: Floats | float) -> Axis:
    return Axis.spanning(title, 0, *shares, text=percent)


def reliability_chart(reliability: Json) -> Chart:
    stated, right = reliability["stated"], reliability["right"]
    intervals = [wilson_interval(*band) for band in zip(right, reliability["samples"], strict=True)]
    series = [
        Series("dashed", [0, 1], [0, 1], GREY, "Perfectly reliable"),
        Series("whiskers", np.repeat(stated, 2), np.ravel(intervals)),
        Series("dots", stated, right, label="Held-out samples, with 95% intervals"),
    ]
    x, y = _share_axis("Stated chance of the mapped type", 1), _share_axis("How often it was right", 1)
    return Chart("Reliability", x, y, series, height=300)


def residual_charts(predicted: Floats, observed: Floats) -> list[Chart]:
    """Observed against predicted, residuals against predicted, and the residuals' histogram."""
    residuals = observed - predicted
    counts, edges = np.histogram(residuals, int(np.clip(np.sqrt(len(residuals)), 5, 40)))
    both, along = Axis.spanning("Observed", observed, predicted), Axis.spanning("Predicted", predicted)
    across, ends = Axis("Predicted", both.low, both.high, both.ticks), [both.low, both.high]
    residual = Axis.spanning("Observed less predicted", 0, edges)
    shape: Shape = "cloud" if len(residuals) > 300 else "dots"
    pairs = [Series(shape, predicted, observed), Series("dashed", ends, ends, GREY)]
    scatter = [Series(shape, predicted, residuals), Series("dashed", [along.low, along.high], [0, 0], GREY)]
    bars = [Series("bars", (edges[:-1] + edges[1:]) / 2, counts, bar_width=0.9 * (edges[1] - edges[0]))]
    return [
        Chart("Observed against predicted", across, both, pairs, 330, 280),
        Chart("Residuals against predictions", along, residual, scatter, 330, 280),
        Chart("Histogram of residuals", residual, Axis.spanning("Samples", 0, 5, counts), bars, 330, 280),
    ]


def learning_chart(curves: list[Json]) -> Chart:
    """One pair of lines a member of the committee."""
    series = []
    for member, curve in enumerate(curves[:MOST_CURVES]):
        kept = slice(None, None, len(curve["steps"]) // MOST_STEPS + 1)
        for key, colour, label in (("training", ORANGE, "Training"), ("held_out", BLUE, "Held out")):
            if curve.get(key):
                series.append(Series("line", curve["steps"][kept], curve[key][kept], colour, "" if member else label))
    x, y = Axis.spanning("Step", 0, *(s.x for s in series)), Axis.spanning("Error", 0, *(s.y for s in series))
    return Chart("Learning curves", x, y, series)


def search_charts(search: Json, classes: bool) -> list[Chart]:
    """Training error and the held-out score against hidden size, with the choice ringed."""
    sizes = search["sizes"]
    names = [",".join(map(str, np.ravel(size))) for size in sizes]
    step = len(names) // 12 + 1
    axis = Axis.named("Hidden units", [name if index % step == 0 else "" for index, name in enumerate(names)])
    x, chosen = np.arange(len(sizes)), sizes.index(search["chosen"])

    def marked(values: Floats, colour: str) -> list[Series]:
        ring = Series("ring", [chosen], [values[chosen]], GREY, f"Chosen: {names[chosen]}")
        return [ring, Series("line", x, values, colour), Series("dots", x, values, colour)]

    training, held_out, error = (
        np.array(search[key], float) for key in ("training_error", "held_out", "standard_error")
    )
    ends = np.column_stack([held_out - error, held_out + error]).ravel()
    title = "Held-out accuracy" if classes else "Held-out score"
    y = Axis.spanning(title, held_out, ends, text=(lambda share: f"{number(100 * share)}%") if classes else None)
    whiskers = Series("whiskers", np.repeat(x, 2), ends, label="One standard error either way")
    return [
        Chart("Training error by size", axis, Axis.spanning("Training error", training), marked(training, ORANGE)),
        Chart(f"{title} by size", axis, y, [*marked(held_out, BLUE), whiskers]),
    ]
