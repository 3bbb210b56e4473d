"""Rasters in files as a lazy Dataset, read and aligned as the command line does it."""

from dataclasses import replace
from typing import Any
from uuid import uuid4

import numpy as np
import xarray as xr
from rasterio.windows import Window
from xarray.backends import BackendArray, BackendEntrypoint
from xarray.core import indexing

from soilnet.api.axes import GRID_MAPPING, coordinates_of
from soilnet.api.calls import AnyPath, existing, logging_journal, sort_keywords
from soilnet.api.variables import AS_OPENED, attributes_of
from soilnet.core.arrays import Floats
from soilnet.core.errors import DataError
from soilnet.core.options import CovariateOptions
from soilnet.inputs.stack import Stack, open_stack

Chunks = int | str | dict[str, Any] | None


def open_covariates(source: AnyPath, *, chunks: Chunks = None, **options: Any) -> xr.Dataset:
    """Open a folder of rasters, or one multi-band file, as a Dataset with a float32 variable a layer.

    Cells are read, and aligned to one grid, only when they are needed. Missing ones are NaN.

    Parameters
    ----------
    chunks
        Makes the variables Dask arrays, as `Dataset.chunk` does. Give "auto" if the map will not fit in memory.
    **options
        `categorical`, `continuous`, `exclude`, `like`, `resolution` and `mask`, as on the command line.

    Examples
    --------
    >>> import soilnet
    >>> covariates = soilnet.open_covariates("data/covariates", exclude=["ndvi", "potassium"], resolution=50)
    >>> list(covariates)
    ['elevation', 'geology', 'northness', 'rainfall', 'slope', 'wetness']
    >>> covariates.geology.kind, covariates.geology.shape, covariates.rio.crs.to_epsg()
    ('categorical', (80, 80), 3035)
    """
    (reading,), journal = sort_keywords(options, CovariateOptions), logging_journal()
    dataset = as_dataset(open_stack(existing(source), reading, journal), chunks)
    dataset.attrs["history"] = "\n".join(notice.text for notice in journal.notices)
    return dataset


def as_dataset(stack: Stack, chunks: Chunks = None) -> xr.Dataset:
    """Closing the Dataset closes the stack's files."""
    stack.close()
    dataset = xr.open_dataset(stack, engine=_StackBackend)  # type: ignore[arg-type]
    if chunks == "auto":
        # Dask would size a chunk as if each layer were alone, but a cell is scored from all of them.
        chunks = dict(zip("yx", stack.tile_shape, strict=True))
    if chunks is not None:
        dataset = dataset.chunk(chunks, token=uuid4().hex)
    dataset.set_close(stack.close)
    return dataset


class _StackBackend(BackendEntrypoint):
    def open_dataset(self, filename_or_obj: Any, *, drop_variables: Any = None) -> xr.Dataset:
        stack: Stack = filename_or_obj
        coords = coordinates_of(stack.grid)
        encoding = {
            "grid_mapping": GRID_MAPPING,
            "_FillValue": np.nan,
            "preferred_chunks": dict(zip("yx", stack.tile_shape, strict=True)),
            AS_OPENED: True,
        }
        variables = {}
        for probe in stack.probes:
            if (name := probe.layer.name) in coords:
                raise DataError(
                    f"The layer {name} ({probe.band.path}) has the name of a Dataset's coordinate. "
                    "Rename it, or leave it out with exclude."
                )
            cells = indexing.LazilyIndexedArray(_LayerArray(replace(stack, probes=(probe,))))
            variables[name] = xr.Variable(("y", "x"), cells, attributes_of(probe.layer), dict(encoding))
        return xr.Dataset(variables, coords)


class _LayerArray(BackendArray):
    def __init__(self, stack: Stack) -> None:
        self.stack, self.shape, self.dtype = stack, stack.grid.shape, np.dtype(np.float32)

    def __getitem__(self, key: indexing.ExplicitIndexer) -> Floats:
        return indexing.explicit_indexing_adapter(key, self.shape, indexing.IndexingSupport.BASIC, self._read)

    def _read(self, key: tuple[int | slice, int | slice]) -> Floats:
        """Tile by tile, so that every hundredth cell of a huge map takes little memory."""
        slices = [each if isinstance(each, slice) else slice(each, each + 1 or None) for each in key]
        rows, columns = (range(side)[each] for side, each in zip(self.shape, slices, strict=True))
        out = np.empty((len(rows), len(columns)), np.float32)
        height, width = self.stack.tile_shape
        wanted = replace(self.stack.grid, height=len(rows), width=len(columns))
        for part in wanted.tiles(max(1, height // rows.step), max(1, width // columns.step)):
            down, across = (each[run] for each, run in zip((rows, columns), part.toslices(), strict=True))
            window = Window(across[0], down[0], across[-1] - across[0] + 1, down[-1] - down[0] + 1)
            out[part.toslices()] = self.stack.read(window)[0, :: rows.step, :: columns.step]
        return out[tuple(slice(None) if isinstance(each, slice) else 0 for each in key)]
