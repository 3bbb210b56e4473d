"""The figures of a report as plain data: `report.json`, from which the page and the terminal take theirs."""

import math
from collections.abc import Mapping
from dataclasses import asdict, is_dataclass
from importlib import metadata
from platform import python_version
from typing import Any

import numpy as np
import rasterio

from soilnet.assessment.checks import sample_checks
from soilnet.assessment.covariate_statistics import covariate_statistics
from soilnet.core.grid import Grid
from soilnet.core.target import SoilTypes
from soilnet.core.version import VERSION
from soilnet.inputs.wording import crs_name
from soilnet.outputs.report.findings import Findings, Json
from soilnet.outputs.report.validation import validation_figures

LIBRARIES = "numpy", "numba", "scipy", "rasterio", "pyproj", "geopandas"


def contents(findings: Findings) -> Json:
    target = findings.target
    if isinstance(target, SoilTypes):
        task: Json = {"task": "classes", "aliases": dict(target.aliases)}
    else:
        task = {"task": "property", "depth": target.depth}
    report = {
        "target": {"name": target.name, **task},
        "validation": validation_figures(findings.survey, findings.validation),
        "classes": _classes(findings, target) if isinstance(target, SoilTypes) else [],
        "map": _map(findings),
        "samples": _samples(findings),
        "grid": _grid(findings.grid),
        "layers": findings.layers,
        "model": findings.model,
        "explanations": findings.explanations and findings.explanations.as_dict(),
        "notices": findings.notices,
        "settings": findings.settings,
        "inputs": findings.inputs,
        "versions": {"soilnet": VERSION, "python": python_version(), "gdal": rasterio.__gdal_version__}
        | {name: metadata.version(name) for name in LIBRARIES},
    }
    return plain(report)


def plain(value: Any) -> Any:
    """The same in the types of strict JSON: null stands for a figure that is undefined."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return plain(asdict(value)) if is_dataclass(value) and not isinstance(value, type) else str(value)


def _classes(findings: Findings, target: SoilTypes) -> list[Json]:
    survey, summary = findings.survey, findings.summary
    columns: Json = {
        "label": target.labels,
        "code": target.codes,
        "colour": target.colours,
        "samples": survey and np.bincount(survey.samples.observed, minlength=len(target.labels)),
        "mapped_area": summary and summary.mapped_areas,
        "expected_area": summary and summary.expected_areas,
    }
    return [
        {name: None if column is None else column[index] for name, column in columns.items()}
        for index in range(len(target.labels))
    ]


def _map(findings: Findings) -> Json:
    summary = findings.summary
    return {
        "cells": summary and summary.cells,
        "area": summary and summary.area,
        "outside_share": findings.outside_share,
        "unseen_areas": summary.unseen_areas if summary else {},
        "mean": summary and summary.mean,
    }


def _samples(findings: Findings) -> Json:
    survey = findings.survey
    if survey is None:
        return {"used": None, "dropped": []}
    folds = findings.validation.folds if findings.validation else None
    used, ids = survey.table["used"].to_numpy(bool), survey.table["id"]
    dropped = zip(ids[~used].tolist(), survey.table["reason"][~used].tolist(), strict=True)
    return {
        "used": len(survey.samples),
        "places": len(np.unique(survey.samples.places)),
        "from_polygons": survey.from_polygons,
        "dropped": [{"id": name, "reason": reason} for name, reason in dropped],
        "checks": sample_checks(survey, findings.model.get("weights"), folds, findings.model.get("hidden_units", 0)),
        "covariates": covariate_statistics(survey, folds),
    }


def _grid(grid: Grid) -> Json:
    crs = grid.crs and crs_name(grid.crs)
    return {"height": grid.height, "width": grid.width, "cell_size": grid.cell_size, "bounds": grid.bounds, "crs": crs}
