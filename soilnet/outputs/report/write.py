"""Writes a run's report into its result folder."""

import csv
import json
from collections.abc import Sequence
from pathlib import Path

from soilnet.core.names import csv_text
from soilnet.core.target import SoilTypes
from soilnet.outputs.report.charts import Chart
from soilnet.outputs.report.contents import contents
from soilnet.outputs.report.findings import Findings, Json
from soilnet.outputs.report.map_view import map_view
from soilnet.outputs.report.page import render
from soilnet.outputs.report.plots import residual_charts
from soilnet.outputs.report.summary import verdict


def write_report(folder: Path, findings: Findings) -> Json:
    """Write report.html, report.json and, for validated soil types, confusion_matrix.csv. Return the JSON."""
    report = contents(findings)
    write_json(folder / "report.json", report)
    if matrix := report["validation"].get("confusion_matrix"):
        write_confusion_matrix(folder / "confusion_matrix.csv", [each["label"] for each in report["classes"]], matrix)
    view = map_view(folder, findings)
    page = render("report.html", **report, verdict=verdict(report), view=view, residuals=_residuals(findings))
    (folder / "report.html").write_text(page, encoding="utf-8")
    return report


def write_json(path: Path, report: Json) -> None:
    path.write_text(json.dumps(report, indent=1, allow_nan=False) + "\n", encoding="utf-8")


def write_confusion_matrix(path: Path, labels: Sequence[str], matrix: Sequence[Sequence[float]]) -> None:
    """A row for each type as mapped, and a column for each as observed."""
    names = [csv_text(label) for label in labels]
    with path.open("w", encoding="utf-8", newline="") as file:
        rows = ([name, *row] for name, row in zip(names, matrix, strict=True))
        csv.writer(file).writerows([["mapped \\ observed", *names], *rows])


def _residuals(findings: Findings) -> list[Chart]:
    if findings.survey is None or findings.validation is None or isinstance(findings.target, SoilTypes):
        return []
    held = findings.validation.folds.fold >= 0
    return residual_charts(findings.validation.predicted[held, 0], findings.survey.samples.observed[held])
