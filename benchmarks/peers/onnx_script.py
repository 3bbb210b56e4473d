"""A threaded script of rasterio, NumPy and ONNX Runtime that computes soilnet's rasters from soilnet's model.

    python onnx_script.py EXPORTED_MODEL COVARIATES OUTPUT [READY_CELLS]

It borrows soilnet's own shortcuts where these libraries allow: the members are one wide network, and the spatial inputs
are interpolated from lattices. Given READY_CELLS, a tile of each finished raster, it only reads and writes.
"""

import os
import pickle
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
import rasterio
from rasterio.enums import Resampling
from rasterio.windows import Window

TILE, ROWS_AT_ONCE = 512, 2
model = pickle.loads(Path(sys.argv[1]).read_bytes())
covariates, output, ready = Path(sys.argv[2]), Path(sys.argv[3]), sys.argv[4:] and dict(np.load(sys.argv[4]))
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = 1
session = onnxruntime.InferenceSession(model["graph"], options)
local = threading.local()


def closeness(points, sources, reach, core):
    squared = (points[:, :1] - sources[:, 0]) ** 2 + (points[:, 1:] - sources[:, 1]) ** 2 + np.float32(core**2)
    return np.square(np.square(np.square(np.maximum(1 - np.sqrt(squared) / np.float32(reach), 0))))


def evidence(points, reach, core, shrinkage, ceiling):
    near = ((model["sources"] > points.min(axis=0) - reach) & (model["sources"] < points.max(axis=0) + reach)).all(
        axis=1
    )
    sums = closeness(points, model["sources"][near], reach, core) @ model["votes"][near]
    total = sums.sum(axis=1, keepdims=True)
    trust = np.minimum(total, ceiling) / (np.minimum(total, ceiling) + shrinkage)
    shares = trust * sums / np.maximum(total, 1e-20) + (1 - trust) * model["prior"]
    return np.hstack([model["gain"] * (np.sqrt(shares) - np.sqrt(model["prior"])), 2 * trust])


def location(points, extent, fade):
    near = closeness(points, model["anchors"], 8 * extent, extent / 20)
    inner, outer = ((1 - np.hypot(each / extent, 1 / 20) / 8) ** 8 for each in fade)
    within = np.clip((near.max(axis=1, keepdims=True) - outer) / (inner - outer), 0, 1)
    return (model["mixture"][0] + near @ model["mixture"][1:]) * within**2 * (3 - 2 * within)


def lattice_rows(window, transform, name, step, settings):
    """A field at every column of every step-th row."""
    rows = window.row_off + step * np.arange((window.height - 1) // step + 2)
    columns = window.col_off + step * np.arange((window.width - 1) // step + 2)
    x, y = np.meshgrid(transform.c + transform.a * (columns + 0.5), transform.f + transform.e * (rows + 0.5))
    points = np.float32(np.column_stack([x.ravel(), y.ravel()]) - model["origin"])
    nodes = np.float32({"evidence": evidence, "location": location}[name](points, *settings)).reshape(*x.shape, -1)
    left, share = np.divmod(np.arange(window.width), step)
    return nodes[:, left] + np.float32(share / step)[:, None] * np.diff(nodes, axis=1)[:, left]


def compute(tile, window, transform):
    fields = [(lattice_rows(window, transform, *field), field[1]) for field in model["fields"]]
    fields = [(rows, np.diff(rows, axis=0), step) for rows, step in fields]
    parts = []
    for top in range(0, window.height, ROWS_AT_ONCE):
        down = np.arange(top, min(top + ROWS_AT_ONCE, window.height))
        inputs = {"patterns": np.ascontiguousarray(tile[:, down].reshape(len(tile), -1).T)}
        for index, (rows, rises, step) in enumerate(fields):
            blended = rows[down // step] + np.float32(down % step / step)[:, None, None] * rises[down // step]
            inputs[f"field{index}"] = blended.reshape(-1, blended.shape[2])
        parts.append(session.run(None, inputs))
    shares, distance = (np.concatenate(each) for each in zip(*parts, strict=True))
    first, cells = shares.argmax(axis=1), np.arange(len(shares))
    shares = np.ascontiguousarray(shares.T)
    others = shares.copy()
    others[first, cells] = -1
    second = others.argmax(axis=0)
    top, entropy = shares[first, cells], -(shares * np.log(shares + np.float32(1e-30))).sum(axis=0)
    percents = [*shares, entropy / np.float32(np.log(len(shares))), 1 - top, 1 - top + shares[second, cells]]
    inside = distance <= model["threshold"]
    for layer, codes in model["seen"].items():
        inside &= np.isin(tile[layer].ravel(), codes)
    sizes = np.maximum((shares >= model["set_threshold"]).sum(axis=0, dtype=np.uint8), 1)
    hardened = model["codes"][first], model["codes"][second]
    return [*hardened, *(100 * each + 0.5 for each in percents), sizes, 1000 * distance + 0.5, inside]


def work(window):
    if not hasattr(local, "files"):
        local.files = [rasterio.open(covariates / f"{name}.tif") for name in model["layers"]]
    tile = np.stack([file.read(1, window=window, out_dtype="float32") for file in local.files])
    gaps = np.isnan(tile).any(axis=0)
    if ready:
        rasters = [each[: window.height, : window.width] for each in ready.values()]
    else:
        rasters = compute(np.nan_to_num(tile, copy=False) if gaps.any() else tile, window, local.files[0].transform)
    for (file, lock), values in zip(outputs, rasters, strict=True):
        cells = values.astype(file.dtypes[0]).reshape(gaps.shape)
        cells[gaps] = file.nodata
        with lock:
            file.write(cells, 1, window=window)


def finish(entry):
    file, _ = entry
    with rasterio.Env(COMPRESS_OVERVIEW="DEFLATE", ZLEVEL_OVERVIEW=1), file:
        file.build_overviews([4, 16], Resampling.nearest)


with rasterio.Env(GDAL_CACHEMAX=64 << 20), ThreadPoolExecutor(os.cpu_count()) as pool:
    with rasterio.open(covariates / f"{model['layers'][0]}.tif") as like:
        profile = {key: like.profile[key] for key in ("crs", "transform", "width", "height")}
    profile |= {"count": 1, "tiled": True, "compress": "deflate", "zlevel": 1}
    outputs = []
    for path, dtype, nodata in model["products"]:
        (output / path).parent.mkdir(parents=True, exist_ok=True)
        outputs.append((rasterio.open(output / path, "w", **profile, dtype=dtype, nodata=nodata), threading.Lock()))
    corners = [(column, row) for row in range(0, like.height, TILE) for column in range(0, like.width, TILE)]
    whole = Window(0, 0, like.width, like.height)
    list(pool.map(work, [Window(*corner, TILE, TILE).intersection(whole) for corner in corners]))
    list(pool.map(finish, outputs))
