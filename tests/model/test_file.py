"""The model file: what it gives back, what it keeps private, and what damage does."""

import io
import json
import shutil
import zipfile
from pathlib import Path

import geopandas as gpd
import numpy as np
import pytest
from surveys import trained

from soilnet.core.errors import DataError
from soilnet.model.file import load_model, save_model
from soilnet.workflows.assess import assess_map

MODELS = [("soil_type", True), ("soil_type", False), ("ph", True), ("organic_carbon", False)]
STORED = Path(__file__).with_name("stored")


def saved(folder, target="soil_type", spatial=True):
    save_model(trained(target, spatial).model, folder / "model.soilnet")
    return folder / "model.soilnet"


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewrite(path, contents):
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in contents.items():
            archive.writestr(name, data)


def outputs(model, survey):
    patterns = survey.area.patterns[:70]
    return np.column_stack(
        [model.predictor.predict(patterns, survey.area.positions[:70]), model.applicability.dissimilarity(patterns)]
    )


@pytest.mark.parametrize(("target", "spatial"), MODELS)
def test_a_loaded_model_is_the_saved_one(tmp_path, target, spatial):
    original, loaded = trained(target, spatial), load_model(saved(tmp_path, target, spatial))
    np.testing.assert_array_equal(outputs(loaded, original.survey), outputs(original.model, original.survey))
    assert (loaded.target, loaded.layers, loaded.describe()) == (
        original.model.target,
        original.model.layers,
        original.model.describe(),
    )


@pytest.mark.parametrize("path", sorted(STORED.glob("*.soilnet")), ids=lambda path: path.stem)
def test_models_of_every_released_format_still_predict_as_they_did(path):
    """Each was trained on a simulated survey, and is kept with some of its answers. Never write them again."""
    model, kept = load_model(path), np.load(path.with_suffix(".npz"))
    np.testing.assert_allclose(
        model.predictor.predict(kept["patterns"], kept["positions"]), kept["predicted"], atol=1e-4
    )
    np.testing.assert_allclose(model.applicability.dissimilarity(kept["patterns"]), kept["dissimilarity"], atol=2e-3)


@pytest.mark.parametrize(("target", "spatial"), MODELS)
def test_only_a_spatial_model_gives_its_samples_away(tmp_path, target, spatial):
    contents, samples = members(saved(tmp_path, target, spatial)), trained(target, spatial).survey.samples
    numbers = [np.load(io.BytesIO(data)).ravel() for name, data in contents.items() if name.endswith(".npy")]
    json.loads(contents["model.json"], parse_float=lambda text: numbers.append([float(text)]))
    numbers = np.concatenate(numbers).astype(np.float32)
    quantities = samples.patterns[samples.patterns % 0.5 != 0]
    assert np.isin(np.float32(samples.positions), numbers).any() == spatial
    # Among so many weights, a value may turn up by chance.
    assert (np.isin(quantities, numbers).mean() > 0.003) == spatial
    nearest = load_model(tmp_path).applicability.dissimilarity(samples.patterns)
    assert (np.mean(nearest < 0.002) > 0.02) == spatial


def test_a_newer_format_asks_for_an_upgrade(tmp_path):
    contents = members(path := saved(tmp_path))
    rewrite(path, contents | {"model.json": json.dumps({"format": 99})})
    with pytest.raises(DataError, match=r"format 99.*Upgrade soilnet"):
        load_model(path)


def test_a_pickled_array_is_not_run(tmp_path):
    class Marks:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    np.save(data := io.BytesIO(), np.array([Marks()]), allow_pickle=True)
    rewrite(path := saved(tmp_path), members(path) | {"arrays/0.npy": data.getvalue()})
    with pytest.raises(DataError, match="damaged"):
        load_model(path)
    assert not (tmp_path / "ran").exists()


def damage_bytes(data, rng):
    data, at, span = bytearray(data), rng.integers(len(data)), rng.integers(1, 200)
    if rng.random() < 0.5:  # the headers are a small part of the file, and the most delicate
        at = len(data) - 1 - at % min(3000, len(data))
    data[at : at + span] = [
        b"",
        rng.bytes(span),
        bytes(span),
        bytes([data[at] ^ 1 << span % 8]) + data[at + 1 : at + span],
    ][rng.integers(4)]
    return bytes(data[:at] if rng.random() < 0.1 else data)


def damage_inside(contents, rng):
    """Changes that the zip's checksums do not catch, as from an editor or a faulty writer."""
    name = rng.choice(sorted(contents)) if rng.random() < 0.4 else "model.json"
    if name != "model.json":
        array = np.load(io.BytesIO(contents[name]))
        choices = [
            array[1:],
            array[..., :-1],
            array.T,
            array.ravel(),
            array[:0],
            array * np.nan,
            -array,
            array * 1000,
            array.astype(int),
            array.ravel()[0],
        ]
        np.save(data := io.BytesIO(), choices[rng.integers(len(choices))])
        return contents | {name: data.getvalue() if rng.random() < 0.8 else damage_bytes(contents[name][:128], rng)}
    document, slots = json.loads(contents[name]), []

    def walk(node):
        for key in node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
            slots.append((node, key))
            walk(None if key == "history" else node[key])

    walk(document)
    node, key = slots[rng.integers(len(slots))]
    node[key] = [None, -1, 0, 10**12, 1e300, float("nan"), "text", [], {}, [[]], True][rng.integers(11)]
    if rng.random() < 0.1:
        del node[key]
    return contents | {name: json.dumps(document)}


@pytest.mark.parametrize("count", [100, pytest.param(1000, marks=pytest.mark.slow)])
@pytest.mark.parametrize(("target", "spatial"), MODELS)
def test_a_damaged_file_is_refused_or_works(tmp_path, target, spatial, count):
    rng, survey, path = np.random.default_rng(count), trained(target, spatial).survey, saved(tmp_path, target, spatial)
    whole, contents, expected, refused = path.read_bytes(), members(path), outputs(load_model(path), survey), 0
    for trial in range(count):
        if trial % 2:
            path.write_bytes(damage_bytes(whole, rng))
        else:
            rewrite(path, damage_inside(contents, rng))
        try:
            found = outputs(load_model(path), survey)
        except DataError as error:
            assert str(path) in str(error)
            refused += 1
        else:
            assert np.array_equal(found, expected) if trial % 2 else found.shape == expected.shape
    assert refused > count / 2


@pytest.mark.parametrize("path", sorted(STORED.glob("*.zip")), ids=lambda path: path.stem)
def test_result_folders_of_every_released_format_still_open(path, tmp_path):
    """The simulated survey that was mapped had these pits, so they are flagged as having trained the map."""
    shutil.unpack_archive(path, tmp_path / "result")
    pits = gpd.read_file(tmp_path / "result/sample_predictions.gpkg", layer=0)[["observed", "geometry"]]
    pits.to_file(tmp_path / "pits.gpkg")
    assessment = assess_map(tmp_path / "result", tmp_path / "pits.gpkg")[1]
    assert len(assessment["samples"]["in_training"]) == len(pits) == len(load_model(tmp_path / "result").samples)
