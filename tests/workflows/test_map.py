"""`map`, `train`, `predict` and `demo` as a user calls them."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import rasterio
from click.testing import CliRunner
from local_cluster import local_cluster

from soilnet.cli.main import main
from soilnet.mapping.tile import Mapper
from soilnet.simulation import SimulationSettings, write_survey

ROOT = Path(__file__).parents[2]
UNCERTAINTY = "ignorance", "exaggeration", "confusion", "second_choice", "set_size", "dissimilarity", "applicability"


def soilnet(*arguments, status=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def rasters(folder):
    found = {}
    for path in folder.rglob("*.tif"):
        with rasterio.open(path) as raster:
            found[path.relative_to(folder).as_posix()] = raster.read(1)
    assert found
    return found


def report(folder):
    return json.loads((folder / "report.json").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def survey(tmp_path_factory):
    folder = tmp_path_factory.mktemp("survey")
    write_survey(folder, SimulationSettings(size=300, layers=5, classes=4, samples=120))
    return folder


@pytest.fixture(scope="module")
def result(survey):
    soilnet("map", survey / "covariates", survey / "samples.gpkg", "-o", survey / "result")
    return survey / "result"


def test_the_result_holds_a_map_that_is_as_right_as_it_says(survey, result):
    found, legend = rasters(result), pd.read_csv(result / "legend.csv")
    assert set(found) == {"soil_map.tif", *legend["activation"], *(f"uncertainty/{name}.tif" for name in UNCERTAINTY)}
    names = pd.read_csv(survey / "true_legend.csv", index_col="code")["label"]
    with rasterio.open(survey / "true_map.tif") as truth:
        true_labels = names[truth.read(1).ravel()].to_numpy()
    right = np.mean(legend.set_index("code")["label"][found["soil_map.tif"].ravel()].to_numpy() == true_labels)
    low, high = report(result)["validation"]["overall_accuracy_interval"]
    assert right > 0.6 and low < right < high


def test_the_rasters_depend_on_neither_tiles_nor_workers_nor_the_order_of_rows(survey, result, tmp_path):
    gpd.read_file(survey / "samples.gpkg").sample(frac=1, random_state=0).to_file(tmp_path / "shuffled.gpkg")
    soilnet(
        "map",
        survey / "covariates",
        tmp_path / "shuffled.gpkg",
        "-o",
        tmp_path / "out",
        "--tile-size",
        77,
        "--workers",
        1,
    )
    np.testing.assert_equal(rasters(tmp_path / "out"), rasters(result))


def test_train_then_predict_equals_map(survey, result, tmp_path):
    told = soilnet("train", survey / "covariates", survey / "samples.gpkg", "-o", tmp_path / "model", "--workers", 3)
    assert "holds the samples’ locations" in told.stderr
    assert (tmp_path / "model/model.soilnet").read_bytes() == (result / "model.soilnet").read_bytes()
    assert not list(tmp_path.rglob("*.tif"))
    told = soilnet("predict", tmp_path / "model/model.soilnet", survey / "covariates", "-o", tmp_path / "out")
    np.testing.assert_equal(rasters(tmp_path / "out"), rasters(result))
    outside = np.mean(rasters(result)["uncertainty/applicability.tif"] == 0)
    assert f"{outside:.0%} of the area is unlike any training sample" in told.stdout
    assert "units" not in told.stderr


def test_predict_names_a_layer_in_other_units(survey, result, tmp_path):
    shutil.copytree(survey / "covariates", tmp_path / "feet")
    with rasterio.open(tmp_path / "feet/elevation.tif", "r+") as elevation:
        elevation.write(elevation.read() / 0.3048)
    told = soilnet("predict", result, tmp_path / "feet", "-o", tmp_path / "out")
    assert "the values of elevation lie far beyond" in told.stderr


@pytest.mark.parametrize(("options", "same"), [([], True), (["--seed", 1], False)])
def test_the_seed_changes_the_map_and_the_validation_scheme_does_not(survey, result, tmp_path, options, same):
    soilnet(
        "map", survey / "covariates", survey / "samples.gpkg", "-o", tmp_path / "out", "--validation", "split", *options
    )
    assert np.array_equal(rasters(tmp_path / "out")["soil_map.tif"], rasters(result)["soil_map.tif"]) == same


def test_a_property_gets_its_interval_and_a_forest_to_compare_with(survey, tmp_path):
    options = "--target", "ph", "--compare-forest", "--validation", "split"
    soilnet("map", survey / "covariates", survey / "samples.gpkg", "-o", tmp_path / "out", *options)
    found, validation = rasters(tmp_path / "out"), report(tmp_path / "out")["validation"]
    with rasterio.open(survey / "true_ph.tif") as raster:
        truth = raster.read(1)
    assert np.sqrt(np.mean((found["prediction.tif"] - truth) ** 2)) < 0.7 * truth.std()
    assert 0.85 < np.mean((found["lower.tif"] <= truth) & (truth <= found["upper.tif"])) < 0.99
    assert validation["forest"]["rmse"] < validation["guess"]["rmse"]


def test_the_forest_is_quiet_about_many_types_with_few_samples(survey, tmp_path, recwarn):
    samples = gpd.read_file(survey / "samples.gpkg").head(40)
    samples.assign(soil_type=[f"type {at // 2}" for at in range(40)]).to_file(tmp_path / "few.gpkg")
    options = "--compare-forest", "--no-spatial", "--validation", "split"
    soilnet("train", survey / "covariates", tmp_path / "few.gpkg", "-o", tmp_path / "out", *options)
    assert report(tmp_path / "out")["validation"]["forest"]["overall_accuracy"] < 0.5  # the labels are arbitrary
    assert not [each for each in recwarn if "unique classes" in str(each.message)]


def test_a_stopped_prediction_resumes_unless_its_model_has_changed(survey, result, tmp_path, monkeypatch):
    model, scored, score = tmp_path / "model.soilnet", [], Mapper.map
    model.write_bytes((result / "model.soilnet").read_bytes())
    command = "predict", model, survey / "covariates", "--tile-size", 256, "--workers", 1, "-o"

    def stop_at_the_third(self, tile, window):
        scored.append(window)
        if len(scored) % 3 == 0 and len(scored) < 7:
            raise KeyboardInterrupt
        return score(self, tile, window)

    monkeypatch.setattr(Mapper, "map", stop_at_the_third)
    for name in ("out", "other"):
        CliRunner().invoke(main, list(map(str, [*command, tmp_path / name])))
        assert not (tmp_path / name).exists()
    soilnet(*command, tmp_path / "out", "--resume")
    assert len(scored) == 3 + 3 + 2
    np.testing.assert_equal(rasters(tmp_path / "out"), rasters(result))
    model.write_bytes(model.read_bytes() + b" ")
    assert "changed" in soilnet(*command, tmp_path / "other", "--resume", status=1).stderr


@pytest.mark.slow
def test_a_cluster_gives_the_same_result_though_a_worker_is_killed(survey, result, tmp_path):
    from soilnet.core.journal import Journal
    from soilnet.core.options import RunOptions
    from soilnet.workflows.predict import predict_soils

    with local_cluster() as (address, workers):
        journal = Journal(on_progress=lambda stage, done, total: done == 1 and workers[0].kill())
        predict_soils(
            result,
            survey / "covariates",
            tmp_path / "out",
            run=RunOptions(scheduler=address, tile_size=64),
            journal=journal,
        )
        assert workers[0].poll() is not None
    np.testing.assert_equal(rasters(tmp_path / "out"), rasters(result))


@pytest.mark.parametrize(
    ("options", "status", "words"),
    [
        (["--validation", "group"], 2, "needs --group"),
        (["--target", "ph", "--balance"], 2, "--balance is for soil types"),
        (["--target", "nothing"], 2, "soil_type"),
    ],
)
def test_a_bad_call_gets_one_message_and_leaves_nothing(survey, tmp_path, options, status, words):
    told = soilnet(
        "map", survey / "covariates", survey / "samples.gpkg", "-o", tmp_path / "out", *options, status=status
    )
    assert words in told.stderr
    assert not list(tmp_path.iterdir())


def test_help_imports_nothing_heavy():
    code = "import sys; from soilnet.cli.main import main; main(['--help'], standalone_mode=False)"
    code += "; assert 'numpy' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_demo_runs_when_installed_outside_the_checkout(tmp_path, source):
    def call(*command):
        return subprocess.run(list(map(str, command)), cwd=tmp_path, check=True, capture_output=True, text=True)

    package = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        call(sys.executable, "-m", "build", "--outdir", tmp_path, ROOT)
        package = next(tmp_path.glob("*.whl"))
    call(sys.executable, "-m", "venv", "environment")
    scripts = tmp_path / "environment" / ("Scripts" if sys.platform == "win32" else "bin")
    call(scripts / "python", "-m", "pip", "install", "--no-compile", package)
    first, second = call(scripts / "soilnet", "demo"), call(scripts / "soilnet", "demo", "again")
    assert "Compiling" in first.stderr and "Compiling" not in second.stderr
    assert report(tmp_path / "soilnet-demo/soilmap")["validation"]["overall_accuracy"] > 0.65


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "options", "used"),
    [
        ("ebergoetzen", [], 2554),
        ("edgeroi", ["--target", "TAXGAUC"], 340),
        ("cookfarm", ["--target", "TAXSUSDA"], 181),
        ("hunter_terrons", ["--target", "terron"], 1000),
        ("meuse", [], 150),
    ],
)
def test_real_surveys_are_mapped_better_than_by_guessing(surveys, tmp_path, name, options, used):
    soilnet("map", surveys / name / "covariates", surveys / name / "samples.gpkg", "-o", tmp_path / "out", *options)
    found = report(tmp_path / "out")
    assert found["samples"]["used"] == used
    assert found["validation"]["brier"] < found["validation"]["guess"]["brier"]
    assert (tmp_path / "out/report.html").stat().st_size < 5e6
