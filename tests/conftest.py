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


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """Where QGIS, Chromium and the surveys are all meant to be there, a test that skips has failed."""
    report = yield
    if report.skipped and os.environ.get("SOILNET_SKIPS_FAIL"):
        report.outcome, report.longrepr = "failed", str(report.longrepr)
    return report
