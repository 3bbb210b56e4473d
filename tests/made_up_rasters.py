"""A tile function whose every cell is known in advance. Worker processes import it too."""

import os
import signal
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import rasterio
from rasterio.crs import CRS

from soilnet.core.grid import Grid
from soilnet.core.products import Category, Product, Ramp

GREYS = Ramp(0, 1, ("#ffffff", "#000000"))
PRODUCTS = (
    Product("soil_map.tif", "Soil", "uint16", 65535, (Category(0, "A", "#102030"), Category(1200, "B", "#ff8000"))),
    Product("shares/share.tif", "Rędzina <b>", "uint8", 255, GREYS, scale=0.01),
    Product("value.tif", "Value", "float32", float("nan"), GREYS),
)


def grid_of(height, width, crs="EPSG:32633"):
    return Grid(height, width, rasterio.Affine(30, 0, 5e5, 0, -30, 55e5), crs and CRS.from_user_input(crs))


def cells(window):
    """One array a product, and the count of cells with data and the sum of their shares."""
    rows, columns = np.ogrid[window.toslices()]
    share = (rows * 31 + columns * 17 + rows * columns // 7) % 101
    gap = (rows // 37 + columns // 53) % 5 == 1
    values = np.where(share > 50, 1200, 0), share, rows + columns / 8
    arrays = [np.where(gap, p.nodata, v).astype(p.dtype) for p, v in zip(PRODUCTS, values, strict=True)]
    return arrays, np.array([(~gap).sum(), share[~gap].sum()], float)


@dataclass(frozen=True)
class DiesOnce:
    """Kills the first process that reaches a row, and leaves that process's id in a file."""

    row: int
    marker: Path

    def __call__(self, window):
        if window.row_off >= self.row and window.col_off == 0:
            try:
                with self.marker.open("x") as file:
                    file.write(str(os.getpid()))
            except FileExistsError:
                return cells(window)
            os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
        return cells(window)


def assert_right(folder, grid):
    for product, expected in zip(PRODUCTS, cells(grid.window)[0], strict=True):
        with rasterio.open(folder / product.path) as raster:
            np.testing.assert_array_equal(raster.read(1), expected, strict=True)


def contents(folder):
    """Every file below a folder, hidden ones too."""
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
