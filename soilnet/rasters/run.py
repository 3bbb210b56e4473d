"""Run a function over the tiles of a grid and write its rasters, on threads or on a cluster.

Each tile becomes a shard file of compressed blocks, and then each raster is joined from the shards by one task.
Threads and Dask run the same two lists of tasks, and a resumed run skips the shards that it finds.
"""

import hashlib
import shutil
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from soilnet.core.arrays import Floats
from soilnet.core.errors import DataError
from soilnet.core.grid import Grid
from soilnet.core.journal import Journal
from soilnet.core.options import RunOptions
from soilnet.core.products import Product
from soilnet.core.threads import in_parallel
from soilnet.rasters.blocks import BLOCK, whole_blocks
from soilnet.rasters.cluster import on_cluster
from soilnet.rasters.geotiff import write_geotiff
from soilnet.rasters.tiling import Job, Tiling

SHARDS = ".shards"
DEFAULT_TILE = (512, 512)
# What one thread holds: a tile's finished cells, and the cells times products that the job is asked for at once.
TILE_BYTES = 128 * 2**20
WINDOW_VALUES = 8 * 2**20
# The share of their size that DEFLATE leaves of whole numbers and of floats, on a detailed map.
COMPRESSED_INTEGERS, COMPRESSED_FLOATS = 0.4, 0.9


def write_rasters(
    job: Job,
    grid: Grid,
    products: Sequence[Product],
    folder: Path,
    options: RunOptions,
    journal: Journal,
    tile_shape: tuple[int, int] | None = None,
    stage: str = "Scoring cells",
) -> Floats:
    """Write each product into the folder, and return the sum of the job's totals.

    The job is asked for windows of `tile_shape` or less. If the folder already has a `SHARDS` folder, the shards
    are left there for its maker to remove, so that a run which stops at a later step can still be resumed.
    """
    folder = folder.resolve()
    keep_shards = (folder / SHARDS).exists()
    shards = folder / SHARDS / hashlib.sha256(repr((grid, products)).encode()).hexdigest()[:12]
    shards.mkdir(parents=True, exist_ok=True)
    tiling = Tiling(grid, tuple(products), _window_shape(grid, products, tile_shape, options.tile_size), shards)

    waiting = [tile for tile in tiling.tiles if not (options.resume and tiling.is_done(tile))]
    if done := len(tiling.tiles) - len(waiting):
        journal.note("map", f"Resumed a stopped run, with {done:,} of {len(tiling.tiles):,} tiles finished.")
    _run(partial(tiling.run, job), waiting, options, partial(journal.progress, stage))
    join = partial(write_geotiff, tiling, folder, options.cog)
    _run(join, range(len(products)), options, partial(journal.progress, "Writing rasters"))

    totals = sum(map(tiling.totals, tiling.tiles))
    if not keep_shards:
        shutil.rmtree(folder / SHARDS)
    return np.asarray(totals)


def output_bytes(cells: int, products: Sequence[Product]) -> int:
    """Roughly the size of the finished rasters, for this many cells with data."""
    kinds = [np.dtype(product.dtype) for product in products]
    shares = [kind.itemsize * (COMPRESSED_FLOATS if kind.kind == "f" else COMPRESSED_INTEGERS) for kind in kinds]
    return round(cells * sum(shares))


def check_space(grid: Grid, products: Sequence[Product], folder: Path, cells: int | None = None) -> None:
    """Refuse work that would fill the disk. Give the `cells` with data if known: nodata takes almost no room."""
    needed = 2 * output_bytes(grid.size if cells is None else cells, products)  # the shards, and the rasters
    written = sum(path.stat().st_size for path in folder.glob(f"{SHARDS}/*/*.shard"))
    free = shutil.disk_usage(folder).free
    if needed > free + written:
        raise DataError(
            f"Too little disk space: writing {len(products)} rasters of {grid.width:,} × {grid.height:,} cells needs "
            f"about {(needed - written) / 1e6:,.0f} MB, and {free / 1e6:,.0f} MB is free at {folder}. "
            "Free some space, choose another disk with -o, or map fewer cells."
        )


def _window_shape(
    grid: Grid, products: Sequence[Product], preferred: tuple[int, int] | None, tile_size: int | None
) -> tuple[int, int]:
    """The shape that was asked for, cut down where a wide map or a long legend would take too much memory."""
    height, width = (tile_size, tile_size) if tile_size else preferred or DEFAULT_TILE
    column_bytes = whole_blocks(height) * sum(np.dtype(product.dtype).itemsize for product in products)
    width = min(width, grid.width, max(BLOCK, TILE_BYTES // column_bytes // BLOCK * BLOCK))
    while height > 1 and height * width * len(products) > WINDOW_VALUES:
        height //= 2
    return height, width


def _run(
    work: Callable[[Any], None], tasks: Sequence[Any], options: RunOptions, progress: Callable[[int, int], None]
) -> None:
    if options.scheduler:
        on_cluster(work, tasks, options.scheduler, progress)
    else:
        in_parallel(work, tasks, options.workers, progress)
