"""From a DEM to a folder of covariates."""

from pathlib import Path

import numpy as np

from soilnet.core.errors import DataError
from soilnet.core.grid import Grid
from soilnet.core.journal import Journal
from soilnet.core.options import CovariateOptions, RunOptions
from soilnet.core.products import Product, Ramp
from soilnet.core.wording import number
from soilnet.inputs.stack import Stack
from soilnet.network.compiling import announcing_compilation
from soilnet.outputs.folder import added_files
from soilnet.rasters.run import check_space, write_rasters
from soilnet.terrain.dem import metres_per_elevation, open_dem
from soilnet.terrain.derive import Terrain
from soilnet.terrain.settings import FLOW_LAYERS, FLOW_LIMIT, TITLES, TerrainSettings

HECTARE = 1e4
# Covariates are written without a style. That it is a ramp says only that overviews are means.
QUANTITY = Ramp(0, 1, ("#000000", "#ffffff"))


def derive_terrain(
    source: Path,
    output: Path,
    settings: TerrainSettings | None = None,
    covariate_options: CovariateOptions | None = None,
    options: RunOptions | None = None,
    journal: Journal | None = None,
) -> list[Path]:
    """Add the terrain layers to a folder, all of them or none, and return their files."""
    source, output = Path(source), Path(output)
    settings, options, journal = settings or TerrainSettings(), options or RunOptions(), journal or Journal()
    needs_flow = bool(set(settings.layers) & set(FLOW_LAYERS))
    with open_dem(source, settings.band, covariate_options or CovariateOptions(), journal) as dem:
        if needs_flow:
            _refuse_too_large(source, dem.grid)
        names = _without_the_dem(settings.layers, dem, output, journal)
        products = [Product(f"{name}.tif", TITLES[name], "float32", np.nan, QUANTITY) for name in names]
        terrain = Terrain(dem, names, metres_per_elevation(dem, settings.vertical_unit, journal))
        files = [product.path for product in products]
        with added_files(output, options, dem.files, files) as staging, announcing_compilation(journal):
            check_space(dem.grid, products, staging)
            if needs_flow:
                area = _drainage_area(dem.grid, settings.drainage_area, journal)
                journal.progress("Routing flow", 0, 1)
                terrain = terrain.with_flow(area)
                journal.progress("Routing flow", 1, 1)
            write_rasters(terrain, dem.grid, products, staging, options, journal, _tile(dem), "Deriving terrain")
            dem.close()
    return [output / file for file in files]


def _refuse_too_large(source: Path, grid: Grid) -> None:
    if grid.size > FLOW_LIMIT:
        raise DataError(
            f"{source} has {grid.size:,} cells, and flow is routed in memory over at most {FLOW_LIMIT:,}. "
            "Give --no-flow for the other layers, which have no limit; then add the two flow layers from coarser "
            f"cells, with --resolution R --only {' --only '.join(FLOW_LAYERS)}."
        )


def _without_the_dem(names: tuple[str, ...], dem: Stack, output: Path, journal: Journal) -> tuple[str, ...]:
    """The folder's `elevation.tif` may be the very file that is read, also through a virtual raster."""
    own = output / "elevation.tif"
    if "elevation" in names and len(names) > 1 and own.resolve() in map(Path.resolve, dem.files):
        journal.note("covariates", f"{own} is the DEM itself, and stays as it is.")
        return tuple(name for name in names if name != "elevation")
    return names


def _drainage_area(grid: Grid, hectares: float | None, journal: Journal) -> float:
    """Square metres. A single field must still have channels, and on a coarse grid not every cell is one."""
    if hectares is not None:
        return hectares * HECTARE
    cell = grid.cell_size**2
    area = min(max(25 * HECTARE, 50 * cell), max(0.02 * grid.size, 4) * cell)
    journal.note("covariates", f"Channels begin where {number(area / HECTARE)} ha drain; --drainage-area sets it.")
    return area


def _tile(dem: Stack) -> tuple[int, int]:
    """Large, because a tile's rim makes GDAL decode the blocks on every side of it."""
    return dem.tile_shape if dem.probes[0].band.is_striped else (1024, 2048)
