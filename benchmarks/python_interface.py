"""The Python interface beside the command line's workflows, on one simulated survey.

    python benchmarks/python_interface.py [SIDE] [LAYERS]

Python keeps its result in memory, and the command line compresses its own into files.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import rioxarray

import soilnet
from soilnet.simulation import SimulationSettings, write_survey


def report(name: str, work: Callable[[], object]) -> None:
    wall, processor = time.perf_counter(), time.process_time()
    work()
    print(f"{name:<46}{time.perf_counter() - wall:7.1f} s{time.process_time() - processor:7.1f} s of processor")


def main(folder: Path, side: int = 3000, layers: int = 12) -> None:
    write_survey(folder, SimulationSettings(size=side, layers=layers))
    source, samples, stack = folder / "covariates", folder / "samples.gpkg", folder / "stack.tif"
    model = soilnet.train(source, samples)
    model.save(folder)
    model.predict(soilnet.open_covariates(source).head(50))  # loads the kernels
    soilnet.open_covariates(source).rio.to_raster(stack, tiled=True, compress="deflate", zlevel=1, interleave="pixel")

    print(f"{side:,} × {side:,} cells, {layers} layers")
    report("train, from a folder", lambda: soilnet.train(source, samples))
    report("train, from a Dataset", lambda: soilnet.train(soilnet.open_covariates(source), samples))
    report("train, from a chunked one", lambda: soilnet.train(soilnet.open_covariates(source, chunks="auto"), samples))
    for name, path in (("folder", source), ("multi-band file", stack)):
        lazy, chunked = soilnet.open_covariates(path), soilnet.open_covariates(path, chunks="auto")
        report(f"{name}: soilnet predict", lambda path=path: soilnet.predict_soils(folder, path, f"{path}.map"))
        report(f"{name}: model.predict", lambda lazy=lazy: model.predict(lazy))
        report(f"{name}: model.predict, chunked", lambda chunked=chunked: model.predict(chunked).compute())
    with rioxarray.open_rasterio(stack) as bands:
        report("multi-band file: model.predict, by rioxarray", lambda: model.predict(bands))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        main(Path(scratch), *map(int, sys.argv[1:]))
