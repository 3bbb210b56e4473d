"""A real Dask scheduler and worker processes, listening on loopback only."""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

from distributed import Client

# The scheduler serves its health checks over HTTP even without a dashboard, by default on every interface.
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@contextmanager
def local_cluster(workers=2):
    """Yield the scheduler's address and the workers, which have one thread each and are not restarted."""
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        paths = [str(Path(__file__).parent), *filter(None, [os.environ.get("PYTHONPATH")])]
        environment = {**os.environ, "PYTHONPATH": os.pathsep.join(paths), "DASK_TEMPORARY_DIRECTORY": str(scratch)}

        def start(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, "--scheduler-file", "scheduler.json", *LOOPBACK]
            process = stack.enter_context(
                subprocess.Popen(command, cwd=scratch, env=environment, stderr=subprocess.DEVNULL)
            )
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", "0")
        processes = [start("worker", "--nthreads", "1", "--no-nanny") for _ in range(workers)]
        with Client(scheduler_file=scratch / "scheduler.json", timeout=90, set_as_default=False) as client:
            client.wait_for_workers(workers, timeout=90)
        yield json.loads((scratch / "scheduler.json").read_text())["address"], processes
