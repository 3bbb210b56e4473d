"""The other commands, from Python. Each takes its options as keywords."""

from pathlib import Path
from typing import Any

from geopandas import GeoDataFrame

from soilnet.api.calls import AnyPath, existing, logging_journal, sort_keywords
from soilnet.api.model import Model
from soilnet.api.sources import Source, reading
from soilnet.core.options import CovariateOptions, RunOptions, SampleOptions
from soilnet.sampling.settings import SITE_LIMITS, SamplingSettings
from soilnet.terrain.settings import TerrainSettings
from soilnet.training.settings import Settings
from soilnet.workflows import map as mapping
from soilnet.workflows import predict, suggest, terrain


def map_soils(covariates: AnyPath, samples: AnyPath, output: AnyPath, **options: Any) -> dict[str, Any]:
    """Write a whole result folder, as `soilnet map` does, and return the contents of its report.json.

    The map is written tile by tile, so it need not fit in memory.

    Examples
    --------
    >>> import soilnet, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     report = soilnet.map_soils("data/covariates", "data/samples.gpkg", f"{folder}/ph", target="ph")
    >>> report["samples"]["used"], report["map"]["cells"]
    (400, 25600)
    """
    *choices, run = sort_keywords(options, Settings, CovariateOptions, SampleOptions, RunOptions)
    files = existing(covariates), existing(samples), Path(output)
    return mapping.map_soils(*files, mapping.Choices(*choices), run, logging_journal())


def predict_soils(model: AnyPath, covariates: AnyPath, output: AnyPath, **options: Any) -> dict[str, Any]:
    """Write a result folder from a saved model, as `soilnet predict` does, and return its report.json."""
    choosing, run = sort_keywords(options, CovariateOptions, RunOptions)
    return predict.predict_soils(existing(model), existing(covariates), Path(output), choosing, run, logging_journal())


def derive_terrain(dem: AnyPath, output: AnyPath, **options: Any) -> list[Path]:
    """Add terrain covariates to a folder, as `soilnet terrain` does, and return their files.

    Examples
    --------
    >>> import soilnet, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     files = soilnet.derive_terrain("data/covariates/elevation.tif", folder, only=["slope", "northness"])
    >>> [file.name for file in files]
    ['slope.tif', 'northness.tif']
    """
    settings, choosing, run = sort_keywords(options, TerrainSettings, CovariateOptions, RunOptions)
    return terrain.derive_terrain(existing(dem), Path(output), settings, choosing, run, logging_journal())


def suggest_sites(covariates: Source, count: int, model: Model | None = None, **options: Any) -> GeoDataFrame:
    """Choose where to dig, as `soilnet suggest` does: for a first survey, or to improve a model's map.

    Examples
    --------
    >>> import soilnet
    >>> sites = soilnet.suggest_sites("data/covariates", 10)
    >>> len(sites), list(sites.columns[:4])
    (10, ['site', 'reason', 'longitude', 'latitude'])
    """
    settings, choosing = sort_keywords(options | {"count": count}, SamplingSettings, CovariateOptions)
    settings.require(SITE_LIMITS, "sites")
    known, journal = model._model if model else None, logging_journal()
    with reading(covariates, choosing, journal, known.layers if known else None) as stack:
        return suggest.choose_sites(stack, settings, known, journal)
