"""A trained model, as Python users hold it."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
import xarray as xr
from geopandas import GeoDataFrame

from soilnet.api import display
from soilnet.api.calls import AnyPath, Threads, existing, logging_journal, sort_keywords
from soilnet.api.opening import as_dataset
from soilnet.api.result import predict_dataset
from soilnet.api.sources import Source
from soilnet.core.arrays import Floats
from soilnet.core.errors import UsageError
from soilnet.core.options import CovariateOptions
from soilnet.core.target import SoilTypes
from soilnet.inputs.stack import open_stack_for
from soilnet.model import model as core
from soilnet.model.file import CONFIDENTIAL, load_model, model_file, save_model
from soilnet.outputs.report.contents import plain
from soilnet.outputs.report.findings import Json

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False)
class Record:
    """What training found out about a model. A model's file does not hold it."""

    report: Json
    samples: GeoDataFrame
    importance: Floats


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """A model of soil types or of a soil property, from `soilnet.train` or `soilnet.load`.

    Examples
    --------
    >>> import soilnet
    >>> covariates = soilnet.open_covariates("data/covariates")
    >>> model = soilnet.train(covariates, "data/samples.gpkg", target="soil_type")
    >>> model.validation["overall_accuracy"] > model.validation["guess"]["overall_accuracy"]
    True
    >>> model.legend.code.head(3).to_dict()
    {'Cambisol': 1, 'Fluvisol': 2, 'Gleysol': 3}
    >>> result = model.predict(covariates.isel(x=slice(0, 40)))
    >>> dict(result.activation.sizes)
    {'soil_type': 8, 'y': 160, 'x': 40}
    """

    _model: core.Model
    _record: Record | None = None

    def predict(self, covariates: Source, *, workers: int | None = None) -> xr.Dataset:
        """Map the covariates' cells. Layers are matched by name, and others are ignored.

        For soil types the variables are `activation` (soil_type, y, x), `soil_map`, `second_choice`, `ignorance`,
        `exaggeration`, `confusion` and `set_size`; for a property, `prediction`, `lower` and `upper`. Both have
        `dissimilarity` and `applicability`. All are NaN where a covariate is missing.

        Covariates in Dask chunks give a lazy result. Others are scored at once, on `workers` threads.
        """
        (threads,), journal = sort_keywords({"workers": workers}, Threads), logging_journal()
        if isinstance(covariates, xr.Dataset | xr.DataArray):
            return predict_dataset(self._model, covariates, threads.workers, journal)
        with as_dataset(
            open_stack_for(self._model.layers, existing(covariates), CovariateOptions(), journal)
        ) as opened:
            return predict_dataset(self._model, opened, threads.workers, journal)

    def save(self, path: AnyPath) -> None:
        """Write the model for `soilnet.load` and `soilnet predict`, replacing any file of that name.

        Unless it was trained with `spatial=False`, the file holds the samples' locations and observations.
        """
        save_model(self._model, model_file(Path(path)))
        if self._model.spatial:
            logging_journal().note("model", CONFIDENTIAL)

    def plot(self, soil_map: xr.DataArray, ax: "Axes | None" = None, legend: bool = True) -> "Axes":
        """Draw a result's `soil_map` or `second_choice` in the legend's colours."""
        from soilnet.api.plotting import plot_codes

        return plot_codes(soil_map, self._soil_types, ax, legend)

    @property
    def target(self) -> str:
        """The name of the column that is mapped."""
        return self._model.target.name

    @property
    def layers(self) -> dict[str, str]:
        """The kind of each covariate that the model needs."""
        return {layer.name: layer.kind for layer in self._model.layers}

    @property
    def legend(self) -> pd.DataFrame:
        """Each soil type's `code` in `soil_map`, and its `colour`."""
        types = self._soil_types
        return pd.DataFrame({"code": types.codes, "colour": types.colours}, pd.Index(types.labels, name="soil_type"))

    @property
    def network(self) -> dict[str, Any]:
        """Its size and how it was trained, with any search and learning curves: `model` in report.json."""
        return dict(plain(self._model.describe()))

    @property
    def validation(self) -> dict[str, Any]:
        """The figures from held-out samples: `validation` in report.json."""
        return dict(self._recorded.report["validation"])

    @property
    def samples(self) -> GeoDataFrame:
        """Every sample that was given: whether it was used, its fold, and its held-out prediction."""
        return self._recorded.samples.copy()

    @property
    def importance(self) -> pd.Series:
        """The share of the model's skill on held-out samples that is owed to each covariate, and to location."""
        shares = pd.Series(self._recorded.importance, [*self.layers, "(location)"], name="importance")
        return shares.sort_values(ascending=False, kind="stable")

    @property
    def notices(self) -> list[str]:
        """Each choice that training made, and each warning."""
        return [notice["text"] for notice in self._recorded.report["notices"]]

    def __repr__(self) -> str:
        return display.as_text(self._model, self._record.report if self._record else None)

    def _repr_html_(self) -> str:
        return display.as_html(self._model, self._record.report if self._record else None)

    @property
    def _soil_types(self) -> SoilTypes:
        if not isinstance(self._model.target, SoilTypes):
            raise UsageError(f"{self.target} is a property, and has no legend. Draw it with result.prediction.plot().")
        return self._model.target

    @property
    def _recorded(self) -> Record:
        if self._record is None:
            raise UsageError("A model's file does not hold its validation. Read the report.json of its result folder.")
        return self._record


def load(path: AnyPath) -> Model:
    """Read a saved model, or the one in a result folder. Loading runs no code from the file.

    Examples
    --------
    >>> import soilnet, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     soilnet.train("data/covariates", "data/samples.gpkg", "ph", spatial=False).save(f"{folder}/ph.soilnet")
    ...     model = soilnet.load(f"{folder}/ph.soilnet")
    >>> list(model.predict("data/covariates"))
    ['prediction', 'lower', 'upper', 'dissimilarity', 'applicability']
    """
    return Model(load_model(Path(path)))
