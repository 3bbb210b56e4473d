"""What a covariate is, and what any stack of them offers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, Protocol

from rasterio.windows import Window

from soilnet.core.arrays import Floats
from soilnet.core.grid import Grid

Kind = Literal["continuous", "categorical", "circular"]
FLAT = -1
"""The aspect that ArcGIS gives to flat ground, which faces nowhere."""


@dataclass(frozen=True)
class Layer:
    """One covariate. A categorical layer holds its own codes, and a circular one degrees."""

    name: str
    kind: Kind = "continuous"
    category_names: Mapping[int, str] = field(default_factory=dict, hash=False)
    doubtful: bool = False
    """Its values leave its kind open, so it is resampled by nearest."""


class Covariates(Protocol):
    """Layers on one grid. An implementation is safe to read from many threads, and can be pickled."""

    @property
    def grid(self) -> Grid: ...

    @property
    def layers(self) -> tuple[Layer, ...]: ...

    def read(self, window: Window) -> Floats:
        """Float32 (layer, row, column), NaN where missing. A cell's values do not depend on the window."""
        ...
