"""The default model, judged against simulated truths."""

from dataclasses import replace

import numpy as np
import pytest
from surveys import simulated, trained

from soilnet.core.target import SoilProperty
from soilnet.training.calibration import Trial
from soilnet.training.codes import choose_encoding
from soilnet.training.committee import Rehearsal, settle
from soilnet.training.course import Course
from soilnet.training.fit import fit
from soilnet.training.forest import Forest
from soilnet.training.goal import goal_for
from soilnet.training.settings import Settings
from soilnet.training.validate import cross_validate


def fitted(survey, samples=None, target=None, **settings):
    samples = survey.samples if samples is None else samples
    return fit(samples, survey.layers, target or survey.target, survey.area.positions, Settings(**settings), 2)


def on_area(predictor, survey):
    return predictor.predict(survey.area.patterns, survey.area.positions)


def true_types(simulation, survey):
    indices = np.array([survey.target.labels.index(label) for label in simulation.labels])
    return indices[simulation.truth()["soil_type"][survey.area.rows, survey.area.columns] - 1]


def test_it_beats_a_forest_and_its_activations_are_probabilities():
    simulation, survey = simulated(size=300, classes=8, samples=600)
    truth = true_types(simulation, survey)
    ours, forest = (
        on_area(fitted(survey), survey),
        on_area(Forest.fit(survey.samples, survey.layers, survey.target, 0), survey),
    )
    briers = [((each - np.eye(8)[truth]) ** 2).sum(axis=1).mean() for each in (ours, forest)]
    assert briers[0] < 0.97 * briers[1]
    assert ours.max(axis=1).mean() == pytest.approx(np.mean(ours.argmax(axis=1) == truth), abs=0.05)


def test_location_is_learned_where_the_covariates_say_nothing():
    survey = simulated()[1]

    def patches(positions):
        x, y = (positions - survey.area.positions.min(axis=0)).T
        return (np.sin(x / 500) * np.sin(y / 500) > 0).astype(int)

    samples = replace(survey.samples, observed=patches(survey.samples.positions))
    right = [
        on_area(fitted(survey, samples, spatial=each), survey).argmax(axis=1) == patches(survey.area.positions)
        for each in (True, False)
    ]
    assert right[0].mean() > max(0.85, right[1].mean() + 0.1)


def test_away_from_its_survey_a_model_goes_by_the_covariates_alone():
    (simulation, survey), predictor = simulated(), trained().model.predictor
    blind = predictor.predict(survey.area.patterns)
    for shift in ([9000, 0], [-2e4, 3e5], [np.inf, 0]):
        np.testing.assert_array_equal(predictor.predict(survey.area.patterns, survey.area.positions + shift), blind)
    truth, carried = true_types(simulation, survey), on_area(trained(spatial=False).model.predictor, survey)
    assert np.mean(blind.argmax(axis=1) == truth) > np.mean(carried.argmax(axis=1) == truth) - 0.04


def test_no_example_sees_its_own_place():
    survey = simulated()[1]
    tripled, lessons = survey.samples.take(np.repeat(np.arange(200), 3)), []
    for label in (0, 1):
        samples = replace(tripled, observed=np.where(tripled.places == 0, label, tripled.observed))
        goal = replace(goal_for(samples, survey.target), prior=np.full(5, 0.2))
        course = Course(samples, goal, choose_encoding(samples.patterns, survey.layers))
        rng = np.random.default_rng(0)
        lessons.append(course.with_surroundings(survey.area.positions, rng).lesson(np.arange(600), rng))
    own = (lessons[0].targets != lessons[1].targets).any(axis=1)
    changed = (lessons[0].inputs != lessons[1].inputs).any(axis=1)
    assert own.any() and changed.any() and not (own & changed).any()


def test_a_held_out_label_has_no_say_in_its_own_prediction():
    survey, settings = simulated()[1], Settings(folds=2)
    before = cross_validate(survey, settings, 2)
    own = before.folds.fold == 0
    relabelled = replace(survey.samples, observed=np.where(own, 0, survey.samples.observed))
    after = cross_validate(replace(survey, samples=relabelled), settings, 2)
    np.testing.assert_array_equal(after.predicted[own], before.predicted[own])
    assert not np.allclose(after.predicted[~own], before.predicted[~own], atol=0.01)


def test_balance_brings_rare_types_onto_the_map():
    simulation, survey = simulated(size=300, classes=8, samples=600)
    rare = survey.samples.observed == 2
    samples, truth = survey.samples.take(~rare | (rare.cumsum() <= 5)), true_types(simulation, survey)
    found = [
        np.mean(on_area(fitted(survey, samples, balance=each), survey).argmax(axis=1)[truth == 2] == 2)
        for each in (False, True)
    ]
    assert found[1] > 2 * found[0] + 0.05


@pytest.mark.parametrize("temperature", [0.5, 3])
def test_calibration_finds_a_planted_temperature(temperature):
    rng, survey = np.random.default_rng(0), simulated()[1]
    sums = rng.normal(0, 2, (20_000, 5)).astype(np.float32)
    samples = replace(
        survey.samples, observed=(sums + rng.gumbel(size=sums.shape)).argmax(axis=1), places=np.arange(20_000)
    )
    trial = Trial(goal_for(samples, survey.target), np.arange(20_000), temperature * sums)
    assert 1 / trial.sharpness == pytest.approx(temperature, rel=0.06)


@pytest.mark.parametrize(("noises", "stop"), [([2, 0.5, 4], 1), ([2, 1, 1.01], 2), ([2, 1, 0.5], 2)])
def test_training_stops_early_if_held_out_errors_clearly_rise(noises, stop):
    survey = simulated()[1]
    goal, luck = goal_for(survey.samples, survey.target), np.random.default_rng(0).normal(size=(3, 200, 5))
    sums = np.float32(2 * goal.targets(np.arange(200)) + luck * np.array(noises)[:, None, None])
    assert settle(goal, np.arange(200), [Rehearsal(np.stack([sums, sums]), np.zeros(200), [])])[1] == stop


def test_a_skewed_property_is_unbiased_and_never_negative():
    rng, survey = np.random.default_rng(0), simulated(size=300, classes=8, samples=600)[1]
    wetness = [layer.name for layer in survey.layers].index("wetness")

    def typical(patterns):
        return np.exp(np.tanh((patterns[:, wetness] - survey.area.patterns[:, wetness].mean()) / 3) * 2)

    samples = replace(survey.samples, observed=typical(survey.samples.patterns) * rng.lognormal(0, 0.9, 600))
    predicted, lower, upper = on_area(fitted(survey, samples, SoilProperty("carbon")), survey).T
    expected = typical(survey.area.patterns) * np.exp(0.9**2 / 2)  # a back-transformed logarithm would be a third short
    assert predicted.mean() == pytest.approx(expected.mean(), rel=0.12)
    assert ((lower >= 0) & (lower <= predicted) & (predicted < upper)).all()
    fresh = typical(survey.area.patterns) * rng.lognormal(0, 0.9, len(predicted))
    for half in (expected < np.median(expected), expected >= np.median(expected)):
        assert np.mean(((lower <= fresh) & (fresh <= upper))[half]) == pytest.approx(0.9, abs=0.06)


def test_intervals_widen_away_from_samples_and_on_odd_covariates():
    samples, predictor = trained("ph").survey.samples, trained("ph").model.predictor
    odd = samples.patterns + np.eye(samples.patterns.shape[1], dtype=np.float32)[0] * 10 * samples.patterns.std(axis=0)
    cases = (samples.patterns, samples.positions), (samples.patterns, None), (odd, None)
    beside, far, unlike = (np.diff(predictor.predict(*case)[:, 1:]).mean() for case in cases)
    assert 1.05 * beside < far < unlike / 1.1


@pytest.mark.parametrize("target", ["soil_type", "ph"])
@pytest.mark.parametrize("count", [2, 3, 6])
def test_a_handful_of_samples_still_gives_finite_predictions(target, count):
    survey = simulated(target)[1]
    assert np.isfinite(on_area(fitted(survey, survey.samples.take(np.arange(count))), survey)).all()
