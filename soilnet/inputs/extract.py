"""The input patterns of scattered cells."""

import numpy as np
from rasterio.windows import Window

from soilnet.core.arrays import Array, Floats, Integers
from soilnet.core.covariates import Covariates
from soilnet.core.options import usable_cores
from soilnet.core.threads import in_parallel

# A call to GDAL costs about as much as decoding this many cells, so a shorter gap is read through.
CALL_CELLS = 1 << 14
WINDOW_VALUES = 1 << 22


def patterns_at(covariates: Covariates, rows: Array, columns: Array) -> Floats:
    """Float32 (cell, layer), NaN off the grid. They come from `read`, as the map's do."""
    rows, columns = np.asarray(rows, np.int64), np.asarray(columns, np.int64)
    height, width = covariates.grid.shape
    patterns = np.full((len(rows), len(covariates.layers)), np.nan, np.float32)
    cells = np.flatnonzero((rows >= 0) & (rows < height) & (columns >= 0) & (columns < width))
    if not cells.size:
        return patterns
    layouts = getattr(covariates, "by_layout", lambda: [(range(patterns.shape[1]), covariates, (256, 256))])()
    jobs = [
        (part, list(slots), cells[batch])
        for slots, part, block in layouts
        for batch in _batches(rows[cells], columns[cells], block, len(slots))
    ]

    def fill(job: tuple[Covariates, list[int], Integers]) -> None:
        part, slots, chosen = job
        down, across = rows[chosen], columns[chosen]
        top, left = int(down.min()), int(across.min())
        tile = part.read(Window(left, top, int(across.max()) - left + 1, int(down.max()) - top + 1))
        patterns[chosen[:, None], slots] = tile[:, down - top, across - left].T

    in_parallel(fill, jobs, min(usable_cores(), 8))
    return patterns


def _batches(rows: Integers, columns: Integers, block: tuple[int, int], layers: int) -> list[Integers]:
    """Cells that are best read in one window."""
    height, width = block
    strips_at_once = max(1, WINDOW_VALUES // (layers * width * height)) if height < 256 else 1
    strips = rows // height
    order = np.lexsort((strips, columns // width, strips // strips_at_once))
    strips, across = strips[order], columns[order] // width
    apart = (np.diff(strips // strips_at_once) != 0) | (np.diff(across) != 0)
    apart |= (np.diff(strips) - 1) * height * width > CALL_CELLS
    return np.split(order, np.flatnonzero(apart) + 1)
