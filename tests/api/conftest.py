from pathlib import Path

import pytest

import soilnet


@pytest.fixture(scope="session")
def data():
    return Path(__file__).parents[2] / "data"


@pytest.fixture
def covariates(data):
    with soilnet.open_covariates(data / "covariates") as opened:
        yield opened


@pytest.fixture(scope="session")
def model(data):
    return soilnet.train(soilnet.open_covariates(data / "covariates"), data / "samples.gpkg", target="soil_type")


@pytest.fixture(scope="session")
def whole(model, data):
    """The map of the whole simulated survey."""
    return model.predict(soilnet.open_covariates(data / "covariates"))
