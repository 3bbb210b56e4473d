import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=30, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def surveys():
    """The folder of real surveys, which is not part of the project."""
    folder = os.environ.get("SOILNET_SURVEYS")
    if not folder:
        pytest.skip("set SOILNET_SURVEYS to the folder of real surveys")
    return Path(folder)
