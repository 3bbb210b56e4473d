"""Join samples to their covariates, and account for every one that cannot be used."""

from pathlib import Path

import numpy as np
import pandas as pd
from geopandas import GeoDataFrame
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from soilnet.core.arrays import Array, Floats, Integers
from soilnet.core.covariates import Covariates
from soilnet.core.errors import DataError, UsageError
from soilnet.core.journal import Journal
from soilnet.core.options import SampleOptions
from soilnet.core.plane import Plane
from soilnet.core.survey import Samples, Survey
from soilnet.core.target import SoilProperty, SoilTypes, Target
from soilnet.core.wording import counted, listing
from soilnet.inputs import limits
from soilnet.inputs.area import sample_area
from soilnet.inputs.extract import patterns_at
from soilnet.inputs.legend import read_legend, renamed, soil_types
from soilnet.inputs.samples import OFF_GRID, Observations, read_observations
from soilnet.inputs.wording import reason_in_brief

OUTSIDE_MASK = "outside the mask"


def read_survey(
    covariates: Covariates, samples: Path | GeoDataFrame, options: SampleOptions, journal: Journal
) -> Survey:
    """Each sample stands at the centre of its cell, and has exactly that cell's covariates."""
    grid, plane = covariates.grid, Plane.of(covariates.grid)
    found = read_observations(samples, grid, options, journal, getattr(covariates, "cover", None))
    _refuse_many_classes(found, options)
    table, patterns = _with_patterns(found, covariates)
    _account(table, found, journal)
    target, observed = _target(table, found, options, journal)

    cells = table["row"].to_numpy() * grid.width + table["column"].to_numpy()
    records = np.flatnonzero(table["used"])
    records = records[np.lexsort((observed[records], cells[records]))]
    used = table.iloc[records]
    places = np.unique(cells[records], return_inverse=True)[1]
    positions = plane.positions(grid, used["row"].to_numpy(), used["column"].to_numpy())
    chosen = Samples(patterns[records], observed[records], positions, places, _groups(places, used), records)
    _report_shared_places(chosen, used, target, journal)
    listed = table[["id", "observed", "used", "reason", "geometry"]]
    area = sample_area(covariates, plane)
    return Survey(grid, plane, covariates.layers, target, chosen, area, listed, found.from_polygons)


def _refuse_many_classes(found: Observations, options: SampleOptions) -> None:
    if found.task == "classes" and options.legend is None:
        _refuse_past_classes(found, found.table["observed"][found.table["reason"] == ""].nunique())


def _refuse_past_classes(found: Observations, count: int) -> None:
    advice = "Check --target, or merge classes with --legend."
    limits.refuse_past(limits.CLASSES, count, f"{found.name} in {found.source}", "classes", advice)


def _with_patterns(found: Observations, covariates: Covariates) -> tuple[GeoDataFrame, Floats]:
    table = found.table.copy()
    reasons, rows, columns = (
        table["reason"].to_numpy(object, copy=True),
        table["row"].to_numpy(),
        table["column"].to_numpy(),
    )
    if (mask := getattr(covariates, "mask", None)) is not None:
        placed = np.flatnonzero(reasons == "")
        reasons[placed[~mask.holds(rows[placed], columns[placed])]] = OUTSIDE_MASK
        # The grid was cut to the mask, so a sample may be off it and still on the rasters.
        off = np.flatnonzero(reasons == OFF_GRID)
        points = table.geometry.iloc[off]
        reasons[off[covariates.cover.cells(points.x, points.y)[0] >= 0]] = OUTSIDE_MASK  # type: ignore[attr-defined]
    patterns = patterns_at(covariates, np.where(reasons == "", rows, -1), columns)
    names = np.array([layer.name for layer in covariates.layers])
    for row in np.flatnonzero((reasons == "") & np.isnan(patterns).any(axis=1)):
        gaps = np.isnan(patterns[row])
        reasons[row] = "on nodata in " + ("every layer" if gaps.all() and len(names) > 1 else listing(names[gaps], 3))
    table["reason"], table["used"] = reasons, reasons == ""
    if not found.from_polygons:
        return table, patterns
    # A cell drawn in a gap is no sample that anyone gave: a polygon is listed as dropped only if all of it is.
    kept = table["used"] | ~(table.groupby("feature")["used"].transform("any") | table["feature"].duplicated())
    kept |= table["row"] < 0
    return table[kept].reset_index(drop=True), patterns[kept.to_numpy()]


def _account(table: GeoDataFrame, found: Observations, journal: Journal) -> None:
    used = table[table["used"]]
    reasons = table["reason"][~table["used"]].map(reason_in_brief).value_counts()
    dropped = listing((f"{count:,} {reason}" for reason, count in reasons.items()), 5)
    places = len(used.drop_duplicates(["row", "column"]))
    if places < limits.FEWEST_PLACES:
        raise DataError(
            f"{found.source} has usable samples in {counted(places, 'cell')}, and at least {limits.FEWEST_PLACES} are "
            "needed to fit and validate a map." + (f" Dropped: {dropped}." if dropped else "")
        )
    if found.from_polygons:
        text = f"{counted(len(used), 'cell')} are drawn from inside {counted(used['feature'].nunique(), 'polygon')}."
    else:
        text = f"{len(used):,} of {counted(len(table), 'sample')} are used."
    tell = journal.warn if len(used) < len(table) / 2 else journal.note
    tell("samples", text + (f" Dropped: {dropped}." if dropped else ""))


def _target(table: GeoDataFrame, found: Observations, options: SampleOptions, journal: Journal) -> tuple[Target, Array]:
    """What is mapped, and each row's value or the index of its type. The legend's names replace the table's labels."""
    distinct = set(table["observed"][table["used"]].unique())
    if found.task == "property":
        if options.legend is not None:
            raise UsageError(f"--legend is for soil types, and {found.name} is mapped as a property.")
        if len(distinct) < 2:
            raise DataError(f"{found.name} is {distinct.pop():g} at every usable sample. At least 2 values are needed.")
        return SoilProperty(found.name, found.depth), table["observed"].to_numpy(float)
    legend = {} if options.legend is None else read_legend(options.legend, distinct, options.encoding, journal)
    names = renamed(set(table["observed"].unique()) - distinct, legend) | renamed(distinct, legend)
    _refuse_past_classes(found, len({names[label] for label in distinct}))
    target = soil_types(found.name, distinct, legend, journal)
    if len(target.labels) < 2:
        raise DataError(
            f"Every usable sample in {found.source} is of one class, {target.labels[0]}. At least 2 classes are needed."
        )
    table["observed"] = table["observed"].map(names)
    if lost := sorted(set(table["observed"].unique()) - set(target.labels) - {""}):
        journal.warn("samples", f"Not mapped, having no usable sample: {listing(lost)}.")
    return target, pd.Index(target.labels).get_indexer(table["observed"])


def _groups(places: Integers, used: pd.DataFrame) -> Integers:
    """Samples are of one group if a chain of shared places, features or group values links them."""
    count = len(places)
    named = np.flatnonzero(used["group"] != "")
    samples = np.concatenate([np.arange(count), np.arange(count), named])
    keys = [places, pd.factorize(used["feature"])[0], pd.factorize(used["group"])[0][named]]
    links = np.concatenate([key + count * (kind + 1) for kind, key in enumerate(keys)])
    graph = coo_array((np.ones(len(links), bool), (samples, links)), shape=(4 * count, 4 * count))
    return pd.factorize(connected_components(graph, directed=False)[1][:count])[0]


def _report_shared_places(samples: Samples, used: pd.DataFrame, target: Target, journal: Journal) -> None:
    sizes = np.bincount(samples.places)
    if shared := int(sizes[sizes > 1].sum()):
        journal.note("samples", f"{shared:,} samples share a cell with another. They never validate each other.")
    differ = (np.diff(samples.places) == 0) & (np.diff(samples.observed) != 0)
    if isinstance(target, SoilTypes) and differ.any():
        conflicts = np.unique(samples.places[1:][differ])
        first = used[samples.places == conflicts[0]]
        example = listing((f"{name} ({label})" for name, label in zip(first["id"], first["observed"], strict=True)), 4)
        journal.warn(
            "samples", f"Labels conflict in {counted(len(conflicts), 'cell')}, such as at {example}. All are kept."
        )
