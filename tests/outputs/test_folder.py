import os
from pathlib import Path

import pytest
from made_up_rasters import contents

from soilnet.core.errors import DataError, UsageError
from soilnet.core.options import RunOptions
from soilnet.outputs.folder import MANIFEST, added_files, fingerprint, result_folder

FIRST = {"soil_map.tif": b"1", "model.soilnet": b"m", "legend.csv": b"l", "activations/Podzol.tif": b"p"}
SECOND = {"prediction.tif": b"2", "report.html": b"r"}


def put(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def publish(destination, files, inputs=(), **options):
    with result_folder(destination, RunOptions(**options), inputs) as staging:
        put(staging, files)


def refused_at_once(message, destination, inputs=(), **options):
    with pytest.raises(UsageError, match=message), result_folder(destination, RunOptions(**options), inputs):
        pytest.fail("the work began")


def visible(folder):
    return {name: content for name, content in contents(folder).items() if name != MANIFEST}


def test_a_read_only_folder_is_refused_before_the_work(tmp_path, monkeypatch):
    (tmp_path / "out").mkdir()
    monkeypatch.setattr(os, "access", lambda path, mode: Path(path).name != "out")  # no mode stops the superuser
    with pytest.raises(DataError, match="out is read-only"), result_folder(tmp_path / "out", RunOptions(), []):
        pytest.fail("the work began")
    assert [path.name for path in tmp_path.rglob("*")] == ["out"]


def test_a_result_appears_only_when_whole(tmp_path):
    with result_folder(tmp_path / "new folder/карта", RunOptions(), []) as staging:
        put(staging, FIRST)
        assert not (tmp_path / "new folder/карта").exists()
    assert visible(tmp_path / "new folder/карта") == FIRST
    assert [path.name for path in (tmp_path / "new folder").iterdir()] == ["карта"]


def test_an_earlier_result_needs_overwrite(tmp_path):
    publish(tmp_path / "map", FIRST)
    refused_at_once("--overwrite", tmp_path / "map")
    assert visible(tmp_path / "map") == FIRST


@pytest.mark.parametrize("own", [{}, {"notes.txt": b"n"}, {"activations/mine.tif": b"x", "photos/pit.jpg": b"j"}])
def test_overwrite_removes_all_of_the_earlier_run_and_nothing_else(tmp_path, own):
    folder = tmp_path / "map"
    publish(folder, FIRST)
    with result_folder(folder / "assessments/2020", RunOptions(), []) as staging:
        put(staging, {"assessment.html": b"of the first map"})
    put(folder, own | {"activations/Podzol.tif.aux.xml": b"statistics that QGIS left"})
    publish(folder, SECOND, overwrite=True)
    assert visible(folder) == SECOND | own
    assert all(any(path.iterdir()) for path in folder.rglob("*") if path.is_dir())


def test_the_current_folder_can_be_the_result(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    publish(Path(), FIRST)
    publish(Path(), SECOND, overwrite=True)
    assert visible(Path()) == SECOND


def test_a_mounted_disk_can_be_the_result(tmp_path, monkeypatch):
    monkeypatch.setattr(os.path, "ismount", lambda path: path == tmp_path)
    publish(tmp_path, FIRST)
    with result_folder(tmp_path, RunOptions(overwrite=True), []) as staging:
        assert staging.is_relative_to(tmp_path)
        put(staging, SECOND)
    assert visible(tmp_path) == SECOND


@pytest.mark.parametrize("name", ["report.html", "soil_map.qml"])
def test_a_users_file_of_a_results_name_is_never_replaced(tmp_path, name):
    put(tmp_path, {name: b"mine"})
    refused_at_once(name, tmp_path, overwrite=True)
    assert contents(tmp_path) == {name: b"mine"}


def test_nor_is_one_whose_name_could_not_be_foreseen(tmp_path):
    put(tmp_path, {"activations/Podzol.tif": b"mine"})
    with pytest.raises(UsageError, match="Podzol"):
        publish(tmp_path, FIRST, overwrite=True)
    assert contents(tmp_path) == {"activations/Podzol.tif": b"mine"}


def test_the_covariate_folder_is_refused_and_a_folder_inside_it_is_not(tmp_path):
    put(tmp_path, {"dem.tif": b"d"})
    refused_at_once("folder of inputs", tmp_path, [tmp_path, tmp_path / "dem.tif"], overwrite=True)
    publish(tmp_path / "map", FIRST, [tmp_path, tmp_path / "dem.tif"])
    assert visible(tmp_path / "map") == FIRST


@pytest.mark.parametrize("copy", [{}, {"model.soilnet": b"m"}])
def test_the_earlier_results_model_stays_when_it_is_the_input(tmp_path, copy):
    publish(tmp_path, FIRST)
    publish(tmp_path, SECOND | copy, [tmp_path / "model.soilnet"], overwrite=True)
    assert visible(tmp_path) == SECOND | {"model.soilnet": b"m"}
    publish(tmp_path, {"model.soilnet": b"retrained"}, overwrite=True)
    assert visible(tmp_path) == {"model.soilnet": b"retrained"}


def test_an_input_is_never_replaced(tmp_path):
    publish(tmp_path, FIRST)
    refused_at_once("legend.csv is an input", tmp_path, [tmp_path / "activations/../legend.csv"], overwrite=True)
    with pytest.raises(UsageError, match="is an input"):
        publish(tmp_path, {"model.soilnet": b"another"}, [tmp_path / "model.soilnet"], overwrite=True)
    assert visible(tmp_path) == FIRST


def test_a_damaged_manifest_cannot_reach_outside_its_folder(tmp_path):
    put(tmp_path, {"thesis.doc": b"t", f"map/{MANIFEST}": f"../thesis.doc\n{tmp_path}/thesis.doc\n\0\n".encode()})
    publish(tmp_path / "map", FIRST, overwrite=True)
    assert (tmp_path / "thesis.doc").read_bytes() == b"t"


def test_a_second_run_into_one_folder_is_refused_and_harms_nothing(tmp_path):
    with result_folder(tmp_path / "map", RunOptions(), []) as staging:
        put(staging, FIRST)
        refused_at_once("Another run", tmp_path / "map", overwrite=True)
    assert visible(tmp_path / "map") == FIRST


def test_a_file_that_another_program_holds_open_leaves_the_earlier_result(tmp_path, monkeypatch):
    publish(tmp_path, FIRST)
    put(tmp_path, {"notes.txt": b"n"})
    before, rename = contents(tmp_path), Path.rename

    def as_on_windows(source, target):
        if source == tmp_path / "legend.csv":
            raise PermissionError(13, "in use", str(source))
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", as_on_windows)
    with pytest.raises(DataError, match=r"legend.csv could not be replaced.*Close it"):
        publish(tmp_path, SECOND, overwrite=True)
    assert contents(tmp_path) == before


def test_added_files_replace_nothing_unasked_and_never_an_input(tmp_path):
    def add(overwrite, inputs=()):
        with added_files(tmp_path, RunOptions(overwrite=overwrite), inputs, ["slope.tif"]) as staging:
            put(staging, {"slope.tif": b"new"})

    put(tmp_path, {"geology.tif": b"g", "slope.tif": b"old", "slope.tif.ovr": b"old overviews"})
    with pytest.raises(UsageError, match="already has slope"):
        add(overwrite=False)
    with pytest.raises(UsageError, match="is an input"):
        add(overwrite=True, inputs=[tmp_path / "slope.tif"])
    assert (tmp_path / "slope.tif").read_bytes() == b"old"
    add(overwrite=True)
    assert contents(tmp_path) == {"geology.tif": b"g", "slope.tif": b"new"}


def test_the_fingerprint_follows_settings_and_every_part_of_a_shapefile(tmp_path):
    put(tmp_path, {"pits.shp": b"points", "pits.dbf": b"labels"})
    first = fingerprint([tmp_path / "pits.shp"], 1)
    assert first == fingerprint([tmp_path / "pits.shp"], 1) != fingerprint([tmp_path / "pits.shp"], 2)
    put(tmp_path, {"pits.dbf": b"other labels"})
    assert first != fingerprint([tmp_path / "pits.shp"], 1)
