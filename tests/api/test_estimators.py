"""The scikit-learn estimators."""

import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from soilnet import SoilNetClassifier, SoilNetRegressor, UsageError

RANDOM = np.random.default_rng(0).random((900, 4))
TRAIN, TEST = slice(0, 500), slice(500, None)


@pytest.mark.slow
@parametrize_with_checks([SoilNetClassifier(), SoilNetRegressor()])
def test_scikit_learns_checks(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # or the array checks skip themselves
    check(estimator)


def held_out_score(estimator, table, wanted):
    return estimator.fit(table[TRAIN], wanted[TRAIN]).score(table[TEST], wanted[TEST])


def test_categories_are_not_taken_for_a_quantity():
    table = pd.DataFrame({"noise": RANDOM[:, 0], "rock": (RANDOM[:, 1] * 40).astype(int)})
    labels = np.where(table.rock % 2, "odd", "even")
    assert held_out_score(SoilNetClassifier(categorical=["rock"]), table, labels) > 0.95
    assert held_out_score(SoilNetClassifier(), table, labels) < 0.75


def test_coordinates_let_neighbours_speak():
    table = RANDOM[:, :3] * [1, 3000, 3000] + [0, 500_000, 5_600_000]
    values = np.sin(table[:, 1] / 200) * np.cos(table[:, 2] / 200)
    assert held_out_score(SoilNetRegressor(coordinates=[1, 2]), table, values) > 0.7
    assert held_out_score(SoilNetRegressor(), table[:, :1], values) < 0.1


def test_intervals_hold_about_nine_values_in_ten():
    values = 5 + 2 * RANDOM[:, 0] + np.random.default_rng(1).normal(0, 0.3, len(RANDOM))
    lower, upper = SoilNetRegressor().fit(RANDOM[TRAIN], values[TRAIN]).predict_interval(RANDOM[TEST]).T
    assert 0.84 < np.mean((lower <= values[TEST]) & (values[TEST] <= upper)) < 0.96


def test_the_model_depends_on_the_seed_but_not_on_row_order_or_threads():
    table, labels = RANDOM[:80], RANDOM[:80, 0] > 0.5
    first = SoilNetClassifier().fit(table, labels).predict_proba(RANDOM)
    again = SoilNetClassifier(n_jobs=-1).fit(table[::-1], labels[::-1]).predict_proba(RANDOM)
    np.testing.assert_array_equal(first, again)
    assert not np.array_equal(first, SoilNetClassifier(random_state=1).fit(table, labels).predict_proba(RANDOM))


@pytest.mark.parametrize("coordinates", [None, [0, 1]])
@pytest.mark.parametrize("rows", [2, 3, 6])
def test_tiny_and_constant_tables(rows, coordinates):
    table = np.column_stack([RANDOM[:rows, :2], np.ones(rows)])
    shares = SoilNetClassifier(coordinates=coordinates).fit(table, np.arange(rows) % 2).predict_proba(table)
    np.testing.assert_allclose(shares.sum(axis=1), 1)
    constant = SoilNetRegressor(coordinates=coordinates).fit(table, np.full(rows, 7.0)).predict(table)
    np.testing.assert_allclose(constant, 7, atol=1e-3)


@pytest.mark.parametrize(
    ("parameters", "error", "message"),
    [
        ({"categorical": [4]}, ValueError, "no column 4"),
        ({"categorical": [True, False, False, False]}, ValueError, "no column True"),
        ({"coordinates": [1]}, ValueError, "two columns"),
        ({"settings": {"hiden": 3}}, UsageError, "Did you mean hidden"),
    ],
)
def test_faults_in_the_parameters(parameters, error, message):
    with pytest.raises(error, match=message):
        SoilNetClassifier(**parameters).fit(RANDOM, RANDOM[:, 0] > 0.5)
