"""Score a Dataset's cells into one array of (product, row, column): at once on threads, or lazily with Dask."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np
from rasterio.windows import Window

from soilnet.api.axes import Axes
from soilnet.api.dataset import as_float32, covariates_for, decoded
from soilnet.api.variables import TILE, Sheet
from soilnet.core.arrays import Array, Floats, Integers
from soilnet.core.covariates import Layer
from soilnet.core.threads import in_parallel
from soilnet.inputs.probing import PATCHES, patch_windows, probe_patches
from soilnet.mapping.tile import Mapper
from soilnet.rasters.bands import Band

Tiles = Callable[[Window], Floats]


@dataclass(frozen=True, eq=False)
class Scorer:
    mapper: Mapper
    axes: Axes

    @property
    def dtype(self) -> np.dtype[Any]:
        """A float that holds every code, so that NaN can mark the cells that are not mapped."""
        return np.result_type(np.float32, *(product.dtype for product in self.mapper.products))

    def score(self, sheets: Sequence[Sheet], workers: int) -> Any:
        """`sheets` are the model's layers. If any is chunked, so is the result, and no cell has been read."""
        if any(sheet.cells.chunks for sheet in sheets):
            return self._lazily(sheets)
        covariates = covariates_for(self.mapper.model.layers, self.axes, sheets)
        return self._fill(covariates.read, self.axes.window, covariates.tile_shape, workers)

    def _fill(self, read: Tiles, place: Window, tile_shape: tuple[int, int], workers: int) -> Floats:
        """`place` is in the frame, and `read` counts from its corner."""
        products = self.mapper.products
        out = np.empty((len(products), place.height, place.width), self.dtype)

        def fill(tile: Window) -> None:
            in_frame = Window(place.col_off + tile.col_off, place.row_off + tile.row_off, tile.width, tile.height)
            rasters, _ = self.mapper.map(read(tile), in_frame)
            for plane, raster, product in zip(out[:, *tile.toslices()], rasters, products, strict=True):
                plane[...] = raster
                if not np.isnan(product.nodata):
                    np.copyto(plane, np.nan, where=raster == product.nodata)

        in_parallel(fill, replace(self.mapper.grid, height=place.height, width=place.width).tiles(*tile_shape), workers)
        return out

    def _lazily(self, sheets: Sequence[Sheet]) -> Any:
        import dask
        import dask.array as da

        chunks = next(sheet.cells.chunksizes for sheet in sheets if sheet.cells.chunks)
        arrays = [sheet.cells.chunk(dict(chunks)).transpose(*self.axes.dims).data for sheet in sheets]
        bands = [_lazy_band(*each) for each in zip(self.mapper.model.layers, sheets, arrays, strict=True)]
        rows, columns = (
            da.arange(*ends, chunks=(sizes,))
            for ends, sizes in zip(self.axes.window.toranges(), arrays[0].chunks, strict=True)
        )
        # Delayed, the model is one entry of the graph and not a part of every task.
        shared = dask.delayed(self, traverse=False), None, dask.delayed(list)(bands), None
        indexed = rows, "y", columns, "x", *(part for array in arrays for part in (array, "yx"))
        shape = {"new_axes": {"p": len(self.mapper.products)}, "meta": np.empty((0, 0, 0), self.dtype)}
        return da.blockwise(Scorer._chunk, "pyx", *shared, *indexed, token="soilnet", **shape)

    def _chunk(self, bands: Sequence[Band], rows: Integers, columns: Integers, *arrays: Array) -> Floats:
        def read(tile: Window) -> Floats:
            return decoded(as_float32([array[tile.toslices()] for array in arrays]), bands)

        top, left = (int(each[0]) if len(each) else 0 for each in (rows, columns))
        return self._fill(read, Window(left, top, len(columns), len(rows)), (TILE, TILE), workers=1)


def _lazy_band(layer: Layer, sheet: Sheet, array: Any) -> Any:
    """A band with its untagged fills, which are looked for only when the result is computed."""
    import dask
    import dask.array as da

    if sheet.as_opened:
        return dask.delayed(sheet.band, traverse=False)
    patches = [array[window.toslices()].ravel() for window in islice(patch_windows(*array.shape), PATCHES)]
    # Fused with its own reading of a chunk, a patch does not keep that chunk in memory until it is scored.
    (values,) = dask.optimize(da.concatenate(patches))
    return dask.delayed(_probed)(dask.delayed((layer, sheet.band), traverse=False), values)


def _probed(known: tuple[Layer, Band], values: Array) -> Band:
    layer, band = known
    return probe_patches(layer, band, [as_float32([values])], layer.kind, None).band
