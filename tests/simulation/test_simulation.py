from pathlib import Path

import geopandas as gpd
import numpy as np
import pytest
import rasterio
from files import opened
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from rasterio.windows import Window
from scipy.spatial import KDTree
from scipy.stats import skew
from sklearn.ensemble import RandomForestClassifier

from soilnet.core.errors import UsageError
from soilnet.core.options import RunOptions
from soilnet.simulation import DRIVERS, SimulationSettings, simulate, write_survey


@pytest.fixture(scope="module")
def default():
    simulation = simulate()
    return simulation, simulation.read(simulation.grid.window), simulation.truth()


def cells(simulation):
    return simulation.grid.cells(simulation.samples.geometry.x, simulation.samples.geometry.y)


def test_the_files_hold_the_survey_and_the_pits_agree_with_the_truth(tmp_path):
    simulation = write_survey(tmp_path, SimulationSettings(size=70, layers=10, samples=90), RunOptions(tile_size=32))
    for layer, values in zip(simulation.layers, simulation.read(simulation.grid.window), strict=True):
        with rasterio.open(tmp_path / "covariates" / f"{layer.name}.tif") as raster:
            assert_array_equal(raster.read(1), values)
    pits = gpd.read_file(tmp_path / "samples.gpkg")

    def at_pits(name):
        with rasterio.open(tmp_path / name) as raster:
            return np.ravel(list(raster.sample(pits.get_coordinates().to_numpy())))

    assert len(pits) == 90
    assert list(pits.soil_type) == [simulation.labels[code - 1] for code in at_pits("true_map.tif")]
    assert_allclose(pits.ph, at_pits("true_ph.tif"), atol=0.26)
    assert_allclose(pits.organic_carbon, at_pits("true_organic_carbon.tif"), rtol=0.15)


def test_the_shipped_survey_is_the_generators():
    data = Path(__file__).parents[2] / "data"
    simulation = simulate(SimulationSettings(size=160, samples=400))
    stack, _ = opened(data / "covariates")
    made = dict(zip(simulation.layers, simulation.read(simulation.grid.window), strict=True))
    assert set(stack.layers) == set(made)  # with their kinds, and the names of the rocks
    for layer, values in zip(stack.layers, stack.read(stack.grid.window), strict=True):
        assert_allclose(values, made[layer], rtol=1e-3, atol=1e-3)
    assert list(gpd.read_file(data / "samples.gpkg").soil_type) == list(simulation.samples.soil_type)


@settings(max_examples=8)
@given(st.integers(0, 2**62), st.integers(0, 19_000), st.integers(0, 19_000))
def test_a_cell_does_not_depend_on_the_window(seed, row, column):
    simulation = simulate(SimulationSettings(size=20_000, layers=12, seed=seed))
    large, small = Window(column, row, 40, 30), Window(column + 7, row + 5, 11, 13)
    assert_array_equal(simulation.read(large)[:, 5:18, 7:18], simulation.read(small))
    for name, values in simulation.truth(small).items():
        assert_array_equal(simulation.truth(large)[name][5:18, 7:18], values)


def test_the_planted_rules_show(default):
    simulation, layers, truth = default
    elevation, slope, wetness = layers[:3]
    where = {label: truth["soil_type"] == code for code, label in enumerate(simulation.labels, 1)}
    assert np.median(wetness[where["Gleysol"]]) > np.quantile(wetness, 0.7)
    assert np.median(slope[where["Leptosol"]]) > np.quantile(slope, 0.7)
    assert np.median(elevation[where["Podzol"]]) > np.median(elevation) > np.median(elevation[where["Fluvisol"]])
    assert truth["organic_carbon"].min() > 0
    assert skew(truth["organic_carbon"].ravel()) > 1


def test_the_map_can_be_learned_but_not_perfectly(default):
    simulation, layers, truth = default
    rows, columns = cells(simulation)
    drivers, soil = layers[: len(DRIVERS)], truth["soil_type"]
    forest = RandomForestClassifier(40, random_state=0).fit(drivers[:, rows, columns].T, soil[rows, columns])
    assert 0.6 < forest.score(drivers[:, ::7, ::7].reshape(len(DRIVERS), -1).T, soil[::7, ::7].ravel()) < 0.8


@pytest.mark.parametrize("classes", [2, 60])
def test_every_type_occurs_under_its_own_name(classes):
    simulation = simulate(SimulationSettings(size=120, classes=classes))
    shares = np.bincount(simulation.truth()["soil_type"].ravel(), minlength=classes + 1)[1:] / 120**2
    assert len(set(simulation.labels)) == classes
    assert shares.min() > 0.2 / classes


def test_two_hundred_layers_are_no_copies_and_run_from_smooth_to_noisy():
    simulation = simulate(SimulationSettings(size=1000, layers=200))
    layers = np.concatenate([simulation.read(Window(0, row, 1000, 1)) for row in range(0, 1000, 100)], axis=1)
    assert len({layer.name for layer in simulation.layers}) == 200
    assert np.abs(np.corrcoef(layers.reshape(200, -1)) - np.eye(200)).max() < 0.95
    roughness = np.diff(layers).std(axis=(1, 2)) / layers.std(axis=(1, 2))
    assert roughness.min() < 0.05 < 0.8 < roughness.max()


def test_clustered_pits_leave_most_of_the_map_far_from_any():
    def gap(clustering):
        pits = np.column_stack(cells(simulate(SimulationSettings(clustering=clustering))))
        assert len(np.unique(pits, axis=0)) == 600
        return np.median(KDTree(pits).query(np.mgrid[:300:10, :300:10].reshape(2, -1).T)[0])

    assert gap(1) > 3 * gap(0)


def test_more_pits_than_cells_are_refused():
    with pytest.raises(UsageError, match="samples must be from 1 to 400"):
        SimulationSettings(size=20, samples=401)
