"""From covariates alone to a map of landscape zones."""

from pathlib import Path

import pandas as pd
from threadpoolctl import threadpool_limits

from soilnet.core.journal import Journal
from soilnet.core.names import csv_text
from soilnet.core.options import CovariateOptions, RunOptions
from soilnet.core.plane import Plane
from soilnet.core.products import Product
from soilnet.inputs.area import sample_area
from soilnet.inputs.stack import open_stack
from soilnet.outputs.folder import result_folder
from soilnet.outputs.project import write_project
from soilnet.rasters.run import check_space, write_rasters
from soilnet.sampling.settings import ZONE_LIMITS, SamplingSettings
from soilnet.sampling.zones import Zones

RASTER, TABLE, PROJECT = "zones.tif", "zones.csv", "zones.qgz"
LEARNING_CELLS = 20_000


def map_zones(
    source: Path,
    output: Path,
    settings: SamplingSettings,
    covariate_options: CovariateOptions | None = None,
    options: RunOptions | None = None,
    journal: Journal | None = None,
) -> pd.DataFrame:
    """Write the zones with their QGIS project, and return each one's code, label, hectares and share."""
    options, journal = options or RunOptions(), journal or Journal()
    settings.require(ZONE_LIMITS, "zones")
    stack = open_stack(source, covariate_options or CovariateOptions(), journal)
    inputs, names = [Path(source), *stack.files], (RASTER, TABLE, PROJECT, "legend.csv")
    # The tiles already run on every core.
    with stack, result_folder(Path(output), options, inputs, names=names) as staging, threadpool_limits(1):
        area = sample_area(stack, Plane.of(stack.grid), LEARNING_CELLS)
        zones = Zones.learn(stack, area, settings.count, settings.seed)
        categories = zones.categories(area)
        products = [Product(RASTER, "Landscape zones", "uint8", 0, categories)]
        check_space(stack.grid, products, staging, area.cells)
        areas = write_rasters(zones, stack.grid, products, staging, options, journal, stack.tile_shape, "Zoning cells")
        table = pd.DataFrame([(each.code, each.label) for each in categories], columns=["code", "label"])
        table = table.assign(hectares=areas / 1e4, share=areas / areas.sum())
        profiles = zones.profiles(area).map(lambda cell: csv_text(cell) if isinstance(cell, str) else cell)
        table.join(profiles.add_prefix("typical_")).to_csv(staging / TABLE, index=False, float_format="%.6g")
        write_project(staging, stack.grid, products, None, PROJECT)
    return table
