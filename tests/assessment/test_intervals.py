import numpy as np
import pytest
from scipy.stats import binomtest

from soilnet.assessment.intervals import Bootstrap, spatial_groups, wilson_interval


def test_wilson_matches_scipy():
    assert wilson_interval(7 / 20, 20) == pytest.approx(tuple(binomtest(7, 20).proportion_ci(method="wilson")))


def test_neighbourhoods_are_compact_and_keep_groups_whole():
    rows, columns = np.divmod(np.arange(256), 16)
    positions, groups = np.repeat(np.column_stack([columns, rows]), 3, axis=0), np.repeat(np.arange(256), 3)
    units = spatial_groups(positions.astype(float), groups)
    assert np.bincount(units).tolist() == [12] * 64
    assert all(np.ptp(positions[units == unit], axis=0).tolist() == [1, 1] for unit in range(64))


@pytest.mark.parametrize(("places", "repeats"), [(300, 1), (60, 5), (8, 30)])
def test_intervals_cover_the_truth_though_places_are_listed_many_times(places, repeats):
    random, groups = np.random.default_rng(0), np.repeat(np.arange(places), repeats)
    bootstrap = Bootstrap(random.random((places, 2))[groups], groups, random.uniform(0.5, 1.5, places)[groups])
    low, high = np.transpose([bootstrap.interval(random.normal(size=places)[groups]) for _ in range(1500)])
    assert 0.93 <= np.mean((low < 0) & (high > 0)) <= 0.97


def test_errors_that_come_in_patches_widen_the_interval():
    random = np.random.default_rng(0)
    positions = random.random((4000, 2))
    bootstrap, patchy = Bootstrap(positions, np.arange(4000), np.ones(4000)), positions[:, 0] < 0.5
    assert np.ptp(bootstrap.share_interval(patchy)) > 4 * np.ptp(bootstrap.share_interval(random.permutation(patchy)))


def test_a_few_samples_that_are_all_right_do_not_prove_a_perfect_map():
    bootstrap = Bootstrap(np.random.default_rng(0).random((12, 2)), np.arange(12), np.ones(12))
    assert bootstrap.share_interval(np.ones(12)) == pytest.approx((0.7575, 1), abs=1e-4)


def test_one_group_proves_nothing():
    bootstrap = Bootstrap(np.random.default_rng(0).random((50, 2)), np.zeros(50, int), np.ones(50))
    assert bootstrap.standing(np.ones(50)) == "level"
    assert bootstrap.share_interval(np.ones(50))[0] < 0.25
