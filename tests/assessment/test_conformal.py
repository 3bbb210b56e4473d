import numpy as np
import pytest
from made_findings import activations_of

from soilnet.assessment.conformal import conformal_sets, held_out_sets, set_threshold


def wrong_by(true_shares):
    """Samples of type 1, each mapped as type 0."""
    return np.column_stack([1 - true_shares, true_shares]), np.ones(len(true_shares), int)


@pytest.mark.parametrize(("count", "rank"), [(8, 0), (9, 1), (18, 1), (19, 2), (39, 4)])
def test_the_threshold_is_the_finite_sample_quantile(count, rank):
    assert set_threshold(*wrong_by(np.arange(count, 0, -1) / 100)) == pytest.approx(rank / 100)


def test_heavy_samples_pull_the_threshold_and_unscored_ones_do_not():
    activations, observed = wrong_by(np.arange(1, 41) / 100)
    activations[-1] = np.nan
    assert set_threshold(activations, observed) == pytest.approx(0.04)
    assert set_threshold(activations, observed, np.r_[10.0, np.ones(39)]) == pytest.approx(0.01)


def test_a_set_takes_rescaled_shares_and_always_the_largest():
    assert conformal_sets(np.array([[0.2, 0.1, 0.1]]), 0.25).tolist() == [[True, True, True]]
    assert conformal_sets(np.array([[0.2, 0.1, 0.1]]), 0.9).tolist() == [[True, False, False]]


@pytest.mark.parametrize("sharpness", [0.3, 1, 4])
def test_sets_cover_nine_in_ten_however_badly_the_activations_are_calibrated(sharpness):
    observed = np.random.default_rng(0).integers(8, size=8000)
    activations = activations_of(observed, 8, 1.2) ** sharpness
    sets = conformal_sets(activations[4000:], set_threshold(activations[:4000], observed[:4000]))
    assert sets[np.arange(4000), observed[4000:]].mean() == pytest.approx(0.9, abs=0.02)


def test_a_fold_does_not_calibrate_its_own_sets():
    activations, observed = wrong_by(np.repeat([0.1, 0.3], 20))
    sets = held_out_sets(activations, observed, np.ones(40), np.repeat([0, 1], 20))
    assert sets[:, 1].tolist() == [False] * 20 + [True] * 20
