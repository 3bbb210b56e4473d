"""From covariates, and perhaps a map made from them, to the sites to dig."""

from pathlib import Path

from geopandas import GeoDataFrame

from soilnet.core.covariates import Covariates
from soilnet.core.errors import DataError, UsageError
from soilnet.core.journal import Journal
from soilnet.core.options import CovariateOptions, RunOptions
from soilnet.core.plane import Plane
from soilnet.core.wording import counted
from soilnet.inputs.area import COUNT, sample_area
from soilnet.inputs.stack import open_stack, open_stack_for
from soilnet.model.file import load_model
from soilnet.model.model import Model
from soilnet.network.compiling import announcing_compilation
from soilnet.outputs.folder import added_files
from soilnet.outputs.sites import site_table, write_sites
from soilnet.sampling.hypercube import latin_hypercube
from soilnet.sampling.infill import Knowledge, infill
from soilnet.sampling.reasons import site_doubts, site_traits
from soilnet.sampling.settings import SITE_LIMITS, SamplingSettings

CANDIDATES_A_SITE = 4


def suggest_sites(
    source: Path,
    output: Path,
    settings: SamplingSettings,
    result: Path | None = None,
    covariate_options: CovariateOptions | None = None,
    options: RunOptions | None = None,
    journal: Journal | None = None,
) -> GeoDataFrame:
    """Write the sites and return them. `result` is the folder, or the model, of a map to improve."""
    output, reading, journal = Path(output), covariate_options or CovariateOptions(), journal or Journal()
    settings.require(SITE_LIMITS, "sites")
    if output.suffix.lower() != ".gpkg":
        raise UsageError(f"The sites are written as a GeoPackage. Name one with -o, such as {output.stem}.gpkg.")
    with announcing_compilation(journal):
        model = None if result is None else load_model(result)
        stack = (
            open_stack_for(model.layers, source, reading, journal) if model else open_stack(source, reading, journal)
        )
        with stack, added_files(output.parent, options or RunOptions(), stack.files, [output.name]) as staging:
            sites = choose_sites(stack, settings, model, journal)
            write_sites(staging / output.name, sites)
    return sites


def choose_sites(
    covariates: Covariates, settings: SamplingSettings, model: Model | None, journal: Journal
) -> GeoDataFrame:
    count, layers = settings.count, covariates.layers
    plane = model.plane if model else Plane.of(covariates.grid)
    area = sample_area(covariates, plane, max(COUNT, CANDIDATES_A_SITE * count))
    if len(area.rows) < count:
        raise DataError(f"Only {counted(len(area.rows), 'cell')} can be mapped. Ask for no more sites than that.")
    if model is None:
        journal.note("samples", "The sites are a conditioned Latin hypercube of the covariates and the coordinates.")
        sites = latin_hypercube(area, layers, count, settings.seed)
        reasons = [f"Stands for land with {traits}" for traits in site_traits(layers, area.patterns, sites)]
    else:
        journal.note("samples", f"The sites are for the map of {model.target.name}, the most useful first.")
        if model.samples is None:
            journal.warn("samples", "A model made with --no-spatial keeps no places, so a site may be near a sample.")
        knowledge = Knowledge.of(model, area)
        sites = infill(model, area, knowledge, count)
        reasons = [site_doubts(model.target, knowledge, site) for site in sites]
    return site_table(covariates, area, sites, reasons)
