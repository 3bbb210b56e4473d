"""What to derive from a DEM. Imports nothing heavy, so that `--help` is quick."""

from dataclasses import dataclass

from soilnet.core.errors import UsageError

TITLES = {
    "elevation": "Elevation (m)",
    "slope": "Slope (degrees)",
    "northness": "Northness",
    "eastness": "Eastness",
    "plan_curvature": "Plan curvature (1/m)",
    "profile_curvature": "Profile curvature (1/m)",
    "tpi_small": "Topographic position, small scale (m)",
    "tpi_medium": "Topographic position, medium scale (m)",
    "tpi_large": "Topographic position, large scale (m)",
    "ruggedness": "Ruggedness (m)",
    "wetness_index": "Topographic wetness index",
    "height_above_drainage": "Height above drainage (m)",
    "aspect": "Aspect (degrees)",
}
POSITION_RADII = {"tpi_small": 3, "tpi_medium": 10, "tpi_large": 30}
FLOW_LAYERS = ("wetness_index", "height_above_drainage")
FLOW_LIMIT = 100_000_000
"""The most cells that flow is routed over."""
VERTICAL_UNITS = {"m": 1.0, "ft": 0.3048, "us-ft": 1200 / 3937, "dm": 0.1, "cm": 0.01}


@dataclass(frozen=True)
class TerrainSettings:
    only: tuple[str, ...] = ()
    """By default every layer but aspect, which northness and eastness stand for."""
    no_flow: bool = False
    band: str | None = None
    """The layer that holds the elevations, in a file of several."""
    vertical_unit: str | None = None
    """By default the one that the DEM states, or else that of its grid."""
    drainage_area: float | None = None
    """Hectares at which a channel begins; by default chosen to suit the grid."""

    def __post_init__(self) -> None:
        if unknown := sorted(set(self.only) - set(TITLES)):
            raise UsageError(f"No terrain layer is called {unknown[0]}. Choose from: {', '.join(TITLES)}.")
        if self.vertical_unit not in (None, *VERTICAL_UNITS):
            raise UsageError(f"The vertical unit must be one of {', '.join(VERTICAL_UNITS)}: {self.vertical_unit}.")
        if self.no_flow and set(self.only) & set(FLOW_LAYERS):
            raise UsageError("--only names a layer that needs flow routing. Leave out that layer, or --no-flow.")

    @property
    def layers(self) -> tuple[str, ...]:
        wanted = self.only or set(TITLES) - {"aspect", *(FLOW_LAYERS if self.no_flow else ())}
        return tuple(name for name in TITLES if name in wanted)
