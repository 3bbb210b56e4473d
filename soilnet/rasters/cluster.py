"""Run tasks on Dask distributed. The workers read and write shared storage, so that only names pass through here."""

import pickle
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from soilnet.core.errors import DataError, UsageError
from soilnet.core.version import VERSION

CONNECT_SECONDS = 10
WORKER_SECONDS = 120


def check_cluster(address: str, folder: Path) -> None:
    """Refuse a cluster that has no worker, or one with another soilnet or no sight of the folder."""

    def look() -> tuple[str | None, bool]:  # nested, so that it is sent whole to a worker that lacks soilnet
        try:
            from soilnet.core import version
        except ImportError:
            return None, False
        return version.VERSION, folder.is_dir()

    with _connect(address) as client:
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError as error:
            raise UsageError(f"No worker has joined {address}. Start one: dask worker {address}") from error
        for worker, (installed, sees_folder) in client.run(look).items():
            if installed != VERSION:
                raise UsageError(f"The Dask worker {worker} lacks soilnet {VERSION}. Install it there.")
            if not sees_folder:
                raise UsageError(f"The Dask worker {worker} cannot see {folder}. Write to storage that all share.")


def on_cluster(
    work: Callable[[Any], None], tasks: Sequence[Any], address: str, progress: Callable[[int, int], None]
) -> None:
    """Call `work(task)` for each task. The scheduler gives the tasks of a worker that dies to another."""
    with _connect(address) as client:
        from distributed import KilledWorker, as_completed

        # The work holds the model. As a task, it is sent once a worker, and unlike scattered data is never lost.
        shared = client.submit(pickle.loads, pickle.dumps(work), pure=False)
        progress(0, len(tasks))
        finished = as_completed(client.map(_call, tasks, work=shared, pure=False), loop=client.loop)
        try:
            for done, future in enumerate(finished, 1):
                if future.status != "finished":
                    future.result()
                progress(done, len(tasks))
        except KilledWorker as error:
            raise DataError(
                f"Workers of {address} died repeatedly on one tile. Give them more memory, or lower --tile-size."
            ) from error
        except CancelledError as error:
            raise DataError(f"The Dask scheduler at {address} was lost. Run again with --resume.") from error


def _call(task: Any, work: Callable[[Any], None]) -> None:
    work(task)


@contextmanager
def _connect(address: str) -> Iterator[Any]:
    try:
        from distributed import Client
    except ImportError as error:
        raise UsageError("--scheduler needs Dask: pip install 'dask[distributed]'") from error
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UsageError(f"No Dask scheduler answers at {address}. Give the address that it printed.") from error
    with client:
        yield client
