import base64
import csv
import html
import io
import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_findings import GRID, activations_of, class_findings, make_validation, property_findings
from PIL import Image, ImageColor
from rasterio.crs import CRS
from rasterio.transform import Affine
from sklearn import metrics

from soilnet.core.grid import Grid
from soilnet.core.journal import Notice
from soilnet.core.wording import listing, number, percent
from soilnet.outputs.report.charts import Axis
from soilnet.outputs.report.map_view import Frame, map_view
from soilnet.outputs.report.plots import search_charts
from soilnet.outputs.report.summary import summary_lines
from soilnet.outputs.report.write import write_report

SEARCH = {
    "kind": "sweep",
    "sizes": [2, 4, 8],
    "training_error": [0.5, 0.3, 0.2],
    "held_out": [0.4, 0.55, 0.56],
    "standard_error": [0.02, 0.02, 0.02],
    "chosen": 4,
}


def written(folder, findings):
    """The JSON as a strict reader finds it, and the words on the page."""
    returned = write_report(folder, findings)
    report = json.loads((folder / "report.json").read_text("utf-8"), parse_constant=pytest.fail)
    assert report == returned
    page = re.sub(r"<(style|script)>.*?</\1>|<[^>]*>", " ", (folder / "report.html").read_text("utf-8"), flags=re.S)
    words = " ".join(html.unescape(page).split())
    assert all(line in words for line in summary_lines(report))
    assert not re.search(r"\b(None|nan)\b(?! was dropped)", words)
    return report, words


def pixels(address):
    return np.array(Image.open(io.BytesIO(base64.b64decode(address.split(",")[1]))).convert("RGBA"))


def test_the_stated_accuracy_is_weighted_and_the_matrix_is_of_counts(tmp_path):
    findings = class_findings(tmp_path, dropped=["off the grid", "no label"])
    observed, predicted = findings.survey.samples.observed, findings.validation.predicted
    mapped = predicted.argmax(axis=1)
    weights = np.where(mapped == observed, 1.0, 3.0)
    report, words = written(
        tmp_path, replace(findings, validation=make_validation(predicted, weights / weights.mean()))
    )

    figures = report["validation"]
    low, high = figures["overall_accuracy_interval"]
    assert figures["overall_accuracy"] == pytest.approx(metrics.accuracy_score(observed, mapped, sample_weight=weights))
    assert figures["unweighted"]["overall_accuracy"] == pytest.approx(np.mean(mapped == observed))
    assert low < figures["overall_accuracy"] < high < figures["unweighted"]["overall_accuracy"]
    assert figures["guess"]["overall_accuracy"] == pytest.approx(np.bincount(observed, weights).max() / weights.sum())
    assert "every sample counted alike" in words
    assert report["samples"]["used"] == 300
    assert report["samples"]["dropped"] == [
        {"id": "P300", "reason": "off the grid"},
        {"id": "P301", "reason": "no label"},
    ]
    counts = np.loadtxt(tmp_path / "confusion_matrix.csv", delimiter=",", skiprows=1, usecols=(1, 2, 3))
    np.testing.assert_array_equal(counts, metrics.confusion_matrix(observed, mapped).T)
    assert "60.0 ha (10%) lies on categories of geology" in words


@pytest.mark.parametrize(
    ("skill", "opening"),
    [
        (-0.5, "This map is no better than guessing"),
        (0.08, "This map is not clearly better"),
        (2, "On land like that sampled, expect the map"),
    ],
)
def test_the_verdict_says_when_the_map_does_not_beat_guessing(tmp_path, skill, opening):
    report, _ = written(tmp_path, class_findings(tmp_path, skill=skill))
    assert summary_lines(report)[0].startswith(opening)


@pytest.mark.parametrize(("skill", "words"), [(0, "this map is clearly ahead"), (5, "the forest is clearly ahead")])
def test_the_forest_is_reported_whichever_wins(tmp_path, skill, words):
    findings = class_findings(tmp_path)
    observed = findings.survey.samples.observed
    forest, alone = activations_of(observed, 3, skill, seed=7), activations_of(observed, 3, 1, seed=8)
    validation = replace(findings.validation, forest=forest, covariates_only=alone)
    _, page = written(tmp_path, replace(findings, validation=validation, model={"spatial": True}))
    assert f"scores {np.mean(forest.argmax(axis=1) == observed):.0%}: {words}" in page
    assert f"the covariates alone score {np.mean(alone.argmax(axis=1) == observed):.0%}" in page


def test_folds_that_test_much_nearer_than_the_map_lies_are_said_to_flatter_it(tmp_path):
    findings = class_findings(tmp_path)
    assert "flatter" not in written(tmp_path, findings)[1]
    folds = replace(findings.validation.folds, map_distances=3 * findings.validation.folds.distances)
    report, _ = written(tmp_path, replace(findings, validation=replace(findings.validation, folds=folds)))
    assert any("These folds may flatter the map" in line for line in summary_lines(report))


def test_a_balanced_model_s_expected_areas_are_not_offered_as_estimates(tmp_path):
    findings = class_findings(tmp_path)
    assert "better guide" in written(tmp_path, findings)[1]
    assert "better guide" not in written(tmp_path, replace(findings, model={"balanced": True}))[1]


def test_polygons_give_agreement_not_accuracy(tmp_path):
    findings = class_findings(tmp_path)
    report, words = written(tmp_path, replace(findings, survey=replace(findings.survey, from_polygons=True)))
    assert "agreement with their map, not accuracy" in summary_lines(report)[0]
    assert "Overall agreement" in words and "Overall accuracy" not in words


def test_types_never_mapped_and_of_one_sample_are_named(tmp_path):
    findings = class_findings(tmp_path)
    samples = replace(findings.survey.samples, observed=np.r_[2, np.arange(299) % 2])
    summary = replace(findings.summary, mapped_areas=np.array([6e6, 0, 0]))
    _, words = written(tmp_path, replace(findings, survey=replace(findings.survey, samples=samples), summary=summary))
    assert "Never mapped: Podzol and Luvisol." in words
    assert "One sample only: Luvisol." in words


@pytest.mark.parametrize("make", [class_findings, property_findings])
def test_a_split_scores_only_the_samples_that_it_held_out(tmp_path, make):
    findings = make(tmp_path)
    held, whole = np.arange(300) < 90, findings.validation
    folds = replace(whole.folds, fold=held - 1, weights=held * 1.0, distances=np.where(held, 100.0, np.nan))
    split = replace(whole, folds=folds, predicted=np.where(held[:, None], whole.predicted, np.nan))
    figures = written(tmp_path, replace(findings, validation=split))[0]["validation"]
    predicted, observed = whole.predicted[held], findings.survey.samples.observed[held]
    if make is class_findings:
        assert figures["overall_accuracy"] == pytest.approx(np.mean(predicted.argmax(axis=1) == observed))
        assert figures["conformal"]["mean_size"] < 2
    else:
        assert figures["mae"] == pytest.approx(metrics.mean_absolute_error(observed, predicted[:, 0]))


def test_a_property_has_its_errors_its_interval_and_its_residuals(tmp_path):
    findings = property_findings(tmp_path)
    report, words = written(tmp_path, findings)
    errors, figures = findings.validation.predicted[:, 0] - findings.survey.samples.observed, report["validation"]
    assert figures["rmse"] == pytest.approx(np.sqrt(np.mean(errors**2)))
    assert figures["guess"]["rmse"] == pytest.approx(findings.survey.samples.observed.std())
    assert figures["interval"] == pytest.approx(
        {"level": 0.9, "coverage": np.mean(abs(errors) <= 0.8), "mean_width": 1.6}
    )
    assert figures["overall_accuracy"] is None
    assert all(title in words for title in ("Histogram of residuals", "Residuals against predictions", "depth 0–30"))
    assert not (tmp_path / "confusion_matrix.csv").exists()


@pytest.mark.parametrize("make", [class_findings, property_findings])
def test_train_has_no_rasters_and_predict_no_samples(tmp_path, make):
    findings = replace(make(tmp_path), outside_share=0.4)
    trained, words = written(tmp_path, replace(findings, summary=None, products=()))
    assert trained["validation"]["held_out"] == 300 and trained["map"]["area"] is None
    assert "Samples as observed" in words and "Mapped area" not in words
    predicted, words = written(tmp_path, replace(findings, survey=None, validation=None))
    assert predicted["validation"]["overall_accuracy"] is None and predicted["map"]["area"] == 6e6
    assert "has not been tested" in summary_lines(predicted)[0] and "40% of the area is unlike" in words


def test_users_text_stays_text(tmp_path):
    labels = ("<b>Rędzina</b>", "=1+1", 'NA, "wet" & {{ 7 * 7 }}')
    findings = class_findings(tmp_path, labels, dropped=["<u>why</u>"])
    told = {"notices": [Notice("samples", "<u>notice</u>", True)], "inputs": {"samples": Path("<u>pits.csv")}}
    _, words = written(tmp_path, replace(findings, **told))
    assert all(text in words for text in (*labels, "<u>why</u>", "Warning: <u>notice</u>", "<u>pits.csv"))
    with (tmp_path / "confusion_matrix.csv").open(encoding="utf-8", newline="") as file:
        assert next(csv.reader(file))[1:] == [labels[0], "'=1+1", labels[2]]


def test_the_classical_extras_are_shown(tmp_path):
    extras = {key: {"text": f"All about {key}."} for key in ("stability", "pruning", "selection", "domains")}
    curve = {"steps": np.arange(3), "training": [0.9, 0.5, 0.2], "held_out": [0.9, 0.6, np.nan]}
    model = {"search": SEARCH, "learning_curves": [curve], **extras}
    _, words = written(tmp_path, replace(class_findings(tmp_path), model=model))
    assert all(extra["text"] in words for extra in extras.values())
    assert "Learning curves" in words and "Chosen: 4" in words
    rings = [series for chart in search_charts(SEARCH, True) for series in chart.series if series.shape == "ring"]
    assert [(ring.x, ring.y) for ring in rings] == [([1], [0.3]), ([1], [0.55])]


@pytest.mark.parametrize("types", [3, 260])
def test_the_pictures_show_the_rasters_in_their_own_colours(tmp_path, types):
    findings = class_findings(tmp_path, [f"T{i}" for i in range(types)], grid=replace(GRID, width=2 * types), count=50)
    view = map_view(tmp_path, findings)
    soil_map, first = (pixels(layer.image) for layer in view.layers[:2])
    assert soil_map[1, ::2].tolist() == [[*ImageColor.getrgb(colour), 255] for colour in findings.target.colours]
    assert not soil_map[0, :, 3].any()
    assert (first[-1, 0].tolist(), first[-1, -1].tolist()) == ([255] * 4, [0, 0, 0, 255])
    assert (pixels(view.veil)[:, 0, 3] > 0).tolist() == [False] * 30 + [True] * 10


def test_a_grid_in_degrees_keeps_its_proportions_on_the_ground():
    frame = Frame.of(Grid(100, 100, Affine(0.01, 0, 10, 0, -0.01, 60.5), CRS.from_epsg(4326)))
    drawn, caption = frame.scale_bar
    assert frame.width / frame.height == pytest.approx(0.5, rel=0.01)
    assert (caption, drawn / frame.height) == ("20 km", pytest.approx(20 / 111.4, rel=0.01))


@given(st.lists(st.floats(-1e9, 1e9, width=32), min_size=1, max_size=4))
def test_an_axis_holds_its_values_with_a_few_distinct_ticks(values):
    axis = Axis.spanning("", values, [np.nan])
    assert (np.abs(axis.place(values, -1, 1)) <= 1 + 1e-6).all()
    assert 2 <= len({text for _, text in axis.ticks}) == len(axis.ticks) <= 9


def test_wording_never_rounds_a_little_to_nothing():
    assert [percent(share) for share in (0, 0.001, 0.456, 0.999, 1, None)] == ["0%", "<1%", "46%", ">99%", "100%", "–"]
    assert [number(value) for value in (0.012345, 99.96, 12345.6)] == ["0.0123", "100", "12,346"]
    assert [listing(items, 2) for items in ("a", "abc", "abcd")] == ["a", "a, b and c", "a, b and 2 more"]


@pytest.mark.slow
def test_the_page_stays_small_at_the_limits(tmp_path):
    labels, grid = [f"Type {index}" for index in range(300)], replace(GRID, height=400, width=400)
    findings = class_findings(tmp_path, labels, count=100_000, grid=grid, layers=200, dropped=["no label"] * 20_000)
    report, words = written(tmp_path, findings)
    assert np.sum(report["validation"]["confusion_matrix"]) == 100_000
    assert "5,000 of the 100,000 samples are drawn" in words
    assert (tmp_path / "report.html").stat().st_size < 3e6
