"""Samples joined to their covariates: all that training needs."""

from dataclasses import dataclass, fields
from typing import TYPE_CHECKING

from soilnet.core.arrays import Array, Floats, Integers
from soilnet.core.covariates import Layer
from soilnet.core.grid import Grid
from soilnet.core.plane import Plane
from soilnet.core.target import Target

if TYPE_CHECKING:
    from geopandas import GeoDataFrame


@dataclass(frozen=True)
class Samples:
    """Usable samples, sorted by cell and then observation, so that nothing depends on the order of the file."""

    patterns: Floats
    """Float32 (sample, layer): the covariates of each sample's cell."""
    observed: Array
    """The index of each sample's soil type, or the value of its property."""
    positions: Floats
    """(sample, 2): its cell's centre in the survey's plane, in metres."""
    places: Integers
    """Equal for samples in one cell."""
    groups: Integers
    """Equal for samples that must share a fold: those of one place, one polygon or one value of a group column."""
    records: Integers
    """The position of each sample's row in the survey's table."""

    def __len__(self) -> int:
        return len(self.observed)

    def take(self, chosen: Array) -> "Samples":
        return Samples(*(getattr(self, column.name)[chosen] for column in fields(self)))


@dataclass(frozen=True)
class Area:
    """Some thousands of mappable cells, spread evenly and shuffled, that stand for the whole map."""

    patterns: Floats
    positions: Floats
    rows: Integers
    columns: Integers
    cells: int
    """How many cells can be mapped: exact on a small grid, estimated on a large one."""


@dataclass(frozen=True)
class Survey:
    """A target observed at samples, and the area that it is to be mapped over."""

    grid: Grid
    plane: Plane
    layers: tuple[Layer, ...]
    target: Target
    samples: Samples
    area: Area
    table: "GeoDataFrame"
    """One row for each sample as given, dropped ones too, and for each cell drawn from a polygon. Its columns are
    `id`, `observed` (the label or value), `used`, `reason` (why not, else empty) and points in the grid's CRS."""
    from_polygons: bool = False
