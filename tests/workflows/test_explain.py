"""`soilnet explain`, and `assess`, on real maps of a small simulated survey."""

import json
import re

import geopandas as gpd
import numpy as np
import pyproj
import pytest
import rasterio
from click.testing import CliRunner

from soilnet.cli.main import main
from soilnet.simulation import SimulationSettings, write_survey
from soilnet.workflows.explain import explain_place


def run(*words, status=0):
    result = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def value_at(path, x, y):
    with rasterio.open(path) as raster:
        return next(raster.sample([(x, y)]))[0]


@pytest.fixture(scope="module")
def survey(tmp_path_factory):
    folder = tmp_path_factory.mktemp("survey")
    simulation = write_survey(folder, SimulationSettings(size=60, classes=4, samples=150))
    inputs = folder / "covariates", folder / "samples.gpkg"
    run("map", *inputs, "-o", folder / "types", "--float32")
    run("map", *inputs, "-o", folder / "ph", "--target", "ph", "--no-spatial", "--float32")
    pit = simulation.samples.iloc[7]
    return folder, simulation, pit, (pit.geometry.x, pit.geometry.y)


def test_the_activations_are_the_map_s_and_a_sample_is_most_like_itself(survey):
    folder, _, pit, point = survey
    place = explain_place(folder / "types/model.soilnet", folder / "covariates", *point)
    mapped = [value_at(folder / f"types/activations/{label}.tif", *point) for label in place.target.labels]
    found = place.pushes
    np.testing.assert_allclose(found.predicted, mapped, atol=1e-4)
    np.testing.assert_allclose(found.start + found.by_layer.sum(axis=0) + found.location, mapped, atol=1e-4)
    assert (place.similar[0].id, place.similar[0].metres) == (pit["id"], 0)

    text = run("explain", folder / "types/model.soilnet", folder / "covariates", *point).stdout
    assert f"is mapped as {place.target.labels[np.argmax(mapped)]}." in text
    assert re.search(rf"{pit['id']} +{pit['soil_type']} +0.00 +0 m", text)


def test_degrees_find_the_same_cell_also_when_negative(survey):
    folder, simulation, _, point = survey
    east, north = pyproj.Transformer.from_crs(simulation.grid.crs, 4326, always_xy=True).transform(*point)
    words = "explain", folder / "types/model.soilnet", folder / "covariates"
    assert run(*words, east, north).stdout == run(*words, *point).stdout
    shifted = "+proj=longlat +datum=WGS84 +pm=40"
    assert run(*words, east - 40, north, "--crs", shifted).stdout == run(*words, *point).stdout
    assert "is not a place on the map" in run(*words, north, east, status=1).stderr
    assert "is not a place on the map" in run(*words, "nan", north, status=1).stderr


def test_a_property_from_the_covariates_alone_names_no_sample_and_no_location(survey):
    folder, _, _, point = survey
    text = run("explain", folder / "ph/model.soilnet", folder / "covariates", *point).stdout
    said = re.search(r"ph (\S+) \(90% interval (\S+) to (\S+)\)", text).groups()
    mapped = [value_at(folder / f"ph/{name}.tif", *point) for name in ("prediction", "lower", "upper")]
    np.testing.assert_allclose(np.array(said, float), mapped, atol=0.006)
    assert "holds no samples" in text
    assert "Location" not in text


def test_assess_knows_the_training_samples_of_a_predicted_map_from_its_model(survey):
    folder, simulation, _, _ = survey
    run("predict", folder / "types/model.soilnet", folder / "covariates", "-o", folder / "again")
    rows, columns = np.divmod(np.arange(0, 3600, 7), 60)
    simulation.dig(rows, columns).to_file(folder / "later.gpkg")
    run("assess", folder / "again", folder / "later.gpkg")
    data = json.loads((folder / "again/assessments/later/assessment.json").read_bytes())

    pits = gpd.read_file(folder / "samples.gpkg").geometry
    dug = np.isin(rows * 60 + columns, np.ravel_multi_index(simulation.grid.cells(pits.x, pits.y), (60, 60)))
    assert data["samples"]["in_training"] == [f"P{number + 1:04}" for number in np.flatnonzero(dug)] != []
    assert data["validation"]["overall_accuracy"] > 0.5
