"""Each classical trainer against something known without it: hand arithmetic, a quadratic, XOR, a planted minimum."""

from dataclasses import dataclass
from typing import get_args

import numpy as np
import pytest
import reference

from soilnet.network.backward import Examples
from soilnet.network.layout import Layout
from soilnet.network.objective import in_rows
from soilnet.training.classical.learning import learn, typical
from soilnet.training.recipe import Recipe, Trainer
from soilnet.training.trainers import annealing, backprop, conjugate_gradient, delta_bar_delta, escaping, quickprop
from soilnet.training.trainers.exercise import Exercise, Pace

XOR = np.array([[-1.0, -1], [-1, 1], [1, -1], [1, 1]]), np.array([0, 1, 1, 0])


@dataclass
class Bowl:
    curvature: np.ndarray

    def loss_and_gradient(self, weights):
        return weights @ self.curvature @ weights / 2, self.curvature @ weights


class TwoWells:
    """A shallow minimum at (0.88, 0), behind a ridge from the deep one at (-1.09, 0)."""

    free = np.ones(2, bool)

    def loss(self, weights):
        return self.loss_and_gradient(weights)[0]

    def loss_and_gradient(self, weights):
        x, y = weights
        return (x * x - 1) ** 2 / 4 + 0.2 * x + y * y + 0.25, np.array([x**3 - x + 0.2, 2 * y])


def pace(epochs, seed=0, **settings):
    return Pace(epochs, np.random.default_rng(seed), **settings)


def path(points):
    return np.array([point.weights for point in points])


def exercise_on(inputs, labels, recipe, seed=0, free=None):
    layout = Layout(inputs.shape[1], recipe.layers, 2, recipe.head)
    ones, rng = np.ones(len(labels), np.float32), np.random.default_rng(seed)
    examples = Examples(in_rows(inputs), in_rows(np.eye(2)[labels]), ones, recipe.error == "squared")
    exercise = Exercise(layout, examples, layout.real if free is None else free(layout), recipe.noise, rng)
    return exercise, layout.random_weights(rng, recipe.start)


def xor_chances(**settings):
    """The activation of the right answer at each corner."""
    recipe = Recipe(stop="limit", **settings)
    exercise, start = exercise_on(*XOR, recipe)
    weights = learn(exercise, start, exercise.loss, recipe).kept.weights
    return reference.activations(exercise.layout, [weights], XOR[0])[range(4), XOR[1]]


@pytest.mark.parametrize("trainer", get_args(Trainer))
def test_xor_is_solved_with_a_hidden_layer_and_not_without(trainer):
    assert xor_chances(trainer=trainer).min() > 0.9
    assert xor_chances(trainer=trainer, hidden=0).min() <= 0.5 + 1e-6


@pytest.mark.parametrize(
    "settings",
    [
        *({"activation": name} for name in ("logistic", "relu", "ramp", "gaussian", "step")),
        {"hidden": "12,4"},
        {"hidden": "3:tanh+3:gaussian"},
        {"error": "squared"},
        {"output": "sigmoid"},
        {"anneal": True, "hidden": 3},
        *({"trainer": "backprop", "batch": batch} for batch in (1, 2, "epoch")),
    ],
    ids=str,
)
def test_other_networks_solve_xor(settings):
    trainer = None if settings.get("activation") == "step" else "conjugate-gradient"
    assert xor_chances(**{"trainer": trainer, "start": 1} | settings).min() > 0.8


def test_linear_hidden_units_cannot_solve_xor():
    assert xor_chances(trainer="conjugate-gradient", activation="linear").min() <= 0.5 + 1e-6


@pytest.mark.parametrize("dimensions", [2, 5, 12])
def test_conjugate_gradients_finish_a_quadratic_in_as_many_steps_as_it_has_dimensions(dimensions):
    turn = np.linalg.qr(np.random.default_rng(0).normal(size=(dimensions, dimensions)))[0]
    bowl = Bowl(turn @ np.diag(np.linspace(1, 100, dimensions)) @ turn.T)
    distances = np.abs(path(conjugate_gradient.train(bowl, turn.sum(axis=1), pace(dimensions)))).max(axis=1)
    assert distances[-1] < 1e-7 and distances[-2] > 1e-4


def test_quickprop_matches_updates_worked_by_hand():
    """Both start by descent. The first weight then jumps along its parabola; the second is held to the growth limit."""
    second = [0.5 + (0.5 / (1 - 0.5)) * -0.5 - 0.5 * 0.5, 0.9 + 1.75 * -0.1 - 0.5 * 0.18]
    third = [0, 0.635 + 1.75 * -0.265 - 0.5 * 0.127]
    found = path(quickprop.train(Bowl(np.diag([1, 0.2])), np.ones(2), pace(3, rate=0.5)))
    np.testing.assert_allclose(found, [[0.5, 0.9], second, third], atol=1e-12)


def test_delta_bar_delta_matches_updates_worked_by_hand():
    """The first rate goes 0.1, 0.15, 0.2. The second weight overshoots, so its rate goes 0.1, 0.07, 0.12."""
    found = path(delta_bar_delta.train(Bowl(np.diag([1.0, 15])), np.ones(2), pace(3, rate=0.1)))
    np.testing.assert_allclose(found, [[0.9, -0.5], [0.765, 0.025], [0.612, -0.02]], atol=1e-12)


def test_backpropagation_follows_its_schedules_and_its_rates_by_layer():
    exercise, start = exercise_on(*XOR, Recipe(hidden=3))
    layout, weights, change = exercise.layout, start.astype(float), 0
    factors = np.where(np.arange(layout.size) < layout.plan.starts[1], 2, 0.5)
    for rate, momentum in [(0.9, 0.1), (0.6, 0.3), (0.3, 0.5)]:
        nudged = [
            [reference.loss(layout, weights + nudge, XOR[0], np.eye(2)[XOR[1]], 1, False) for nudge in nudges]
            for nudges in (1e-6 * np.eye(layout.size), -1e-6 * np.eye(layout.size))
        ]
        change = momentum * change - rate * factors * np.subtract(*nudged) / 2e-6
        weights = weights + change
    given = pace(3, rate=(0.9, 0.3), momentum=(0.1, 0.5), layer_rates=(2, 0.5), batch="epoch")
    np.testing.assert_allclose(path(backprop.train(exercise, start, given))[-1], weights, atol=1e-4)


def test_sample_by_sample_is_the_delta_rule_in_some_order():
    inputs, labels = np.array([[1.0, 2], [-1, 0.5]]), np.array([0, 1])
    exercise, start = exercise_on(inputs, labels, Recipe(hidden=0, output="sigmoid"))

    def delta_rule(order):
        matrix = exercise.layout.matrices(start)[0].astype(float)
        for row in order:
            pattern = np.r_[1, inputs[row]]
            matrix += 0.5 * np.outer(pattern, np.eye(2)[labels[row]] - 1 / (1 + np.exp(-pattern @ matrix)))
        return matrix

    orders = set()
    for seed in range(8):
        (found,) = path(backprop.train(exercise, start, pace(1, seed, rate=0.5, momentum=0.0, batch=1)))
        found = exercise.layout.matrices(found)[0]
        (order,) = [each for each in [(0, 1), (1, 0)] if np.allclose(found, delta_rule(each), atol=1e-5)]
        orders.add(order)
    assert len(orders) == 2


@pytest.mark.parametrize("seed", range(3))
def test_annealing_escapes_a_planted_minimum_that_holds_conjugate_gradients(seed):
    wells, start = TwoWells(), np.array([0.9, 0.1])
    np.testing.assert_allclose(path(conjugate_gradient.train(wells, start, pace(50)))[-1], [0.879, 0], atol=1e-3)
    np.testing.assert_allclose(path(annealing.train(wells, start, pace(50, seed)))[-1], [-1.088, 0], atol=0.05)
    found = path(escaping.train(conjugate_gradient.train, wells, start, pace(50, seed)))[-1]
    np.testing.assert_allclose(found, [-1.088, 0], atol=1e-3)


@pytest.mark.parametrize("trainer", get_args(Trainer))
def test_only_free_weights_change(trainer):
    recipe = Recipe(trainer=trainer, epochs=10, stop="limit")
    exercise, start = exercise_on(*XOR, recipe, free=lambda layout: layout.real & (np.arange(layout.size) % 3 > 0))
    changed = learn(exercise, start, exercise.loss, recipe).kept.weights != start
    assert changed[exercise.free].mean() > 0.9 and not changed[~exercise.free].any()


@pytest.mark.parametrize(
    ("settings", "epochs", "kept"),
    [
        ({"stop": "rise", "patience": 2}, 5, 3),
        ({"stop": "error", "small_error": 0.45}, 2, 2),
        ({"stop": "limit"}, 7, 7),
    ],
)
def test_the_stopping_rules(settings, epochs, kept):
    recipe, errors = Recipe(epochs=7, **settings), iter([0.5, 0.4, 0.3, 0.35, 0.4, 0.1, 0.5])
    learned = learn(*exercise_on(*XOR, recipe), lambda _: next(errors), recipe)
    assert (len(learned.training), learned.kept.step) == (epochs, kept)


@pytest.mark.parametrize("trainer", ["adam", "backprop", "conjugate-gradient"])
def test_input_noise_leads_to_the_odds_of_two_overlapping_normals(trainer):
    """With means at -1 and 1 and a deviation of 2, the log odds rise by 2 / 2² for each unit of the input."""
    recipe, labels = Recipe(trainer=trainer, hidden=0, noise=2, stop="limit", epochs=30), np.arange(2000) % 2
    exercise, start = exercise_on(2.0 * labels[:, None] - 1, labels, recipe)
    links = exercise.layout.matrices(learn(exercise, start, exercise.loss, recipe).kept.weights)[0][1]
    assert links[1] - links[0] == pytest.approx(0.5, abs=0.07)


def test_shaping_starts_with_each_types_typical_samples():
    inputs, labels = np.array([[-9.0], [0], [1], [9], [20], [21], [2], [40]]), np.repeat([0, 1], 4)
    assert typical(exercise_on(inputs, labels, Recipe())[0].examples, 2, 0.5).inputs[:, 0].tolist() == [0, 1, 20, 21]
