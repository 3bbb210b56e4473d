"""`soilnet terrain` on files."""

import shutil
import subprocess

import numpy as np
import pytest
import rasterio.shutil
from click.testing import CliRunner
from numpy.testing import assert_allclose, assert_array_equal
from rasterio.transform import Affine
from scipy import ndimage

from soilnet.cli.main import main
from soilnet.simulation import SimulationSettings, simulate

needs_gdaldem = pytest.mark.skipif(not shutil.which("gdaldem"), reason="gdaldem is not installed")
UTM = Affine(25, 0, 500_000, 0, -25, 5_700_000)
RAMP = np.tile(np.arange(30, dtype="float32"), (20, 1))


def write(path, z, transform=UTM, crs="EPSG:32632", unit=None, **profile):
    bands = z.reshape(-1, *z.shape[-2:])
    profile |= {"count": len(bands), "height": z.shape[-2], "width": z.shape[-1], "dtype": z.dtype}
    with rasterio.open(path, "w", driver="GTiff", transform=transform, crs=crs, **profile) as raster:
        raster.write(bands)
        if unit:
            raster.units = [unit]
    return path


def read(path):
    with rasterio.open(path) as raster:
        return raster.read(1, masked=True).astype(float).filled(np.nan)


def terrain(dem, output, options="--only slope", status=0):
    result = CliRunner().invoke(
        main, ["terrain", str(dem), "-o", str(output), *options.split()], catch_exceptions=False
    )
    assert result.exit_code == status, result.output
    return result.output


def gdaldem(mode, dem, *options):
    subprocess.run(["gdaldem", mode, "-q", dem, dem.with_name(f"gdal_{mode}.tif"), *options], check=True)
    return read(dem.with_name(f"gdal_{mode}.tif"))


def assert_matches_gdaldem(dem, output):
    terrain(dem, output, "--only slope --only aspect --only northness --only eastness --only ruggedness --tile-size 64")
    slope, aspect = gdaldem("slope", dem, "-compute_edges"), gdaldem("aspect", dem, "-compute_edges")
    # In the four corners gdaldem repeats a cell, which halves the gradient.
    slope[:: len(slope) - 1, :: slope.shape[1] - 1] = np.nan
    assert np.nanmax(np.abs(read(output / "slope.tif") - slope)) < 0.01
    # gdaldem sums elevations in single precision, which blurs its direction of nearly level ground.
    sloping = slope > 0.5
    for ours in (
        read(output / "aspect.tif"),
        np.degrees(np.arctan2(read(output / "eastness.tif"), read(output / "northness.tif"))),
    ):
        assert np.abs((ours - aspect + 180) % 360 - 180)[sloping].max() < 0.01
    assert_allclose(read(output / "ruggedness.tif")[1:-1, 1:-1], gdaldem("TRI", dem)[1:-1, 1:-1], atol=1e-3)


@pytest.fixture(scope="module")
def hills():
    simulation = simulate(SimulationSettings(size=150, layers=4))
    return simulation.read(simulation.grid.window)[0]


@needs_gdaldem
@pytest.mark.parametrize("dtype", ["float32", "int16"])
def test_slope_aspect_and_ruggedness_match_gdaldem(tmp_path, hills, dtype):
    assert_matches_gdaldem(write(tmp_path / "dem.tif", hills.astype(dtype)), tmp_path / "out")


@needs_gdaldem
def test_real_elevations_match_gdaldem(tmp_path, surveys):
    z = read(surveys / "srtm" / "N44W072.hgt")[700:1100, 600:1000].astype("int16")
    assert_matches_gdaldem(write(tmp_path / "dem.tif", z, Affine(90, 0, 500_000, 0, -90, 5e6)), tmp_path / "out")


@pytest.mark.parametrize("dem", ["cookfarm/covariates/DEM.tif", "vindum/covariates/elevation.tif"])
def test_aspect_of_nearly_level_ground_is_horns_in_double_precision(tmp_path, surveys, dem):
    terrain(surveys / dem, tmp_path, "--only aspect")
    z = read(surveys / dem).astype("float32").astype(float)
    east, north = -ndimage.sobel(z, axis=1), ndimage.sobel(z, axis=0)
    error = (read(tmp_path / "aspect.tif") - np.degrees(np.arctan2(east, north)) + 180) % 360 - 180
    inner = np.s_[1:-1, 1:-1]
    assert np.nanmax(np.abs(error[inner][np.hypot(east, north)[inner] > 0])) < 0.001


@pytest.mark.slow
def test_every_layer_of_the_srtm_tile_is_whole_and_valleys_are_wet_low_and_concave(tmp_path, surveys):
    terrain(surveys / "srtm" / "N44W072.hgt", tmp_path, "")
    layers = {path.stem: read(path) for path in tmp_path.glob("*.tif")}
    assert len(layers) == 12
    assert all(np.isfinite(values).all() for values in layers.values())
    valleys, ridges = layers["tpi_small"] < -15, layers["tpi_small"] > 15
    for name, sign in {"wetness_index": -1, "height_above_drainage": 1, "plan_curvature": 1}.items():
        assert sign * layers[name][valleys].mean() < sign * layers[name].mean() < sign * layers[name][ridges].mean()


@pytest.mark.parametrize(
    ("crs", "unit", "option", "gradient"),
    [
        ("EPSG:32632", None, "", 1 / 25),
        ("EPSG:32632", None, "--vertical-unit ft", 0.3048 / 25),
        ("EPSG:32632", "foot", "", 0.3048 / 25),
        ("EPSG:26910+6360", None, "", 0.3048 / 25),
        ("EPSG:2927", None, "", 1 / 25),
        ("EPSG:2927", "metre", "", 1 / 25 / 0.3048),
        ("EPSG:2927", "foot", "--vertical-unit m", 1 / 25 / 0.3048),
    ],
)
def test_units(tmp_path, crs, unit, option, gradient):
    dem = write(tmp_path / "dem.tif", RAMP, Affine(25, 0, 500_000, 0, -25, 400_000), crs, unit)
    said = terrain(dem, tmp_path / "out", f"--only slope {option}")
    assert_allclose(read(tmp_path / "out" / "slope.tif"), np.degrees(np.arctan(gradient)), rtol=1e-4)
    assert ("Warning" in said) == (crs == "EPSG:2927" and unit is None)


@pytest.mark.parametrize("nodata", [None, -9999])
def test_a_fill_is_a_gap_and_not_a_cliff(tmp_path, nodata):
    z = RAMP.copy()
    z[5:9, 5:9] = -9999
    terrain(write(tmp_path / "dem.tif", z, nodata=nodata), tmp_path / "out")
    assert_allclose(read(tmp_path / "out" / "slope.tif"), np.where(z < 0, np.nan, np.degrees(np.arctan(0.04))), 1e-5)


def test_a_level_dem_is_level(tmp_path):
    terrain(write(tmp_path / "dem.tif", RAMP * 0), tmp_path / "out")
    assert_array_equal(read(tmp_path / "out" / "slope.tif"), 0)


def test_it_adds_to_a_folder_and_replaces_only_when_told(tmp_path):
    dem = write(tmp_path / "elevation.tif", RAMP)
    before = dem.read_bytes()
    (tmp_path / "slope.tif").write_bytes(b"mine")
    assert "--overwrite" in terrain(dem, tmp_path, "--no-flow", status=2)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["elevation.tif", "slope.tif"]
    assert (tmp_path / "slope.tif").read_bytes() == b"mine"
    terrain(dem, tmp_path, "--no-flow --overwrite")
    assert len(list(tmp_path.iterdir())) == 10
    assert read(tmp_path / "slope.tif").min() > 2
    assert dem.read_bytes() == before


def test_a_dem_in_the_folder_stays_when_it_is_read_through_a_virtual_raster(tmp_path):
    (tmp_path / "out").mkdir()
    rasterio.shutil.copy(write(tmp_path / "out/elevation.tif", RAMP), tmp_path / "dem.vrt", driver="VRT")
    assert "stays as it is" in terrain(tmp_path / "dem.vrt", tmp_path / "out", "--only slope --only elevation")


def test_the_dem_is_never_replaced(tmp_path):
    dem = write(tmp_path / "slope.tif", RAMP)
    assert "is an input" in terrain(dem, tmp_path, "--only slope --overwrite", status=2)
    assert_array_equal(read(dem), RAMP)


def test_flow_over_too_many_cells_is_refused(tmp_path):
    dem = write(tmp_path / "dem.tif", RAMP)
    assert "--no-flow" in terrain(dem, tmp_path / "out", "--resolution 0.05", status=1)
    assert not (tmp_path / "out").exists()


def test_degrees_without_a_crs_are_not_taken_for_metres(tmp_path):
    dem = write(tmp_path / "dem.tif", RAMP, Affine(0.001, 0, 10, 0, -0.001, 50), crs=None)
    assert "longitude and latitude" in terrain(dem, tmp_path / "out")
    # At 50° north, a thousandth of a degree of longitude is 71.7 m.
    assert_allclose(read(tmp_path / "out" / "slope.tif"), np.degrees(np.arctan(1 / 71.7)), rtol=1e-3)


def test_one_band_of_several(tmp_path):
    dem = write(tmp_path / "dem.tif", np.stack([RAMP, 25 * RAMP]))
    assert "dem_1 and dem_2" in terrain(dem, tmp_path / "out", status=2)
    terrain(dem, tmp_path / "out", "--only slope --band dem_2")
    assert_allclose(read(tmp_path / "out" / "slope.tif"), 45, rtol=1e-6)
