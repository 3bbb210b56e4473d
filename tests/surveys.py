"""Small simulated surveys and the models fitted to them, made once for all tests that only read them."""

from functools import cache

from soilnet.core.journal import Journal
from soilnet.core.options import SampleOptions
from soilnet.inputs.survey import read_survey
from soilnet.simulation import Simulation, SimulationSettings
from soilnet.training.settings import Settings
from soilnet.workflows.training import train_model


@cache
def simulated(target="soil_type", **settings):
    """The simulation and its survey."""
    simulation = Simulation(SimulationSettings(**{"size": 150, "classes": 5, "samples": 200} | settings))
    return simulation, read_survey(simulation, simulation.samples, SampleOptions(target), Journal())


@cache
def trained(target="soil_type", spatial=True):
    return train_model(simulated(target)[1], Settings(spatial=spatial, folds=3), 2, Journal())
