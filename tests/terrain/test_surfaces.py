"""The terrain layers against surfaces whose answers are known."""

from dataclasses import dataclass

import numpy as np
import pyproj
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from rasterio.crs import CRS
from rasterio.transform import Affine
from scipy import ndimage

from soilnet.core.grid import Grid
from soilnet.terrain.derive import Terrain
from soilnet.terrain.settings import FLOW_LAYERS, POSITION_RADII, TITLES

LOCAL = tuple(name for name in TITLES if name not in FLOW_LAYERS)
NORTH_UP = Affine(10, 0, 0, 0, -10, 0)


@dataclass
class Dem:
    values: np.ndarray
    grid: Grid

    def read(self, window):
        return self.values[window.toslices()][None].astype(np.float32)


def coordinates(height, width, transform=NORTH_UP):
    return Grid(height, width, transform, None).centres(*np.mgrid[:height, :width])


def derive(z, transform=NORTH_UP, crs=None, tile=None, drainage_area=None):
    grid = Grid(*z.shape, transform, crs)
    job = Terrain(Dem(z, grid), LOCAL if drainage_area is None else tuple(TITLES))
    job = job if drainage_area is None else job.with_flow(drainage_area)
    layers = np.empty((len(job.names), *z.shape), np.float32)
    for window in grid.tiles(*(tile or z.shape)):
        layers[:, *window.toslices()] = job(window)[0]
    return dict(zip(job.names, layers, strict=True))


def rough(seed, shape=(40, 50), gaps=0.0):
    random = np.random.default_rng(seed)
    z = 100 * ndimage.gaussian_filter(random.normal(size=shape), 2)
    return np.where(random.random(shape) < gaps, np.nan, z).astype(np.float32)


@given(st.floats(1, 60), st.floats(0, 360), st.floats(0, 360), st.sampled_from([-7, -10, 10]))
def test_a_plane_is_a_plane_at_edges_and_beside_gaps_on_any_grid(slope, aspect, turn, row_step):
    transform = Affine(*(np.reshape(Affine.rotation(turn)[:6], (2, 3)) * [10, row_step, 0]).flat)
    x, y = coordinates(24, 30, transform)
    east, north, gradient = np.sin(np.radians(aspect)), np.cos(np.radians(aspect)), np.tan(np.radians(slope))
    z = -gradient * (east * x + north * y)
    z[5:9, 6:14] = z[15, 20] = z[:3, -4:] = np.nan
    layers = {name: values[~np.isnan(z)] for name, values in derive(z, transform).items()}
    assert_allclose(layers["slope"], slope, atol=1e-3)
    assert_allclose(layers["eastness"], east, atol=1e-4)
    assert_allclose(layers["northness"], north, atol=1e-4)
    assert_allclose(layers["ruggedness"], layers["ruggedness"][200], rtol=1e-3)
    for name in ("plan_curvature", "profile_curvature", *POSITION_RADII):
        assert_allclose(layers[name], 0, atol=1e-3 if name in POSITION_RADII else 1e-5)


@pytest.mark.parametrize("sign", [1, -1])
def test_curvatures_of_a_dome_and_a_bowl(sign):
    transform = Affine(4, 0, -200, 0, -5, 200)
    x, y = coordinates(80, 100, transform)
    radius, distance = 500, np.hypot(x, y)
    layers = derive(sign * (np.sqrt(radius**2 - distance**2) - radius), transform)
    away = distance > 30
    inner = away & (np.abs(x) < 196) & (np.abs(y) < 195)
    for cells, tolerance in ((inner, 2e-3), (away, 0.04)):
        assert_allclose(layers["profile_curvature"][cells], sign / radius, rtol=tolerance)
        assert_allclose(layers["plan_curvature"][cells], sign / distance[cells], rtol=tolerance)


def test_a_cone_bends_in_plan_and_not_in_profile():
    transform = Affine(2, 0, -100, 0, -2, 100)
    distance = np.hypot(*coordinates(100, 100, transform))
    layers, cells = derive(-0.3 * distance, transform), (distance > 30) & (distance < 95)
    assert_allclose(layers["plan_curvature"][cells], 1 / distance[cells], rtol=0.01)
    assert_allclose(layers["profile_curvature"][cells], 0, atol=5e-5)


@pytest.mark.parametrize(
    ("epsg", "transform"),
    [
        (4326, Affine(0.001, 0, 10, 0, -0.001, 62)),
        (3857, Affine(50, 0, 1e6, 0, -50, 8e6)),
        (2927, Affine(30, 0, 1_640_000, 0, -30, 400_000)),
    ],
)
def test_slope_is_that_on_the_ground_in_degrees_web_mercator_and_feet(epsg, transform):
    longitudes, latitudes = pyproj.Transformer.from_crs(epsg, 4326, always_xy=True).transform(
        *coordinates(30, 30, transform)
    )
    east, north = pyproj.Proj(proj="aeqd", lon_0=longitudes[15, 15], lat_0=latitudes[15, 15])(longitudes, latitudes)
    layers = derive(0.3 * east + 0.4 * north, transform, CRS.from_epsg(epsg))
    assert_allclose(layers["slope"], np.degrees(np.arctan(0.5)), atol=0.01)
    assert_allclose(layers["eastness"], -0.6, atol=1e-3)


def test_position_is_height_above_the_mean_of_a_window_wider_than_a_block():
    z = rough(0, (70, 330))
    layers = derive(z)
    for name, radius in POSITION_RADII.items():
        cells, inner = (2 * radius + 1) ** 2, np.s_[radius:-radius, radius:-radius]
        others = (ndimage.uniform_filter(z.astype(float), 2 * radius + 1) * cells - z) / (cells - 1)
        assert_allclose(layers[name][inner], (z - others)[inner], atol=1e-4)


@given(st.integers(0, 999), st.integers(1, 30), st.integers(1, 30), st.sampled_from([0, 0.1, 0.8]), st.integers(7, 20))
def test_tiles_change_nothing_and_gaps_are_only_the_dems(seed, height, width, gaps, tile):
    z = rough(seed, (height, width), gaps).round()  # whole metres, so that there are flats
    whole, tiled = derive(z), derive(z, tile=(tile, tile + 3))
    for name in LOCAL:
        assert_array_equal(whole[name], tiled[name])
        assert_array_equal(np.isfinite(whole[name]), np.isfinite(z))


def test_level_ground_has_no_direction_and_no_shape():
    for name, values in derive(np.full((9, 9), 12.0)).items():
        assert_array_equal(values, 12 if name == "elevation" else 0)


@pytest.mark.slow
class TestFlow:
    def test_wetness_down_a_plane(self):
        _, y = coordinates(20, 81)
        wetness = derive(0.1 * y, drainage_area=1e9)["wetness_index"]
        assert_allclose(wetness[:-1, 40], np.log(10 * np.arange(1, 20) / 0.1), atol=1e-3)

    def test_wetness_round_a_cone_has_no_favoured_direction(self):
        transform = Affine(10, 0, -505, 0, -10, 505)
        distance = np.hypot(*coordinates(101, 101, transform))
        wetness = derive(-0.2 * distance, transform, drainage_area=1e9)["wetness_index"]
        ring = (distance > 300) & (distance < 450)
        assert_allclose(wetness[ring], np.log(distance[ring] / 2 / 0.2), atol=0.2)

    def test_height_above_the_stream_of_a_v_shaped_valley(self):
        x, y = coordinates(60, 41)
        above = derive(0.3 * np.abs(x - 205) + 0.01 * y, drainage_area=5000)["height_above_drainage"]
        assert_allclose(above[5:], 0.3 * np.abs(x - 205)[5:], atol=1e-3)

    def test_all_water_crosses_a_lake_and_reaches_the_outlet(self):
        z = np.pad(rough(1).round(), 1, constant_values=500)
        z[0, 20] = -100
        job = Terrain(Dem(z, Grid(*z.shape, NORTH_UP, None)), FLOW_LAYERS).with_flow(1e4)
        assert job.flow.catchment[0, 20] == pytest.approx(100 * z.size, rel=1e-4)

    @given(st.integers(0, 999), st.integers(1, 30), st.integers(1, 30), st.sampled_from([0, 0.1, 0.8, 1]))
    def test_gaps_are_only_the_dems(self, seed, height, width, gaps):
        z = rough(seed, (height, width), gaps).round()
        layers = derive(z, drainage_area=2000, tile=(11, 13))
        for name in FLOW_LAYERS:
            assert_array_equal(np.isfinite(layers[name]), np.isfinite(z))
        assert not (layers["height_above_drainage"] < 0).any()
