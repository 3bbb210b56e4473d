"""What the validation of the real network states, where the truth is known."""

import numpy as np
import pandas as pd
import pytest

from soilnet.core.journal import Journal
from soilnet.core.options import SampleOptions
from soilnet.inputs.survey import read_survey
from soilnet.outputs.report.validation import validation_figures
from soilnet.simulation import SimulationSettings, simulate
from soilnet.training.settings import Settings
from soilnet.training.validate import cross_validate

PITS = 240


def stated(observed, copies, scheme="knndm"):
    simulation = simulate(SimulationSettings(size=100, samples=PITS))
    pits = simulation.samples[["geometry"]].assign(observed=np.random.default_rng(0).permutation(observed))
    survey = read_survey(simulation, pd.concat([pits] * copies), SampleOptions(target="observed"), Journal())
    return validation_figures(survey, cross_validate(survey, Settings(validation=scheme, folds=5), 1))


@pytest.mark.parametrize(("copies", "scheme"), [(1, "knndm"), (3, "knndm"), (3, "random")])
def test_shuffled_labels_score_at_chance_however_often_a_pit_is_listed(copies, scheme):
    figures = stated(np.resize(list("ABCD"), PITS), copies, scheme)
    error = (0.25 * 0.75 / PITS) ** 0.5
    assert figures["overall_accuracy"] == pytest.approx(0.25, abs=3 * error)
    assert figures["brier"] > 0.74
    assert figures["guess"]["map_is"] != "better"
    # Copies of a pit tell nothing new, so they must not narrow the interval.
    assert np.ptp(figures["overall_accuracy_interval"]) > 3.3 * error


def test_shuffled_values_explain_nothing_though_every_pit_is_listed_three_times():
    figures = stated(np.linspace(4, 8, PITS), 3)
    assert figures["r2"] < 0.02
    assert figures["guess"]["map_is"] != "better"
