"""Past each stated limit, the command refuses with little memory and little processor time."""

import re
import subprocess
import sys
import zipfile

import numpy as np
import pyogrio
import pytest
from files import CRS, NORTH, SHAPE, WEST, as_table, noise, pits, write_raster

from soilnet.inputs import limits

resource = pytest.importorskip("resource", reason="caps memory as POSIX does")
pytestmark = pytest.mark.slow

MEMORY, SECONDS = 1 << 30, 15


def empty_raster(folder, side, bands):
    (folder / "a.vrt").write_text(
        f'<VRTDataset rasterXSize="{side}" rasterYSize="{side}"><SRS>{CRS}</SRS><GeoTransform>{WEST},1,0,{NORTH},0,-1'
        "</GeoTransform>" + '<VRTRasterBand dataType="Float32"/>' * bands + "</VRTDataset>"
    )
    return [folder / "a.vrt"]


def many_files(folder, covariates):
    for number in range(limits.LAYERS + 1):
        (folder / f"{number}.tif").touch()
    return [folder]


def codes(folder, values):
    return [write_raster(folder / "a.tif", values.astype("int32")), "--categorical", "a"]


def text(folder, covariates, header, row, count):
    (folder / "a.csv").write_text(f"{header}\n" + f"{row}\n" * count)
    return [covariates, folder / "a.csv"]


def large(path, covariates):
    with path.open("wb") as file:
        file.truncate(limits.TABLE_BYTES + 1)
    return [covariates, path]


def packed_workbook(folder, covariates):
    with zipfile.ZipFile(folder / "a.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(limits.TABLE_BYTES + 1))
    return [covariates, folder / "a.xlsx"]


def many_classes(folder, covariates):
    as_table(pits(501, soil=[f"type {number}" for number in range(501)])).to_csv(folder / "a.csv", index=False)
    return [covariates, folder / "a.csv"]


def many_points(folder, covariates):
    pyogrio.write_dataframe(pits(1).iloc[np.zeros(limits.ROWS + 1, int)], folder / "a.shp")
    return [covariates, folder / "a.shp"]


CASES = {
    "cells": (limits.CELLS, lambda folder, covariates: [covariates, "--resolution", "0.0001"]),
    "cells of a file": (limits.CELLS, lambda folder, _: empty_raster(folder, 2_000_000_000, 1)),
    "bands": (limits.LAYERS, lambda folder, _: empty_raster(folder, 20_000, limits.LAYERS + 1)),
    "files": (limits.LAYERS, many_files),
    "categories": (limits.CATEGORIES, lambda folder, _: codes(folder, np.arange(2001).reshape(3, -1))),
    "codes": (limits.LARGEST_CODE, lambda folder, _: codes(folder, (noise(shape=SHAPE) > 100) * (1 << 25))),
    "classes": (limits.CLASSES, many_classes),
    "rows": (limits.ROWS, lambda *where: text(*where, "x,y,soil", "1,2,A", 20 * limits.ROWS)),
    "points": (limits.ROWS, many_points),
    "columns": (limits.COLUMNS, lambda *where: text(*where, "x,y" + ",a" * 2000, "1,2" + ",3" * 2000, 5)),
    "values": (limits.TABLE_VALUES, lambda *where: text(*where, "x,y" + ",a" * 998, "1,2" + ",3" * 998, 31_000)),
    "table bytes": (limits.TABLE_BYTES, lambda folder, covariates: large(folder / "a.csv", covariates)),
    "GeoJSON bytes": (limits.TABLE_BYTES, lambda folder, covariates: large(folder / "a.geojson", covariates)),
    "workbook bytes": (limits.TABLE_BYTES, packed_workbook),
}


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))


@pytest.mark.parametrize("case", CASES)
def test_a_limit_is_refused_under_a_cap(case, tmp_path, covariates, monkeypatch):
    # Each BLAS thread reserves memory, so the cap would otherwise depend on the number of cores.
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    limit, arguments = CASES[case]
    command = [sys.executable, "-m", "soilnet", "inspect", *arguments(tmp_path, covariates)]
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=cap)
    assert done.returncode == 1
    assert re.search(f"Error: .* limit (is|of) {limit:,}\\.", done.stderr), done.stderr
