"""Open a DEM, and learn the unit of its elevations."""

from pathlib import Path

import numpy as np
import pyproj

from soilnet.core.covariates import Layer
from soilnet.core.errors import UsageError
from soilnet.core.journal import Journal
from soilnet.core.options import CovariateOptions
from soilnet.core.wording import listing
from soilnet.inputs.finding import find_bands
from soilnet.inputs.stack import Stack, open_stack_for
from soilnet.rasters.handles import Handles
from soilnet.terrain.settings import VERTICAL_UNITS

SPELLINGS = {
    "m": ("m", "metre", "metres", "meter", "meters"),
    "ft": ("ft", "foot", "feet", "international foot"),
    "us-ft": ("us-ft", "ftus", "foot_us", "us survey foot", "us survey feet"),
    "dm": ("dm", "decimetre", "decimeter"),
    "cm": ("cm", "centimetre", "centimeter"),
}


def open_dem(path: Path, band: str | None, options: CovariateOptions, journal: Journal) -> Stack:
    names = list(find_bands(path, (), Handles(), Journal()).bands)
    if band not in names and (band is not None or len(names) > 1):
        raise UsageError(f"Say which layer of {path} is the elevation, with --band: {listing(names, 30)}.")
    return open_stack_for((Layer(band or names[0]),), path, options, journal)


def metres_per_elevation(dem: Stack, given: str | None, journal: Journal) -> float:
    """From the unit that is given, or that the file states, or else that of its grid."""
    known = given or _stated_unit(dem)
    unit = known or _grid_unit(dem)
    if known is None and unit != "m":
        journal.warn(
            "covariates",
            f"The DEM's grid is in {unit} and its elevations have no stated unit, so they are taken for {unit} too. "
            "If they are metres, give --vertical-unit m.",
        )
    elif given is None and unit == "m":
        journal.note("covariates", "Elevations are taken for metres; --vertical-unit says otherwise.")
    else:
        journal.note("covariates", f"Elevations are in {unit}. Every layer is written in metres.")
    return VERTICAL_UNITS[unit]


def _stated_unit(dem: Stack) -> str | None:
    band = dem.probes[0].band
    with dem.handles.borrow(band.address) as dataset:
        stated = [dataset.units[band.index - 1] or ""]
    if band.grid.crs is not None:
        stated += [axis.unit_name for axis in pyproj.CRS(band.grid.crs.to_wkt()).axis_info if axis.direction == "up"]
    return next((unit for text in stated for unit, words in SPELLINGS.items() if text.lower() in words), None)


def _grid_unit(dem: Stack) -> str:
    crs = dem.probes[0].band.grid.crs
    metres = crs.linear_units_factor[1] if crs is not None and crs.is_projected else 1.0
    if np.isclose(metres, VERTICAL_UNITS["ft"], rtol=1e-3):
        return "us-ft" if np.isclose(metres, VERTICAL_UNITS["us-ft"], rtol=1e-7, atol=0) else "ft"
    return "m"
