"""Simulate a survey, map it, and hold the map against the truth."""

from pathlib import Path

import numpy as np
import rasterio

from soilnet.core.journal import Journal
from soilnet.core.options import RunOptions, SampleOptions
from soilnet.outputs.folder import result_folder
from soilnet.outputs.report.findings import Json
from soilnet.simulation import write_survey
from soilnet.workflows.map import Choices, map_soils

RESULT = "soilmap"
FILES = ("samples.gpkg", "true_map.tif", f"{RESULT}/soilmap.qgz")


def run_demo(folder: Path, run: RunOptions, journal: Journal) -> tuple[Json, float]:
    """Return the report, and the share of all cells that are mapped as their true soil type."""
    with result_folder(Path(folder), run, [], names=FILES) as staging:
        journal.note("status", f"Writing a simulated survey to {folder}.")
        simulation = write_survey(staging, options=run, journal=journal)
        choices = Choices(samples=SampleOptions(target="soil_type"))
        report = map_soils(staging / "covariates", staging / "samples.gpkg", staging / RESULT, choices, run, journal)
        codes = {each["label"]: each["code"] for each in report["classes"]}
        truth = np.array([codes.get(label, -1) for label in simulation.labels])[simulation.truth()["soil_type"] - 1]
        with rasterio.open(staging / RESULT / "soil_map.tif") as mapped:
            return report, float(np.mean(mapped.read(1) == truth))
