"""Whole classical fits, on simulated samples whose rules are planted."""

from dataclasses import replace

import numpy as np
import pytest
from scattered import survey_of

from soilnet.core.covariates import Layer
from soilnet.core.errors import UsageError
from soilnet.core.journal import Journal
from soilnet.core.target import SoilProperty, SoilTypes
from soilnet.training.classical.bench import Bench, Shape
from soilnet.training.classical.grow import widened
from soilnet.training.classical.scaling import classical_encoding
from soilnet.training.classical.sizes import size_rules
from soilnet.training.course import Course
from soilnet.training.fit import fit
from soilnet.training.goal import goal_for
from soilnet.training.recipe import Recipe
from soilnet.training.settings import Settings
from soilnet.training.stability import stability
from soilnet.training.validate import validate

TYPES = SoilTypes("soil", ("a", "b"), (1, 2), ("#000000", "#ffffff"))
NAMES = ("junk1", "slope", "junk2", "wetness", "junk3")
QUICK = {"trainer": "conjugate-gradient", "epochs": 60}
ZHU = {"protocol": "zhu", "epochs": 30, "restarts": 2}


def radius(patterns):
    return np.hypot(patterns[:, 1], patterns[:, 3])


def planted(target=TYPES, count=600, seed=0):
    """Slope and wetness decide, by their distance from the middle. The other layers are noise."""

    def observe(patterns, _, random):
        found = radius(patterns) + random.normal(0, 0.1, len(patterns))
        return (found > 1.2).astype(int) if target is TYPES else np.exp(found)

    return survey_of(map(Layer, NAMES), target, lambda random, n: random.normal(size=(n, 5)), observe, count, seed)


def fitted(survey, workers=1, **settings):
    return fit(survey.samples, survey.layers, survey.target, survey.area.positions, Settings(**settings), workers)


def accuracy(predictor, survey):
    return np.mean(predictor.predict(survey.area.patterns).argmax(axis=1) == (radius(survey.area.patterns) > 1.2))


def inputs_of(network):
    return {NAMES[code.layer] for code in network.encoding.codes}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("setting", ["prune", "select"])
def test_pruning_and_selection_remove_planted_noise(setting, seed):
    survey = planted(seed=seed)
    network = fitted(survey, **QUICK, **{setting: True})
    assert inputs_of(network) == {"slope", "wetness"} and accuracy(network, survey) > 0.9


def test_pruning_cuts_units_or_links_as_asked():
    survey = planted()
    units, links = (fitted(survey, prune=kind, hidden="8+4:gaussian,6") for kind in ("units", "links"))
    assert units.committee.layout.hidden_units < 12 and links.committee.layout.hidden_units == 18
    assert np.count_nonzero(links.committee.weights) < 0.6 * links.committee.layout.real.sum()
    assert min(accuracy(units, survey), accuracy(links, survey)) > 0.88


def test_a_near_duplicate_is_dropped():
    survey = planted()
    survey.samples.patterns[:, 4] = 7 - 3 * survey.samples.patterns[:, 1] + 0.1 * survey.samples.patterns[:, 4]
    network = fitted(survey, max_correlation=0.95)
    assert inputs_of(network) == set(NAMES[:4]) and "junk3 (like slope)" in network.history["selection"]["text"]


def test_the_size_rules():
    assert size_rules(inputs=16, outputs=4, samples=1000) == [5, 8, 12, 33]


@pytest.mark.parametrize(
    "settings", [ZHU, *(QUICK | {"search": kind} for kind in ("sweep", "grow", "genetic"))], ids=str
)
def test_a_search_finds_enough_units_to_enclose_a_circle_whatever_the_workers(settings):
    survey = planted()
    network, search = (found := fitted(survey, **settings)), found.history["search"]
    assert network.committee.layout.plan.widths[1] >= 3 and accuracy(network, survey) > 0.85
    assert np.sum(search["chosen"]) == network.committee.layout.hidden_units
    np.testing.assert_array_equal(fitted(survey, 3, **settings).committee.weights, network.committee.weights)


def test_zhu_takes_the_smallest_size_within_a_standard_error_and_gives_memberships():
    survey = planted()
    network = fitted(survey, sizes=(1, 2, 5, 9, 14), **ZHU)
    search = network.history["search"]
    best = max(search["held_out"])
    enough = best - np.sqrt(best * (1 - best) / 120)
    assert search["chosen"] == min(s for s, x in zip(search["sizes"], search["held_out"], strict=True) if x >= enough)
    assert search["training_error"][0] > 2 * search["training_error"][-1]
    assert np.ptp(network.predict(3 * survey.area.patterns).sum(axis=1)) > 0.01


def test_squared_error_aims_at_a_tenth_and_nine_tenths():
    survey = planted()
    survey.samples.patterns[:, 0] = survey.samples.observed
    predicted = fitted(survey, error="squared", hidden=0, **QUICK).predict(survey.samples.patterns)
    np.testing.assert_allclose(predicted, 0.1 + 0.8 * np.eye(2)[survey.samples.observed], atol=0.005)


def test_a_rate_that_diverges_is_reported():
    with pytest.raises(UsageError, match="diverged"):
        fitted(planted(SoilProperty("zinc")), trainer="backprop", rate=10)


def test_a_grown_network_starts_as_the_small_one():
    survey, recipe = planted(), Recipe(rate=1e-6, epochs=1)
    samples = survey.samples
    course = Course(samples, goal_for(samples, TYPES), classical_encoding(samples.patterns, survey.layers, recipe))
    small = Bench.of(course, Recipe(**QUICK), 0).train(Shape((((3, "tanh"),),), (1, 3)))
    large = widened(Bench.of(course, recipe, 0), small, 20)
    assert large.layout.hidden_units == 20
    np.testing.assert_allclose(large.outputs, small.outputs, atol=0.01)


def test_inputs_are_standard_scores_logs_or_a_range_and_no_knot_is_a_samples_value():
    random = np.random.default_rng(0)
    patterns = np.float32([random.normal(500, 20, 200), random.lognormal(0, 2, 200), random.integers(3, size=200)]).T
    layers = Layer("height"), Layer("flow"), Layer("rock", "categorical")

    def inputs(**settings):
        encoding = classical_encoding(patterns, layers, Recipe(**settings))
        assert not np.isin(np.r_[encoding.codes[0].knots, encoding.codes[1].knots], patterns).any()
        return encoding.spell_out(patterns)

    def standard(values):
        return (values - values.mean()) / values.std()

    expected = np.c_[standard(patterns[:, 0]), standard(np.log(patterns[:, 1])), np.eye(3)[patterns[:, 2].astype(int)]]
    np.testing.assert_allclose(inputs(logs=True), expected, atol=0.02)
    np.testing.assert_allclose(inputs()[:, 1], np.minimum(standard(patterns[:, 1]), 6), rtol=0.1)
    spanned = 2 * (patterns[:, :2] - patterns[:, :2].min(axis=0)) / np.ptp(patterns[:, :2], axis=0) - 1
    np.testing.assert_allclose(inputs(scaling="range")[:, :2], spanned, atol=0.02)


@pytest.mark.parametrize("settings", [{"trainer": "backprop"}, {"trainer": "quickprop", "prune": True}, ZHU], ids=str)
def test_a_skewed_property_is_learned_with_intervals_that_hold(settings):
    survey, later = planted(SoilProperty("zinc")), planted(SoilProperty("zinc"), 2000, seed=9).samples
    value, lower, upper = fitted(survey, **settings).predict(later.patterns).T
    assert np.median(np.abs(value / later.observed - 1)) < 0.2
    assert 0.8 < np.mean((lower <= later.observed) & (later.observed <= upper)) < 0.97


@pytest.mark.parametrize("target", [TYPES, SoilProperty("zinc")], ids=["types", "property"])
@pytest.mark.parametrize(("count", "varied"), [(1, True), (3, True), (20, False)])
def test_the_poorest_samples_still_give_numbers(target, count, varied):
    survey = planted(target, count)
    if not varied:
        survey.samples.patterns[:], survey.samples.observed[:] = 7, 1
        survey.samples.patterns[0, 1] = np.nextafter(np.float32(7), np.float32(8))
    for settings in (ZHU | {"select": True, "prune": True, "logs": True}, {"search": "genetic", "shaping": True}):
        assert np.isfinite(fitted(survey, **settings | {"epochs": 2}).predict(survey.area.patterns)).all()


def test_location_is_used_only_if_asked():
    survey = planted()
    survey = replace(survey, samples=replace(survey.samples, observed=1 * (survey.samples.positions[:, 0] > 5000)))
    plain, spatial = fitted(survey, **QUICK), fitted(survey, spatial=True, prune=True, **QUICK)
    mapped = spatial.predict(survey.area.patterns, survey.area.positions).argmax(axis=1)
    assert not plain.spatial and np.mean(mapped == (survey.area.positions[:, 0] > 5000)) > 0.9


def test_balance_maps_more_of_a_rare_type():
    survey = planted()
    rare = (survey.samples.patterns[:, 1] + np.random.default_rng(5).normal(size=600) > 2).astype(int)
    survey = replace(survey, samples=replace(survey.samples, observed=rare))
    shares = [
        fitted(survey, hidden=0, balance=b).predict(survey.area.patterns).argmax(axis=1).mean() for b in (False, True)
    ]
    assert shares[0] < 0.08 and shares[1] > 0.15


def test_a_search_among_shuffled_labels_is_validated_at_chance():
    survey = planted(count=400)
    survey = replace(survey, samples=replace(survey.samples, observed=np.random.default_rng(3).integers(2, size=400)))
    predicted = validate(survey, Settings(search="sweep", stop="limit", **QUICK), 1, Journal()).predicted
    assert np.mean(predicted.argmax(axis=1) == survey.samples.observed) == pytest.approx(0.5, abs=0.065)


@pytest.mark.parametrize("settings", [{"hidden": 0}, {"hidden": 0, "spatial": True}, {}], ids=str)
def test_domains_learn_opposite_rules_and_a_small_one_falls_back(settings):
    def draw(random, count):
        return np.c_[random.normal(size=count), random.choice([10, 20, 30], count, p=[0.49, 0.49, 0.02])]

    def rule(patterns, *_):
        return 1 * ((patterns[:, 0] > 0) == (patterns[:, 1] == 10))

    survey = survey_of([Layer("slope"), Layer("rock", "categorical", {10: "chalk"})], TYPES, draw, rule)
    joined, order = fitted(survey, by="rock", **settings), np.argsort(survey.area.patterns[:, 1])
    patterns, positions = survey.area.patterns[order], survey.area.positions[order]
    predicted, small = joined.predict(patterns, positions), patterns[:, 1] == 30
    assert np.mean((predicted.argmax(axis=1) == rule(patterns))[~small]) > 0.93
    for network, category in zip(joined.networks, (30, *joined.categories), strict=True):
        own = patterns[:, 1] == category
        np.testing.assert_allclose(predicted[own], network.predict(patterns[own], positions[own]), atol=1e-5)
    assert "chalk" in joined.history["domains"]["text"]
    with pytest.raises(UsageError, match=r"slope is not one\. There is rock"):
        fitted(survey, by="slope")


def test_stability_tells_a_sure_map_from_one_of_noise():
    def moved(survey):
        settings = Settings(stability=2, stop="limit", **QUICK)
        predictor, validation = fitted(survey, **settings.flat()), validate(survey, settings, 1, Journal())
        return stability(survey, predictor, validation, settings, 1, Journal())

    survey = planted()
    noise = replace(survey.samples, observed=np.random.default_rng(3).integers(2, size=600))
    sure, unsure = moved(survey), moved(replace(survey, samples=noise))
    assert 0 < max(sure["map_change"]) < 0.15 and min(unsure["map_change"]) > 0.3
    assert len(set(sure["accuracy"])) == 3 and min(sure["accuracy"]) > 0.8
