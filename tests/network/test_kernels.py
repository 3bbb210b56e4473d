import numpy as np
import pytest
import reference
from hypothesis import given
from hypothesis import strategies as st
from scipy.interpolate import make_interp_spline

from soilnet.network.backward import Examples
from soilnet.network.blocks import into_blocks, out_of_blocks
from soilnet.network.functions import ACTIVATIONS
from soilnet.network.layout import HEADS, Layout
from soilnet.network.objective import Objective, in_rows
from soilnet.network.scoring import Committee
from soilnet.network.table import Nodes

seeds = st.integers(0, 2**32 - 1)


@st.composite
def layouts(draw, activations=ACTIVATIONS[:-1], widest=100):
    slab = st.tuples(st.integers(1, widest), st.sampled_from(activations))
    hidden = draw(st.lists(st.lists(slab, min_size=1, max_size=2).map(tuple), max_size=2))
    inputs, outputs = draw(st.integers(1, 40)), draw(st.integers(1, 35))
    shortcuts = draw(st.lists(st.integers(0, inputs - outputs), max_size=2)) if inputs >= outputs else []
    return Layout(inputs, tuple(hidden), outputs, draw(st.sampled_from(HEADS)), tuple(shortcuts))


def draw_weights(layout, rng):
    weights = layout.random_weights(rng)
    layout.shortcut_weights(weights)[:] = rng.uniform(-0.5, 0.5, len(layout.shortcuts))
    return weights


@given(layouts(), st.integers(1, 3), st.integers(1, 600), seeds)
def test_scoring_matches_numpy(layout, members, count, seed):
    rng = np.random.default_rng(seed)
    weights = np.stack([draw_weights(layout, rng) for _ in range(members)])
    inputs = rng.normal(size=(count, layout.inputs))
    expected = reference.activations(layout, weights, inputs)
    found = Committee(layout, weights).on_rows(inputs)
    np.testing.assert_allclose(found, expected, atol=5e-5, rtol=5e-5)


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_each_activation_holds_far_into_saturation(activation):
    layout = Layout(1, (((1, activation),),), 1, "identity")
    weights = np.zeros(layout.size, np.float32)
    for matrix in layout.matrices(weights):
        matrix[1] = 1
    x = np.r_[np.linspace(-12, 12, 2000), -1e4, 1e4][:, None]
    found = Committee(layout, weights[None]).on_rows(x)
    np.testing.assert_allclose(found, reference.UNITS[activation](x), atol=2.1e-5, rtol=1e-6)


@given(st.integers(0, 20), st.integers(1, 130), seeds)
def test_table_look_up_equals_the_spelled_out_inputs(dense_columns, units, seed):
    rng = np.random.default_rng(seed)
    levels = tuple(rng.normal(size=(rng.integers(2, 10), rng.integers(1, 9))) for _ in range(4))
    places = np.stack([np.clip(rng.uniform(-1, len(level), 300), 0, len(level) - 1) for level in levels])
    along = np.cumsum(rng.uniform(0, rng.uniform(0, 2), 300)).astype(np.float32)
    nodes = rng.normal(size=(int(along[-1]) + 2, dense_columns)).astype(np.float32)
    dense = make_interp_spline(np.arange(len(nodes)), nodes, 1)(along) if dense_columns else np.empty((300, 0))
    spelled = [
        np.interp(place, np.arange(len(level)), column)
        for level, place in zip(levels, places, strict=True)
        for column in level.T
    ]
    inputs = np.column_stack([dense, *spelled])
    layout = Layout(inputs.shape[1], (((units, "relu"),),) * (units > 10), 5, shortcuts=(0, 3) * (dense_columns >= 8))
    weights = np.stack([draw_weights(layout, rng) for _ in range(2)])
    blocks = Nodes(nodes, np.pad(along, (0, 20), "edge").reshape(5, 64)), into_blocks(places)
    found = out_of_blocks(Committee(layout, weights, levels).look_up(*blocks), 300)
    np.testing.assert_allclose(found, reference.activations(layout, weights, inputs), atol=1e-5)


@given(layouts(widest=40), st.integers(1, 80), st.booleans(), seeds)
def test_gradient_matches_finite_differences(layout, count, squared, seed):
    rng = np.random.default_rng(seed)
    weights, inputs = draw_weights(layout, rng), rng.normal(size=(count, layout.inputs)).astype(np.float32)
    targets, emphasis = rng.dirichlet(np.ones(layout.outputs), count), rng.uniform(0.5, 2, count).astype(np.float32)
    objective = Objective(layout, Examples(in_rows(inputs), in_rows(targets), emphasis, squared))
    loss, gradient = objective.loss_and_gradient(weights)

    def exact(shift):
        return reference.loss(layout, weights + shift, inputs, targets, emphasis, squared)

    assert loss == pytest.approx(exact(0.0), rel=1e-4, abs=1e-6)
    assert objective.loss(weights) == pytest.approx(loss)
    assert not gradient[~layout.real].any()
    real = np.flatnonzero(layout.real)
    for index in [*rng.choice(real, 25), *real[-3:]]:
        step = np.zeros(layout.size)
        step[index] = 1e-7
        assert gradient[index] == pytest.approx((exact(step) - exact(-step)) / 2e-7, rel=2e-3, abs=2e-5)
