"""What awkward inputs become in a finished map."""

import numpy as np
import pandas as pd
import pytest
import rasterio
from click.testing import CliRunner
from files import SHAPE, noise, patches, pits, write_raster
from numpy.testing import assert_array_equal

from soilnet.cli.main import main

pytestmark = pytest.mark.slow

ROCK = patches([0, 1, 2, 3])
CELLS = np.divmod(np.arange(150) * 61 % 2000, SHAPE[1])


def run(*arguments):
    done = CliRunner().invoke(main, list(map(str, arguments)))
    assert done.exit_code == 0, done.output
    return done.output


def mapped(folder, layers, samples):
    for name, values in layers.items():
        write_raster(folder / f"covariates/{name}.tif", values)
    samples.to_file(folder / "pits.gpkg")
    return run("map", folder / "covariates", folder / "pits.gpkg", "-o", folder / "map")


def raster(path):
    with rasterio.open(path) as file:
        return file.read(1, masked=True).astype(float).filled(np.nan)


def test_renumbering_categories_in_order_changes_nothing_and_an_unsampled_one_is_marked(tmp_path):
    samples = pits(150, soil=np.array([0, 255, 70000, 0])[ROCK[CELLS]])[ROCK[CELLS] < 3]
    for name, codes in (("a", np.uint8([1, 2, 3, 4])), ("b", np.float32([1, 5, 1400, 1500]))):
        mapped(tmp_path / name, {"rock": codes[ROCK], "height": noise()}, samples)
    for path in ("soil_map.tif", "activations/255.tif"):
        assert_array_equal(raster(tmp_path / "a/map" / path), raster(tmp_path / "b/map" / path))
    soils = raster(tmp_path / "a/map/soil_map.tif")
    assert (soils == np.array([0, 255, 70000, 0])[ROCK])[ROCK < 3].mean() > 0.98
    assert np.isfinite(soils).all()
    assert (raster(tmp_path / "a/map/uncertainty/applicability.tif")[ROCK == 3] == 0).all()


def test_awkward_labels_and_a_class_of_one_sample_reach_the_legend(tmp_path):
    labels = np.array(["CaB", "CAB", "CON", "<b>/Rędzina"], object)[ROCK[CELLS]]
    labels[0] = "=1+1"
    mapped(tmp_path, {"rock": ROCK.astype("uint8"), "height": noise()}, pits(150, soil=labels))
    legend = pd.read_csv(tmp_path / "map/legend.csv")
    assert set(legend["label"].str.lstrip("'")) == set(labels)
    assert len({(tmp_path / "map" / path).resolve(strict=True).name.lower() for path in legend["activation"]}) == 5
    assert "<b>/" not in (tmp_path / "map/report.html").read_text(encoding="utf-8")


def test_north_is_one_direction_to_the_network(tmp_path):
    aspect = np.random.default_rng(0).uniform(0, 360, SHAPE).astype("float32")
    mapped(tmp_path, {"aspect": aspect}, pits(150, soil=np.where(aspect[CELLS] < 180, "East", "West")))
    write_raster(tmp_path / "north/aspect.tif", np.resize(np.float32([359.99, 0.01, 90, 270]), SHAPE))
    run("predict", tmp_path / "map/model.soilnet", tmp_path / "north", "-o", tmp_path / "again")
    before, after, east, west = np.median(raster(tmp_path / "again/activations/East.tif").reshape(-1, 4), axis=0)
    assert abs(before - after) < 10
    assert east - west > 80


def test_a_layer_in_other_units_is_outside_applicability(tmp_path):
    mapped(tmp_path, {"height": noise()}, pits(150, soil=np.where(noise()[CELLS] < 100, "Low", "High")))
    write_raster(tmp_path / "feet/height.tif", noise() * 3.28)
    said = run("predict", tmp_path / "map/model.soilnet", tmp_path / "feet", "-o", tmp_path / "again")
    assert (raster(tmp_path / "again/uncertainty/applicability.tif") == 0).all()
    assert "100%" in said
