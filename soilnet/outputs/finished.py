"""A result folder, read back."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyogrio
from pyogrio.errors import DataLayerError, DataSourceError
from pyproj import Transformer
from rasterio.windows import Window

from soilnet.core.arrays import Floats
from soilnet.core.covariates import Layer
from soilnet.core.errors import DataError
from soilnet.core.grid import Grid
from soilnet.core.names import from_csv_text
from soilnet.core.target import SoilProperty, SoilTypes, Target
from soilnet.inputs.finding import grid_of
from soilnet.outputs.sample_styles import SAMPLES_FILE, SAMPLES_LAYER
from soilnet.rasters.handles import Handles

SOIL_MAP = ("soil_map.tif",)
PROPERTY_MAPS = ("prediction.tif", "lower.tif", "upper.tif")


@dataclass(frozen=True)
class FinishedMap:
    """Reads like covariates: one layer with the index of the soil type, or a prediction and its two bounds."""

    folder: Path
    grid: Grid
    target: Target
    report: dict[str, Any]
    handles: Handles

    @property
    def layers(self) -> tuple[Layer, ...]:
        if isinstance(self.target, SoilTypes):
            return (Layer(SOIL_MAP[0], "categorical", dict(enumerate(self.target.labels))),)
        return tuple(map(Layer, PROPERTY_MAPS))

    @property
    def files(self) -> list[Path]:
        return [self.folder / layer.name for layer in self.layers]

    def read(self, window: Window) -> Floats:
        return np.stack([self._read(path, window) for path in self.files]).astype(np.float32)

    def training_points(self) -> Floats | None:
        """Rows of x and y in the grid's CRS; None for the result of `predict` from a model that holds no samples."""
        path = self.folder / SAMPLES_FILE
        if not path.exists():
            return self._points_in_model()
        with _readable(path):
            table = pyogrio.read_dataframe(path, layer=SAMPLES_LAYER, columns=["used"])
            return table[table["used"].astype(bool)].get_coordinates().to_numpy()

    def _points_in_model(self) -> Floats | None:
        from soilnet.model.file import MODEL_FILE, load_model  # loads Numba, which nothing else here needs

        model = load_model(self.folder / MODEL_FILE) if (self.folder / MODEL_FILE).exists() else None
        if model is None or model.samples is None:
            return None
        points = model.samples.positions / model.plane.metres_per_unit
        if model.plane.wkt is None or self.grid.crs is None:
            return points
        return np.column_stack(
            Transformer.from_crs(model.plane.wkt, self.grid.crs, always_xy=True).transform(*points.T)
        )

    def _read(self, path: Path, window: Window) -> Floats:
        with self.handles.borrow(str(path.absolute())) as dataset:
            cells, scale, offset = dataset.read(1, window=window, masked=True), dataset.scales[0], dataset.offsets[0]
        if not isinstance(self.target, SoilTypes):
            return cells.astype(float).filled(np.nan) * scale + offset
        types = pd.Index(self.target.codes).get_indexer(cells.data.ravel().astype(np.int64)).reshape(cells.shape)
        if (strange := (types < 0) & ~cells.mask).any():
            raise DataError(f"{path} holds the code {cells[strange][0]}. Add it to legend.csv.")
        return np.where(cells.mask, np.nan, types)


@contextmanager
def open_finished(folder: Path) -> Iterator[FinishedMap]:
    rasters = [folder / names[0] for names in (SOIL_MAP, PROPERTY_MAPS) if (folder / names[0]).is_file()]
    if not rasters:
        raise DataError(
            f"{folder} holds neither {SOIL_MAP[0]} nor {PROPERTY_MAPS[0]}. Name a folder made by `map` or `predict`."
        )
    with _readable(path := folder / "report.json"):
        report: dict[str, Any] = json.loads(path.read_bytes()) if path.exists() else {"target": {"name": "soil"}}
        name, depth = report["target"]["name"], report["target"].get("depth")
        aliases = tuple(dict(report["target"].get("aliases", {})).items())
        target: Target = SoilProperty(name, (depth[0], depth[1]) if depth else None)
    if rasters[0].name in SOIL_MAP:
        target = _legend(folder / "legend.csv", name, aliases)
    handles = Handles()
    try:
        with handles.borrow(str(rasters[0].absolute())) as dataset:
            grid = grid_of(dataset)
        yield FinishedMap(folder, grid, target, report, handles)
    finally:
        handles.close()


def _legend(path: Path, name: str, aliases: tuple[tuple[str, str], ...]) -> SoilTypes:
    with _readable(path):
        table = pd.read_csv(path, dtype=str, keep_default_na=False, encoding="utf-8-sig")
        labels, codes = tuple(map(from_csv_text, table["label"])), tuple(map(int, table["code"]))
        if len(set(labels)) < len(table) or len(set(codes)) < len(table):
            raise ValueError("a label or a code stands twice")
        return SoilTypes(name, labels, codes, tuple(table["colour"]), aliases)


@contextmanager
def _readable(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, LookupError, TypeError, DataLayerError, DataSourceError) as error:
        raise DataError(f"{path} is not as soilnet wrote it ({error}). Restore it, or make the map again.") from error
