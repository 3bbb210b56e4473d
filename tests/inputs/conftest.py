import pytest
from files import noise, opened, write_raster


@pytest.fixture(scope="session")
def covariates(tmp_path_factory):
    """Two layers of noise; the second has no values in its last row."""
    folder = tmp_path_factory.mktemp("covariates")
    wetness = noise(2)
    wetness[-1] = -1
    write_raster(folder / "height.tif", noise(1))
    write_raster(folder / "wetness.tif", wetness, nodata=-1)
    return folder


@pytest.fixture(scope="session")
def stack(covariates):
    with opened(covariates)[0] as stack:
        yield stack
