"""Reading names as people write them, and describing places in messages."""

import re
from collections.abc import Iterable

import pyproj

from soilnet.core.grid import Grid


def words(name: str) -> list[str]:
    """The lower-case words and numbers of a name such as `SoilType_2` or `Easting (m)`."""
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def is_named(name: str, pattern: str) -> bool:
    """Whether a name matches a pattern, once its case, its punctuation and any unit in brackets are dropped."""
    return re.fullmatch(pattern, "".join(words(re.sub(r"[(\[].*", "", name)))) is not None


def natural_order(text: str) -> tuple[list[str], str]:
    """A sort key that ignores case and puts 2 before 10."""
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", text.casefold())], text


def crs_name(crs: object) -> str:
    return "no CRS" if crs is None else pyproj.CRS.from_user_input(crs).name


def extent(bounds: Iterable[float], crs: object) -> str:
    west, south, east, north = bounds
    return f"x {west:.8g} to {east:.8g}, y {south:.8g} to {north:.8g} ({crs_name(crs)})"


def reason_in_brief(reason: str) -> str:
    """Why a sample is dropped, without the value in quotation marks or the particulars in brackets."""
    return re.sub(r"^“.*” is | \(.*", "", reason)


def grid_summary(grid: Grid) -> str:
    return f"{grid.width:,} × {grid.height:,} cells of {grid.cell_size:.4g} m, {crs_name(grid.crs)}"
