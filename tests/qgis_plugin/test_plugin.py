import json
import zipfile

import geopandas
import numpy as np
import pytest
import rasterio
from click.testing import CliRunner
from files import as_table
from headless_qgis import ask_qgis

from soilnet.cli.main import main
from soilnet.simulation import SimulationSettings, write_survey
from soilnet.terrain.settings import TerrainSettings


@pytest.fixture
def plugins(tmp_path):
    """A plugin folder, as "Install from ZIP" leaves it."""
    assert CliRunner().invoke(main, ["qgis-plugin", "-o", str(tmp_path / "plugin.zip")]).exit_code == 0
    with zipfile.ZipFile(tmp_path / "plugin.zip") as archive:
        archive.extractall(tmp_path / "plugins")
    return tmp_path / "plugins"


@pytest.fixture(scope="module")
def survey(tmp_path_factory):
    folder = tmp_path_factory.mktemp("survey") / "pola uprawne ż"
    write_survey(folder, SimulationSettings(size=60, layers=4, classes=3, samples=120))
    return folder


def covariates_of(survey):
    return {f"My {path.stem}": path for path in sorted((survey / "covariates").glob("*.tif"))}


def cells_of(path):
    with rasterio.open(path) as raster:
        return raster.read(1)


@pytest.mark.slow
def test_the_map_algorithm_maps_the_projects_layers_and_loads_the_result(plugins, survey, tmp_path):
    rasters, pits = covariates_of(survey), geopandas.read_file(survey / "samples.gpkg")
    values = {"COVARIATES": list(rasters), "SAMPLES": "Pits", "TARGET": "soil_type", "OUTPUT": tmp_path / "map"}
    layers = {**rasters, "Pits": f"{survey / 'samples.gpkg'}|subset=fid <= 100"}
    runs = [values, values, {**values, "OVERWRITE": True}]
    answer = ask_qgis(plugins=plugins, layers=layers, runs=[{"algorithm": "map", "values": each} for each in runs])

    first, refused, replaced = answer["runs"]
    assert first["outputs"] == replaced["outputs"]
    assert first["outputs"] == {"OUTPUT": str(tmp_path / "map"), "REPORT": str(tmp_path / "map/report.html")}
    assert "Scoring cells" in first["stages"]
    assert "holds an earlier result" in refused["error"]
    assert json.loads((tmp_path / "map/report.json").read_text(encoding="utf-8"))["samples"]["used"] == 100

    [soil_map] = [layer for layer in answer["layers"] if layer["source"].endswith("soil_map.tif")]
    types = set(pits.soil_type[:100])
    assert (soil_map["shown"], soil_map["renderer"], set(soil_map["legend"])) == (True, "paletted", types)
    assert {layer["crs"] for layer in answer["layers"]} == {pits.crs.to_string()}
    assert sum(layer["group"] == "Activations" and not layer["shown"] for layer in answer["layers"]) == len(types)
    assert sum(answer["layers"][0]["legend"].values()) == 100

    pits[:100].to_file(tmp_path / "pits.gpkg")
    call = ["map", survey / "covariates", tmp_path / "pits.gpkg", "--target", "soil_type", "-o", tmp_path / "direct"]
    assert CliRunner().invoke(main, list(map(str, call))).exit_code == 0
    np.testing.assert_array_equal(cells_of(tmp_path / "map/soil_map.tif"), cells_of(tmp_path / "direct/soil_map.tif"))


@pytest.mark.slow
def test_the_other_algorithms_work_on_a_result_of_the_command_line(plugins, survey, tmp_path):
    call = ["map", survey / "covariates", survey / "samples.gpkg", "--target", "soil_type", "-o", tmp_path / "map"]
    assert CliRunner().invoke(main, list(map(str, call))).exit_code == 0
    write_survey(tmp_path / "later", SimulationSettings(size=60, layers=4, classes=3, samples=50))
    rasters, result = covariates_of(survey), tmp_path / "map"
    runs = {
        "predict": {"MODEL": result / "model.soilnet", "COVARIATES": list(rasters), "OUTPUT": tmp_path / "again"},
        "assess": {"RESULT": result, "SAMPLES": "Later", "TARGET": "soil_type", "OUTPUT": tmp_path / "judged"},
        "suggest": {"COVARIATES": list(rasters), "COUNT": 7, "RESULT": result, "OUTPUT": tmp_path / "sites.gpkg"},
        "terrain": {"DEM": "My elevation", "EXTRA": "--only slope --only aspect", "OUTPUT": tmp_path / "terrain"},
    }
    layers = {**rasters, "Later": tmp_path / "later/samples.gpkg"}
    answer = ask_qgis(plugins=plugins, layers=layers, runs=[{"algorithm": a, "values": v} for a, v in runs.items()])

    assert [run.get("error") for run in answer["runs"]] == [None] * 4
    np.testing.assert_array_equal(cells_of(tmp_path / "again/soil_map.tif"), cells_of(result / "soil_map.tif"))
    assert answer["runs"][1]["outputs"]["REPORT"] in map(str, (tmp_path / "judged").iterdir())
    slope, aspect, sites, *predicted = answer["layers"]
    assert (aspect["name"], slope["name"], slope["group"]) == ("aspect", "slope", "Terrain")
    assert sum(sites["legend"].values()) == 7
    assert str(tmp_path / "again/soil_map.tif") in [layer["source"] for layer in predicted]


@pytest.mark.slow
def test_from_a_dem_and_a_spreadsheet_to_a_map(plugins, survey, tmp_path):
    pits = geopandas.read_file(survey / "samples.gpkg").to_crs(4326)
    as_table(pits, "Longitude", "Latitude").to_excel(tmp_path / "pits.xlsx", index=False)
    layers = {"Heights": survey / "covariates/elevation.tif", "Pits": tmp_path / "pits.xlsx"}
    terrain = {"DEM": "Heights", "OUTPUT": tmp_path / "terrain"}
    soils = {"COVARIATES": list(TerrainSettings().layers), "SAMPLES": "Pits", "OUTPUT": tmp_path / "map"}
    runs = [{"algorithm": "terrain", "values": terrain}, {"algorithm": "map", "values": soils}]
    answer = ask_qgis(plugins=plugins, layers=layers, runs=runs)

    assert [run.get("error") for run in answer["runs"]] == [None] * 2
    [soil_map] = [layer for layer in answer["layers"] if layer["source"].endswith("soil_map.tif")]
    assert set(soil_map["legend"]) == set(pits.soil_type)
    assert sum(answer["layers"][0]["legend"][label] for label in soil_map["legend"]) == len(pits)


@pytest.mark.slow
def test_a_cancelled_run_leaves_no_result_and_no_layer(plugins, survey, tmp_path):
    rasters = covariates_of(survey)
    values = {"COVARIATES": list(rasters), "SAMPLES": "Pits", "TARGET": "soil_type", "OUTPUT": tmp_path / "out/map"}
    layers = {**rasters, "Pits": survey / "samples.gpkg"}
    answer = ask_qgis(plugins=plugins, layers=layers, runs=[{"algorithm": "map", "values": values, "cancel": True}])
    assert "Cancelled" in answer["runs"][0]["error"]
    assert not answer["layers"]
    assert not list((tmp_path / "out").iterdir())


def test_a_missing_soilnet_says_how_to_install_it(plugins, survey, tmp_path, monkeypatch):
    (plugins / "soilnet_qgis/installation.json").write_text(json.dumps([str(tmp_path / "removed/python")]))
    monkeypatch.setenv("PATH", str(tmp_path))
    values = {"DEM": survey / "covariates/elevation.tif", "OUTPUT": tmp_path / "terrain"}
    answer = ask_qgis(plugins=plugins, runs=[{"algorithm": "terrain", "values": values}])
    assert "pip install" in answer["runs"][0]["log"]


def test_the_zip_replaces_no_file_unasked(tmp_path):
    (tmp_path / "soilnet-qgis.zip").write_text("mine")
    assert CliRunner().invoke(main, ["qgis-plugin", "-o", str(tmp_path)]).exit_code == 2
    assert (tmp_path / "soilnet-qgis.zip").read_text() == "mine"
