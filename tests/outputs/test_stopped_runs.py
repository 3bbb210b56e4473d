"""Runs that are killed, interrupted or out of disk."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import geopandas
import pytest
from made_up_rasters import PRODUCTS, assert_right, cells, contents, grid_of

from soilnet.core.errors import DataError, UsageError
from soilnet.core.journal import Journal
from soilnet.core.options import RunOptions
from soilnet.outputs.folder import result_folder
from soilnet.outputs.geopackage import write_points
from soilnet.outputs.project import write_project
from soilnet.rasters.run import write_rasters

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs signals and limits on file size")
EARLIER, GRID = grid_of(20, 30), grid_of(1024, 512)


def run(destination, grid=GRID, job=cells, fingerprint="same", **options):
    """Return the windows that were computed."""
    options, asked = RunOptions(overwrite=True, tile_size=256, workers=1, **options), []
    with result_folder(destination, options, [], fingerprint) as staging:
        write_rasters(lambda w: asked.append(w) or job(w), grid, PRODUCTS, staging, options, Journal())
        write_project(staging, grid, PRODUCTS, None)
    return asked


def stop_at_row(stop):
    return lambda window: os.kill(os.getpid(), stop) if window.row_off == 768 else cells(window)


def kill_at_rename(count):
    rename, calls = Path.rename, iter(range(1, 1000))
    Path.rename = lambda *paths: os.kill(os.getpid(), signal.SIGKILL) if next(calls) == count else rename(*paths)


def in_another_process(code):
    """Run code that may use this file's names, and return the exit status."""
    prelude = f"import runpy, sys; sys.path[:0] = {sys.path!r}; globals().update(runpy.run_path({__file__!r})); "
    prelude += "signal.signal(signal.SIGINT, signal.default_int_handler); "
    return subprocess.run([sys.executable, "-c", prelude + code], stderr=subprocess.DEVNULL).returncode


@contextmanager
def files_limited_to(size):
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def interrupt(folder):
    def job(window):
        if window.row_off == 768:
            raise KeyboardInterrupt
        return cells(window)

    with pytest.raises(KeyboardInterrupt):
        run(folder, job=job)


@pytest.fixture
def folder(tmp_path):
    run(tmp_path / "map", EARLIER)
    return tmp_path / "map"


@pytest.mark.parametrize("stop", ["SIGKILL", "SIGINT"])
def test_a_stopped_run_leaves_the_earlier_result_and_resumes(folder, stop):
    before = contents(folder)
    assert in_another_process(f"run(Path({str(folder)!r}), job=stop_at_row(signal.{stop}))") == -getattr(signal, stop)
    assert contents(folder) == before
    assert [window.row_off for window in run(folder, resume=True)] == [768, 768]
    assert_right(folder, GRID)
    assert list(folder.parent.iterdir()) == [folder]


def test_resume_refuses_changed_inputs_and_a_plain_run_starts_again(tmp_path):
    interrupt(tmp_path / "map")
    assert not (tmp_path / "map").exists()
    with pytest.raises(DataError, match="cannot be resumed"):
        run(tmp_path / "map", fingerprint="changed", resume=True)
    assert len(run(tmp_path / "map", fingerprint="changed")) == 8
    assert list(tmp_path.iterdir()) == [tmp_path / "map"]


def test_resume_computes_a_damaged_shard_again(folder):
    interrupt(folder)
    first, second, *_ = sorted(folder.parent.rglob("*.shard"))
    first.write_bytes(b"")
    second.write_bytes(second.read_bytes()[:-10] + bytes(10))
    assert len(run(folder, resume=True)) == 4
    assert_right(folder, GRID)


def test_a_write_that_fails_at_any_size_leaves_the_earlier_result(folder, tmp_path):
    run(tmp_path / "unhindered")
    before, largest = contents(folder), max(map(len, contents(tmp_path / "unhindered").values()))
    for size in (0, 100, 5_000, largest // 2, largest - 3_000, largest - 1):
        with pytest.raises(DataError, match="could not be written"), files_limited_to(size):
            run(folder)
        assert contents(folder) == before
    run(folder)
    assert_right(folder, GRID)


@pytest.mark.slow
@pytest.mark.parametrize(("own_file", "rename"), [(False, 2), (False, 3), (True, 4), (True, 12), (True, 18)])
def test_a_kill_while_files_are_moved_is_undone_by_the_next_run(folder, own_file, rename):
    if own_file:
        (folder / "notes.txt").write_text("mine")
    before = contents(folder)
    assert in_another_process(f"kill_at_rename({rename}); run(Path({str(folder)!r}))") == -signal.SIGKILL
    assert contents(folder) == before or not (folder / "soilmap.qgz").exists()
    with pytest.raises(UsageError, match="earlier result"), result_folder(folder, RunOptions(), []):
        pass
    assert contents(folder) == before
    assert run(folder, resume=True) == []
    assert_right(folder, GRID)


def test_a_geopackage_that_does_not_fit_is_an_error(tmp_path):
    points = geopandas.GeoDataFrame({"id": range(2000)}, geometry=geopandas.points_from_xy(range(2000), range(2000)))
    write_points(tmp_path / "whole.gpkg", "pits", points, [])
    whole = (tmp_path / "whole.gpkg").stat().st_size
    for size in (0, whole // 2, whole - 8192, whole - 1):
        with pytest.raises(OSError, match=r"too large|could not be written"), files_limited_to(size):
            write_points(tmp_path / "cut.gpkg", "pits", points, [])
