"""What a tile costs on a Dask cluster, and from that an estimate for ten billion cells on 100 workers.

    python benchmarks/cluster.py [SIDE]

Maps a simulated survey on a scheduler and two worker processes on this machine, and measures processor time.
"""

import sys
import tempfile
import time
from pathlib import Path

import psutil
from distributed import Client

from soilnet.core.journal import Journal
from soilnet.core.options import RunOptions
from soilnet.rasters.cluster import on_cluster
from soilnet.simulation import SimulationSettings, write_survey
from soilnet.workflows.map import map_soils
from soilnet.workflows.predict import predict_soils

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from local_cluster import local_cluster

TILE, IDLE_TASKS = 1024, 2000
CELLS, WORKERS, RASTERS = 10**10, 100, 20


def idle_cost(address):
    """Processor seconds that a task which does nothing costs the scheduler and the client."""
    with Client(address) as watcher:
        scheduler, client = watcher.run_on_scheduler(time.process_time), time.process_time()
        on_cluster(abs, range(IDLE_TASKS), address, lambda done, total: None)
        scheduler = watcher.run_on_scheduler(time.process_time) - scheduler
    return scheduler / IDLE_TASKS, (time.process_time() - client) / IDLE_TASKS


def worker_costs(folder, address, workers):
    """Processor seconds that the workers spend on scoring, and on joining the rasters."""
    marks = {}

    def mark(stage, done, total):
        marks.setdefault(stage, []).append(sum(sum(psutil.Process(each.pid).cpu_times()[:2]) for each in workers))

    options = RunOptions(scheduler=address, tile_size=TILE, overwrite=True)
    for _ in range(2):  # the first run loads the kernels
        marks.clear()
        predict_soils(folder / "model", folder / "covariates", folder / "map", None, options, Journal(on_progress=mark))
    return [marks[stage][-1] - marks[stage][0] for stage in ("Scoring cells", "Writing rasters")]


def main(side):
    with tempfile.TemporaryDirectory() as scratch, local_cluster() as (address, workers):
        folder = Path(scratch)
        write_survey(folder, SimulationSettings(size=side, layers=16, classes=12, samples=2000))
        map_soils(folder / "covariates", folder / "samples.gpkg", folder / "model", rasters=False)
        scoring, joining = (seconds * TILE**2 / side**2 for seconds in worker_costs(folder, address, workers))
        scheduler, client = idle_cost(address)
    tiles = CELLS / TILE**2
    # The scheduler's time is added in full, though it mostly overlaps the workers'. Each raster has one writer.
    estimate = tiles * (scoring / WORKERS + max(scheduler, client) + joining / min(WORKERS, RASTERS))
    print(f"| For a tile of {TILE:,} × {TILE:,} cells | Processor ms |\n|---|---|")
    costs = {"Scoring, on a worker": scoring, "Joining, on a worker": joining, "Scheduler": scheduler, "Client": client}
    for name, seconds in costs.items():
        print(f"| {name} | {seconds * 1e3:.1f} |")
    print(f"\nEstimate for {CELLS:,} cells on {WORKERS} one-thread workers: {estimate / 60:.1f} minutes.")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 3072)
