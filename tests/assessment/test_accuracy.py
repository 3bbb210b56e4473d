import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_findings import activations_of
from sklearn import metrics

from soilnet.assessment import accuracy
from soilnet.assessment.distance_bands import distance_bands
from soilnet.assessment.property_errors import property_errors


@given(seed=st.integers(0, 1000), types=st.integers(3, 9), weighted=st.booleans())
def test_scores_match_scikit_learn(seed, types, weighted):
    random = np.random.default_rng(seed)
    observed, labels = random.integers(types, size=80), np.arange(types)
    shares = activations_of(observed, types, 1.0, seed)
    mapped, weights = shares.argmax(axis=1), random.uniform(0.2, 3, 80) if weighted else None
    memberships = shares * random.uniform(0.3, 2, (80, 1))

    found = accuracy.scores(memberships, observed, weights)

    squares = metrics.mean_squared_error(np.eye(types)[observed], shares, sample_weight=weights)
    assert found.overall_accuracy == pytest.approx(metrics.accuracy_score(observed, mapped, sample_weight=weights))
    assert found.kappa == pytest.approx(metrics.cohen_kappa_score(observed, mapped, sample_weight=weights))
    assert found.brier == pytest.approx(types * squares, rel=1e-5)
    assert found.log_loss == pytest.approx(
        metrics.log_loss(observed, shares, sample_weight=weights, labels=labels), 1e-5
    )


def test_rows_are_mapped_and_columns_observed():
    matrix = accuracy.confusion_matrix(np.array([0, 0, 0, 1, 1]), np.array([0, 1, 2, 1, 1]), 4)
    assert matrix.tolist() == [[1, 1, 1, 0], [0, 2, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0]]
    np.testing.assert_allclose(accuracy.users_accuracy(matrix), [1 / 3, 1, np.nan, np.nan])
    np.testing.assert_allclose(accuracy.producers_accuracy(matrix), [1, 2 / 3, 0, np.nan])


def test_a_type_that_the_model_never_saw_leaves_the_scores_finite():
    found = accuracy.scores(np.array([[1.0, 0.0], [0.0, 0.0]]), np.array([1, 0]))
    assert found.brier == pytest.approx((2 + 0.5) / 2)
    assert found.log_loss == pytest.approx((np.log(1e6) + np.log(2)) / 2)


def test_reliability_tells_a_calibrated_model_from_an_overconfident_one():
    random = np.random.default_rng(0)
    shares = random.dirichlet([1, 1, 1], 20_000)
    observed = (random.random((20_000, 1)) > shares.cumsum(axis=1)).sum(axis=1)
    calibrated, sharpened = accuracy.reliability(shares, observed), accuracy.reliability(shares**4, observed)
    assert calibrated.samples.tolist() == [2000] * 10
    np.testing.assert_allclose(calibrated.right, calibrated.stated, atol=0.03)
    assert (sharpened.stated - sharpened.right > 0.05).all()


@given(seed=st.integers(0, 1000))
def test_property_errors_match_scikit_learn(seed):
    random = np.random.default_rng(seed)
    observed, weights = random.uniform(3, 9, 50), random.uniform(0.2, 3, 50)
    predicted = observed + random.normal(0.3, 1, 50)
    found = property_errors(predicted, observed, weights)
    for figure, peer in (
        (found.rmse, metrics.root_mean_squared_error),
        (found.mae, metrics.mean_absolute_error),
        (found.mape, metrics.mean_absolute_percentage_error),
        (found.r2, metrics.r2_score),
    ):
        assert figure == pytest.approx(peer(observed, predicted, sample_weight=weights))
    assert found.largest_error == metrics.max_error(observed, predicted)
    assert property_errors(predicted, observed).r == pytest.approx(np.corrcoef(predicted, observed)[0, 1])


def test_a_shifted_prediction_correlates_perfectly_but_does_not_concord():
    found = property_errors(np.array([1.0, 2, 3]), np.array([0.0, 1, 2]))
    assert (found.bias, found.r, found.r2, found.concordance) == pytest.approx((1, 1, -0.5, 4 / 7))
    assert np.isnan(found.mape)


def test_distance_bands_show_where_the_map_lies_beyond_every_test():
    distances, map_distances = np.linspace(1, 100, 400), np.linspace(1000, 2000, 300)
    bands = distance_bands(distances < 41, distances, map_distances)
    assert bands.starts.tolist() == [0, 41, 80, 1200, 1600]
    np.testing.assert_array_equal(bands.means, [1, 0, 0, np.nan, np.nan])
    np.testing.assert_allclose(bands.map_shares, [0, 0, 0.2, 0.4, 0.4])
    assert bands.samples.sum() == 400
