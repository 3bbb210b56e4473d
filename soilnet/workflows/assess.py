"""Judge a finished map against samples that were collected apart from it."""

from itertools import count
from pathlib import Path

import numpy as np

from soilnet.assessment.comparison import Comparison
from soilnet.core.arrays import Floats
from soilnet.core.covariates import Covariates
from soilnet.core.errors import UsageError
from soilnet.core.journal import Journal
from soilnet.core.names import file_stems
from soilnet.core.options import AssessOptions, RunOptions, SampleOptions
from soilnet.core.plane import Plane
from soilnet.core.target import SoilTypes
from soilnet.inputs.credits import read_credits
from soilnet.inputs.later_samples import LaterSamples, read_later_samples
from soilnet.outputs.finished import FinishedMap, open_finished
from soilnet.outputs.folder import result_folder
from soilnet.outputs.report.assessment import FILES, Assessment, write_assessment
from soilnet.outputs.report.findings import Json
from soilnet.outputs.strata import Strata, measure_strata, open_strata


def assess_map(
    folder: Path,
    samples: Path,
    output: Path | None = None,
    options: AssessOptions | None = None,
    sample_options: SampleOptions | None = None,
    run: RunOptions | None = None,
    journal: Journal | None = None,
) -> tuple[Path, Json]:
    """Return the folder of the assessment and the contents of its JSON. The map's own files are only read."""
    folder, samples, journal = Path(folder), Path(samples), journal or Journal()
    options, reading, run = options or AssessOptions(), sample_options or SampleOptions(), run or RunOptions()
    with open_finished(folder) as finished:
        _check(options, finished)
        output = Path(output or _default_output(folder, samples, run.overwrite))
        tables = [path for path in (options.strata, options.credit, reading.legend, reading.horizons) if path]
        with result_folder(output, run, [samples, *finished.files, *tables], names=FILES) as staging:
            source = _source_of_strata(options, finished)
            training = _training_points(finished, journal)
            later = read_later_samples(samples, finished, finished.target, training, source, reading, journal)
            if options.design and later.from_polygons:
                raise UsageError(f"--design needs points drawn at random, and {samples} holds polygons.")
            comparison = strata = credits = None
            if len(later.table):
                strata = measure_strata(finished, source, run.workers, journal) if options.design else None
                comparison = _compare(finished, later, strata, journal)
            if options.credit and isinstance(finished.target, SoilTypes):
                credits = read_credits(options.credit, finished.target, later.labels, reading.encoding, journal)
            found = Assessment(finished, samples, options, later, strata, comparison, credits, journal.notices)
            return output, write_assessment(staging, found)


def _check(options: AssessOptions, finished: FinishedMap) -> None:
    if options.strata and options.design != "stratified":
        raise UsageError("--strata is for --design stratified.")
    if isinstance(finished.target, SoilTypes):
        return
    if options.credit:
        raise UsageError(f"--credit is for soil types, and {finished.folder} is a map of {finished.target.name}.")
    if options.design == "stratified" and not options.strata:
        raise UsageError("A property's map has no soil types to serve as strata. Give a raster of them with --strata.")


def _default_output(folder: Path, samples: Path, overwrite: bool) -> Path:
    """Named after the samples, and numbered so that a second assessment does not replace the first."""
    stem = file_stems([samples.stem])[0]
    paths = (folder / "assessments" / (stem if number == 1 else f"{stem}-{number}") for number in count(1))
    return next(path for path in paths if overwrite or not path.exists())


def _source_of_strata(options: AssessOptions, finished: FinishedMap) -> Covariates | None:
    if options.design != "stratified":
        return None
    return open_strata(options.strata, finished) if options.strata else finished


def _training_points(finished: FinishedMap, journal: Journal) -> Floats:
    points = finished.training_points()
    if points is None:
        text = f"{finished.folder} does not record its training samples. Make sure that none of these was one."
        journal.warn("samples", text)
    return np.empty((0, 2)) if points is None else points


def _compare(finished: FinishedMap, later: LaterSamples, strata: Strata | None, journal: Journal) -> Comparison:
    rows, columns, features = (later.table[name].to_numpy() for name in ("row", "column", "feature"))
    positions = Plane.of(finished.grid).positions(finished.grid, rows, columns)
    groups = features if later.from_polygons else rows * finished.grid.width + columns
    design = None if strata is None else strata.design(later.table["stratum"].to_numpy(), journal)
    return Comparison(later.mapped, later.observed, positions, groups, design)
