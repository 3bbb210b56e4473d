"""The GeoPackage of every input sample: whether it was used, its fold and its held-out prediction."""

from pathlib import Path

import numpy as np
import pandas as pd
from geopandas import GeoDataFrame

from soilnet.core.arrays import Floats
from soilnet.core.survey import Survey
from soilnet.core.target import SoilTypes
from soilnet.core.validation import Validation
from soilnet.outputs.geopackage import write_points
from soilnet.outputs.sample_styles import SAMPLES_FILE, SAMPLES_LAYER, sample_style


def write_sample_predictions(folder: Path, survey: Survey, validation: Validation) -> None:
    write_points(folder / SAMPLES_FILE, SAMPLES_LAYER, sample_table(survey, validation), sample_style(survey.target))


def sample_table(survey: Survey, validation: Validation) -> GeoDataFrame:
    held_out = _held_out(survey, validation).set_axis(survey.samples.records)
    return survey.table.reset_index(drop=True).join(held_out)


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
