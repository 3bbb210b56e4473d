"""The GeoPackage of every input sample: whether it was used, its fold and its held-out prediction."""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pyogrio
from pyogrio.errors import DataLayerError, DataSourceError

from soilnet.core.arrays import Floats
from soilnet.core.survey import Survey
from soilnet.core.target import SoilTypes
from soilnet.core.validation import Validation
from soilnet.outputs.sample_styles import SAMPLES_FILE, SAMPLES_LAYER, sample_style
from soilnet.outputs.styles import style_document


def write_sample_predictions(folder: Path, survey: Survey, validation: Validation) -> None:
    path = folder / SAMPLES_FILE
    path.unlink(missing_ok=True)  # a resumed run may find part of one
    table = survey.table.reset_index(drop=True)
    table = table.join(_held_out(survey, validation).set_axis(survey.samples.records))
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "'crs' was not provided")  # the covariates may have none
            # QGIS 3.22 warns of later versions of the format.
            pyogrio.write_dataframe(table, path, layer=SAMPLES_LAYER, geometry_type="Point", VERSION="1.2")
        pyogrio.write_dataframe(_style_table(survey), path, layer="layer_styles")
    except (DataLayerError, DataSourceError) as error:
        raise OSError(f"{SAMPLES_FILE} could not be written. Is the disk full? {error}") from error


def _held_out(survey: Survey, validation: Validation) -> pd.DataFrame:
    """A row for each used sample, empty where it was never held out. Folds count from one."""
    fold = validation.folds.fold
    if isinstance(survey.target, SoilTypes):
        columns = _type_columns(survey.target, survey.samples.observed, validation.predicted)
    else:
        columns = pd.DataFrame(validation.predicted, columns=["predicted", "lower", "upper"], dtype=float)
        columns["residual"] = survey.samples.observed - columns["predicted"]
    columns.insert(0, "fold", pd.array(fold + 1, "Int32"))
    columns["distance_m"] = validation.folds.distances
    columns = columns.where(pd.Series(fold >= 0), axis=0)
    if isinstance(survey.target, SoilTypes):
        columns["observed_code"] = pd.array(np.take(survey.target.codes, survey.samples.observed), "Int64")
    return columns


def _type_columns(target: SoilTypes, observed: Floats, activations: Floats) -> pd.DataFrame:
    activations = np.nan_to_num(activations).astype(float)
    first, rows = activations.argmax(axis=1), np.arange(len(observed))
    return pd.DataFrame(
        {
            "predicted": np.array(target.labels, object)[first],
            "correct": pd.array(first == observed, "boolean"),
            "activation": activations[rows, first],
            "observed_activation": activations[rows, observed.astype(int)],
        }
    )


def _style_table(survey: Survey) -> pd.DataFrame:
    """The table in which QGIS looks for a layer's default style. It needs every one of these columns."""
    style = {
        "f_table_catalog": "",
        "f_table_schema": "",
        "f_table_name": SAMPLES_LAYER,
        "f_geometry_column": "geom",
        "styleName": "soilnet",
        "styleQML": style_document(*sample_style(survey.target)).decode(),
        "styleSLD": "",
        "useAsDefault": True,
        "description": "",
        "owner": "",
        "ui": "",
        "update_time": pd.Timestamp(0, tz="UTC"),
    }
    return pd.DataFrame([style])
