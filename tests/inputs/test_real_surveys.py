"""The public surveys, as they were published."""

import json

import geopandas
import numpy as np
import pytest
import rasterio
from files import opened, surveyed, whole

from soilnet.inputs.kinds import judge_kind

USABLE = {
    "ebergoetzen": 2554, "edgeroi": 340, "cookfarm": 181, "hunter_terrons": 1000, "meuse": 150, "hunter_ph": 506,
    "vindum": 285, "heronvale": 28,
}  # fmt: skip


@pytest.mark.parametrize("name", USABLE)
def test_categorical_layers_targets_and_usable_samples(surveys, name):
    facts = json.loads((surveys / name / "survey.json").read_text())
    stack, _ = opened(surveys / name / "covariates")
    assert {layer.name for layer in stack.layers if layer.kind == "categorical"} == set(facts["categorical"])
    target = None if facts["classes"] else next(iter(facts["properties"]), None)
    survey, _ = surveyed(stack, surveys / name / "samples.gpkg", target=target)
    assert survey.target.name == (facts["classes"] or target or "CLASS")
    assert len(survey.samples) == USABLE[name]


@pytest.mark.parametrize("path", ["ebergoetzen/covariates/DEMTOPx.tif", "srtm/N44W072.hgt"])
@pytest.mark.parametrize("side", [8, 15, 40])
def test_small_clips_of_a_whole_metre_dem_are_not_categories(surveys, path, side):
    (dem,) = whole(opened(surveys / path)[0]).values()
    corners = np.random.default_rng(0).integers(0, len(dem) - side, (100, 2))
    assert {judge_kind([dem[top : top + side, left : left + side]]).kind for top, left in corners} == {"continuous"}


def test_saga_grids_beside_a_shapefile(surveys):
    folder = surveys / "ebergoetzen/saga"
    layers = whole(opened(folder)[0])
    assert len(layers) == 9
    stored = np.fromfile(folder / "DEMSRT6_twi.sdat", "<f4").reshape(100, 100)[::-1]
    assert (layers["DEMSRT6_twi"] == stored).all()


def test_the_srtm_tile(surveys):
    stack, _ = opened(surveys / "srtm")
    stored = np.fromfile(surveys / "srtm/N44W072.hgt", ">i2").reshape(1201, 1201)
    np.testing.assert_array_equal(whole(stack)["N44W072"], np.where(stored == -32768, np.nan, stored))
    assert stack.grid.centres(0, 0) == pytest.approx((-72, 45), abs=1e-9)


def test_vindums_shapefiles_with_the_field_as_the_mask(surveys):
    files = surveys / "vindum/shapefiles"
    stack, _ = opened(surveys / "vindum/covariates", mask=files / "Vindum_field.shp")
    survey, _ = surveyed(stack, files / "TrainPoint.shp", target="humus")
    points = geopandas.read_file(files / "TrainPoint.shp").iloc[survey.samples.records]
    assert len(points) > 200
    assert survey.samples.observed.tolist() == points["humus"].tolist()
    with rasterio.open(surveys / "vindum/covariates/ECa.tif") as file:
        expected = np.ravel(list(file.sample(points.get_coordinates().to_numpy())))
    assert survey.samples.patterns[:, list(whole(stack)).index("ECa")] == pytest.approx(expected)
    field = geopandas.read_file(files / "Vindum_field.shp").area.sum()
    assert survey.area.cells * stack.grid.cell_size**2 == pytest.approx(field, rel=0.02)


def test_heronvales_polygons_by_their_first_class(surveys):
    folder = surveys / "heronvale"
    stack, _ = opened(folder / "covariates")
    survey, _ = surveyed(stack, folder / "soilmap.gpkg", target="CLASS_1", legend=folder / "class_names.csv")
    units = geopandas.read_file(folder / "soilmap.gpkg").to_crs(survey.table.crs)
    cells = survey.table[survey.table["used"]].sjoin(units)
    names = dict(line.split(",", 1) for line in (folder / "class_names.csv").read_text().splitlines())
    assert len(cells) > 2500
    assert (cells["observed"] == cells["CLASS_1"].map(names)).mean() > 0.995


def test_edgerois_horizons_give_its_prepared_means(surveys):
    folder = surveys / "edgeroi"
    options = {"target": "CLYPPT", "horizons": folder / "horizons.csv", "depth": "0-30"}
    survey, _ = surveyed(opened(folder / "covariates")[0], folder / "samples.gpkg", **options)
    prepared = geopandas.read_file(folder / "samples.gpkg")["CLYPPT_0_30"].iloc[survey.samples.records]
    assert len(prepared) > 280
    assert survey.samples.observed == pytest.approx(prepared.to_numpy(), abs=0.01)
