"""What turns covariates and positions into inputs, against direct formulas."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from surveys import trained

from soilnet.core.covariates import Layer
from soilnet.network.likeness import Likeness
from soilnet.network.nearby import gather_sources, weighted_sums
from soilnet.training.codes import choose_encoding
from soilnet.training.spaces import choose_space, prototypes

seeds = st.integers(0, 2**32 - 1)
LAYERS = Layer("quantity"), Layer("rock", "categorical"), Layer("aspect", "circular")


def mixed_patterns(rng, count):
    columns = rng.lognormal(size=count), rng.choice([-3, 7, 200, 9000], count), rng.uniform(0, 360, count)
    return np.column_stack(columns).astype(np.float32)


@given(seeds)
def test_each_kind_of_layer_is_spelled_out_as_defined(seed):
    rng = np.random.default_rng(seed)
    encoding, patterns = choose_encoding(mixed_patterns(rng, 200), LAYERS), mixed_patterns(rng, 100) * [3, 1, 1]
    patterns[:5, 1] = 8  # a category that no sample has
    ramps, rocks, compass = np.split(encoding.spell_out(patterns), np.cumsum(encoding.widths)[:-1], axis=1)
    knots = encoding.codes[0].knots
    np.testing.assert_allclose(
        ramps, np.clip(2 * (patterns[:, :1] - knots[:-1]) / np.diff(knots) - 1, -1, 1), atol=1e-4
    )
    np.testing.assert_array_equal(rocks > 0, patterns[:, 1:2] == [-3, 7, 200, 9000])
    np.testing.assert_allclose(
        compass[:, 0] + 1j * compass[:, 1], 2**0.5 * np.exp(1j * np.radians(patterns[:, 2])), atol=0.03
    )


@given(st.lists(st.sampled_from([-1e30, -2.5, 0, 1e-30, 1, 1.0000001, 3, 4e6, 1e30]), min_size=2, max_size=40))
def test_ties_and_extremes_give_ramps_that_tell_the_ends_apart(values):
    patterns = np.float32(values)[:, None]
    inputs = choose_encoding(patterns, LAYERS[:1]).spell_out(patterns)
    assert (np.abs(inputs) <= 1).all()
    assert (inputs[patterns.argmax()] != inputs[patterns.argmin()]).any() == (patterns.max() > patterns.min())


@given(st.integers(1, 700), st.integers(1, 1100), st.floats(5, 3000), seeds)
def test_sums_over_neighbours_equal_sums_over_all_samples(count, query_count, reach, seed):
    rng = np.random.default_rng(seed)
    positions, columns, amounts = rng.uniform(0, 1000, (count, 2)), rng.integers(3, size=count), rng.normal(size=count)
    queries = np.column_stack(
        [np.sort(rng.uniform(0, 1000, (query_count, 2)), axis=0), rng.choice([0, 30], query_count)]
    )
    distances = cdist(queries[:, :2], positions)
    weights = np.maximum(1 - np.hypot(distances, 2) / reach, 0) ** 8 * (distances >= queries[:, 2:])
    expected = weights @ np.column_stack([np.eye(3)[columns] * amounts[:, None], np.ones(count)])
    found = weighted_sums(gather_sources(positions, columns, amounts, np.ones(count)), 3, queries, reach, 2)
    np.testing.assert_allclose(found, expected, atol=2e-4, rtol=1e-4)


@given(st.integers(2, 1500), seeds)
def test_the_nearest_reference_is_found(count, seed):
    rng = np.random.default_rng(seed)
    references, patterns = mixed_patterns(rng, count), mixed_patterns(rng, 70)
    space = choose_space(references, LAYERS, np.array([1, 0.5, 2]))
    expected = cdist(space.of(patterns), space.of(references)).min(axis=1)
    found = Likeness(space, space.of(references)).distances(patterns)
    np.testing.assert_allclose(found, expected, rtol=1e-3, atol=5e-3)


def test_a_layer_spreads_by_its_weight_whatever_its_kind():
    patterns = mixed_patterns(np.random.default_rng(0), 500)
    space = choose_space(patterns, LAYERS, np.array([1, 0.5, 2]))
    assert np.bincount(space.layers, space.of(patterns).var(axis=0)) == pytest.approx([1, 0.25, 4], rel=1e-4)


@given(st.integers(3, 200), st.integers(1, 100), seeds)
def test_no_prototype_is_a_sample(count, most, seed):
    points = np.random.default_rng(seed).normal(size=(count, 4))
    found = prototypes(np.repeat(points, 3, axis=0), most)
    assert len(found) == min(most, count // 3)
    assert cdist(found, points).min() > 1e-3


def test_evidence_beside_a_sample_stays_within_what_training_saw():
    around = trained().model.predictor.surroundings
    positions = trained().survey.samples.positions
    beside, in_training = (around.at(positions, hidden)[:, around.trust_inputs] for hidden in (0, 1))
    assert (beside.max(axis=0) <= in_training.max(axis=0)).all()
    assert (beside.mean(axis=0) > in_training.mean(axis=0)).all()
