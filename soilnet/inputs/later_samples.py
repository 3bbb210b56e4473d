"""Samples that are to judge a finished map: what the map says at each, and which of them may count."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from geopandas import GeoDataFrame
from scipy.spatial import KDTree

from soilnet.core.arrays import Array, Flags, Floats
from soilnet.core.covariates import Covariates
from soilnet.core.errors import DataError, UsageError
from soilnet.core.grid import Grid
from soilnet.core.journal import Journal
from soilnet.core.options import SampleOptions
from soilnet.core.target import SoilTypes, Target
from soilnet.core.wording import counted, listing
from soilnet.inputs import limits
from soilnet.inputs.extract import patterns_at
from soilnet.inputs.labels import label_key
from soilnet.inputs.legend import read_legend, renamed
from soilnet.inputs.samples import read_observations

IN_TRAINING = "used in training"
# Rounded coordinates can carry a training sample into the next cell, but only by a small part of one.
SAME_POINT = 0.1
FEWEST_SAMPLES = 2


@dataclass(frozen=True)
class LaterSamples:
    """All but `dropped` are of the samples that count."""

    table: GeoDataFrame
    """As in `Observations`, with `stratum` too."""
    labels: tuple[str, ...]
    """The map's soil types, then those that only these samples have; none for a property."""
    mapped: Array
    observed: Array
    dropped: pd.DataFrame
    """The `id` and `reason` of each other sample."""
    from_polygons: bool


def read_later_samples(
    path: Path,
    finished: Covariates,
    target: Target,
    training: Floats,
    strata: Covariates | None,
    options: SampleOptions,
    journal: Journal,
) -> LaterSamples:
    """`finished` reads as the index of the soil type, or as a property and its bounds. `training` holds x and y."""
    found = read_observations(path, finished.grid, options, journal, like=target)
    table, cells = found.table.copy(), (found.table["row"].to_numpy(), found.table["column"].to_numpy())
    mapped = patterns_at(finished, *cells)
    table["stratum"] = 0.0 if strata is None else patterns_at(strata, *cells)[:, 0]
    faults = {
        "where the map has no data": np.isnan(mapped).any(axis=1),
        IN_TRAINING: _in_training(table, finished.grid, training),
        "in no stratum": table["stratum"].isna(),
        "repeats another row": table.get_coordinates().join(table["observed"], how="right").duplicated(),
    }
    table["reason"] = np.select([table["reason"] != "", *faults.values()], [table["reason"], *faults], "")
    kept = (table["reason"] == "").to_numpy()
    table, dropped, mapped = table[kept], table.loc[~kept, ["id", "reason"]], mapped[kept]
    _account(len(table), dropped, path, journal)
    if isinstance(target, SoilTypes):
        labels, observed = _soil_types(table["observed"], path, target, options, journal)
        return LaterSamples(table, labels, mapped[:, 0].astype(int), observed, dropped, found.from_polygons)
    if options.legend is not None:
        raise UsageError(f"--legend is for soil types, and this is a map of {target.name}.")
    return LaterSamples(
        table, (), mapped.astype(float), table["observed"].to_numpy(float), dropped, found.from_polygons
    )


def map_names(labels: Collection[str], target: SoilTypes) -> dict[str, str]:
    """The map's name for each label, through its legend's merges. A label that it does not know keeps its own."""
    names = {label_key(label): label for label in target.labels}
    # A legend may give one surveyed label's name to another, so a file is read in one vocabulary throughout.
    if not all(label_key(label) in names for label in labels):
        names |= {label_key(surveyed): name for surveyed, name in target.aliases}
    return {label: names.get(label_key(label), label) for label in labels}


def _in_training(table: GeoDataFrame, grid: Grid, training: Floats) -> Flags:
    """Whether a sample shares its cell with a training sample, or all but shares its point."""
    rows, columns = grid.cells(*training.T)
    same = np.isin(table["row"] * grid.width + table["column"], rows * grid.width + columns)
    placed = table["row"].to_numpy() >= 0
    distances = KDTree(training).query(table[placed].get_coordinates().to_numpy())[0]
    same[placed] |= distances < SAME_POINT * np.sqrt(abs(grid.transform.determinant))
    return same


def _account(kept: int, dropped: pd.DataFrame, path: Path, journal: Journal) -> None:
    reasons = dropped["reason"].value_counts()
    why = f" Left out: {listing(f'{count:,} {reason}' for reason, count in reasons.items())}." if len(dropped) else ""
    if trained := list(dropped["id"][dropped["reason"] == IN_TRAINING]):
        text = "Used in training, or in the cell of one that was, and so left out of the figures"
        journal.warn("samples", f"{text}: {counted(len(trained), 'sample')} (id {listing(trained, 5)}).")
    # Where all were used in training, that is the finding.
    if kept < FEWEST_SAMPLES and (kept or not trained):
        raise DataError(f"{path} has {counted(kept, 'usable sample')}; at least {FEWEST_SAMPLES} are needed.{why}")
    journal.note("samples", f"{kept:,} of {counted(kept + len(dropped), 'sample')} judge the map.{why}")


def _soil_types(
    texts: pd.Series, path: Path, target: SoilTypes, options: SampleOptions, journal: Journal
) -> tuple[tuple[str, ...], Array]:
    if options.legend is not None and len(texts):
        texts = texts.map(renamed(set(texts), read_legend(options.legend, set(texts), options.encoding, journal)))
    texts = texts.map(map_names(set(texts), target))
    unknown = sorted(set(texts) - set(target.labels))
    if len(texts) and texts.isin(unknown).all():
        raise DataError(
            f"No label in {path} is a soil type of the map. Name the column with --target, or translate the labels "
            f"with --legend.\n  samples: {listing(unknown)}\n  map: {listing(target.labels)}"
        )
    limits.refuse_past(limits.CLASSES, len(unknown), path, "classes that the map lacks", "Check --target.")
    labels = (*target.labels, *unknown)
    return labels, pd.Index(labels).get_indexer(texts)
