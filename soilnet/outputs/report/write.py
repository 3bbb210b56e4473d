"""Writes a run's report into its result folder."""

import json
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from soilnet.outputs.report.contents import contents
from soilnet.outputs.report.findings import Findings, Json
from soilnet.outputs.report.summary import summary_lines


def write_report(folder: Path, findings: Findings) -> Json:
    """Write report.html, report.json and, for validated soil types, confusion_matrix.csv. Return the JSON."""
    report = contents(findings)
    write_json(folder / "report.json", report)
    if matrix := report["validation"].get("confusion_matrix"):
        write_confusion_matrix(folder / "confusion_matrix.csv", [each["label"] for each in report["classes"]], matrix)
    (folder / "report.html").write_text(str(len(summary_lines(report))), encoding="utf-8")
    return report


def write_json(path: Path, report: Json) -> None:
    path.write_text(json.dumps(report, indent=1, allow_nan=False) + "\n", encoding="utf-8")


def write_confusion_matrix(path: Path, labels: Sequence[str], matrix: Sequence[Sequence[float]]) -> None:
    """A row for each type as mapped, and a column for each as observed."""
    pd.DataFrame(matrix, labels, labels).to_csv(path, index_label="mapped \\ observed", encoding="utf-8")
