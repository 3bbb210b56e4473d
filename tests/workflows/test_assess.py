"""`soilnet assess` on small maps whose every figure can be counted."""

import json

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import rasterio
import shapely
from click.testing import CliRunner
from rasterio.transform import Affine

from soilnet.cli.main import main

CRS, WEST, NORTH, CELL = "EPSG:32632", 500_000, 5_000_000, 100
LABELS = ("Gleysol", "Podzol", "<b>Luvisol")
CODES = (0, 7, 70_000)
COUNTS = np.array([[30, 5, 0], [10, 20, 5], [0, 5, 25]])
STRIPES = np.repeat(CODES, [10, 30, 60])[:, None] * np.ones(40, int)  # 400, 1,200 and 2,400 ha


def write_raster(path, cells, nodata=-1):
    transform = Affine(CELL, 0, WEST, 0, -CELL, NORTH)
    dtype = "int32" if cells.dtype.kind == "i" else "float32"
    with rasterio.open(path, "w", "GTiff", *cells.shape[::-1], 1, CRS, transform, dtype, nodata) as raster:
        raster.write(cells.astype(dtype), 1)


def write_map(folder, cells=STRIPES, labels=LABELS, codes=CODES):
    folder.mkdir(exist_ok=True)
    write_raster(folder / "soil_map.tif", cells)
    pd.DataFrame({"code": codes, "label": labels, "colour": "#336699"}).to_csv(folder / "legend.csv", index=False)
    return folder


def pits(rows, columns, observed, name="soil"):
    points = shapely.points(WEST + CELL * (np.array(columns) + 0.5), NORTH - CELL * (np.array(rows) + 0.5))
    return gpd.GeoDataFrame({"id": np.arange(len(points)) + 1, name: observed}, geometry=points, crs=CRS)


def pits_for(counts, cells=STRIPES, labels=LABELS, codes=CODES):
    """In distinct cells, such that the map and the pits give this confusion matrix."""
    chosen = np.concatenate(
        [np.flatnonzero(cells == code)[: row.sum()] for code, row in zip(codes, counts, strict=True)]
    )
    return pits(*np.divmod(chosen, cells.shape[1]), np.concatenate([np.repeat(labels, row) for row in counts]))


def run(folder, samples, *options):
    if isinstance(samples, gpd.GeoDataFrame):
        samples.to_file(path := folder.parent / "pits.gpkg")
        samples = path
    return CliRunner().invoke(main, ["assess", *map(str, (folder, samples, *options))], catch_exceptions=False)


def assessed(folder, samples, *options):
    result = run(folder, samples, "--overwrite", *options)
    assert result.exit_code == 0, result.output
    return json.loads((folder / "assessments/pits/assessment.json").read_bytes()), result


@pytest.fixture
def folder(tmp_path):
    return write_map(tmp_path / "soilmap")


def test_plain_figures_are_counts_and_are_never_called_design_based(folder):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    data, result = assessed(folder, pits_for(COUNTS))
    page = (folder / "assessments/pits/assessment.html").read_text(encoding="utf-8")
    assert data["validation"]["confusion_matrix"] == COUNTS.tolist()
    assert data["validation"]["overall_accuracy"] == pytest.approx(0.75)
    assert data["validation"]["kappa"] == pytest.approx((0.75 - 0.335) / (1 - 0.335))
    assert [each["users_accuracy"]["value"] for each in data["classes"]] == pytest.approx([30 / 35, 20 / 35, 25 / 30])
    assert [each["area"] for each in data["classes"]] == [None] * 3
    assert "75.0%" in result.stdout
    assert "design-based" not in (result.output + page).lower()
    assert "&lt;b&gt;Luvisol" in page
    assert "<b>Luvisol" not in page
    assert before == {path: path.read_bytes() for path in before}


def test_the_worked_example_of_olofsson_2014_is_reproduced(tmp_path):
    labels, codes = ("Deforestation", "Forest gain", "Stable forest", "Stable non-forest"), (1, 2, 3, 4)
    counts = np.array([[66, 0, 5, 4], [0, 55, 8, 12], [1, 0, 153, 11], [2, 1, 9, 313]])
    cells = np.repeat(codes, [18_000, 13_500, 288_000, 580_500]).reshape(600, 1500)
    folder = write_map(tmp_path / "map", cells, labels, codes)
    data, result = assessed(folder, pits_for(counts, cells, labels, codes), "--design", "stratified")
    hectares = np.array([(each["area"]["value"], each["area"]["margin"]) for each in data["classes"]]) / 1e4
    np.testing.assert_allclose(hectares[:3], [(21_158, 6158), (11_686, 3756), (285_770, 15_510)], atol=0.5)
    assert data["validation"]["overall_accuracy"] == pytest.approx(0.9465, abs=1e-4)
    assert data["classes"][0]["producers_accuracy"]["value"] == pytest.approx(0.7487, abs=1e-4)
    assert "design-based" in result.stdout


def test_a_simple_random_sample_gives_areas_in_proportion_to_its_counts(folder):
    data, _ = assessed(folder, pits_for(COUNTS), "--design", "simple")
    assert [each["area"]["value"] / 1e4 for each in data["classes"]] == pytest.approx([1600, 1200, 1200])
    assert [each["mapped_area"] / 1e4 for each in data["classes"]] == pytest.approx([400, 1200, 2400])
    assert data["validation"]["overall_accuracy_standard_error"] == pytest.approx((0.75 * 0.25 / 99) ** 0.5)


def test_strata_may_come_from_another_raster(folder):
    write_raster(strata := folder.parent / "zones.tif", np.repeat([5, 9], [10, 30]) * np.ones((100, 1), int))
    samples = pits([0, 1, 2, 3, 4, 5], [0, 0, 20, 20, 20, 20], ["Gleysol"] * 3 + ["Podzol"] * 3)
    data, _ = assessed(folder, samples, "--design", "stratified", "--strata", strata)
    assert data["validation"]["overall_accuracy"] == pytest.approx(0.25 * 1 + 0.75 * 0.25)
    assert [(each["name"], each["samples"]) for each in data["design"]["strata"]] == [("5", 2), ("9", 4)]


def test_a_stratum_without_samples_is_left_out_and_said_to_be(folder):
    data, result = assessed(folder, pits_for(COUNTS * [[0], [1], [1]]), "--design", "stratified")
    assert data["validation"]["overall_accuracy"] == pytest.approx(20 / 35 / 3 + 25 / 30 * 2 / 3)
    assert "leave out the 10% of the map" in result.stderr
    assert "the area that was sampled" in result.stdout


def test_labels_match_by_name_and_one_that_the_map_lacks_counts_as_wrong(folder):
    data, result = assessed(folder, pits([0, 1, 20, 21], [0] * 4, ["gleysol ", "Histosol", "PODZOL", "7"]))
    assert data["validation"]["overall_accuracy"] == 0.5
    assert [each["label"] for each in data["classes"] if not each["in_legend"]] == ["7", "Histosol"]
    assert "lacks 7 and Histosol" in result.stdout


def test_a_legend_translates_the_samples_labels(folder):
    (legend := folder.parent / "names.csv").write_text("label,name\nG,Gleysol\nP,Podzol\n")
    samples = pits([0, 1, 20, 21], [0] * 4, ["G", "P", "P", "P"])
    assert "No label in" in run(folder, samples).stderr
    assert assessed(folder, samples, "--legend", legend)[0]["validation"]["overall_accuracy"] == 0.75


def test_labels_that_the_map_s_own_legend_merged_are_merged_again(folder):
    target = {"name": "wrb", "aliases": {"Stagnosol": "Gleysol"}}
    (folder / "report.json").write_text(json.dumps({"target": target}))
    samples = pits([0, 1, 20, 21], [0] * 4, ["stagnosol", "Gleysol", "Stagnosol", "Podzol"], "WRB").assign(soil="x")
    assert assessed(folder, samples)[0]["validation"]["confusion_matrix"] == [[2, 0, 0], [1, 1, 0], [0, 0, 0]]


def test_every_sample_that_does_not_count_is_listed_with_its_reason(tmp_path):
    folder = write_map(tmp_path / "map", np.where(np.arange(40) == 39, -1, STRIPES))
    training = pits([0, 1, 2], [0.3, 0.48, 0], "Gleysol").assign(used=[True, True, False])
    training.to_file(folder / "sample_predictions.gpkg", layer="sample_predictions")
    samples = pits(
        [0, 1, 2, 2, 3, 4, -9, 5], [0, 0.52, 0, 0, 39, 0, 0, 0], ["Gleysol"] * 5 + [None, "Podzol", "Podzol"]
    )
    data, result = assessed(folder, samples)
    assert data["samples"]["in_training"] == [1, 2]
    reasons = {each["id"]: each["reason"] for each in data["samples"]["dropped"][2:]}
    assert reasons == {4: "repeats another row", 5: "where the map has no data", 6: "no label", 7: "off the grid"}
    assert data["validation"]["overall_accuracy"] == 0.5
    assert "Used in training" in result.stderr

    data, result = assessed(folder, samples[:2], "--design", "simple")
    assert data["validation"] is None
    assert "cannot judge the map" in result.stdout


def test_partial_credit_is_matched_by_name(folder):
    (table := folder.parent / "credit.csv").write_text(
        ";<b>Luvisol;podzol;Gleysol\nGleysol;;0,5;1\nPodzol;0,25;1;0,5\n<b>Luvisol;1;0,25;0\n"
    )
    figures = assessed(folder, pits_for(COUNTS), "--credit", table)[0]["validation"]
    chance = (0.4 * 1.5 + 0.3 * 1.75 + 0.3 * 1.25) / 3
    assert (figures["weighted_accuracy"], figures["tau"]) == pytest.approx((0.85, (0.85 - chance) / (1 - chance)))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (",Gleysol,Podzol\nGleysol,1,50\nPodzol,50,1\n", "“50” is no credit"),
        (",Gleysol,Podzol\nGleysol,0,0.4\nPodzol,0.4,0\n", "not distances"),
        (",A,B\nA,1,0\nB,0,1\n", "does not name the map's Gleysol"),
        (",Gleysol,Podzol\nGleysol,1,0\ngleysol,1,0.5\n", "Gleysol more than once"),
    ],
)
def test_a_bad_table_of_credits_is_refused_and_leaves_nothing(folder, text, message):
    (table := folder.parent / "credit.csv").write_text(text)
    result = run(folder, pits_for(COUNTS), "--credit", table)
    assert result.exit_code == 1
    assert message in result.stderr
    assert not list(folder.glob("assessments/*"))


def test_a_property_is_judged_by_its_errors_and_its_intervals(tmp_path):
    (folder := tmp_path / "map").mkdir()
    for name, value in {"prediction": 6, "lower": 5, "upper": 7}.items():
        write_raster(folder / f"{name}.tif", np.full((20, 20), float(value)))
    (folder / "report.json").write_text(json.dumps({"target": {"name": "ph", "depth": [0, 30]}}))
    samples = pits(range(5), range(5), ["6.5", "5.5", "8", "6", "n.d."], "pH").assign(clay=12)
    figures = assessed(folder, samples, "--design", "simple")[0]["validation"]
    assert [figures[key] for key in ("rmse", "bias", "coverage")] == pytest.approx([(4.5 / 4) ** 0.5, -0.5, 0.75])
    assert figures["observed_mean_standard_error"] == pytest.approx(np.std([6.5, 5.5, 8, 6], ddof=1) / 2)
    assert run(folder, samples, "--design", "stratified").exit_code == 2

    horizons = pits([0, 0, 1, 1], [0, 0, 1, 1], [4, 7, 5, 8], "ph").assign(top=[0, 10] * 2, bottom=[10, 90] * 2)
    assert assessed(folder, horizons)[0]["validation"]["observed_mean"] == pytest.approx(6.5)


def test_a_second_assessment_replaces_neither_the_first_nor_the_map(folder):
    for _ in range(2):
        assert run(folder, pits_for(COUNTS)).exit_code == 0
    assert sorted(path.name for path in (folder / "assessments").iterdir()) == ["pits", "pits-2"]
    (folder / ".soilnet-files").write_text("soil_map.tif\nlegend.csv\n")
    assert run(folder, pits_for(COUNTS), "-o", folder, "--overwrite").exit_code == 2
    assert (folder / "soil_map.tif").exists()


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("soil_map.tif", None, "Name a folder made by"),
        ("soil_map.tif", "II*", "cannot be read as a raster"),
        ("legend.csv", None, "legend.csv is not as soilnet wrote it"),
        ("legend.csv", "code,label,colour\n0,Gleysol,#000000\n", "holds the code 7"),
        ("report.json", "{", "report.json is not as soilnet wrote it"),
        ("sample_predictions.gpkg", "", "sample_predictions.gpkg is not as soilnet wrote it"),
    ],
)
def test_a_damaged_result_gets_one_message(folder, name, text, message):
    (folder / name).unlink() if text is None else (folder / name).write_text(text)
    result = run(folder, pits_for(COUNTS))
    assert result.exit_code == 1
    assert message in result.stderr
