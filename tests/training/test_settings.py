"""Settings, the file that holds them, and their way through the command line."""

import json
import re
import subprocess
import sys
from pathlib import Path

import geopandas
import numpy as np
import pytest
from click.testing import CliRunner

from soilnet.cli.main import main
from soilnet.core.errors import UsageError
from soilnet.core.options import RunOptions
from soilnet.model.file import load_model
from soilnet.training.config import read_config, write_config
from soilnet.training.settings import NAMES, Settings

ROOT = Path(__file__).parents[2]
COVARIATES, SAMPLES = ROOT / "data" / "covariates", ROOT / "data" / "samples.gpkg"


def soilnet(command, output, *options, samples=SAMPLES):
    return CliRunner().invoke(main, list(map(str, [command, COVARIATES, samples, "-o", output, *options])))


def report_of(folder):
    return json.loads((folder / "report.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    ("keywords", "reason"),
    [
        ({"traner": "adam"}, "no setting 'traner'. Did you mean trainer?"),
        ({"trainer": "sgd"}, '"adam" or "backprop"'),
        ({"seed": 1.5}, "a whole number from 0 up, not 1.5"),
        ({"epochs": True}, "a whole number"),
        ({"noise": float("nan")}, "a number from 0 to 10"),
        ({"shaping": "yes"}, "true or false"),
        ({"rate": [0.1, 0.2, 0.3]}, "a list of two"),
        *(({"hidden": shape}, "is no shape") for shape in ("", "12,0", "-3", "6:sine", "1e9")),
        *(({"hidden": shape}, "too large") for shape in (5000, (4, 4, 4))),
        ({"activation": "step", "trainer": "quickprop"}, "no gradient"),
        ({"hidden": "3+3:step", "protocol": "zhu"}, "no gradient"),
        ({"hidden": 8, "search": "grow"}, "--search chooses"),
        ({"momentum": 0.5}, "adam has no momentum"),
        ({"trainer": "quickprop", "batch": 1}, "quickprop has no batch"),
        ({"trainer": "backprop", "layer_rates": [1, 1, 1]}, "here 2"),
        ({"stop": "error"}, "small_error"),
        ({"monitor": 0}, "no samples are left"),
        ({"targets": [0.1, 0.9]}, "sigmoid outputs"),
        ({"by": "rock", "balance": True}, "domains"),
    ],
    ids=str,
)
def test_what_cannot_work_is_refused_with_the_reason(keywords, reason):
    with pytest.raises(UsageError, match=re.escape(reason)):
        Settings(**keywords)


def test_any_classical_setting_leaves_location_out_unless_asked():
    assert Settings(by="rock", stability=2, trainer=None).recipe is None and Settings().spatial
    assert not Settings(activation="tanh").spatial and Settings(hidden=0, spatial=True).spatial


def test_a_protocol_yields_to_what_is_given_with_it():
    fixed = Settings(protocol="zhu", hidden=np.int64(7), restarts=9)
    assert (fixed.recipe.search, fixed.recipe.restarts, fixed.recipe.anneal) == (None, 9, True)
    assert Settings(**fixed.flat()) == fixed


@pytest.mark.parametrize(
    "keywords",
    [
        {},
        {"spatial": False, "by": 'a "layer"\n'},
        {"hidden": 12},
        {"search": "sweep", "sizes": [0, 3], "spatial": True},
        {"protocol": "zhu", "hidden": (12, 4), "restarts": 1, "anneal": False, "targets": (0.1, 0.9)},
    ],
    ids=str,
)
def test_written_settings_are_read_back_the_same(tmp_path, keywords):
    write_config(tmp_path / "settings.toml", Settings(**keywords).flat(), RunOptions())
    assert Settings(**read_config(tmp_path / "settings.toml")) == Settings(**keywords)


def test_a_default_runs_file_can_be_given_with_a_protocol(tmp_path):
    write_config(tmp_path / "settings.toml", Settings(seed=2).flat(), RunOptions())
    assert Settings(**read_config(tmp_path / "settings.toml"), protocol="zhu") == Settings(seed=2, protocol="zhu")


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("trainer = adam", "is not TOML"),
        ("overwrite = true", "no setting 'overwrite'"),
        ("[classical]\nhidden = 3", "no setting 'classical'"),
        ('exclude = "slope"', "a list, each text"),
        ('mask = "nowhere.gpkg"', "no such file"),
        ('activation = "step"\ntrainer = "adam"', "no gradient"),
        ('validation = "group"', "--group"),
        ('target = "ph"\nerror = "cross-entropy"', "is for soil types"),
        ('target = "soil_type"\nby = "slope"', "categorical layer"),
    ],
)
def test_a_faulty_file_stops_the_run_and_leaves_nothing(tmp_path, text, reason):
    (tmp_path / "mine.toml").write_text(text)
    result = soilnet("map", tmp_path / "out", "--config", tmp_path / "mine.toml")
    assert result.exit_code == 2 and reason in result.output and not (tmp_path / "out").exists()


def test_a_file_from_notepad_is_read_and_names_files_from_its_own_folder(tmp_path):
    (tmp_path / "légende.csv").touch()
    (tmp_path / "mine.toml").write_text('legend = "légende.csv"\r\ncompare-forest = true', encoding="utf-8-sig")
    assert read_config(tmp_path / "mine.toml") == {"legend": tmp_path / "légende.csv", "compare_forest": True}


def test_a_results_settings_repeat_it_whatever_the_workers_and_the_order_of_rows(tmp_path):
    (tmp_path / "mine.toml").write_text(
        'epochs = 5\nseed = 1\nsizes = [2, 6]\nanneal = false\nfolds = 2\nexclude = ["ndvi"]'
    )
    first, second, shuffled = tmp_path / "first", tmp_path / "second", tmp_path / "shuffled.gpkg"
    options = ["--target", "soil_type", "--protocol", "zhu", "--seed", 4, "--by", "geology", "--stability", 1]
    assert soilnet("map", first, *options, "--config", tmp_path / "mine.toml", "--workers", 2).exit_code == 0
    geopandas.read_file(SAMPLES).sample(frac=1, random_state=0).to_file(shuffled)
    assert soilnet("map", second, "--config", first / "settings.toml", "--workers", 1, samples=shuffled).exit_code == 0
    for name in ("model.soilnet", "soil_map.tif", "settings.toml"):
        assert (first / name).read_bytes() == (second / name).read_bytes()

    report, model = report_of(first), load_model(first)
    assert [report["settings"][name] for name in ("seed", "epochs", "anneal", "restarts")] == [4, 5, False, 3]
    assert report["model"]["search"]["sizes"] == [2, 6] and len(model.predictor.networks) > 1
    assert model.samples is None and not model.spatial
    page = (first / "report.html").read_text(encoding="utf-8")
    assert all(words in page for words in ("Held-out accuracy by size", "Learning curves", "Domains", "Stability"))


def test_an_option_displaces_its_rival_in_the_file(tmp_path):
    (tmp_path / "mine.toml").write_text('target = "ph"\nprotocol = "zhu"\nsearch = "genetic"\nepochs = 5\nfolds = 2')
    assert soilnet("train", tmp_path / "out", "--config", tmp_path / "mine.toml", "--hidden", "5,2").exit_code == 0
    assert report_of(tmp_path / "out")["model"]["hidden_units"] == 7


def test_help_fits_two_screens_and_needs_no_numpy():
    code = "import sys; from soilnet.cli.main import main; main(['map', '-h'], standalone_mode=False); "
    code += "assert 'numpy' not in sys.modules"
    assert len(subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.splitlines()) <= 80


def test_the_manual_describes_every_setting():
    manual = (ROOT / "docs" / "classical.md").read_text(encoding="utf-8")
    assert [name for name in NAMES - {"recipe"} if f"`{name}`" not in manual] == []
