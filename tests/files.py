"""Small rasters and sample files, written as a test needs them."""

import geopandas
import numpy as np
import rasterio
import shapely
from rasterio.transform import from_origin

from soilnet.core.journal import Journal
from soilnet.core.options import CovariateOptions, SampleOptions
from soilnet.inputs.stack import open_stack
from soilnet.inputs.survey import read_survey

WEST, NORTH, CELL, CRS = 500_000, 5_600_000, 10, "EPSG:32632"
TRANSFORM = from_origin(WEST, NORTH, CELL, CELL)
SHAPE = (40, 50)
SOILS = ("Cambisol", "Gleysol", "Podzol")


def noise(seed=0, shape=SHAPE):
    return np.random.default_rng(seed).normal(100, 10, shape).astype("float32")


def patches(codes, shape=SHAPE, seed=0):
    """A map of categories: each cell has the code of the nearest of some random points."""
    rng = np.random.default_rng(seed)
    centres = rng.random((max(12, len(codes)), 2)) * shape
    cells = np.stack(np.indices(shape), axis=-1)
    return np.asarray(codes)[((cells[:, :, None] - centres) ** 2).sum(axis=-1).argmin(axis=-1) % len(codes)]


def write_raster(path, values, transform=TRANSFORM, crs=CRS, driver="GTiff", then=None, **profile):
    values = np.asarray(values).reshape(-1, *np.shape(values)[-2:])
    path.parent.mkdir(parents=True, exist_ok=True)
    count, height, width = values.shape
    with rasterio.open(path, "w", driver, width, height, count, crs, transform, values.dtype, **profile) as file:
        file.write(values)
        if then:
            then(file)
    return path


def opened(source, **options):
    """A stack, and everything that was said about it."""
    journal = Journal()
    return open_stack(source, CovariateOptions(**options), journal), said(journal)


def said(journal):
    return "\n".join(notice.text for notice in journal.notices)


def whole(stack):
    return dict(zip((layer.name for layer in stack.layers), stack.read(stack.grid.window), strict=True))


def pits(count=30, **columns):
    """Samples in cells of their own, a little off their centres, with the soil types in turn."""
    rows, across = np.divmod(np.arange(count) * 61 % 2000, SHAPE[1])
    points = shapely.points(WEST + (across + 0.325) * CELL, NORTH - (rows + 0.675) * CELL)
    columns = columns or {"soil_type": np.resize(SOILS, count)}
    return geopandas.GeoDataFrame(columns, geometry=points, crs=CRS)


def as_table(samples, x="x", y="y"):
    return samples.assign(**{x: samples.geometry.x, y: samples.geometry.y}).drop(columns="geometry")


def surveyed(stack, samples, **options):
    journal = Journal()
    return read_survey(stack, samples, SampleOptions(**options), journal), said(journal)


def contents(survey):
    """What training sees of a survey."""
    samples = survey.samples
    arrays = samples.patterns, samples.observed, samples.positions, samples.places, samples.groups
    return getattr(survey.target, "labels", None), *(array.tolist() for array in arrays)


def dropped(survey):
    table = survey.table[~survey.table["used"]]
    return dict(zip(table["id"], table["reason"], strict=True))
