"""How time and memory follow the map, the threads and the inputs. All surveys are simulated; each figure is a process.

python benchmarks/scaling.py size [MILLIONS_OF_CELLS ...]
python benchmarks/scaling.py inputs
"""

import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from timing import SOILNET, best_of, run

USUAL = {"size": 2000, "layers": 16, "classes": 12, "samples": 2000}
SURVEYS = [{}, {"layers": 5}, {"layers": 200, "size": 1000}, {"classes": 3}, {"classes": 60}, {"samples": 50}]
SURVEYS += [{"samples": 100_000}, {"clustering": 1.0}]
STORAGES = "striped, LZW", "striped, plain", "in another CRS", "nine tenths nodata"


def apart(function, *arguments):
    """A child's peak memory starts from its parent's, so this process stays small."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        process.submit(function, *arguments).result()


def simulate(folder, settings):
    from soilnet.simulation import SimulationSettings, write_survey

    write_survey(folder, SimulationSettings(**USUAL | settings))


def store(source, folder, storage):
    import numpy as np
    import rasterio
    from rasterio.vrt import WarpedVRT

    folder.mkdir()
    for path in source.glob("*.tif"):
        with rasterio.open(path) as original:
            # The elevation sets the grid, and the rest are warped back to it.
            turned = storage == "in another CRS" and path.stem != "elevation"
            raster = WarpedVRT(original, crs=32632) if turned else original
            cells, profile = (
                raster.read(),
                original.profile | {key: raster.profile[key] for key in ("crs", "transform", "width", "height")},
            )
        if storage == "nine tenths nodata":
            cells[:, np.hypot(*np.indices(cells.shape[1:])) > 0.357 * cells.shape[1]] = profile["nodata"]
        if storage.startswith("striped"):
            profile |= {"tiled": False, "blockysize": 1, "compress": "lzw" if "LZW" in storage else None}
        with rasterio.open(folder / path.name, "w", **profile) as out:
            out.write(cells)


def train(folder):
    return run(SOILNET, "train", folder / "covariates", folder / "samples.gpkg", "-o", folder / "model")


def predict(folder, covariates="covariates", *options):
    return SOILNET, "predict", folder / "model", folder / covariates, "-o", folder / "map", "--overwrite", *options


def by_size(millions):
    print("| Million cells | Threads | Seconds | Seconds a million | Peak MB |\n|---|---|---|---|---|")
    for count in millions:
        with tempfile.TemporaryDirectory() as scratch:
            apart(simulate, folder := Path(scratch), {"size": round(count**0.5 * 1000)})
            train(folder)
            commands = {
                threads: predict(folder, "covariates", "--workers", threads)
                for threads in ([2] if count > 100 else [1, 2])
            }
            for threads, cost in best_of(1 if count > 100 else 2, commands).items():
                print(
                    f"| {count:g} | {threads} | {cost.seconds:.1f} | {cost.seconds / count:.2f} | {cost.peak_mb:.0f} |",
                    flush=True,
                )


def by_inputs():
    print("| Differs by | `train`, seconds | Peak MB | `predict`, seconds | Peak MB |\n|---|---|---|---|---|")
    for settings in SURVEYS:
        with tempfile.TemporaryDirectory() as scratch:
            apart(simulate, folder := Path(scratch), settings)
            name = ", ".join(f"{key} {value:,}" for key, value in settings.items()) or "nothing"
            costs = train(folder), run(*predict(folder))
            print(
                f"| {name} | {' | '.join(f'{cost.seconds:.1f} | {cost.peak_mb:.0f}' for cost in costs)} |", flush=True
            )
            for storage in () if settings else STORAGES:
                apart(store, folder / "covariates", folder / storage, storage)
                cost = run(*predict(folder, storage, "--like", folder / "true_map.tif"))
                print(f"| {storage} | | | {cost.seconds:.1f} | {cost.peak_mb:.0f} |", flush=True)


if __name__ == "__main__":
    by_inputs() if sys.argv[1:] == ["inputs"] else by_size([float(each) for each in sys.argv[2:]] or [4, 16, 40])
