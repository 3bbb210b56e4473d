"""What reading costs: opening a stack, sampling its area, extracting samples, and reading every tile.

    python benchmarks/reading.py [SIDE] [LAYERS]

The layers are simulated. Figures are seconds of processor time; the floor is rasterio reading the same tiles.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import rasterio
from rasterio.transform import from_origin

from soilnet.core.journal import Journal
from soilnet.core.options import CovariateOptions
from soilnet.core.plane import Plane
from soilnet.inputs.area import sample_area
from soilnet.inputs.extract import patterns_at
from soilnet.inputs.stack import Stack, open_stack

LAYOUTS = {
    "tiled, plain": {"tiled": True},
    "tiled, DEFLATE": {"tiled": True, "compress": "deflate", "zlevel": 1},
    "striped, plain": {},
    "striped, DEFLATE": {"compress": "deflate", "zlevel": 1},
    "tiled, DEFLATE, 95% nodata": {"tiled": True, "compress": "deflate", "zlevel": 1},
    "tiled, plain, all but one warped": {"tiled": True},
}


def write_layers(folder: Path, side: int, layers: int, name: str) -> None:
    values = np.random.default_rng(0).normal(size=(side, side)).astype(np.float32).round(2)
    if "nodata" in name:
        values[side // 4 :] = values[:, side // 5 :] = -9999
    for layer in range(layers):
        place = {"crs": 32632, "transform": from_origin(500_000, 5_500_000, 30, 30)}
        if "warped" in name and layer:
            place = {"crs": 4326, "transform": from_origin(8.9, 49.8, 0.0007, 0.0005)}
        profile = {"height": side, "width": side, "count": 1, "dtype": "float32", "nodata": -9999}
        with rasterio.open(folder / f"layer{layer}.tif", "w", **profile, **place, **LAYOUTS[name]) as file:
            file.write(values, 1)


def seconds(work: Callable[[], object]) -> str:
    start = time.process_time()
    work()
    return f"{time.process_time() - start:.2f}"


def read_all(stack: Stack) -> None:
    for window in stack.grid.tiles(*stack.tile_shape):
        stack.read(window)


def floor(stack: Stack) -> None:
    with ExitStack() as opened:
        files = [opened.enter_context(rasterio.open(path)) for path in stack.files]
        for window in stack.grid.tiles(*stack.tile_shape):
            for file in files:
                file.read(1, window=window)


def measure(folder: Path) -> list[str]:
    def reopen() -> Stack:
        return open_stack(folder, CovariateOptions(), Journal())

    with reopen() as stack:
        stack.read(stack.grid.tiles(1, 1 << 30)[0])
        rows, columns = np.random.default_rng(1).integers(stack.grid.shape, size=(100_000, 2)).T
        return [
            seconds(reopen),
            seconds(lambda: sample_area(stack, Plane.of(stack.grid))),
            seconds(lambda: patterns_at(stack, rows[:2000], columns[:2000])),
            seconds(lambda: patterns_at(stack, rows, columns)),
            seconds(lambda: read_all(stack)),
            seconds(lambda: floor(stack)),
        ]


def main(side: int = 4000, layers: int = 16) -> None:
    print(f"| {side:,} × {side:,} cells, {layers} layers | Open | Area | 2,000 samples | 100,000 | All tiles | Floor |")
    print("|---" * 7 + "|")
    for name in LAYOUTS:
        with tempfile.TemporaryDirectory() as folder:
            write_layers(Path(folder), side, layers, name)
            print(f"| {name} | {' | '.join(measure(Path(folder)))} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
