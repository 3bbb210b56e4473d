"""What a file of samples says was observed, and where."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import shapely
from geopandas import GeoDataFrame, GeoSeries

from soilnet.core.arrays import Array, Integers
from soilnet.core.errors import DataError, UsageError
from soilnet.core.grid import Grid
from soilnet.core.journal import Journal
from soilnet.core.options import SampleOptions
from soilnet.core.target import SoilTypes, Target
from soilnet.core.wording import counted, listing
from soilnet.inputs.attributes import Attributes
from soilnet.inputs.column_names import GEOMETRY, coordinate_pairs, named
from soilnet.inputs.columns import Task, choose_id, choose_target, choose_task, sample_ids
from soilnet.inputs.coordinates import locate
from soilnet.inputs.labels import read_labels
from soilnet.inputs.limits import refuse_large_table
from soilnet.inputs.polygons import cells_inside
from soilnet.inputs.properties import Depth, depth_columns, depth_means, parse_depth, read_values
from soilnet.inputs.tables import TEXT_TABLES, read_table
from soilnet.inputs.vectors import POINTS, POLYGONS, read_features
from soilnet.inputs.workbooks import WORKBOOKS

NO_GEOMETRY = "no geometry"
NO_LABEL = "no label"
OFF_GRID = "off the grid"


@dataclass(frozen=True)
class Observations:
    source: str
    name: str
    """The target column."""
    task: Task
    depth: Depth | None
    table: GeoDataFrame
    """One row for each sample as given, and for each cell drawn from a polygon, with points in the grid's CRS.

    Its columns are `id`; `observed` (a label or "", or a number or NaN); `reason` (why it cannot be used, else "");
    `row` and `column` (its cell, or -1); `feature` (a number shared by the rows of one polygon, or of one id); and
    `group` (the text in the group column, or "").
    """
    from_polygons: bool


def read_observations(
    samples: Path | GeoDataFrame,
    grid: Grid,
    options: SampleOptions,
    journal: Journal,
    cover: Grid | None = None,
    like: Target | None = None,
) -> Observations:
    """Read samples and place them on a grid.

    `cover` is the area of the rasters, where the grid is a part of it. `like` is the target of a finished map that
    the samples are to judge: it supplies the default column and depth, and its labels are never taken for a word that
    means 'missing'. To match labels to a map's, compare their `labels.label_key`.
    """
    table, shapes = _open(samples, options.layer, options.encoding, journal)
    if not len(table):
        raise DataError(f"{table.source} holds no samples.")
    shapes = locate(table, shapes, cover or grid, options)
    places = pd.factorize(shapely.to_wkb(shapes))[0]
    group = options.group and table.find(options.group, "--group")
    id_column = options.id and table.find(options.id, "--id")
    id_column = id_column or choose_id(table, places.max() + 1, [options.target])
    if id_column and not options.id:
        journal.note("samples", f"The column {id_column} names the samples.")
    ids = sample_ids(table, id_column)
    rows = pd.DataFrame({"id": ids, "feature": pd.factorize(ids)[0], "shape": shapes})
    rows["group"] = table.texts(group) if group else ""

    values = table if options.horizons is None else _open(options.horizons, None, options.encoding, journal)[0]
    options = options if like is None else _as_mapped(options, like, values)
    depth = _depth(options)
    name, task = _target(values, replace(options, id=id_column, group=group), depth)
    if depth is not None and options.horizons is not None:
        rows = _with_horizons(rows, table, values, id_column, name, depth)
    elif depth is not None:
        # An id that was only guessed may name horizons and not profiles; a place never does.
        profiles = rows["feature"].to_numpy() if options.id else _by_place(places, rows["feature"].to_numpy())
        rows = _as_profiles(rows, profiles, depth_means(table, name, profiles, depth))
    elif task == "property":
        rows["observed"], rows["reason"] = read_values(table, name)
        if depth_columns(table) and (np.bincount(places[places >= 0]) > 1).mean() > 0.5:
            journal.warn("samples", "The rows look like horizons, and all depths are mapped as one. Choose a --depth.")
    else:
        rows["observed"] = read_labels(table, name, like.labels if isinstance(like, SoilTypes) else ())
        rows["reason"] = np.where(rows["observed"] == "", NO_LABEL, "")
    from_polygons = bool(np.isin(shapely.get_type_id(shapes), POLYGONS).any())
    return Observations(table.source, name, task, depth, _on_grid(rows, grid), from_polygons)


def _as_mapped(options: SampleOptions, like: Target, values: Attributes) -> SampleOptions:
    if options.target is None and like.name.casefold() in map(str.casefold, values.columns):
        options = replace(options, target=like.name)
    if isinstance(like, SoilTypes):
        return replace(options, task="classes")
    if like.depth and options.depth is None and depth_columns(values):
        options = replace(options, depth="{:g}-{:g}".format(*like.depth))
    return replace(options, task="property")


def _depth(options: SampleOptions) -> Depth | None:
    if options.horizons is not None and options.depth is None:
        raise UsageError("--horizons needs the interval to map, such as --depth 0-30.")
    if options.depth is not None and options.task == "classes":
        raise UsageError("--depth takes means of a property, and cannot be used with --task classes.")
    return None if options.depth is None else parse_depth(options.depth)


def _open(
    samples: Path | pd.DataFrame, layer: str | None, encoding: str | None, journal: Journal
) -> tuple[Attributes, GeoSeries | None]:
    if isinstance(samples, pd.DataFrame):
        source, frame = "the table of samples", samples
        refuse_large_table(source, *frame.shape)
    else:
        source, suffix = str(samples), Path(samples).suffix.lower()
        if suffix in (*TEXT_TABLES, *WORKBOOKS):
            frame = read_table(Path(samples), encoding, layer, journal)
            return Attributes(source, frame, journal, typed=False), None
        frame = read_features(Path(samples), layer, encoding, journal)
    shapes = None
    if isinstance(frame, GeoDataFrame) and frame.active_geometry_name is not None:
        shapes, frame = frame.geometry.reset_index(drop=True), frame.drop(columns=frame.active_geometry_name)
    frame = pd.DataFrame(frame).rename(columns=str).reset_index(drop=True)
    return Attributes(source, frame.loc[:, ~frame.columns.duplicated()], journal), shapes


def _target(table: Attributes, options: SampleOptions, depth: Depth | None) -> tuple[str, Task]:
    task = "property" if depth is not None else options.task
    if options.target is not None:
        name = table.find(options.target, "--target")
    else:
        coordinates = [column for pair in coordinate_pairs(table.columns) for column in pair]
        coordinates += [
            table.find(column, "--x") for column in (options.x, options.y) if column and not options.horizons
        ]
        spoken_for = [options.id, options.group, *coordinates, *named(table.columns, f"{GEOMETRY}|fid|column1")]
        name = choose_target(table, [*spoken_for, *(depth_columns(table) if depth else [])], task)
    if task is None:
        task = choose_task(table, name)
        table.journal.note("samples", f"{name} is mapped as {'soil types' if task == 'classes' else 'a property'}.")
    elif task == "property" and np.isnan(table.numbers(name)).all():
        raise DataError(f"{name} in {table.source} holds no numbers, so it is no property.\n{table.examples(name)}")
    return name, task


def _with_horizons(
    rows: pd.DataFrame, table: Attributes, horizons: Attributes, id_column: str | None, name: str, depth: Depth
) -> pd.DataFrame:
    if not id_column:
        raise UsageError(f"Name the column that links {horizons.source} to the samples, with --id.")
    ours, theirs = (
        np.array([_profile_key(text) for text in source.texts(source.find(id_column, "--id"))], object)
        for source in (table, horizons)
    )
    means = depth_means(horizons, name, theirs, depth).drop(index="", errors="ignore")
    if not means.index.isin(ours).any():
        raise DataError(
            f"No {id_column} of {horizons.source} is among the samples. Check --id.\n"
            f"{table.examples(id_column)}\n{horizons.examples(horizons.find(id_column, '--id'))}"
        )
    if strays := list(means.index[~means.index.isin(ours)]):
        table.journal.warn(
            "samples", f"{counted(len(strays), 'profile')} of horizons match no sample: {listing(strays)}."
        )
    return _as_profiles(rows, ours, means)


def _by_place(places: Integers, features: Integers) -> Integers:
    """A profile's coordinates may be written only beside its first horizon."""
    of_namesake = pd.Series(places).groupby(features).transform("max").to_numpy()
    return np.select([places >= 0, of_namesake >= 0], [places, of_namesake], -1 - features)


def _profile_key(text: str) -> str:
    """A table may write 7.0 for the 7 of a GeoPackage."""
    return text.removesuffix(".0")


def _as_profiles(rows: pd.DataFrame, profiles: Array, means: pd.DataFrame) -> pd.DataFrame:
    """One row a profile: its first that has a location."""
    found = means.reindex(profiles)
    rows = rows.assign(observed=found["observed"].to_numpy(), reason=found["reason"].fillna("no horizons").to_numpy())
    order = np.argsort(shapely.is_missing(rows["shape"].to_numpy()), kind="stable")
    repeated = pd.Series(profiles[order]).duplicated().to_numpy() & (profiles[order] != "")
    return rows.iloc[np.sort(order[~repeated])].reset_index(drop=True)


def _on_grid(rows: pd.DataFrame, grid: Grid) -> GeoDataFrame:
    """A row for each point of a multipoint and each cell drawn from a polygon; every other shape keeps one row."""
    shapes = rows["shape"].to_numpy()
    kinds = shapely.get_type_id(shapes)
    xy, owners = shapely.get_coordinates(np.where(np.isin(kinds, POINTS), shapes, None), return_index=True)
    polygons = np.flatnonzero(np.isin(kinds, POLYGONS) & (rows["reason"] == "").to_numpy())
    drawn = cells_inside(shapes[polygons], grid) if len(polygons) else []
    xy = np.concatenate([xy, *(np.column_stack(grid.centres(*cells)) for cells in drawn)])
    owners = np.concatenate([owners, np.repeat(polygons, [len(cells[0]) for cells in drawn]).astype(int)])
    placed = len(owners)
    rest = np.setdiff1d(np.arange(len(rows)), owners)
    corners = shapely.bounds(shapes[rest])
    with np.errstate(invalid="ignore", over="ignore"):
        xy, owners = np.concatenate([xy, (corners[:, :2] + corners[:, 2:]) / 2]), np.concatenate([owners, rest])
        cell_rows, cell_columns = grid.cells(xy[:, 0], xy[:, 1])
    cell_rows[placed:] = cell_columns[placed:] = -1

    table = rows.drop(columns="shape").iloc[owners].assign(row=cell_rows, column=cell_columns)
    kinds = kinds[owners]
    table["reason"] = np.select(
        [kinds < 0, ~np.isin(kinds, POINTS + POLYGONS), table["reason"] != "", cell_rows < 0],
        [NO_GEOMETRY, "neither a point nor a polygon", table["reason"].to_numpy(object), OFF_GRID],
        "",
    )
    points = np.where(np.isfinite(xy).all(axis=1), shapely.points(np.nan_to_num(xy)), None)
    located = GeoDataFrame(table, geometry=list(points), crs=None if grid.crs is None else grid.crs.to_wkt())
    return located.iloc[np.argsort(owners, kind="stable")].reset_index(drop=True)
