"""The steps that `map` and `predict` share: score every cell, and make the rasters ready for QGIS."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from soilnet.core.errors import DataError
from soilnet.core.journal import Journal
from soilnet.core.options import RunOptions
from soilnet.core.wording import percent
from soilnet.inputs.stack import Stack
from soilnet.mapping.tile import Mapper
from soilnet.model.model import Model
from soilnet.outputs.project import write_project
from soilnet.outputs.report.findings import Findings
from soilnet.rasters.run import write_rasters


def write_map(
    folder: Path, model: Model, stack: Stack, findings: Findings, run: RunOptions, journal: Journal
) -> Findings:
    """Return the findings with those of the map added."""
    mapper = Mapper(model, stack.grid, run.float32)
    job = partial(mapper.read_and_map, stack)
    summary = mapper.summary(write_rasters(job, stack.grid, mapper.products, folder, run, journal, stack.tile_shape))
    if not summary.cells:
        raise DataError("No cell has a value in every layer, so there is nothing to map. `soilnet inspect` shows why.")
    for name, area in summary.unseen_areas.items():
        journal.note(
            "map", f"{percent(area / summary.area)} of the area is on categories of {name} that no sample has."
        )
    write_project(folder, stack.grid, mapper.products, model.target)
    return replace(
        findings, summary=summary, products=mapper.products, outside_share=summary.outside_area / summary.area
    )
