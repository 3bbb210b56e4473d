"""The cost of writing a map's 20 byte rasters, beside rasterio writing the same cells.

    python benchmarks/writing.py [MILLIONS_OF_CELLS ...]

Each run is a process of its own. The cells are simulated activations, repeated, so only writing is timed.
"""

import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import rasterio
from rasterio.enums import Resampling
from scipy.ndimage import gaussian_filter

from soilnet.core.grid import Grid
from soilnet.core.journal import Journal
from soilnet.core.options import RunOptions
from soilnet.core.products import Product, Ramp
from soilnet.rasters.blocks import overview_factors
from soilnet.rasters.run import write_rasters

PRODUCTS = [Product(f"{n}.tif", str(n), "uint8", 255, Ramp(0, 1, ("#ffffff", "#000000")), 0.01) for n in range(20)]
TILE = 512
LARGEST_FOR_RASTERIO = 50


def activations():
    noise = np.random.default_rng(0).standard_normal((len(PRODUCTS), TILE, TILE), np.float32)
    scores = np.exp(30 * gaussian_filter(noise, (0, 6, 6)) + 0.2 * noise)
    return np.rint(100 * scores / scores.sum(axis=0)).astype(np.uint8)


def with_soilnet(job, grid, folder, threads):
    write_rasters(job, grid, PRODUCTS, folder, RunOptions(workers=threads), Journal())


def with_rasterio(job, grid, folder, threads):
    profile = {"crs": grid.crs, "transform": grid.transform, "dtype": "uint8", "nodata": 255}
    profile |= {"tiled": True, "compress": "deflate", "zlevel": 1, "width": grid.width, "height": grid.height}
    with rasterio.Env(GDAL_CACHEMAX=64 << 20, ZLEVEL_OVERVIEW=1), ExitStack() as stack:
        files = [stack.enter_context(rasterio.open(folder / p.path, "w", count=1, **profile)) for p in PRODUCTS]
        for tile in grid.tiles(TILE, TILE):
            for file, cells in zip(files, job(tile)[0], strict=True):
                file.write(cells, 1, window=tile)
        for file in files:
            file.build_overviews(overview_factors(grid), Resampling.average)


def measure(write, millions, threads):
    side, cells = round((millions * 1e6) ** 0.5), activations()
    grid = Grid(side, side, rasterio.Affine(30, 0, 2e5, 0, -30, 55e5), rasterio.CRS.from_epsg(32633))
    with tempfile.TemporaryDirectory() as folder:
        processor, clock = time.process_time(), time.perf_counter()
        write(lambda tile: (cells[:, : tile.height, : tile.width], np.zeros(0)), grid, Path(folder), threads)
        processor, clock = time.process_time() - processor, time.perf_counter() - clock
        size = sum(path.stat().st_size for path in Path(folder).iterdir())
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return f"{processor / grid.size * 1e9:.0f} | {clock:.2f} | {size / grid.size:.1f} | {peak:.0f}"


if __name__ == "__main__":
    print("| Million cells | Writer | Threads | Processor ns a cell | Seconds | Bytes a cell | Peak MiB |")
    print("|---|---|---|---|---|---|---|")
    for millions in map(float, sys.argv[1:] or [4, 40]):
        rivals = [(with_rasterio, 1)] if millions <= LARGEST_FOR_RASTERIO else []
        for write, threads in [(with_soilnet, 1), (with_soilnet, 2), *rivals]:
            with ProcessPoolExecutor(1, get_context("spawn")) as process:
                figures = process.submit(measure, write, millions, threads).result()
            print(f"| {millions:g} | {write.__name__.removeprefix('with_')} | {threads} | {figures} |", flush=True)
