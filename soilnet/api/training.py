"""Train a model on a Dataset, by the steps that the command line takes."""

from typing import Any

import pandas as pd

from soilnet.api.calls import AnyPath, Threads, existing, logging_journal, sort_keywords
from soilnet.api.model import Model, Record
from soilnet.api.sources import Source, reading
from soilnet.core.journal import Journal
from soilnet.core.options import CovariateOptions, SampleOptions
from soilnet.inputs.survey import read_survey
from soilnet.network.compiling import announcing_compilation
from soilnet.outputs.report.contents import contents
from soilnet.outputs.report.findings import Findings
from soilnet.outputs.sample_predictions import sample_table
from soilnet.training.settings import Settings
from soilnet.workflows.training import Trained, check_settings, train_model


def train(covariates: Source, samples: pd.DataFrame | AnyPath, target: str | None = None, **options: Any) -> Model:
    """Train and validate a model of soil types or of a soil property. It is the model that `soilnet map` would make.

    Parameters
    ----------
    covariates
        Any Dataset or DataArray with a CRS, or the path of a folder of rasters or of one multi-band file.
    samples
        A GeoDataFrame of points or polygons, a DataFrame with coordinates, or the path of a file of either.
    target
        The column to map. Without it, the one whose name says that it is the soil class.
    **options
        Those of `soilnet train`, such as `seed`, `categorical`, `validation`, `protocol` and `workers`.
        `--no-spatial` is `spatial=False`.

    Examples
    --------
    >>> import geopandas, soilnet
    >>> pits = geopandas.read_file("data/samples.gpkg")
    >>> model = soilnet.train("data/covariates", pits, target="ph", spatial=False)
    >>> model.validation["rmse"] < model.validation["guess"]["rmse"]
    True
    """
    classes = Settings, CovariateOptions, SampleOptions, Threads
    settings, choosing, sampling, threads = sort_keywords(options | {"target": target}, *classes)
    check_settings(settings, sampling)
    samples, journal = samples if isinstance(samples, pd.DataFrame) else existing(samples), logging_journal()
    with announcing_compilation(journal):
        with reading(covariates, choosing, journal) as stack:
            survey = read_survey(stack, samples, sampling, journal)
        trained = train_model(survey, settings, threads.workers, journal)
    return Model(trained.model, _record(trained, journal))


def _record(trained: Trained, journal: Journal) -> Record:
    survey, validation, model = trained.survey, trained.validation, trained.model
    outside = float(1 - model.applicability.inside(survey.area.patterns).mean())
    findings = Findings(
        survey.grid, survey.target, (), journal.notices, survey=survey, validation=validation, outside_share=outside,
        model=model.describe(),
    )  # fmt: skip
    return Record(contents(findings), sample_table(survey, validation), trained.importance.shares)
