import geopandas
import numpy as np
import pytest
import rasterio
import shapely
from click.testing import CliRunner
from files import CRS, NORTH, WEST, noise, patches, write_raster
from headless_qgis import ask_qgis
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist, pdist

from soilnet.cli.main import main
from soilnet.sampling.infill import close_gaps
from soilnet.simulation import SimulationSettings, write_survey


def soilnet(*arguments, status=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def suggest(source, folder, count, *options):
    soilnet("suggest", source, "-n", count, "-o", folder / "sites.gpkg", "--overwrite", *options)
    return geopandas.read_file(folder / "sites.gpkg", layer="sites")


def xy(points):
    return points.get_coordinates().to_numpy()


@pytest.fixture(scope="module")
def survey(tmp_path_factory):
    """Only the western half has been dug."""
    folder = tmp_path_factory.mktemp("survey")
    simulation = write_survey(folder, SimulationSettings(size=60, layers=4, classes=4, samples=240))
    pits = simulation.samples
    pits[pits.geometry.x < pits.geometry.x.mean()].to_file(folder / "west.gpkg")
    return folder


def test_a_first_survey_fills_the_strata_and_keeps_the_shares_of_categories(survey, tmp_path):
    sites = suggest(survey / "covariates", tmp_path, 40)
    for path in (survey / "covariates").glob("*.tif"):
        with rasterio.open(path) as raster:
            cells, at_sites = raster.read(1).ravel(), np.ravel(list(raster.sample(xy(sites))))
        assert_array_equal(sites[path.stem], at_sites)
        if path.stem == "geology":
            assert_allclose(np.bincount(at_sites, minlength=51), np.bincount(cells, minlength=51) / 90, atol=1)
        else:  # random sites would fill 25 of the 40
            assert len(set(np.searchsorted(np.sort(cells), at_sites) // 90)) >= 36
    assert_allclose(sites[["longitude", "latitude"]], xy(sites.to_crs(4326)), atol=1e-6)
    assert "very high slope" in " ".join(sites.nlargest(3, "slope").reason)
    assert sites.equals(suggest(survey / "covariates", tmp_path, 40))
    assert not sites.equals(suggest(survey / "covariates", tmp_path, 40, "--seed", 1))


def test_sites_keep_to_the_mask_and_off_gaps_and_no_cell_is_dug_twice(tmp_path):
    values = noise()
    values[:2] = np.nan
    source = write_raster(tmp_path / "in/height.tif", values)
    field = shapely.box(WEST + 100, NORTH - 60, WEST + 150, NORTH)
    geopandas.GeoSeries([field], crs=CRS).to_crs(4326).to_file(tmp_path / "field.gpkg")
    sites = suggest(source, tmp_path, 20, "--mask", tmp_path / "field.gpkg")
    assert sites.within(field).all()
    assert_array_equal(np.sort(sites.height), np.sort(values[2:6, 10:15], axis=None))
    call = "suggest", source, "-n", 21, "--mask", tmp_path / "field.gpkg", "-o", tmp_path / "more.gpkg"
    assert "Only 20 cells" in soilnet(*call, status=1)


def test_layers_may_have_the_names_of_the_tables_own_columns(tmp_path):
    write_raster(tmp_path / "in/FID.tif", noise(), crs=None)
    write_raster(tmp_path / "in/site.tif", patches([1, 5, 9]).astype("uint8"), crs=None)
    sites = suggest(tmp_path / "in", tmp_path, 5)
    assert list(sites.columns) == ["site", "reason", "FID_2", "site_2", "geometry"]
    assert list(sites.site) == [1, 2, 3, 4, 5]


def test_a_file_is_replaced_only_when_told_and_never_an_input(survey, tmp_path):
    mine, call = tmp_path / "mine.gpkg", ("suggest", survey / "covariates", "-n", 5, "-o")
    geopandas.GeoSeries([shapely.box(4.3e6, 3e6, 4.4e6, 3.1e6)], crs=3035).to_file(mine)
    before = mine.read_bytes()
    assert "--overwrite" in soilnet(*call, mine, status=2)
    assert "is an input" in soilnet(*call, mine, "--mask", mine, "--overwrite", status=2)
    assert "sites.gpkg" in soilnet(*call, tmp_path / "sites.shp", status=2)
    assert mine.read_bytes() == before
    assert list(tmp_path.iterdir()) == [mine]


def test_qgis_draws_the_sites(survey, tmp_path):
    suggest(survey / "covariates", tmp_path, 9)
    [layer] = ask_qgis(open=[tmp_path / "sites.gpkg"])["layers"]
    assert (layer["crs"], sum(layer["legend"].values())) == ("EPSG:3035", 9)


@pytest.mark.parametrize(("target", "words"), [("soil_type", r"ol \(\d+%\) or "), ("ph", r"ph from [\d.]+ to ")])
def test_further_sites_go_to_the_undug_half_spread_out_with_reasons(survey, tmp_path, target, words):
    soilnet("train", survey / "covariates", survey / "west.gpkg", "--target", target, "-o", tmp_path / "map")
    sites = suggest(survey / "covariates", tmp_path, 12, "--result", tmp_path / "map")
    pits = geopandas.read_file(survey / "west.gpkg")
    assert (sites.geometry.x > pits.geometry.x.max()).sum() >= 10
    assert pdist(xy(sites)).min() > 100
    assert sites.reason.str.contains(words).all()
    stated = sites.reason.str.extract(r"(\d+) m from the nearest sample")[0].astype(float)
    assert_allclose(stated, cdist(xy(sites), xy(pits)).min(axis=1), atol=18)
    assert sites[:5].equals(suggest(survey / "covariates", tmp_path, 5, "--result", tmp_path / "map"))


def test_a_model_that_keeps_no_places_still_spreads_the_sites(survey, tmp_path):
    soilnet("train", survey / "covariates", survey / "west.gpkg", "--no-spatial", "-o", tmp_path / "map")
    sites = suggest(survey / "covariates", tmp_path, 12, "--result", tmp_path / "map")
    assert pdist(xy(sites)).min() > 100
    assert not sites.reason.str.contains("nearest").any()


def test_of_two_equal_gaps_the_doubtful_one_is_closed_first():
    cells = np.random.default_rng(0).normal(0, 0.1, (200, 2)) + np.repeat([[-1, 0], [1, 0]], 100, axis=0)
    distances = np.linalg.norm(cells, axis=1)
    for doubts, order in (([2, 1], [0, 1]), ([1, 2], [1, 0])):
        assert list(close_gaps(cells, distances**2, np.repeat(doubts, 100), distances, 2) // 100) == order


@given(st.integers(0, 999), st.integers(1, 120))
def test_each_site_is_the_best_of_all_cells_and_none_is_taken_twice(seed, size):
    random = np.random.default_rng(seed)
    cells, weights = random.normal(size=(size, 4)), random.random(size)
    apart, on_ground = cdist(cells, cells, "sqeuclidean"), cdist(cells[:, 2:], cells[:, 2:], "sqeuclidean")
    gaps, room = apart[0], on_ground[0]  # the first cell has been dug
    sites = close_gaps(cells, gaps, weights, np.sqrt(room), size)
    assert sorted(sites) == list(range(size))
    for site in sites[: size // 3]:
        scores = np.minimum(room / room.mean(), 1) * (np.maximum(gaps - apart, 0) @ weights)
        assert scores[site] == pytest.approx(scores.max(), rel=1e-3)
        gaps, room = np.minimum(gaps, apart[site]), np.minimum(room, on_ground[site])
