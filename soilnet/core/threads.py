"""Run independent jobs on threads. Kernels and GDAL release the GIL, so threads use every core."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")


def in_parallel(
    work: Callable[[Job], Result],
    jobs: Sequence[Job],
    workers: int,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> list[Result]:
    """Return `work(job)` for each job, in order. An error or an interrupt drops the jobs not yet begun."""
    results = []
    progress(0, len(jobs))
    pool = ThreadPoolExecutor(workers)
    try:
        for result in pool.map(work, jobs) if workers > 1 else map(work, jobs):
            results.append(result)
            progress(len(results), len(jobs))
    finally:
        pool.shutdown(cancel_futures=True)
    return results
