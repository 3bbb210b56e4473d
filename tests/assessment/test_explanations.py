"""The explanations of predictors that are plain formulas, whose right answers can be worked out."""

import json
from dataclasses import dataclass, replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scattered import survey_of

from soilnet.assessment.curves import response_curves
from soilnet.assessment.explanations import explain_map
from soilnet.assessment.importance import importance
from soilnet.assessment.pushes import pushes
from soilnet.core.covariates import Layer
from soilnet.core.target import SoilProperty, SoilTypes
from soilnet.core.validation import Validation
from soilnet.training.folds import make_folds

LAYERS = (
    Layer("wetness"),
    Layer("twin"),
    Layer("slope"),
    Layer("geology", "categorical", {1: "Loess", 5: "Chalk"}),
    Layer("aspect", "circular"),
)
TYPES = SoilTypes("soil", ("Gleysol", "Rendzina", "Podzol", "Luvisol", "Histosol"), (1, 2, 3, 4, 5), ("#000000",) * 5)


def draw(random, count):
    wetness = random.uniform(0, 10, count)
    others = random.uniform(0, 20, count), random.choice([1, 5, 1400], count), random.uniform(0, 360, count)
    return np.column_stack([wetness, wetness + random.normal(0, 0.3, count), *others])


@dataclass
class Formula:
    rule: object

    def predict(self, patterns, positions=None):
        return self.rule(patterns, np.zeros((len(patterns), 2)) if positions is None else positions)


def ph(patterns, positions):
    wetness, _, slope, geology, _ = patterns.T.astype(float)
    values = 0.3 * wetness + 0.01 * (slope - 10) ** 2 + (geology == 5) + positions[:, 0] / 10_000
    return values[:, None] + [0, -1, 1]


def soils(patterns, positions):
    wetness, _, _, geology, aspect = patterns.T
    return np.eye(5)[np.select([wetness > 7, geology == 5, (aspect < 50) | (aspect > 310)], [0, 1, 2], 3)]


def validated(survey, rule, scheme="random"):
    folds, samples = make_folds(survey.samples, survey.area.positions, scheme, 5), survey.samples
    middle = np.full_like(samples.positions, 5000)
    both = (
        np.where(folds.fold[:, None] >= 0, rule(samples.patterns, at), np.nan) for at in (samples.positions, middle)
    )
    return Validation(folds, (Formula(rule),) * folds.count, *both)


def explained(survey, rule):
    validation = validated(survey, rule)
    return explain_map(survey, validation, Formula(rule), importance(survey, validation))


@pytest.fixture(scope="module")
def property_survey():
    return survey_of(LAYERS, SoilProperty("pH"), draw, lambda *place: ph(*place[:2])[:, 0], count=2000)


@pytest.fixture(scope="module")
def class_survey():
    def observe(patterns, positions, random):
        return np.where((patterns[:, 0] > 6.5) & (patterns[:, 3] == 1), 0, soils(patterns, positions).argmax(axis=1))

    return survey_of(LAYERS, TYPES, draw, observe)


@pytest.mark.parametrize("scheme", ["knndm", "split"])
def test_shuffling_a_term_of_a_sum_costs_twice_its_variance(property_survey, scheme):
    found = importance(property_survey, validated(property_survey, ph, scheme))
    variances = [0.09 * 100 / 12, 0, 4 / 45, 2 / 9, 0]
    np.testing.assert_allclose(found.overall, 2 * np.array(variances), rtol=0.15, atol=1e-12)
    assert found.location == pytest.approx(1 / 12, rel=0.08)
    assert found.shares[-1] == pytest.approx(1 / 12 / (sum(variances) + 1 / 12), rel=0.15)
    assert found.shares.sum() == pytest.approx(1)


def test_each_sample_is_scored_by_the_predictor_that_never_saw_it(property_survey):
    validation, samples = validated(property_survey, ph), property_survey.samples
    asked = {number: set() for number in range(5)}

    def spy(number):
        return Formula(
            lambda patterns, positions: asked[number].update(map(bytes, patterns)) or ph(patterns, positions)
        )

    importance(property_survey, replace(validation, predictors=tuple(map(spy, asked))))
    for number, patterns in asked.items():
        own = samples.patterns[validation.folds.fold == number]
        assert patterns & set(map(bytes, samples.patterns)) == set(map(bytes, own))


def test_importance_by_soil_type_follows_each_type_s_rule_whatever_the_workers(class_survey):
    validation = validated(class_survey, soils)
    found = importance(class_survey, validation)
    assert found.by_class[:3].argmax(axis=1).tolist() == [0, 3, 4]
    assert found.by_class[0, 1:].tolist() == [0, 0, 0, 0]
    assert found.location == 0
    np.testing.assert_array_equal(found.by_class, importance(class_survey, validation, workers=3).by_class)


def test_curves_are_the_terms_of_a_sum_and_a_correlated_twin_gets_no_credit(property_survey):
    wetness, twin, slope, geology, _ = response_curves(property_survey, Formula(ph), range(5))
    np.testing.assert_allclose(wetness.effects[:, 0], 0.3 * (wetness.values - 5), atol=0.04)
    np.testing.assert_allclose(twin.effects, 0, atol=1e-9)
    np.testing.assert_allclose(slope.effects[:, 0], 0.01 * (slope.values - 10) ** 2 - 1 / 3, atol=0.02)
    assert geology.values.tolist() == [1, 5, 1400]
    np.testing.assert_allclose(geology.effects[:, 0], [-1 / 3, 2 / 3, -1 / 3], atol=0.03)


def test_sentences_give_each_type_s_land_and_its_rivals(class_survey):
    gleysol, rendzina, podzol, _, histosol = (each.text for each in explained(class_survey, soils).sentences)
    assert gleysol.startswith(
        "Gleysol is mapped mostly where wetness is at least 7.0. It is confused most with Luvisol"
    )
    assert "geology is Chalk" in rendzina
    assert "never confused" in rendzina
    assert "aspect is 32" in podzol
    assert "clockwise to" in podzol
    assert (
        histosol == "Histosol is mapped on too little of the area, if any, to say where. No sample of it was held out."
    )


def test_a_property_is_described_by_its_highest_and_lowest_fifth(property_survey):
    highest, lowest = (each.text for each in explained(property_survey, ph).sentences)
    assert "wetness is at least" in highest
    assert "wetness is at most" in lowest
    assert "twin" not in highest + lowest


def test_the_dictionary_is_strict_json_in_order_of_importance(property_survey):
    data = json.loads(json.dumps(explained(property_survey, ph).as_dict(), allow_nan=False))
    assert [layer["name"] for layer in data["importance"]["layers"][:3]] == ["wetness", "geology", "slope"]
    assert data["curves"][1]["names"] == ["Loess", "Chalk", "1400"]


def test_a_model_that_has_learned_nothing_is_explained_as_such(class_survey):
    data = explained(class_survey, lambda patterns, positions: np.full((len(patterns), 5), 0.2)).as_dict()
    assert [layer["share"] for layer in data["importance"]["layers"]] == [0] * 5
    assert "in no one kind of land" in data["sentences"][0]["text"]


@given(st.integers(0, 599))
def test_pushes_add_up_to_the_activations(class_survey, sample):
    pattern, position = class_survey.samples.patterns[sample], class_survey.samples.positions[sample]
    found = pushes(Formula(soils), pattern, position, class_survey.area.patterns)
    total = found.start + found.by_layer.sum(axis=0) + found.location
    np.testing.assert_allclose(total, soils(pattern[None], None)[0], atol=1e-9)


def test_the_push_of_a_term_of_a_sum_is_its_distance_from_its_mean(property_survey):
    found = pushes(Formula(ph), np.float32([9, 9, 10, 5, 0]), np.array([4000.0, 0]), property_survey.area.patterns)
    np.testing.assert_allclose(found.by_layer[:, 0], [1.2, 0, -1 / 3, 2 / 3, 0], atol=0.05)
    assert found.location[0] == pytest.approx(0.4)
