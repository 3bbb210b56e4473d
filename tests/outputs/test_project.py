import csv
from dataclasses import replace
from pathlib import Path

import geopandas
import numpy as np
import pytest
import rasterio
from click.testing import CliRunner
from headless_qgis import ask_qgis
from hypothesis import given
from hypothesis import strategies as st
from made_findings import GRID, make_survey, make_validation
from matplotlib.image import imread

from soilnet.cli.main import main
from soilnet.core.journal import Journal
from soilnet.core.names import csv_text, file_stems, from_csv_text
from soilnet.core.options import RunOptions
from soilnet.core.products import Category, Product, Ramp
from soilnet.core.target import SoilProperty, SoilTypes
from soilnet.outputs.project import write_project
from soilnet.outputs.sample_predictions import write_sample_predictions
from soilnet.rasters.run import write_rasters

LABELS = ("Rędzina", "Gleysol/Histosol", '<b> & "it\'s"', "=1+1")
TYPES = SoilTypes("soil", LABELS, (0, 7, 255, 1200), ("#c80000", "#00c800", "#0000c8", "#c8c800"))
CATEGORIES = tuple(map(Category, TYPES.codes, TYPES.labels, TYPES.colours))
ROWS, COLUMNS = np.indices(GRID.shape)
STRIPES = COLUMNS * 4 // GRID.width
FLAGS = Category(0, "Outside", "#ffffff"), Category(1, "Inside", "#000000")
APPLICABILITY = {Product("uncertainty/applicability.tif", "Applicability", "uint8", 255, FLAGS): GRID.height / 2 > ROWS}
CRS = GRID.crs.to_string()


def write_result(folder, rasters, target, grid=GRID, **name):
    def job(window):
        return [values[window.toslices()] for values in rasters.values()], np.zeros(0)

    write_rasters(job, grid, list(rasters), folder, RunOptions(), Journal())
    write_project(folder, grid, list(rasters), target, **name)


def by_name(answer):
    return {layer["name"]: layer for layer in answer["layers"]}


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    """Four stripes of soil, the southern half outside applicability, in a folder that has been moved."""
    folder = tmp_path_factory.mktemp("result")
    rasters = {Product("soil_map.tif", "Soil map", "uint16", 65535, CATEGORIES): np.take(TYPES.codes, STRIPES)}
    for index, (stem, each) in enumerate(zip(file_stems(LABELS), CATEGORIES, strict=True)):
        product = Product(
            f"activations/{stem}.tif", each.label, "uint8", 255, Ramp(0, 1, ("#ffffff", each.colour)), 0.01
        )
        rasters[product] = np.where(index == STRIPES, 70, 10)
    survey = make_survey(TYPES, np.zeros(5), np.array([0, 1, 2, 3, 3]), dropped=["off the grid"])
    survey.table["observed"] = [*LABELS, LABELS[3], "Podzol"]
    survey = replace(
        survey, table=survey.table[::-1], samples=replace(survey.samples, records=5 - survey.samples.records)
    )
    activations = np.eye(4)[[0, 1, 1, 3, 3]] * 0.6 + 0.1
    activations[4] = np.nan
    validation = make_validation(activations)
    validation.folds.fold[4] = -1
    write_sample_predictions(folder, survey, validation)
    write_result(folder, rasters | APPLICABILITY, TYPES)
    return folder.rename(folder.with_name("moved to Łódź"))


def test_the_legend_and_the_virtual_raster_name_each_types_activations(result):
    with (result / "legend.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [(int(row["code"]), from_csv_text(row["label"]), row["colour"]) for row in rows] == [
        (each.code, each.label, each.colour) for each in CATEGORIES
    ]
    assert rows[3]["label"] == "'=1+1"
    with rasterio.open(result / "activations.vrt") as vector:
        assert (vector.descriptions, vector.scales, vector.nodata) == (LABELS, (0.01,) * 4, 255)
        assert (vector.crs, vector.transform) == (GRID.crs, GRID.transform)
        np.testing.assert_array_equal(vector.read().argmax(axis=0), STRIPES)
        for band, row in enumerate(rows, 1):
            with rasterio.open(result / row["activation"]) as raster:
                np.testing.assert_array_equal(raster.read(1), vector.read(band))


def test_every_sample_is_listed_with_its_own_prediction(result):
    table = geopandas.read_file(result / "sample_predictions.gpkg", layer="sample_predictions")[::-1]
    assert table.used.tolist() == [True] * 5 + [False]
    assert table.reason.iloc[5] == "off the grid"
    assert table.observed.tolist()[:5] == [*LABELS, LABELS[3]]
    assert table.predicted.fillna("").tolist() == [LABELS[0], LABELS[1], LABELS[1], LABELS[3], "", ""]
    np.testing.assert_array_equal(table.fold, [1, 2, 3, 4, np.nan, np.nan])
    np.testing.assert_array_equal(table.correct.astype(float), [1, 1, 0, 1, np.nan, np.nan])
    np.testing.assert_allclose(table.observed_activation, [0.7, 0.7, 0.1, 0.7, np.nan, np.nan])


def test_qgis_opens_the_moved_project_styled_and_veiled(result, tmp_path):
    answer = ask_qgis(open=[result / "soilmap.qgz"], png=tmp_path / "map.png")
    layers = by_name(answer)
    assert {answer["crs"], *(layer["crs"] for layer in layers.values())} == {CRS}
    assert [name for name, layer in layers.items() if layer["shown"]] == [
        "Samples",
        "Outside applicability",
        "Soil map",
    ]
    assert layers["Soil map"]["legend"] == dict(zip(LABELS, TYPES.colours, strict=True))
    assert layers["Samples"]["legend"] == {**dict.fromkeys(LABELS, 1), "=1+1": 2, "Not used": 1}
    for each in CATEGORIES:
        assert (layers[each.label]["group"], layers[each.label]["legend"]["1"]) == ("Activations", each.colour)
    picture = imread(tmp_path / "map.png")[..., :3] * 255
    np.testing.assert_allclose(np.median(picture[250:350, 120:180], axis=(0, 1)), [200, 0, 0], atol=1)
    np.testing.assert_allclose(np.median(picture[450:550, 120:180], axis=(0, 1)), [230, 170, 170], atol=3)


def test_qgis_opens_what_the_map_command_wrote_after_it_is_moved(tmp_path):
    data, moved = Path(__file__).parents[2] / "data", tmp_path / "elsewhere ż"
    call = ["map", data / "covariates", data / "samples.gpkg", "-o", tmp_path / "soilmap"]
    assert CliRunner().invoke(main, list(map(str, call))).exit_code == 0
    (tmp_path / "soilmap").rename(moved)
    counts = geopandas.read_file(data / "samples.gpkg").soil_type.value_counts().to_dict()

    answer = ask_qgis(open=[moved / "soilmap.qgz"])
    layers = {Path(layer["source"].split("|")[0]).relative_to(moved).as_posix(): layer for layer in answer["layers"]}
    assert set(layers) > {path.relative_to(moved).as_posix() for path in moved.rglob("*.tif")}
    assert {answer["crs"], *(layer["crs"] for layer in answer["layers"])} == {"EPSG:3035"}
    assert (layers["soil_map.tif"]["shown"], set(layers["soil_map.tif"]["legend"])) == (True, set(counts))
    assert layers["sample_predictions.gpkg"]["legend"] == {**counts, "Not used": 0}
    [alone] = ask_qgis(open=[moved / "soil_map.tif"])["layers"]
    assert alone["legend"] == layers["soil_map.tif"]["legend"]


def test_qgis_opens_each_file_alone_styled(result):
    layers = by_name(
        ask_qgis(open=[result / name for name in ("soil_map.tif", "activations.vrt", "sample_predictions.gpkg")])
    )
    assert (layers["soil_map.tif"]["crs"], layers["soil_map.tif"]["renderer"]) == (CRS, "paletted")
    assert tuple(layers["soil_map.tif"]["legend"]) == LABELS
    assert layers["activations.vrt"]["renderer"] == "singlebandpseudocolor"
    assert tuple(layers["sample_predictions.gpkg"]["legend"]) == (*LABELS, "Not used")


def test_qgis_opens_a_property_with_samples_by_their_error(tmp_path):
    target, ramp = SoilProperty("pH"), Ramp(4, 8, ("#ff0000", "#ffffff", "#0000ff"))
    survey = make_survey(target, np.zeros(4), np.array([5.5, 6, 9, 2]), dropped=["off the grid"])
    survey.table["observed"] = [5.5, 6, 9, 2, 7]
    write_sample_predictions(tmp_path, survey, make_validation(np.tile([6.0, 5, 7], (4, 1))))
    rasters = {Product(f"{name}.tif", name, "float32", np.nan, ramp): STRIPES + 4 for name in ("prediction", "lower")}
    write_result(tmp_path, rasters | APPLICABILITY, target)
    layers = by_name(ask_qgis(open=[tmp_path / "soilmap.qgz"]))
    assert layers["prediction"]["legend"] == {"4": "#ff0000", "6": "#ffffff", "8": "#0000ff"}
    assert (layers["prediction"]["shown"], layers["lower"]["shown"]) == (True, False)
    assert list(layers["Samples"]["legend"].values()) == [2, 1, 1, 0, 1]
    assert not (tmp_path / "legend.csv").exists()


def test_qgis_opens_zones_without_a_crs_or_a_target(tmp_path):
    zones = (Category(1, "Zone\x0b1", "#102030"),)
    rasters = {Product("zones.tif", "Zones", "uint8", 0, zones): STRIPES * 0 + 1}
    write_result(tmp_path, rasters, None, replace(GRID, crs=None), name="zones.qgz")
    [layer] = ask_qgis(open=[tmp_path / "zones.qgz"])["layers"]
    assert (layer["crs"], layer["legend"]) == ("", {"Zone 1": "#102030"})


@given(st.lists(st.text() | st.sampled_from(["CON", "nul", "a", "A", "a_2", "a.", "é", "e\u0301", "鬱" * 99])))
def test_any_labels_get_distinct_file_names_that_windows_accepts(labels):
    stems = file_stems(labels)
    assert len({stem.lower() for stem in stems}) == len(labels)
    for stem in stems:
        assert 0 < len(stem.encode()) < 250
        assert not set(stem) & set('<>:"/\\|?*. \0\n')
        assert stem.upper() not in ("CON", "NUL")


@given(st.text("'=+-@1a.", max_size=5))
def test_a_label_comes_back_from_a_spreadsheet_cell_that_is_no_formula(label):
    assert from_csv_text(csv_text(label)) == label
    assert not csv_text(label).startswith(("=", "@", "+a", "-a"))
