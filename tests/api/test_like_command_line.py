"""Python and the command line give the same map."""

import json

import geopandas
import numpy as np
import pandas as pd
import pytest
import rasterio
import rioxarray
import xarray as xr
from click.testing import CliRunner
from files import SOILS, noise, patches, pits, write_raster
from rasterio.transform import from_origin

import soilnet
from soilnet.cli.main import main


def command(*words):
    run = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
    assert run.exit_code == 0, run.output


def raster(path):
    with rasterio.open(path) as file:
        return file.read(1, masked=True).astype(float).filled(np.nan)


def assert_same_rasters(result, folder):
    for name in set(result) - {"activation"}:
        (path,) = folder.rglob(f"{name}.tif")
        np.testing.assert_array_equal(result[name], raster(path), name)
    if "activation" in result:
        legend = pd.read_csv(folder / "legend.csv")
        assert list(legend.label) == list(result.soil_type.values)
        np.testing.assert_array_equal(result.activation, [raster(folder / path) for path in legend.activation])


@pytest.fixture(scope="module")
def folder(data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("command") / "soilmap"
    command("map", data / "covariates", data / "samples.gpkg", "-o", folder, "--float32")
    return folder


def test_a_model_trained_in_python_gives_the_same_rasters_and_figures(model, whole, folder):
    assert_same_rasters(whole, folder)
    assert model.validation == json.loads((folder / "report.json").read_text())["validation"]
    written = geopandas.read_file(folder / "sample_predictions.gpkg", layer=0)
    assert list(model.samples.predicted) == list(written.predicted)


def test_models_pass_between_the_two(model, whole, folder, data, tmp_path):
    xr.testing.assert_identical(soilnet.load(folder).predict(data / "covariates"), whole)
    model.save(tmp_path / "saved.soilnet")
    assert (tmp_path / "saved.soilnet").read_bytes() == (folder / "model.soilnet").read_bytes()
    soilnet.predict_soils(tmp_path / "saved.soilnet", data / "covariates", tmp_path / "again", float32=True)
    assert_same_rasters(whole, tmp_path / "again")


@pytest.mark.slow
def test_a_dataset_of_the_users_own_making_trains_the_same_model(data, folder):
    files = sorted((data / "covariates").glob("*.tif"), reverse=True)
    own = xr.Dataset({file.stem: rioxarray.open_rasterio(file).load() for file in files})
    own = own.astype(float).sortby("y").transpose("x", "band", "y").chunk(x=70, y=90)
    shuffled = geopandas.read_file(data / "samples.gpkg").sample(frac=1, random_state=0)
    result = soilnet.train(own, shuffled).predict(own)
    assert_same_rasters(result.sortby("y", ascending=False).compute(), folder)


@pytest.mark.slow
def test_a_classical_network(data, covariates, tmp_path):
    words = "--trainer quickprop --hidden 4 --float32"
    command("map", data / "covariates", data / "samples.gpkg", "-o", tmp_path / "map", *words.split())
    model = soilnet.train(covariates, data / "samples.gpkg", trainer="quickprop", hidden=4)
    assert_same_rasters(model.predict(covariates), tmp_path / "map")


@pytest.mark.slow
def test_a_property_with_options(data, tmp_path):
    words = "--target ph --seed 3 --no-spatial --validation blocks --exclude ndvi --resolution 40 --float32"
    command("map", data / "covariates", data / "samples.gpkg", "-o", tmp_path / "ph", *words.split())
    covariates = soilnet.open_covariates(data / "covariates", resolution=40)
    options = {"seed": np.int64(3), "spatial": False, "validation": "blocks", "exclude": "ndvi"}
    model = soilnet.train(covariates, data / "samples.gpkg", "ph", **options)
    assert_same_rasters(model.predict(covariates), tmp_path / "ph")


@pytest.mark.filterwarnings("ignore:Scales differ")
@pytest.mark.slow
@pytest.mark.parametrize("chunked", [False, True])
def test_raw_bands_are_judged_as_the_command_line_judges_them(tmp_path, chunked):
    """A tagged fill, an untagged one, a scale, codes, a direction in radians and a constant."""
    bands = {
        "height": noise(1).round(),
        "rain": noise(2),
        "rock": patches([3, 17, 40, 8]),
        "aspect": np.random.default_rng(0).uniform(0, 2 * np.pi, noise().shape),
        "flat": np.ones_like(noise()),
    }
    bands["height"][30:, :4], bands["rain"][:3, 20:] = 0, -999

    def describe(file):
        file.descriptions, file.scales = tuple(bands), (0.1, 1, 1, 1, 1)

    stack = write_raster(tmp_path / "stack.tif", np.float32([*bands.values()]), nodata=0, then=describe)
    pits(60, soil_type=np.resize([7, 300, 12], 60)).to_file(tmp_path / "pits.gpkg")
    command("map", stack, tmp_path / "pits.gpkg", "-o", tmp_path / "map", "--float32")
    with rioxarray.open_rasterio(stack, chunks={"x": 17, "y": 25} if chunked else None) as array:
        model = soilnet.train(array, tmp_path / "pits.gpkg")
        result = model.predict(array).compute()
    assert model.layers == {"aspect": "circular", "height": "continuous", "rain": "continuous", "rock": "categorical"}
    assert int(result.soil_map.isnull().sum()) == 10 * 4 + 3 * 30
    assert_same_rasters(result.assign_coords(soil_type=result.soil_type.astype(int)), tmp_path / "map")


@pytest.mark.slow
def test_layers_on_other_grids_in_degrees(tmp_path):
    write_raster(tmp_path / "in/fine.tif", noise(), from_origin(9, 50.6, 0.001, 0.001), "EPSG:4326")
    write_raster(tmp_path / "in/coarse.tif", noise(1), from_origin(8.99, 50.61, 0.003, 0.003), "EPSG:4326")
    places = np.random.default_rng(0).random((40, 2)) * [0.05, -0.04] + [9, 50.6]
    table = pd.DataFrame({"lon": places[:, 0], "lat": places[:, 1], "soil_type": np.resize(SOILS, 40)})
    table.to_csv(tmp_path / "pits.csv", index=False)
    command("map", tmp_path / "in", tmp_path / "pits.csv", "-o", tmp_path / "map", "--float32")
    with soilnet.open_covariates(tmp_path / "in") as covariates:
        assert_same_rasters(soilnet.train(covariates, table, crs=4326).predict(covariates), tmp_path / "map")


def test_suggested_sites(model, covariates, data, folder, tmp_path):
    command("suggest", data / "covariates", "-n", 5, "--result", folder, "-o", tmp_path / "sites.gpkg")
    written, sites = geopandas.read_file(tmp_path / "sites.gpkg", layer=0), soilnet.suggest_sites(covariates, 5, model)
    assert (list(sites.geometry), list(sites.reason)) == (list(written.geometry), list(written.reason))
