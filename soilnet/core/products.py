"""The rasters that a job writes, and what a finished map adds up to."""

from dataclasses import dataclass

from soilnet.core.arrays import Floats


@dataclass(frozen=True)
class Category:
    code: int
    label: str
    colour: str
    opacity: float = 1.0


@dataclass(frozen=True)
class Ramp:
    """Colours at even steps between two values, in the raster's scaled units."""

    low: float
    high: float
    colours: tuple[str, ...]


@dataclass(frozen=True)
class Product:
    """One single-band raster of a result."""

    path: str
    """Relative to the result folder, with forward slashes."""
    title: str
    dtype: str
    nodata: float
    style: Ramp | tuple[Category, ...]
    scale: float = 1.0
    """A stored value times this is the real one."""


@dataclass(frozen=True)
class MapSummary:
    """Totals over every scored cell. Areas are in square metres."""

    cells: int
    area: float
    outside_area: float
    """Outside the area of applicability."""
    unseen_areas: dict[str, float]
    """By categorical layer, the area on categories that no sample falls on."""
    mapped_areas: Floats | None = None
    """By soil type, the area where it has the largest activation."""
    expected_areas: Floats | None = None
    """By soil type, the area weighted by its share of the activations."""
    mean: float | None = None
    """The mean of a predicted property."""
