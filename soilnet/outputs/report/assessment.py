"""The files of an assessment: a finished map judged against independent samples."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import zip_longest
from pathlib import Path

from soilnet.assessment.comparison import Comparison
from soilnet.core.arrays import Floats
from soilnet.core.journal import Notice
from soilnet.core.options import AssessOptions
from soilnet.core.target import SoilTypes
from soilnet.core.version import VERSION
from soilnet.inputs.later_samples import IN_TRAINING, LaterSamples
from soilnet.outputs.finished import FinishedMap
from soilnet.outputs.report.assessment_text import class_rows, verdict
from soilnet.outputs.report.contents import plain
from soilnet.outputs.report.findings import Json
from soilnet.outputs.report.page import render
from soilnet.outputs.report.plots import residual_charts
from soilnet.outputs.report.write import write_confusion_matrix, write_json
from soilnet.outputs.strata import Strata

FILES = PAGE, DATA, MATRIX = "assessment.html", "assessment.json", "confusion_matrix.csv"


@dataclass(frozen=True)
class Assessment:
    finished: FinishedMap
    source: Path
    options: AssessOptions
    samples: LaterSamples
    strata: Strata | None
    comparison: Comparison | None
    """None where every sample was used in training."""
    credits: Floats | None
    notices: Sequence[Notice]


def write_assessment(folder: Path, found: Assessment) -> Json:
    """Write the page, the JSON and, for soil types, the confusion matrix. Return the JSON."""
    data, samples, residuals = plain(_contents(found)), found.samples, []
    write_json(folder / DATA, data)
    if data["classes"]:
        write_confusion_matrix(folder / MATRIX, samples.labels, data["validation"]["confusion_matrix"])
    elif found.comparison:
        residuals = residual_charts(samples.mapped[:, 0], samples.observed)
    page = render("assess.html", **data, verdict=verdict(data), rows=class_rows(data), residuals=residuals)
    (folder / PAGE).write_text(page, encoding="utf-8")
    return data


def _contents(found: Assessment) -> Json:
    samples, comparison, stated = found.samples, found.comparison, found.finished.report.get("validation", {})
    figures = comparison and (
        comparison.of_soil_types(len(samples.labels), found.credits) if samples.labels else comparison.of_property()
    )
    return {
        "target": found.finished.report["target"],
        "design": _design(found),
        "validation": figures,
        "classes": _classes(found),
        "stated": {key: stated.get(key) for key in ("overall_accuracy", "rmse")},
        "samples": {
            "used": len(samples.table),
            "from_polygons": samples.from_polygons,
            "in_training": samples.dropped["id"][samples.dropped["reason"] == IN_TRAINING].tolist(),
            "dropped": samples.dropped.to_dict("records"),
        },
        "notices": found.notices,
        "inputs": {"map": found.finished.folder.resolve().name, "samples": found.source.name}
        | {role: path.name for role, path in asdict(found.options).items() if isinstance(path, Path)},
        "version": VERSION,
    }


def _design(found: Assessment) -> Json | None:
    strata, design = found.strata, found.comparison and found.comparison.design
    if not strata or not design:
        return None
    rows = zip(strata.names, strata.areas, strata.counts(found.samples.table["stratum"].to_numpy()), strict=True)
    return {
        "name": found.options.design,
        "area": design.area,
        "map_share": design.area / strata.mapped_areas.sum(),
        "strata": [{"name": name, "area": area, "samples": samples} for name, area, samples in rows],
    }


def _classes(found: Assessment) -> list[Json]:
    target, labels = found.finished.target, found.samples.labels
    if not found.comparison or not isinstance(target, SoilTypes):
        return []
    areas = found.strata.mapped_areas if found.strata else ()
    rows = zip_longest(labels, target.colours, areas, found.comparison.by_soil_type(len(labels)))
    return [
        {"label": label, "in_legend": colour is not None, "colour": colour, "mapped_area": area, **figures}
        for label, colour, area, figures in rows
    ]
