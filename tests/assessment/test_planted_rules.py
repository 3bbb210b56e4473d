"""The explanations of the real network, on simulated land whose soils follow rules that are planted here."""

import numpy as np
import pytest
from scattered import survey_of

from soilnet.assessment.explanations import explain_map
from soilnet.assessment.importance import importance
from soilnet.core.covariates import Layer
from soilnet.core.journal import Journal
from soilnet.core.options import SampleOptions
from soilnet.core.target import SoilProperty
from soilnet.inputs.survey import read_survey
from soilnet.simulation import DRIVERS, SimulationSettings, simulate
from soilnet.training.fit import fit
from soilnet.training.settings import Settings
from soilnet.training.validate import validate

pytestmark = pytest.mark.slow


def explained(survey):
    validation = validate(survey, Settings(), 1, Journal())
    predictor = fit(survey.samples, survey.layers, survey.target, survey.area.positions, Settings(), 1)
    data = explain_map(survey, validation, predictor, importance(survey, validation)).as_dict()
    ranked = [layer["name"] for layer in data["importance"]["layers"]]
    return data, ranked, {curve["layer"]: curve for curve in data["curves"]}


def test_the_drivers_of_the_soil_types_rank_first_and_push_the_way_they_were_planted():
    simulation = simulate(SimulationSettings(size=150, layers=12, classes=6, samples=800))
    survey = read_survey(simulation, simulation.samples, SampleOptions(target="soil_type"), Journal())
    data, ranked, curves = explained(survey)
    assert set(ranked[:4]) == set(DRIVERS)
    for label, layer, sign in [("Gleysol", "wetness", 1), ("Leptosol", "slope", 1), ("Fluvisol", "elevation", -1)]:
        assert sign * np.corrcoef(curves[layer]["values"], curves[layer]["effects"][label])[0, 1] > 0.7
    geology = curves["geology"]
    assert geology["names"][np.argmax(geology["effects"]["Luvisol"])] == "Limestone"
    assert "wetness is at least" in next(each["text"] for each in data["sentences"] if each["label"] == "Gleysol")


SHAPES = {"line": lambda x: x, "hump": lambda x: 2 * np.exp(-4 * x**2), "step": lambda x: 1.0 * (x > 0)}
LAYERS = [Layer(name) for name in ("idle", *SHAPES, "spare", "other")]


def planted(hidden):
    """A property that is a sum of three shapes, and of so much of a wave that no covariate shows."""

    def observe(patterns, positions, random):
        terms = [shape(patterns[:, index]) for index, shape in enumerate(SHAPES.values(), 1)]
        return sum(terms) + hidden * np.sin(positions[:, 1] / 800) + random.normal(0, 0.2, len(patterns))

    return survey_of(LAYERS, SoilProperty("x"), lambda random, count: random.uniform(-1, 1, (count, 6)), observe)


def test_a_line_a_hump_and_a_step_are_recovered_in_the_property_s_units():
    data, ranked, curves = explained(planted(hidden=0))
    assert set(ranked[:3]) == set(SHAPES)
    assert data["importance"]["location"]["share"] < 0.05
    for name, shape in SHAPES.items():
        found, true = curves[name]["effects"]["x"], shape(np.array(curves[name]["values"]))
        assert np.corrcoef(found, true)[0, 1] > 0.9, name
        assert 0.6 < np.polyfit(true, found, 1)[0] < 1.4, name
    assert np.ptp(curves["idle"]["effects"]["x"]) < 0.2


def test_location_is_owed_the_share_of_the_variance_that_no_covariate_shows():
    # The wave's variance is 1.125, and that of the three shapes together is 1.05.
    assert explained(planted(hidden=1.5))[0]["importance"]["location"]["share"] == pytest.approx(0.52, abs=0.1)
