"""`model.soilnet`: a zip of one JSON document and the arrays that it names. Loading it runs no code."""

import io
import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import pyproj

from soilnet.core.arrays import Array
from soilnet.core.errors import DataError
from soilnet.core.target import SoilTypes
from soilnet.core.version import VERSION
from soilnet.model.model import Model
from soilnet.model.records import from_record, to_record

MODEL_FILE = "model.soilnet"
CONFIDENTIAL = (
    f"{MODEL_FILE} holds the samples’ locations and observations. If they are confidential, share only a model "
    "that was trained with --no-spatial."
)
FORMAT = 1
DOCUMENT = "model.json"
ARRAY = "array in file"
LARGEST_BYTES = 1_000_000_000
LARGEST_DOCUMENT = 50_000_000


def save_model(model: Model, path: Path) -> None:
    """The same model gives the same bytes."""
    arrays: dict[int, tuple[str, Array]] = {}

    def set_aside(array: Array) -> dict[str, str]:
        return {ARRAY: arrays.setdefault(id(array), (f"arrays/{len(arrays)}.npy", array))[0]}

    document = json.dumps({"format": FORMAT, "soilnet": VERSION, "model": to_record(model)}, default=set_aside)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(zipfile.ZipInfo(DOCUMENT), document, zipfile.ZIP_DEFLATED)
        for name, array in arrays.values():
            np.save(data := io.BytesIO(), array if array.dtype.kind == "f" else array.astype(np.int64))
            archive.writestr(zipfile.ZipInfo(name), data.getvalue(), zipfile.ZIP_DEFLATED, 1)


def model_file(path: Path) -> Path:
    """A result folder stands for the model in it."""
    return Path(path, MODEL_FILE) if Path(path).is_dir() else Path(path)


def load_model(path: Path) -> Model:
    path = model_file(path)
    if not path.is_file():
        raise DataError(f"There is no {path}. Name the {MODEL_FILE} that `map` or `train` wrote.")
    try:
        with zipfile.ZipFile(path) as archive:
            model = from_record(Model, _read(archive, path))
        _check(model)
    except DataError:
        raise
    except Exception as error:  # damage shows as a dozen kinds of error, from the zip, JSON and array readers
        raise DataError(
            f"{path} is not a soilnet model, or is damaged ({str(error)[:200]}). Restore it, or train it again."
        ) from error
    return model


def _read(archive: zipfile.ZipFile, path: Path) -> Any:
    unpacked = sum(entry.file_size for entry in archive.infolist())
    if unpacked > LARGEST_BYTES or archive.getinfo(DOCUMENT).file_size > LARGEST_DOCUMENT:
        raise ValueError(f"it unpacks to {unpacked / 1e6:,.0f} MB, far more than any model")
    text = archive.read(DOCUMENT)
    if (version := json.loads(text)["format"]) > FORMAT:
        raise DataError(f"{path} has format {version}, and soilnet {VERSION} reads up to {FORMAT}. Upgrade soilnet.")
    names = [name for name in archive.namelist() if name.startswith("arrays/")]
    arrays = {name: np.load(io.BytesIO(archive.read(name)), allow_pickle=False) for name in names}
    return json.loads(text, object_hook=lambda entry: arrays[entry[ARRAY]] if ARRAY in entry else entry)["model"]


def _check(model: Model) -> None:
    """That the parts belong together, by trying them."""
    target, patterns = model.target, np.zeros((1, len(model.layers)), np.float32)
    lengths = {model.predictor.predict(patterns, np.zeros((1, 2))).shape[1]}
    lengths |= set(map(len, (target.labels, target.codes, target.colours))) if isinstance(target, SoilTypes) else {3}
    model.applicability.inside(patterns)
    if len(lengths) > 1:
        raise ValueError("its outputs do not fit its target")
    if model.plane.wkt is not None:
        pyproj.CRS(model.plane.wkt)
    if (samples := model.samples) is not None:
        shapes = samples.patterns.shape, samples.positions.shape, len(model.sample_ids or ())
        if shapes != ((len(samples), len(model.layers)), (len(samples), 2), len(samples)):
            raise ValueError("its samples do not fit its layers")
