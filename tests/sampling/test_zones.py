import numpy as np
import pandas as pd
import pytest
import rasterio
from click.testing import CliRunner
from files import SHAPE, noise, patches, write_raster
from headless_qgis import ask_qgis
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from soilnet.cli.main import main
from soilnet.core.colours import oklab
from soilnet.sampling.kohonen import lattice, organise, winners
from soilnet.sampling.zones import similar_colours

KINDS = patches([0, 1, 2])


def zones(source, output, *options, status=0):
    result = CliRunner().invoke(main, ["zones", str(source), "-o", str(output), *options], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def codes(folder):
    with rasterio.open(folder / "zones.tif") as raster:
        return raster.read(1)


@pytest.fixture(scope="module")
def landscape(tmp_path_factory):
    """Three kinds of land, in layers of very different units, with a gap."""
    folder = tmp_path_factory.mktemp("landscape")
    height = np.choose(KINDS, [100, 500, 900]).astype("float32") + noise(1)
    height[:4, :6] = np.nan
    write_raster(folder / "height.tif", height)
    write_raster(folder / "wetness.tif", (np.choose(KINDS, [600, 0, 300]).astype("float32") + noise(2)) / 1e5)
    return folder


def test_planted_kinds_of_land_are_found_named_and_measured(landscape, tmp_path):
    zones(landscape, tmp_path / "out", "-n", "3")
    found, table = codes(tmp_path / "out"), pd.read_csv(tmp_path / "out/zones.csv").set_index("code")
    assert_array_equal(np.argwhere(found == 0), np.argwhere(np.ones((4, 6))))
    assert adjusted_rand_score(found[found > 0], KINDS[found > 0]) == 1
    assert_allclose(table.hectares, np.bincount(found.ravel())[1:] / 100, rtol=1e-3)
    lowland = table.loc[found[KINDS == 0].max()]
    assert "low height" in lowland.label
    assert "high wetness" in lowland.label
    assert lowland.typical_height == pytest.approx(200, abs=3)


def test_tiles_and_workers_change_nothing(landscape, tmp_path):
    zones(landscape, tmp_path / "one", "-n", "7", "--workers", "1")
    zones(landscape, tmp_path / "many", "-n", "7", "--tile-size", "16", "--workers", "3")
    assert_array_equal(codes(tmp_path / "one"), codes(tmp_path / "many"))
    assert set(codes(tmp_path / "one").flat) == set(range(8))


def test_qgis_shows_the_zones_by_name(landscape, tmp_path):
    zones(landscape, tmp_path / "out", "-n", "3")
    legend = pd.read_csv(tmp_path / "out/legend.csv")
    [layer] = ask_qgis(open=[tmp_path / "out/zones.qgz"])["layers"]
    assert layer["legend"] == dict(zip(legend.label, legend.colour, strict=True))


def test_more_zones_than_the_land_or_a_byte_can_hold_are_refused(tmp_path):
    source = write_raster(tmp_path / "geology.tif", patches([1, 5, 9], SHAPE).astype("uint8"))
    assert "only 3 kinds of cell" in zones(source, tmp_path / "out", "-n", "4", status=1)
    assert "from 2 to 250" in zones(source, tmp_path / "out", "-n", "251", status=2)
    assert not (tmp_path / "out").exists()


def test_the_map_is_ordered_and_as_tight_as_k_means():
    cells = np.random.default_rng(0).uniform(-1, 1, (3000, 3)) * [2, 1.6, 0.2]
    units = organise(cells, 16, seed=0)
    assert spearmanr(pdist(units), pdist(lattice(16))).statistic > 0.85
    spread = np.square(cells - units[winners(cells, units)]).sum()
    assert spread < 1.05 * KMeans(16, n_init=3, random_state=0).fit(cells).inertia_


@pytest.mark.parametrize("count", [6, 250])
def test_similar_zones_have_similar_colours_and_none_the_same(count):
    units = np.random.default_rng(0).normal(size=(count, 5)) * [3, 2, 1, 0.3, 0.3]
    colours = similar_colours(units)
    assert len(set(colours)) == count
    seen = oklab(np.array([list(bytes.fromhex(colour[1:])) for colour in colours]))
    assert spearmanr(pdist(units), pdist(seen)).statistic > 0.8
