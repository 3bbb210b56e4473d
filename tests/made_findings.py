"""Findings made up for the report's tests: soil types in upright stripes, and predictions of a chosen skill."""

import geopandas as gpd
import numpy as np
import rasterio
from rasterio.crs import CRS
from rasterio.transform import Affine

from soilnet.core.covariates import Layer
from soilnet.core.grid import Grid
from soilnet.core.plane import Plane
from soilnet.core.products import Category, MapSummary, Product, Ramp
from soilnet.core.survey import Area, Samples, Survey
from soilnet.core.target import SoilProperty, SoilTypes
from soilnet.core.validation import Folds, Validation
from soilnet.outputs.report.findings import Findings

GRID = Grid(40, 60, Affine(50, 0, 500_000, 0, -50, 5_700_000), CRS.from_epsg(32632))
LABELS = ("Gleysol", "Podzol", "Luvisol")
BLACK_TO_WHITE = Ramp(0, 1, ("#000000", "#ffffff"))


def soil_types(labels=LABELS):
    colours = tuple(f"#{index * 0x9E3779 % 0xFFFFFF:06x}" for index in range(1, len(labels) + 1))
    return SoilTypes("soil", tuple(labels), tuple(range(1, len(labels) + 1)), colours)


def make_survey(target, patterns, observed, kinds=None, area=None, grid=GRID, dropped=()):
    count, random = len(observed), np.random.default_rng(0)
    patterns = np.asarray(patterns, np.float32).reshape(count, -1)
    layers = tuple(Layer(f"layer{i}", kind) for i, kind in enumerate(kinds or ["continuous"] * patterns.shape[1]))
    cells = np.sort(random.choice(grid.size, count, replace=False))
    rows, columns = np.divmod(cells, grid.width)
    plane, order = Plane.of(grid), np.arange(count)
    positions = plane.positions(grid, rows, columns)
    table = gpd.GeoDataFrame(
        {
            "id": [f"P{i}" for i in range(count + len(dropped))],
            "used": [True] * count + [False] * len(dropped),
            "reason": [""] * count + list(dropped),
        },
        geometry=[*gpd.points_from_xy(*grid.centres(rows, columns)), *[None] * len(dropped)],
    )
    area = patterns if area is None else np.asarray(area, np.float32).reshape(len(area), -1)
    samples = Samples(patterns, np.asarray(observed), positions, order, order, order)
    return Survey(grid, plane, layers, target, samples, Area(area, positions, rows, columns, grid.size), table)


def make_validation(predicted, weights=None, **rivals):
    count, random = len(predicted), np.random.default_rng(1)
    distances, weights = random.uniform(50, 500, count), np.ones(count) if weights is None else weights
    folds = Folds("random", "Five random folds.", np.arange(count) % 5, distances, distances * 0.9, weights)
    return Validation(folds, (), predicted, **rivals)


def activations_of(observed, types, skill, seed=2):
    scores = np.random.default_rng(seed).normal(size=(len(observed), types)).astype(np.float32)
    scores[np.arange(len(observed)), observed] += skill
    return np.exp(scores) / np.exp(scores).sum(axis=1, keepdims=True)


def write_raster(folder, grid, product, values):
    (folder / product.path).parent.mkdir(exist_ok=True)
    profile = {"crs": grid.crs, "transform": grid.transform, "dtype": product.dtype, "nodata": product.nodata}
    with rasterio.open(folder / product.path, "w", "GTiff", grid.width, grid.height, 1, **profile) as raster:
        raster.write(values.astype(product.dtype), 1)
    return product


def write_stripes(folder, grid, target):
    """The top row is a gap, and the bottom quarter is outside applicability."""
    rows, columns = np.indices(grid.shape)
    stripes = columns * len(target.labels) // grid.width
    legend = tuple(map(Category, target.codes, target.labels, target.colours))
    applies = (Category(0, "Outside", "#ffffff", 0.6), Category(1, "Inside", "#ffffff", 0))
    rasters = {Product("soil_map.tif", "Soil types", "uint16", 65535, legend): stripes + 1}
    for index, label in enumerate(target.labels):
        rasters[Product(f"activations/{index}.tif", label, "uint8", 255, BLACK_TO_WHITE, 0.01)] = 100 * (
            stripes == index
        )
    rasters[Product("uncertainty/ignorance.tif", "Ignorance", "uint8", 255, BLACK_TO_WHITE, 0.01)] = 0 * rows + 50
    rasters[Product("uncertainty/applicability.tif", "Applicability", "uint8", 255, applies)] = (
        rows < 0.75 * grid.height
    )
    return [write_raster(folder, grid, p, np.where(rows == 0, p.nodata, values)) for p, values in rasters.items()]


def described(survey):
    facts = {"file": "a.tif", "minimum": -3, "maximum": 3, "categories": None, "missing": 0.2, "costs": 0.125}
    return [{"name": layer.name, "kind": layer.kind, "resampling": "none", **facts} for layer in survey.layers]


def class_findings(folder, labels=LABELS, count=300, skill=2.0, grid=GRID, layers=2, dropped=()):
    random, target, types = np.random.default_rng(3), soil_types(labels), len(labels)
    observed = random.integers(types, size=count)
    survey = make_survey(target, random.normal(size=(count, layers)), observed, grid=grid, dropped=dropped)
    areas = np.full(types, 6e6 / types)
    return Findings(
        grid,
        target,
        described(survey),
        survey=survey,
        validation=make_validation(activations_of(observed, types, skill)),
        summary=MapSummary(grid.size, 6e6, 1.5e6, {"geology": 6e5}, areas, areas),
        products=write_stripes(folder, grid, target),
        outside_share=0.25,
    )


def property_findings(folder, count=300, noise=0.5):
    random, target = np.random.default_rng(4), SoilProperty("pH", (0, 30))
    predicted = random.normal(6, 0.8, count)
    survey = make_survey(target, random.normal(size=(count, 2)), predicted + random.normal(0, noise, count))
    product = Product("prediction.tif", "pH", "float32", np.nan, Ramp(4, 8, ("#ff0000", "#0000ff")))
    return Findings(
        GRID,
        target,
        described(survey),
        survey=survey,
        validation=make_validation(predicted[:, None] + [0, -0.8, 0.8]),
        summary=MapSummary(GRID.size, 6e6, 0, {}, mean=6.0),
        products=[write_raster(folder, GRID, product, 4 + np.indices(GRID.shape)[1] / 15)],
    )
