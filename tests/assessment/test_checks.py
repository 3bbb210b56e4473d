from dataclasses import replace

import numpy as np
import pytest
from made_findings import make_survey, make_validation, soil_types

from soilnet.assessment.checks import sample_checks
from soilnet.assessment.covariate_statistics import covariate_statistics
from soilnet.core.target import SoilProperty


def advice_on(survey, **given):
    return {advice.check: advice for advice in sample_checks(survey, **given)}


def plain_survey(count, target=None):
    """One continuous layer and one of four categories, so five inputs the classical way."""
    order = np.arange(count)
    patterns = np.column_stack([order, 100 * (order % 4)])
    return make_survey(target or soil_types(), patterns, order % 3, ["continuous", "categorical"])


@pytest.mark.parametrize(
    ("count", "words", "warning"), [(35, "too few", True), (36, "minimum", False), (72, "enough", False)]
)
def test_masters_rule_counts_an_input_for_each_category(count, words, warning):
    advice = advice_on(plain_survey(count))["Number of samples"]
    assert "at least 36 samples and calls 72 reasonable" in advice.text
    assert words in advice.text
    assert advice.warning is warning


def test_a_property_has_one_output_and_no_rare_types():
    advice = advice_on(plain_survey(30, SoilProperty("pH")))
    assert "at least 12 samples" in advice["Number of samples"].text
    assert "Rare soil types" not in advice


def test_nodes_and_weights_follow_the_network():
    small, large = advice_on(plain_survey(60), weights=6), advice_on(plain_survey(60), weights=7, hidden_units=5)
    assert not any(advice.warning for advice in small.values())
    assert large["Samples a node"].warning and "13 nodes would be 65" in large["Samples a node"].text
    assert large["Samples a weight"].warning and "70 samples" in large["Samples a weight"].text


def test_identical_inputs_matter_only_where_labels_differ():
    advice = advice_on(make_survey(soil_types(), [1, 1, 0.0, -0.0, 0.0, 3], [0, 0, 1, 1, 2, 0]))
    assert advice["Identical inputs"].text.startswith("3 samples (50%)")
    assert "P2, P3 and P4" in advice["Identical inputs"].text
    assert "Luvisol (1)" in advice["Rare soil types"].text


def test_outliers_are_counted_overall_and_in_their_fold():
    values = np.r_[np.arange(99) % 10, 500]
    survey = make_survey(soil_types(), values, values * 0)
    (layer,) = covariate_statistics(survey, make_validation(values).folds)
    assert (layer.overall.mean, layer.overall.maximum, layer.overall.outliers) == (pytest.approx(9.41), 500, 1)
    assert [fold.outliers for fold in layer.by_fold] == [0, 0, 0, 0, 1]
    assert "layer0 (1)" in advice_on(survey)["Outliers"].text


def test_a_fold_of_unlike_land_is_named():
    survey, mixed = plain_survey(60), make_validation(np.zeros(60)).folds
    assert not advice_on(survey, folds=mixed)["Folds"].warning
    assert "layer0" in advice_on(survey, folds=replace(mixed, fold=np.arange(60) // 12))["Folds"].text


def test_coverage_knows_ranges_categories_and_that_directions_wrap():
    patterns = [[10, 1, 350], [20, 1400, 10], [15, 1, 20]]
    area = [[9, 1, 0], [12, 1, 359], [18, 5, 180], [25, 1400, 15]]
    survey = make_survey(soil_types(), patterns, [0, 1, 2], ["continuous", "categorical", "circular"], area)
    assert [layer.uncovered for layer in covariate_statistics(survey)] == [0.5, 0.25, 0.25]
    assert "layer0 (50%), layer1 (25%) and layer2 (25%)" in advice_on(survey)["Coverage of the area"].text
