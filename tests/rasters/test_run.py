import shutil
import subprocess
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import rasterio
import tifffile
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up_rasters import GREYS, PRODUCTS, assert_right, cells, contents, grid_of
from rasterio.windows import Window

from soilnet.core.errors import DataError
from soilnet.core.journal import Journal
from soilnet.core.options import RunOptions
from soilnet.core.products import Category, Product
from soilnet.outputs.styles import write_styles
from soilnet.rasters.run import check_space, write_rasters


def write(folder, grid, job=cells, products=PRODUCTS, tile_shape=None, **options):
    return write_rasters(job, grid, products, folder, RunOptions(**options), Journal(), tile_shape)


@settings(max_examples=15)
@given(st.integers(1, 600), st.integers(1, 1100), st.integers(50, 700), st.integers(1, 3))
def test_any_tile_size_gives_the_same_cells_and_totals(tmp_path_factory, height, width, tile_size, workers):
    folder, grid = tmp_path_factory.mktemp("rasters"), grid_of(height, width)
    totals = write(folder, grid, tile_size=tile_size, workers=workers)
    assert_right(folder, grid)
    np.testing.assert_array_equal(totals, cells(grid.window)[1])
    assert set(contents(folder)) == {product.path for product in PRODUCTS}


def test_the_files_do_not_depend_on_the_tiles(tmp_path):
    grid = grid_of(1100, 700)
    write(tmp_path / "squares", grid, tile_size=300)
    write(tmp_path / "strips", grid, tile_shape=(40, 700), workers=1)
    assert contents(tmp_path / "squares") == contents(tmp_path / "strips")


@pytest.mark.parametrize("cog", [False, True])
def test_gdal_reads_what_the_product_says(tmp_path, cog):
    grid = grid_of(300, 1100)
    write(tmp_path, grid, cog=cog)
    assert_right(tmp_path, grid)
    with rasterio.open(tmp_path / "shares/share.tif") as raster:
        assert (raster.crs, raster.transform, raster.nodata) == (grid.crs, grid.transform, 255)
        assert (raster.scales, raster.descriptions) == ((0.01,), ("Rędzina <b>",))
        assert (raster.block_shapes, raster.compression.name, raster.overviews(1)) == ([(256, 256)], "deflate", [4])
        assert (raster.tags(ns="IMAGE_STRUCTURE").get("LAYOUT") == "COG") == cog
    with rasterio.open(tmp_path / "soil_map.tif") as raster:
        assert raster.colormap(1)[1200] == (255, 128, 0, 255)


@pytest.mark.parametrize("crs", [None, "EPSG:4326", "EPSG:2227", "+proj=ob_tran +o_proj=longlat +o_lat_p=40 +R=6e6"])
def test_any_crs_and_a_rotated_grid_survive(tmp_path, crs):
    grid = replace(grid_of(5, 7, crs), transform=rasterio.Affine(0.1, 0.01, 3, 0.02, -0.1, 40))
    write(tmp_path, grid)
    write_styles(tmp_path, PRODUCTS)
    for product in PRODUCTS:
        with rasterio.open(tmp_path / product.path) as raster:
            assert (raster.crs, raster.transform) == (grid.crs, grid.transform)


@pytest.mark.parametrize(("level", "factor"), [(0, 4), (1, 16)])
def test_overviews_average_values_and_never_blend_categories(tmp_path, level, factor):
    grid = grid_of(4203, 270)
    write(tmp_path, grid)
    for product, full in zip(PRODUCTS, cells(grid.window)[0], strict=True):
        with rasterio.open(tmp_path / product.path, overview_level=level) as raster:
            found = raster.read(1, masked=True)
        if product.path == "soil_map.tif":
            np.testing.assert_array_equal(found.data, full[::factor, ::factor])
            continue
        padding = [(0, -side % factor) for side in full.shape]
        values = np.pad(np.where(full == product.nodata, np.nan, full), padding, constant_values=np.nan)
        means = np.ma.masked_invalid(values).reshape(len(found), factor, -1, factor).mean(axis=(1, 3))
        np.testing.assert_array_equal(found.mask, means.mask)
        assert np.abs(found - means).max() <= (0.5 if product.dtype == "uint8" else 1e-3)


def test_codes_too_wide_for_a_colour_table_are_kept(tmp_path):
    products = [Product("map.tif", "Soil", "int32", -1, (Category(70000, "A", "#102030"),))]
    write(tmp_path, grid_of(2, 3), lambda window: ([np.full((2, 3), 70000)], np.zeros(0)), products)
    with rasterio.open(tmp_path / "map.tif") as raster:
        assert (raster.read(1) == 70000).all()


def test_a_wide_map_with_many_classes_is_asked_for_in_small_windows(tmp_path):
    products, asked = [Product(f"{n}.tif", "", "float32", -1, GREYS) for n in range(300)], []

    def job(window):
        asked.append(window)
        raise DataError("seen enough")

    with pytest.raises(DataError, match="seen enough"):
        write(tmp_path, grid_of(256, 50_000), job, products, tile_shape=(256, 50_000), workers=1)
    assert asked[0].height * asked[0].width * len(products) * 4 < 50e6


def test_too_little_disk_is_refused_unless_the_map_is_mostly_nodata(tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=100e6))
    with pytest.raises(DataError, match=r"Too little disk space.*10,000 × 10,000 cells.*100 MB is free"):
        check_space(grid_of(10_000, 10_000), PRODUCTS, tmp_path)
    check_space(grid_of(10_000, 10_000), PRODUCTS, tmp_path, cells=1_000_000)


@pytest.mark.skipif(not shutil.which("gdalinfo"), reason="needs GDAL's programs")
def test_another_build_of_gdal_reads_the_files_without_a_warning(tmp_path):
    write(tmp_path, grid_of(300, 1100))
    write_styles(tmp_path, PRODUCTS)
    for product in PRODUCTS:
        done = subprocess.run(["gdalinfo", "-checksum", tmp_path / product.path], capture_output=True, encoding="utf-8")
        with rasterio.open(tmp_path / product.path) as raster:
            assert f"Checksum={raster.checksum(1)}" in done.stdout
        assert not done.stderr
        assert ("<F>1200</F>" in done.stdout) == (product.path == "soil_map.tif")


@pytest.mark.parametrize("shape", [(30, 40), (2100, 600)])
def test_gdals_own_validator_accepts_a_cloud_optimised_file(tmp_path, shape):
    validator = ["/usr/bin/python3", "-m", "osgeo_utils.samples.validate_cloud_optimized_geotiff"]
    if not shutil.which(validator[0]) or subprocess.run([validator[0], "-c", "import osgeo_utils"]).returncode:
        pytest.skip("needs GDAL's Python utilities")
    write(tmp_path, grid_of(*shape), cog=True)
    for product in PRODUCTS:
        done = subprocess.run([*validator, "--full-check=yes", tmp_path / product.path], capture_output=True, text=True)
        assert "is a valid cloud optimized GeoTIFF" in done.stdout
        assert "warnings" not in done.stdout


@pytest.mark.slow
def test_a_raster_may_pass_four_gigabytes(tmp_path):
    if shutil.disk_usage(tmp_path).free < 12e9:
        pytest.skip("needs 12 GB of free disk")
    noise = np.random.default_rng(0).integers(0, 2**31 - 1, (512, 512), np.int32)
    grid, products = grid_of(66 * 512, 66 * 512), [Product("noise.tif", "", "int32", -1, (Category(0, "", "#000000"),))]
    path = tmp_path / "noise.tif"
    try:
        write(tmp_path, grid, lambda window: ([noise ^ window.row_off], np.zeros(0)), products)
        assert path.stat().st_size > 2**32
        with rasterio.open(path) as raster, tifffile.TiffFile(path) as tiff:
            assert tiff.pages.first.dataoffsets[-1] > 2**32
            np.testing.assert_array_equal(raster.read(1, window=Window(65 * 512, 65 * 512, 512, 512)), noise ^ 65 * 512)
    finally:
        shutil.rmtree(tmp_path)
