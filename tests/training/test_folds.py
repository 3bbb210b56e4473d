from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scattered import clustered, samples_at, spread
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist
from scipy.stats import ks_2samp, wasserstein_distance

from soilnet.core.errors import DataError, UsageError
from soilnet.training.folds import SCHEMES, deal, make_folds
from soilnet.training.folds_knndm import are_shorter
from soilnet.training.folds_weights import distance_weights

AREA = spread(1500, seed=99)


def assert_groups_are_whole(samples, fold):
    assert len(set(zip(samples.groups, fold, strict=True))) == len(set(samples.groups))


@given(
    st.sampled_from(SCHEMES),
    st.sampled_from([spread, clustered]),
    st.integers(10, 150),
    st.integers(1, 3),
    st.integers(0, 50),
)
def test_groups_stay_whole_and_distances_are_to_the_training_samples(scheme, scatter, places, group_size, seed):
    rows = np.random.default_rng(seed).integers(1, 4, places)
    positions = scatter(places, seed)
    positions = positions[positions[:, 0].argsort()].repeat(rows, axis=0)
    samples = samples_at(positions, groups=7 * (np.arange(places) // group_size).repeat(rows))
    folds = make_folds(samples, AREA, scheme, seed=seed)
    held_out = folds.fold >= 0

    assert_groups_are_whole(samples, folds.fold)
    assert set(folds.fold[held_out]) == set(range(folds.count))
    apart = np.where(folds.fold[:, None] != folds.fold, cdist(positions, positions), np.inf).min(axis=1)
    np.testing.assert_allclose(folds.distances, np.where(held_out, apart, np.nan))
    np.testing.assert_allclose(folds.map_distances, cdist(AREA, positions).min(axis=1))
    assert folds.weights[held_out].mean() == pytest.approx(1)
    assert not folds.weights[~held_out].any()


def test_spread_samples_get_random_folds_and_the_reason_says_so():
    folds = make_folds(samples_at(spread(400)), AREA)
    assert folds.scheme == "knndm"
    assert "10 random folds" in folds.reason
    assert np.bincount(folds.fold).tolist() == [40] * 10
    assert make_folds(samples_at(spread(1200)), AREA).count == 5


@pytest.mark.parametrize("count", [60, 600, 20_000])
def test_clustered_samples_are_held_out_as_far_away_as_the_map_is(count):
    samples = samples_at(clustered(count))
    matched, random = (make_folds(samples, AREA, scheme) for scheme in ("knndm", "random"))
    mismatch = [wasserstein_distance(folds.distances, folds.map_distances) for folds in (matched, random)]
    assert mismatch[0] < mismatch[1] / 2
    assert np.bincount(matched.fold).max() <= count / 2
    assert "clusters of neighbouring samples" in matched.reason
    assert matched.clustered and not random.clustered
    assert "may flatter" in random.reason
    inner = deal(samples, AREA, 5, 0)
    assert np.median(KDTree(samples.positions[inner > 0]).query(samples.positions[inner == 0])[0]) > 500


def test_a_map_that_is_sampled_only_in_part_is_tested_both_near_samples_and_far_from_them():
    folds, random = (make_folds(samples_at(spread(600) * [0.65, 1]), AREA, scheme) for scheme in ("knndm", "random"))
    assert "and the other samples at random" in folds.reason
    assert np.quantile(folds.distances, 0.25) == pytest.approx(np.quantile(folds.map_distances, 0.25), rel=0.3)
    assert np.quantile(folds.distances, 0.85) > 2 * np.quantile(random.distances, 0.85)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_folds_depend_on_the_seed_and_not_on_labels(scheme):
    samples = samples_at(spread(100))
    relabelled = replace(samples, observed=np.arange(100) % 3)
    first, again, other = (
        make_folds(given, AREA, scheme, seed=seed).fold for given, seed in [(samples, 0), (relabelled, 0), (samples, 1)]
    )
    np.testing.assert_array_equal(first, again)
    assert (first != other).any()


def test_listing_some_pits_three_times_changes_neither_folds_nor_their_weight():
    positions = clustered(200)
    once = make_folds(samples_at(positions), AREA)
    pits = np.arange(200).repeat(np.where(np.arange(200) < 80, 3, 1))
    repeated = make_folds(samples_at(positions[pits]), AREA)
    np.testing.assert_array_equal(repeated.fold, once.fold[pits])
    np.testing.assert_allclose(np.bincount(pits, repeated.weights) / len(pits), once.weights / 200)


def test_cells_of_polygons_count_alike_so_that_their_edges_do_not_carry_the_figure():
    positions = spread(2000)
    folds = make_folds(samples_at(positions, groups=(positions // 1500).astype(int) @ [1, 10]), AREA)
    assert (folds.weights == 1).all()
    assert "weighted" not in folds.reason


def test_a_split_holds_out_three_in_ten():
    assert np.bincount(make_folds(samples_at(spread(200)), AREA, "split").fold + 1).tolist() == [140, 60]


def test_blocks_are_squares_of_an_eighth_of_the_longer_side():
    positions = np.vstack([spread(500, side=8000) * [1, 0.5], [[0, 0], [8000, 0]]])
    squares = np.minimum(positions // 1000, 7) @ [1, 8]
    folds = make_folds(samples_at(positions), AREA, "blocks")
    assert len(set(zip(squares, folds.fold, strict=True))) == 32
    assert "32 square blocks" in folds.reason


def test_few_groups_give_few_folds_and_one_is_refused():
    positions = spread(30)
    assert make_folds(samples_at(positions, np.arange(30) % 3), AREA, "group").count == 3
    with pytest.raises(DataError, match="At least two are needed"):
        make_folds(samples_at(positions, np.zeros(30, int)), AREA)
    assert set(deal(samples_at(positions, np.zeros(30, int)), AREA, 5, 0)) == set(range(5))
    with pytest.raises(UsageError, match="knndm, random"):
        make_folds(samples_at(positions), AREA, "leave-one-out")


def test_a_transect_is_divided_too():
    folds = make_folds(samples_at(np.column_stack([np.arange(50) * 30, np.zeros(50)])), AREA)
    assert folds.count == 10
    assert folds.distances.mean() > 45


@pytest.mark.parametrize("scale", [0.5, 0.75, 1.0, 1.5])
def test_the_test_of_fit_agrees_with_scipy(scale):
    random = np.random.default_rng(0)
    distances, others = scale * random.rayleigh(size=200), random.rayleigh(size=1000)
    assert are_shorter(distances, others) == (ks_2samp(distances, others, alternative="greater").pvalue < 0.05)


def test_weights_carry_an_error_that_grows_with_distance_over_to_the_map():
    random = np.random.default_rng(0)
    tested, wanted = random.lognormal(5, 0.9, 3000), random.lognormal(5.6, 0.8, 3000)
    weighted = np.average(np.log(tested), weights=distance_weights(tested, wanted))
    assert weighted == pytest.approx(5.6, abs=0.15)


@given(st.integers(2, 500), st.floats(0.01, 100), st.integers(0, 50))
def test_a_few_samples_never_carry_the_figure(count, scale, seed):
    random = np.random.default_rng(seed)
    weights = distance_weights(random.lognormal(5, 1, count), scale * random.lognormal(5, 1, 200))
    assert weights.min() >= 0
    assert weights.max() <= 5 + 1e-9
    assert weights.sum() ** 2 / (weights**2).sum() >= min(count, max(30, count / 2)) - 1e-6


def test_a_sampling_grid_is_not_reweighted_by_its_rounding():
    weights = distance_weights(np.random.default_rng(0).uniform(19.5, 20.5, 300), np.linspace(0, 14, 100))
    np.testing.assert_allclose(weights, 1, atol=0.02)
