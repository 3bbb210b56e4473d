"""Nothing is read, computed or imported before it is needed."""

import pickle
import subprocess
import sys

import dask
import numpy as np
import pytest
import rasterio
import xarray as xr
from distributed import Client
from files import noise, write_raster
from hypothesis import given
from hypothesis import strategies as st
from local_cluster import local_cluster

import soilnet
from soilnet.inputs.stack import Stack


def python(code, *arguments):
    subprocess.run([sys.executable, "-c", code, *map(str, arguments)], check=True)


def test_the_package_imports_nothing_heavy():
    python("import soilnet, sys; assert not {'numpy', 'xarray', 'rasterio', 'sklearn'} & set(sys.modules)")


def test_every_public_name_is_there():
    assert set(soilnet.__all__) <= set(dir(soilnet))
    assert all(getattr(soilnet, name) for name in soilnet.__all__)
    assert not hasattr(soilnet, "open_covariate")


@pytest.mark.slow
def test_neither_dask_nor_scikit_learn_is_needed(data):
    code = """
import sys
sys.modules["dask"] = None
import soilnet
covariates = soilnet.open_covariates(sys.argv[1])
assert not covariates.slope.variable._in_memory
assert soilnet.train(covariates, sys.argv[2]).predict(covariates).soil_map.notnull().all()
assert "sklearn" not in sys.modules
"""
    python(code, data / "covariates", data / "samples.gpkg")


def test_opening_reads_only_the_cells_and_layers_asked_for(data, monkeypatch):
    reads, read = [], Stack.read

    def counting(stack, window):
        reads.append((len(stack.layers), window.height, window.width))
        return read(stack, window)

    monkeypatch.setattr(Stack, "read", counting)
    covariates = soilnet.open_covariates(data / "covariates")
    part = covariates.slope[10:13, 20:24]
    assert covariates._repr_html_() and not reads
    with rasterio.open(data / "covariates/slope.tif") as file:
        np.testing.assert_array_equal(pickle.loads(pickle.dumps(part)), file.read(1)[10:13, 20:24])
    assert reads == [(1, 3, 4)]


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    values = noise(shape=(700, 1100))
    return write_raster(tmp_path_factory.mktemp("large") / "a.tif", values, tiled=True), values


def keys(size):
    steps = st.sampled_from([1, 1, -1, 3, -7, 600])
    slices = st.builds(slice, st.integers(0, size) | st.none(), st.integers(0, size) | st.none(), steps)
    return st.integers(-size, size - 1) | slices.filter(lambda each: len(range(size)[each]))


@given(rows=keys(700), columns=keys(1100))
def test_a_layer_is_indexed_as_an_array_is(large, rows, columns):
    with soilnet.open_covariates(large[0]) as opened:
        np.testing.assert_array_equal(opened.a[rows, columns], large[1][rows, columns], strict=True)


@pytest.mark.parametrize("change", [lambda ds: ds, lambda ds: ds * 1], ids=["as opened", "computed"])
def test_chunked_covariates_give_a_lazy_result(change, model, data, whole):
    chunked = change(soilnet.open_covariates(data / "covariates", chunks={"y": 100, "x": 64}))
    with dask.config.set(scheduler=lambda *_, **__: pytest.fail("something was computed")):
        result = model.predict(chunked)
    assert result.activation.chunks == ((8,), (100, 60), (64, 64, 32))
    xr.testing.assert_identical(result.compute(), whole)


def test_a_part_of_a_lazy_result_reads_its_own_chunk(model, data, monkeypatch):
    result = model.predict(soilnet.open_covariates(data / "covariates", chunks=80))
    corners, read = set(), Stack.read
    monkeypatch.setattr(Stack, "read", lambda stack, at: corners.add((at.row_off, at.col_off)) or read(stack, at))
    result.activation[:, 100, 5].compute()
    assert corners == {(80, 0)}


@pytest.mark.slow
def test_on_a_cluster(model, data, whole):
    with local_cluster(1) as (address, _), Client(address):
        chunked = soilnet.open_covariates(data / "covariates", chunks=90)
        for each in (chunked, (chunked * 1).persist()):
            xr.testing.assert_equal(model.predict(each).compute(), whole)
