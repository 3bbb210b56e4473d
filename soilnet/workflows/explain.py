"""Say why one place got its soil type, or its value of a property."""

from pathlib import Path

import numpy as np
import pandas as pd
import shapely
from geopandas import GeoSeries

from soilnet.assessment.pushes import pushes
from soilnet.core.arrays import Floats, Integers
from soilnet.core.errors import DataError
from soilnet.core.grid import Grid
from soilnet.core.journal import Journal
from soilnet.core.options import CovariateOptions, SampleOptions
from soilnet.core.wording import listing
from soilnet.inputs.area import sample_area
from soilnet.inputs.attributes import Attributes
from soilnet.inputs.coordinates import locate
from soilnet.inputs.extract import patterns_at
from soilnet.inputs.stack import open_stack_for
from soilnet.inputs.wording import extent
from soilnet.model.file import load_model
from soilnet.model.model import Model
from soilnet.network.compiling import announcing_compilation
from soilnet.outputs.place_text import Place, Similar

SIMILAR_SAMPLES = 5


def explain_place(
    model_file: Path,
    covariates: Path,
    x: float,
    y: float,
    crs: str | None = None,
    options: CovariateOptions | None = None,
    journal: Journal | None = None,
) -> Place:
    """Without `crs`, x and y are in the covariates' CRS or in degrees, whichever puts them on the map."""
    options, journal = options or CovariateOptions(), journal or Journal()
    with announcing_compilation(journal):
        return _explain(load_model(Path(model_file)), covariates, x, y, crs, options, journal)


def _explain(
    model: Model, covariates: Path, x: float, y: float, crs: str | None, options: CovariateOptions, journal: Journal
) -> Place:
    with open_stack_for(model.layers, covariates, options, journal) as stack:
        cell = _cell_at(x, y, crs, stack.grid)
        pattern, position = patterns_at(stack, *cell)[0], model.plane.positions(stack.grid, *cell)[0]
        if gaps := [layer.name for layer, value in zip(model.layers, pattern, strict=True) if np.isnan(value)]:
            raise DataError(f"{x:.10g}, {y:.10g} is not mapped: {covariates} has no value there in {listing(gaps)}.")
        area = sample_area(stack, model.plane)
    return Place(
        target=model.target,
        layers=model.layers,
        row=int(cell[0][0]),
        column=int(cell[1][0]),
        pattern=pattern,
        ranks=(area.patterns < pattern).mean(axis=0),
        pushes=pushes(model.predictor, pattern, position, area.patterns),
        spatial=model.spatial,
        set_threshold=model.set_threshold,
        dissimilarity=float(model.applicability.dissimilarity(pattern[None])[0]),
        threshold=model.applicability.threshold,
        unseen=[model.layers[i].name for i, codes in model.applicability.seen.items() if pattern[i] not in codes],
        similar=_most_similar(model, pattern, position),
    )


def _cell_at(x: float, y: float, crs: str | None, grid: Grid) -> tuple[Integers, Integers]:
    fault = DataError(
        f"{x:.10g}, {y:.10g} is not a place on the map, which covers {extent(grid.bounds, grid.crs)}. "
        "Give the easting or longitude first, and name their CRS with --crs."
    )
    given = Attributes("X and Y", pd.DataFrame(), Journal())
    try:
        point = locate(given, GeoSeries([shapely.Point(x, y)]), grid, SampleOptions(crs=crs))
    except DataError as error:
        raise fault from error
    rows, columns = grid.cells(*shapely.get_coordinates(point).T)
    if rows[0] < 0:
        raise fault
    return rows, columns


def _most_similar(model: Model, pattern: Floats, position: Floats) -> list[Similar]:
    """By the measure of applicability. Of equals, the nearest on the ground comes first."""
    samples, scaled = model.samples, model.applicability.scaled
    if samples is None or model.sample_ids is None:
        return []
    differences = np.linalg.norm(scaled(samples.patterns) - scaled(pattern[None]), axis=1)
    distances = np.linalg.norm(samples.positions - position, axis=1)
    return [
        Similar(str(model.sample_ids[index]), samples.observed[index], differences[index], distances[index])
        for index in np.lexsort((distances, differences))[:SIMILAR_SAMPLES]
    ]
