import os
import pickle
import subprocess
import sys

import geopandas
import numpy as np
import pyproj
import pytest
import shapely
from files import CELL, CRS, NORTH, SHAPE, TRANSFORM, WEST, noise, opened, patches, whole, write_raster
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from rasterio.transform import Affine, from_origin
from rasterio.warp import Resampling, reproject
from rasterio.windows import Window

from soilnet.core.errors import DataError
from soilnet.core.plane import Plane
from soilnet.core.threads import in_parallel
from soilnet.inputs.area import sample_area
from soilnet.inputs.extract import patterns_at
from soilnet.rasters import aligned

DEGREES = from_origin(8.99, 50.56, 0.0004, 0.0003)


def resampling(stack):
    return {layer["name"]: layer["resampling"] for layer in stack.describe()}


def test_the_grid_is_the_finest_cut_to_the_overlap(tmp_path):
    write_raster(tmp_path / "fine.tif", noise())
    write_raster(tmp_path / "coarse.tif", noise(1, (10, 30)), from_origin(WEST + 60, NORTH - 30, 30, 30))
    stack, notices = opened(tmp_path)
    assert (stack.grid.shape, stack.grid.transform) == ((30, 44), from_origin(WEST + 60, NORTH - 30, CELL, CELL))
    assert_array_equal(whole(stack)["fine"], noise()[3:33, 6:])
    assert_array_equal(whole(stack)["coarse"][1::3, 1::3], noise(1, (10, 30))[:, :15])
    assert "bilinear resampling: coarse" in notices
    assert "cut to where all layers overlap" in notices


@given(size=st.floats(11, 70), east=st.floats(0, 60), north=st.floats(0, 60), turn=st.sampled_from([0, 0, 2]))
def test_a_plane_is_interpolated_exactly_and_categories_keep_their_codes(tmp_path_factory, size, east, north, turn):
    folder = tmp_path_factory.mktemp("plane")
    turned = Affine.rotation(turn) @ Affine.scale(size, -size)
    transform = Affine.translation(WEST - 100 - east, NORTH + 100 + north) @ turned
    rows, columns = np.indices((70, 80))
    x, y = transform @ (columns + 0.5, rows + 0.5)
    rock = patches([1, 5, 1400], (70, 80)).astype("float32")
    write_raster(folder / "a.tif", noise())
    write_raster(folder / "plane.tif", 0.1 * (x - WEST) + 0.03 * (y - NORTH), transform)
    write_raster(folder / "rock.tif", rock, transform)
    layers = whole(opened(folder)[0])
    x, y = TRANSFORM @ (np.indices(SHAPE)[::-1] + 0.5)
    assert_allclose(layers["plane"], 0.1 * (x - WEST) + 0.03 * (y - NORTH), atol=1e-4)
    columns, rows = np.floor(np.add(~transform @ (x, y), 1e-7)).astype(int)
    assert_array_equal(layers["rock"], rock[rows, columns])


def test_another_crs_is_aligned_as_by_gdal(tmp_path):
    source = noise(1, (60, 60))
    write_raster(tmp_path / "a.tif", noise())
    write_raster(tmp_path / "b.tif", source, DEGREES, "EPSG:4326")
    x, y = TRANSFORM @ (np.indices(SHAPE)[::-1] + 0.5)
    columns, rows = ~DEGREES @ pyproj.Transformer.from_crs(CRS, 4326, always_xy=True).transform(x, y)
    from scipy.ndimage import map_coordinates

    ours = whole(opened(tmp_path)[0])["b"]
    assert_allclose(ours, map_coordinates(source, [rows - 0.5, columns - 0.5], order=1), atol=0.01)
    gdal = np.empty(SHAPE, "float32")
    places = {"src_transform": DEGREES, "src_crs": "EPSG:4326", "dst_transform": TRANSFORM, "dst_crs": CRS}
    reproject(source, gdal, **places, resampling=Resampling.bilinear)
    assert_allclose(ours, gdal, atol=0.05)


def test_longitudes_may_run_from_zero(tmp_path):
    write_raster(tmp_path / "a.tif", noise(), from_origin(-100, 40, 0.1, 0.1), "EPSG:4326")
    write_raster(tmp_path / "east.tif", np.tile(np.arange(360) + 0.5, (180, 1)), from_origin(0, 90, 1, 1), "EPSG:4326")
    assert_allclose(whole(opened(tmp_path)[0])["east"][0], 260.05 + 0.1 * np.arange(50), atol=1e-4)


def test_a_coarser_grid_takes_means_and_majorities(tmp_path, monkeypatch):
    monkeypatch.setattr(aligned, "SOURCE_VALUES", 300)
    rock = patches([3, 7]).astype("uint8")
    write_raster(tmp_path / "a.tif", noise())
    write_raster(tmp_path / "rock.tif", rock)
    stack, _ = opened(tmp_path, resolution=50)
    assert_allclose(whole(stack)["a"], noise().reshape(8, 5, 10, 5).mean(axis=(1, 3)), rtol=1e-6)
    assert_array_equal(whole(stack)["rock"], np.where((rock == 3).reshape(8, 5, 10, 5).mean(axis=(1, 3)) > 0.5, 3, 7))
    assert resampling(stack) == {"a": "average", "rock": "majority"}


def test_a_fill_is_never_blended_into_its_neighbours(tmp_path):
    coarse = noise(1, (20, 25)).astype("int16")
    coarse[5:9, 5:9] = -9999
    write_raster(tmp_path / "a.tif", noise())
    write_raster(tmp_path / "b.tif", coarse, from_origin(WEST, NORTH, 20, 20))
    values = whole(opened(tmp_path)[0])["b"]
    assert_array_equal(np.isnan(values), np.kron(coarse == -9999, np.ones((2, 2), bool)))
    assert np.nanmin(values) >= coarse[coarse > 0].min()
    assert (values[:5] % 1 != 0).any()


def test_aspect_is_interpolated_round_north(tmp_path):
    aspect = np.tile(np.float32([359, 1]), (20, 13))[:, :25]
    write_raster(tmp_path / "a.tif", noise())
    write_raster(tmp_path / "aspect.tif", aspect, from_origin(WEST, NORTH, 20, 20))
    stack, _ = opened(tmp_path)
    assert stack.layers[1].kind == "circular"
    assert_allclose(whole(stack)["aspect"][0, :5], [359, 359.5, 0.5, 0.5, 359.5], atol=0.001)


def test_one_grid_in_other_words_is_not_resampled(tmp_path):
    write_raster(tmp_path / "a.tif", noise(0))
    write_raster(tmp_path / "bare.tif", noise(1), crs=None)
    esri = pyproj.CRS(CRS).to_wkt("WKT1_ESRI")
    write_raster(tmp_path / "esri.img", noise(2), from_origin(WEST + 1e-5, NORTH - 1e-5, CELL, CELL), esri, "HFA")
    write_raster(tmp_path / "point.tif", noise(3), then=lambda file: file.update_tags(AREA_OR_POINT="Point"))
    header = f"ncols 50\nnrows 40\nxllcenter {WEST + 5}\nyllcenter {NORTH - 395}\ncellsize 10"
    np.savetxt(tmp_path / "text.asc", noise(4), header=header, comments="")
    stack, notices = opened(tmp_path)
    assert_array_equal(stack.read(stack.grid.window), [noise(seed) for seed in range(5)])
    assert set(resampling(stack).values()) == {"none"}
    assert "same grid: bare and text" in notices


def test_a_south_up_raster_is_turned_over(tmp_path):
    stack, _ = opened(write_raster(tmp_path / "a.tif", noise()[::-1], Affine(CELL, 0, WEST, 0, CELL, NORTH - 400)))
    assert stack.grid.transform.almost_equals(TRANSFORM)
    assert_allclose(whole(stack)["a"], noise(), rtol=1e-6)


@pytest.mark.parametrize(
    ("place", "message"),
    [
        ({"transform": from_origin(WEST + 9000, NORTH, 20, 20)}, r"stray does not overlap(?s:.*)x 509000 to 510000"),
        ({"transform": from_origin(WEST + 9000, NORTH, 1, 1)}, r"stray does not overlap(?s:.*)x 509000 to 509050"),
        ({"transform": from_origin(-170, -20, 0.1, 0.1), "crs": "EPSG:4326"}, "stray does not overlap"),
        ({"transform": from_origin(WEST, NORTH, 20, 20), "crs": None}, r"stray has no CRS(?s:.*)x 500000 to 501000"),
    ],
)
def test_a_layer_that_cannot_be_placed_is_named(tmp_path, place, message):
    write_raster(tmp_path / "a.tif", noise())
    write_raster(tmp_path / "b.tif", noise())
    write_raster(tmp_path / "stray.tif", noise(), **place)
    with pytest.raises(DataError, match=message + r"(?s:.*)x 500000 to 500500"):
        opened(tmp_path)


def test_fineness_and_distances_are_measured_on_the_ground(tmp_path):
    feet = write_raster(tmp_path / "ft" / "a.tif", noise(), from_origin(6_500_000, 1_900_000, 100, 100), "EPSG:2229")
    write_raster(tmp_path / "ft" / "b.tif", noise(1, (200, 200)), from_origin(-118.3, 34.3, 0.001, 0.001), "EPSG:4326")
    stack, _ = opened(feet.parent)
    assert stack.grid.cell_size == pytest.approx(30.48, rel=1e-4)
    area = sample_area(stack, Plane.of(stack.grid))
    assert np.ptp(area.positions, axis=0) == pytest.approx([49 * 30.48, 39 * 30.48], rel=1e-4)


def test_like_gives_that_very_grid(covariates, tmp_path):
    transform = from_origin(WEST - 20, NORTH + 10, CELL, CELL)
    stack, _ = opened(covariates, like=write_raster(tmp_path / "like.tif", np.zeros((9, 9), "uint8"), transform))
    assert (stack.grid.shape, stack.grid.transform) == ((9, 9), transform)
    assert_array_equal(whole(stack)["height"], np.pad(noise(1)[:8, :7], ((1, 0), (2, 0)), constant_values=np.nan))
    with pytest.raises(DataError, match="--like"):
        opened(covariates, like=write_raster(tmp_path / "far.tif", noise(), from_origin(0, 0, 5, 5)))


def test_a_mask_keeps_the_cells_whose_centres_it_holds(tmp_path):
    values = noise(shape=(600, 700))
    write_raster(tmp_path / "a.tif", values)
    ring = shapely.Point(WEST + 3503, NORTH - 3001).buffer(2800) - shapely.Point(WEST + 3000, NORTH - 3000).buffer(300)
    geopandas.GeoSeries([ring], crs=CRS).to_crs(4326).to_file(tmp_path / "field.gpkg")
    stack, _ = opened(tmp_path, mask=tmp_path / "field.gpkg")
    inside = shapely.contains_xy(ring, *(TRANSFORM @ (np.indices(values.shape)[::-1] + 0.5)))
    assert_array_equal(whole(stack)["a"], np.where(inside, values, np.nan)[20:581, 70:631])
    assert stack.census.mappable == inside.sum()
    assert stack.describe()[0]["missing"] == 0

    geopandas.GeoSeries([shapely.box(0, 0, 9, 9)], crs=CRS).to_file(tmp_path / "far.gpkg")
    with pytest.raises(DataError, match="lies off the map"):
        opened(tmp_path, mask=tmp_path / "far.gpkg")


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    """Every way onto a grid at once, and the whole of it read in one window."""
    folder = tmp_path_factory.mktemp("mixed")
    gappy = np.where(noise(7, (150, 150)) > 115, np.nan, noise(3, (150, 150)))
    write_raster(folder / "tiled.tif", noise(0, (300, 280)), tiled=True)
    write_raster(folder / "bands.tif", [noise(1, (300, 280)), noise(2, (300, 280))], compress="deflate")
    write_raster(folder / "degrees.tif", gappy, DEGREES, "EPSG:4326")
    write_raster(folder / "half.tif", noise(4, (301, 281)), from_origin(WEST - 5, NORTH + 5, CELL, CELL))
    write_raster(folder / "finer.tif", noise(5, (900, 800)), from_origin(WEST - 1, NORTH + 2, 3.7, 3.7))
    write_raster(folder / "rock.tif", patches([1, 4, 9], (150, 150)).astype("uint8"), DEGREES, "EPSG:4326")
    geopandas.GeoSeries([shapely.Point(WEST + 1405, NORTH - 1505).buffer(1600)], crs=CRS).to_file(folder / "mask.shp")
    stack, _ = opened(folder, like=folder / "tiled.tif", mask=folder / "mask.shp")
    return stack, stack.read(stack.grid.window)


@given(top=st.integers(0, 299), left=st.integers(0, 279), height=st.integers(1, 300), width=st.integers(1, 280))
def test_values_do_not_depend_on_the_window(mixed, top, left, height, width):
    stack, everything = mixed
    window = Window(left, top, width, height).intersection(stack.grid.window)
    assert_array_equal(stack.read(window), everything[:, top : top + height, left : left + width])


@given(seed=st.integers(0, 999), count=st.sampled_from([0, 1, 3, 40, 3000]))
def test_a_sample_has_exactly_its_cells_values(mixed, seed, count):
    stack, everything = mixed
    rows, columns = np.random.default_rng(seed).integers(stack.grid.shape, size=(count, 2)).T
    assert_array_equal(patterns_at(stack, rows, columns), everything[:, rows, columns].T)


def test_threads_read_what_one_does(mixed):
    stack, everything = mixed
    windows = stack.grid.tiles(37, 53)
    for window, tile in zip(windows, in_parallel(stack.read, windows, 6), strict=True):
        assert_array_equal(tile, everything[:, *window.toslices()])


def test_a_pickled_stack_works_from_another_folder(mixed, covariates, tmp_path, monkeypatch):
    monkeypatch.chdir(covariates.parent)
    sent = pickle.dumps([opened(covariates.relative_to(covariates.parent))[0], mixed[0]])
    monkeypatch.chdir(tmp_path)
    relative, masked = pickle.loads(sent)
    assert_array_equal(whole(relative)["height"], noise(1))
    assert_array_equal(masked.read(masked.grid.window), mixed[1])


@pytest.mark.skipif(not os.path.isdir("/proc/self/fd"), reason="counts open files in /proc")  # noqa: PTH112
def test_more_layers_than_open_files_are_read_and_then_closed(tmp_path):
    for layer in range(120):
        write_raster(tmp_path / f"{layer}.tif", noise(shape=(4, 4)) + layer)
    script = """
import os, resource, sys
from soilnet.core.threads import in_parallel
from soilnet.inputs.stack import CovariateOptions, Journal, open_stack
resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))
with open_stack(sys.argv[1], CovariateOptions(), Journal()) as stack:
    tiles = in_parallel(stack.read, stack.grid.tiles(1, 4), 4)
print(round(tiles[0][119, 0, 0] - tiles[0][0, 0, 0]))
print(sum(os.path.realpath(f"/proc/self/fd/{fd}").endswith(".tif") for fd in os.listdir("/proc/self/fd")))
"""
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True).split() == ["119", "0"]
