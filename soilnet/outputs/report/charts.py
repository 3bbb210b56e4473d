"""Lays out small charts as SVG paths. A plotting library would take longer to import than the report takes to write."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from soilnet.core.arrays import Floats
from soilnet.core.wording import number

BLUE, ORANGE, GREY = "#1f6f8b", "#c8641e", "#8d949b"
LEFT, RIGHT, TOP, BOTTOM = 58, 16, 10, 42
MOST_DOTS = 5000

Shape = Literal["line", "dashed", "dots", "cloud", "ring", "bars", "whiskers"]


@dataclass(frozen=True)
class Series:
    """Values to draw; None and NaN are left out. Whiskers join the first to the second, the third to the fourth..."""

    shape: Shape
    x: ArrayLike
    y: ArrayLike
    colour: str = BLUE
    label: str = ""
    bar_width: float = 0.8


@dataclass(frozen=True)
class Axis:
    title: str
    low: float
    high: float
    ticks: Sequence[tuple[float, str]]

    @classmethod
    def spanning(
        cls, title: str, *values: ArrayLike, text: Callable[[float], str] | None = None, steps: int = 5
    ) -> "Axis":
        """An axis with round ticks that holds all these values."""
        pooled = np.concatenate([np.ravel(np.asarray(each, float)) for each in values])
        pooled = pooled[np.isfinite(pooled)]
        low, high = (float(pooled.min()), float(pooled.max())) if len(pooled) else (0.0, 1.0)
        step = round_length(2 * (high - low or abs(high) or 1) / steps)
        first = math.floor(low / step + 1e-9)
        ticks = np.arange(first, max(math.ceil(high / step - 1e-9), first + 1) + 1) * step
        return cls(title, ticks[0], ticks[-1], [(tick, text(tick) if text else number(tick, 7)) for tick in ticks])

    @classmethod
    def named(cls, title: str, names: Sequence[str]) -> "Axis":
        """An axis with one name at each of 0, 1, 2..."""
        return cls(title, -0.5, len(names) - 0.5, list(enumerate(names)))

    def place(self, values: ArrayLike, start: float, end: float) -> Floats:
        return start + (np.asarray(values, float) - self.low) * ((end - start) / (self.high - self.low))


@dataclass(frozen=True)
class Chart:
    title: str
    x: Axis
    y: Axis
    series: Sequence[Series]
    width: int = 460
    height: int = 260

    @property
    def frame(self) -> tuple[int, int, int, int]:
        """Left, top, right and bottom of the plotting area."""
        return LEFT, TOP, self.width - RIGHT, self.height - BOTTOM

    def across(self, values: ArrayLike) -> Floats:
        return self.x.place(values, LEFT, self.width - RIGHT)

    def down(self, values: ArrayLike) -> Floats:
        return self.y.place(values, self.height - BOTTOM, TOP)

    def path(self, series: Series) -> str:
        x, y = self.across(series.x), self.down(series.y)
        known = np.isfinite(x + y)
        x, y = x[known], y[known]
        if series.shape in ("dots", "cloud", "ring"):
            return dots(*(values[thinned(len(x))] for values in (x, y)))
        if series.shape == "bars":
            side, floor = self.across(series.bar_width) - self.across(0), self.down(0)
            return "".join(
                f"M{a - side / 2:.1f} {b:.1f}h{side:.1f}V{floor:.1f}h{-side:.1f}z" for a, b in zip(x, y, strict=True)
            )
        stroke = 2 if series.shape == "whiskers" else len(x)
        return "".join(f"{'L' if index % stroke else 'M'}{x[index]:.1f} {y[index]:.1f}" for index in range(len(x)))


def round_length(most: float) -> float:
    """The largest of 1, 2 or 5 times a power of ten that is at most this."""
    power = 10.0 ** math.floor(math.log10(most))
    return max(factor * power for factor in (1, 2, 5) if factor == 1 or factor * power <= most)


def dots(x: Floats, y: Floats) -> str:
    """Strokes of no length, which round caps turn into dots at a fraction of the size of circle elements."""
    return "".join(f"M{a:.1f} {b:.1f}h0" for a, b in zip(x.tolist(), y.tolist(), strict=True))


def thinned(count: int) -> slice:
    """Every so-manyth of these points, so that the page stays small however many samples there are."""
    return slice(None, None, math.ceil(max(count, 1) / MOST_DOTS))
