"""Slope of a simulated DEM, whole process, against gdaldem with the same compression.

python benchmarks/terrain.py [--size 10000] [--repeats 3]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import rasterio

from soilnet.simulation import SimulationSettings, simulate

COMPRESSION = ["-co", "COMPRESS=DEFLATE", "-co", "ZLEVEL=1", "-co", "TILED=YES"]


def write_dem(path: Path, size: int) -> None:
    simulation = simulate(SimulationSettings(size=size, layers=4))
    grid = simulation.grid
    profile = {"count": 1, "dtype": "float32", "nodata": -9999, "crs": grid.crs, "transform": grid.transform}
    with rasterio.open(path, "w", "GTiff", size, size, tiled=True, compress="deflate", zlevel=1, **profile) as dem:
        for window in grid.tiles(256, 256):
            dem.write(simulation.read(window)[0], 1, window=window)


def seconds(command: list) -> tuple[float, float]:
    """On the clock, and of processor time."""
    before, start = os.times(), time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    after = os.times()
    return time.perf_counter() - start, sum(after[2:4]) - sum(before[2:4])


def largest_difference(first: Path, second: Path) -> float:
    with rasterio.open(first) as ours, rasterio.open(second) as theirs:
        blocks = (window for _, window in theirs.block_windows())
        return max(
            np.abs(ours.read(1, window=w) - theirs.read(1, window=w, masked=True)).filled(0).max() for w in blocks
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=10_000)
    parser.add_argument("--repeats", type=int, default=3)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        dem, ours, theirs = (Path(scratch, name) for name in ("dem.tif", "ours/slope.tif", "theirs.tif"))
        write_dem(dem, given.size)
        soilnet = [sys.executable, "-m", "soilnet", "terrain", dem, "-o", ours.parent, "--only", "slope", "--overwrite"]
        gdaldem = ["gdaldem", "slope", "-q", dem, theirs, *COMPRESSION]
        tools = {
            "soilnet terrain --only slope": (soilnet, ours),
            "the same with --workers 1": ([*soilnet, "--workers", "1"], ours),
            "gdaldem slope": (gdaldem, theirs),
            "gdaldem slope, all cores": ([*gdaldem, "--config", "GDAL_NUM_THREADS", "ALL_CPUS"], theirs),
        }
        seconds(soilnet)  # fills Numba's cache
        best = {name: min(seconds(command) for _ in range(given.repeats)) for name, (command, _) in tools.items()}
        print(f"{given.size:,} × {given.size:,} cells, best of {given.repeats}.\n")
        print("| Tool | Seconds | Processor seconds | Speed against gdaldem | Output, MB |\n|---|---|---|---|---|")
        for name, (wall, processor) in best.items():
            megabytes = tools[name][1].stat().st_size / 1e6
            print(
                f"| {name} | {wall:.2f} | {processor:.2f} | {best['gdaldem slope'][0] / wall:.2f}x | {megabytes:.0f} |"
            )
        print(f"\nLargest difference: {largest_difference(ours, theirs):.5f} degrees.")


if __name__ == "__main__":
    main()
