"""Find the layers among a Dataset's variables, and read what their attributes say of them."""

import json
import re
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

import numpy as np
import xarray as xr

from soilnet.api.axes import Axes
from soilnet.core.covariates import Kind, Layer
from soilnet.core.errors import DataError
from soilnet.core.journal import Journal
from soilnet.core.wording import listing
from soilnet.inputs.wording import natural_order
from soilnet.rasters.bands import Band

AS_OPENED = "as_opened_by_soilnet"
"""A key of a variable's encoding, which xarray keeps through selection and drops in arithmetic."""
FILL_ATTRIBUTES = ("_FillValue", "missing_value", "fill_value", "nodata")
BY_BAND = {"long_name": "long_name", "scales": "scale_factor", "offsets": "add_offset", "nodatavals": "nodata"}
UNNAMED = "band_data"
"""What rioxarray calls a file's bands."""
TILE = 512


@dataclass(frozen=True, eq=False)
class Sheet:
    """One layer of a Dataset, turned north up. Its two dimensions are in their own order."""

    name: str
    cells: xr.Variable
    band: Band

    @property
    def as_opened(self) -> bool:
        return bool(self.cells.encoding.get(AS_OPENED))

    @property
    def stated(self) -> Layer | None:
        """The layer as its attributes have it. A variable that is computed from another inherits those, falsely."""
        attrs = self.cells.attrs
        if not self.as_opened and "kind" in attrs and str(attrs.get("long_name", self.name)) != self.name:
            return None
        names = {int(code): name for code, name in json.loads(attrs.get("category_names", "{}")).items()}
        flags = zip(np.ravel(attrs.get("flag_values", [])), str(attrs.get("flag_meanings", "")).split(), strict=False)
        names = names or {int(code): name for code, name in flags}
        kind: Any = attrs.get("kind", "categorical" if len(names) > 1 else None)
        return Layer(self.name, kind, names, bool(attrs.get("doubtful"))) if kind in get_args(Kind) else None


def attributes_of(layer: Layer) -> dict[str, Any]:
    """Plain text and numbers, which any file format can keep."""
    attrs: dict[str, Any] = {"long_name": layer.name, "kind": layer.kind}
    if layer.category_names:
        attrs["category_names"] = json.dumps(dict(layer.category_names), ensure_ascii=False)
    return attrs | ({"doubtful": 1} if layer.doubtful else {})


def find_sheets(dataset: xr.Dataset, axes: Axes, journal: Journal) -> dict[str, Sheet]:
    """Every grid of numbers, in the order of their names, as for a folder."""
    sheets: dict[str, Sheet] = {}
    unfit, grid = [], axes.grid
    for variable, array in dataset.data_vars.items():
        if not set(axes.dims) <= set(array.dims):
            continue
        array = array.squeeze([dim for dim in array.dims if dim not in axes.dims and array.sizes[dim] == 1])
        if array.ndim > 3 or array.dtype.kind not in "biuf":
            unfit.append(variable)
            continue
        for name, cells in _named_layers(array, axes.dims):
            if name in sheets:
                raise DataError(f"Two layers of the Dataset would be named {name}. Rename one of them.")
            layout = str(cells.dtype), _block_shape(cells, axes.dims)
            band = Band(Path(str(variable)), name, len(sheets), grid, *layout, **_decoding(cells))
            sheets[name] = Sheet(name, cells.isel(axes.turn), band)
    if unfit:
        journal.warn("covariates", f"Left out, being no numbers or having over three dimensions: {listing(unfit)}.")
    if not sheets:
        raise DataError(f"The Dataset has no variable of numbers along {listing(axes.dims)}.")
    return {name: sheets[name] for name in sorted(sheets, key=natural_order)}


def _named_layers(array: xr.DataArray, dims: tuple[Hashable, Hashable]) -> Iterator[tuple[str, xr.Variable]]:
    """Bands that rioxarray has read take the names that the command line would give them."""
    name, titles = str(array.name), array.attrs.get("long_name")
    if name == UNNAMED and "source" in array.encoding:
        name = Path(array.encoding["source"]).stem
    if array.ndim == 2:
        if isinstance(titles, str) and re.fullmatch(r"band_\d+", name):
            name = titles
        yield name, _of_band(array.variable, array["band"].values[()] if "band" in array.coords else None)
        return
    (dim,) = set(array.dims) - set(dims)
    for index, label in enumerate(array[dim].values):
        cells = _of_band(array.variable.isel({dim: index}), label)
        if isinstance(label, str) and array.name == UNNAMED:
            yield str(label), cells
        else:
            described = isinstance(titles, tuple | list) and cells.attrs["long_name"]
            yield described or f"{name}_{label}", cells


def _of_band(cells: xr.Variable, number: Any) -> xr.Variable:
    """Where bands differ, rioxarray lists an attribute for all those of the file, also after some are selected."""
    cells = cells.copy(deep=False)
    for listed, own in BY_BAND.items():
        if isinstance(values := cells.attrs.get(listed), tuple | list):
            known = isinstance(number, np.integer) and 0 < number <= len(values)
            del cells.attrs[listed]
            cells.attrs[own] = values[number - 1] if known else None
    return cells


def _decoding(cells: xr.Variable) -> dict[str, Any]:
    """xarray moves these attributes to the encoding once it has applied them."""
    attrs = cells.attrs
    tagged = [fill for key in FILL_ATTRIBUTES for fill in np.ravel(attrs.get(key, ())) if fill is not None]
    return {
        "fills": tuple(map(float, tagged)),
        "scale": float(attrs.get("scale_factor") or 1),
        "offset": float(attrs.get("add_offset") or 0),
    }


def _block_shape(cells: xr.Variable, dims: tuple[Hashable, Hashable]) -> tuple[int, int]:
    """The cells that are read as cheaply together as one by one."""
    preferred = cells.encoding.get("preferred_chunks", {})
    height, width = (max(cells.chunksizes[dim]) if cells.chunks else preferred.get(dim, TILE) for dim in dims)
    return int(np.max(height)), int(np.max(width))
