"""Map an area with a saved model."""

import shutil
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from soilnet.core.arrays import Floats
from soilnet.core.journal import Journal
from soilnet.core.options import CovariateOptions, RunOptions
from soilnet.core.wording import listing, percent
from soilnet.inputs.area import area_from, take_census
from soilnet.inputs.stack import open_stack_for
from soilnet.mapping.products import products_for
from soilnet.model.file import CONFIDENTIAL, MODEL_FILE, load_model, model_file
from soilnet.model.model import Model
from soilnet.network.compiling import announcing_compilation
from soilnet.outputs.folder import fingerprint, result_folder
from soilnet.outputs.report.findings import Findings, Json
from soilnet.outputs.report.write import write_report
from soilnet.rasters.run import check_space
from soilnet.workflows.rasters import write_map

GLANCE = 800
"""Cells that stand for the area. Nothing is learned from them, so they can be few."""


def predict_soils(
    model_path: Path,
    covariates: Path,
    output: Path,
    options: CovariateOptions | None = None,
    run: RunOptions | None = None,
    journal: Journal | None = None,
) -> Json:
    """Return the contents of `report.json`."""
    model_path, covariates = model_file(model_path), Path(covariates)
    options, run, journal = options or CovariateOptions(), run or RunOptions(), journal or Journal()
    with announcing_compilation(journal):
        model = load_model(model_path)
        with open_stack_for(model.layers, covariates, options, journal) as stack:
            files = [model_path, *stack.files]
            with result_folder(
                Path(output), run, [covariates, *files], fingerprint(files, options, run.float32)
            ) as folder:
                census = take_census(stack, GLANCE)
                area = area_from(census, stack, model.plane, GLANCE)
                check_space(stack.grid, products_for(model.target, run.float32), folder, area.cells)
                shutil.copyfile(model_path, folder / MODEL_FILE)
                if model.spatial:
                    journal.note("model", CONFIDENTIAL)
                    _note_distance(model, area.positions, journal)
                _note_units(model, area.patterns, journal)
                inputs = {"model": model_path.name, "covariates": covariates.resolve().name}
                findings = Findings(
                    stack.grid,
                    model.target,
                    stack.describe(census),
                    (),
                    asdict(options),
                    inputs,
                    model=model.describe(),
                )
                findings = write_map(folder, model, stack, findings, run, journal)
                return write_report(folder, replace(findings, notices=journal.notices))


def _note_distance(model: Model, positions: Floats, journal: Journal) -> None:
    around = [network.surroundings for network in model.predictor.networks if network.surroundings]
    away = float(np.all([~each.at(positions).any(axis=1) for each in around], axis=0).mean())
    if away > 0.05:
        journal.warn(
            "map",
            f"{percent(away)} of the area is far from the model’s survey, and is mapped from the covariates alone. "
            "A model trained with --no-spatial is made for that.",
        )


def _note_units(model: Model, patterns: Floats, journal: Journal) -> None:
    if names := [model.layers[at].name for at in model.applicability.layers_out_of_range(patterns)]:
        journal.warn(
            "covariates",
            f"Over most of the area, the values of {listing(names)} lie far beyond those of the model’s samples. "
            "Check that the units are those it was trained on.",
        )
