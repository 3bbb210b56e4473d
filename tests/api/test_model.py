"""What a user does with a model and its results."""

import doctest
import logging
import pickle
from html.parser import HTMLParser
from importlib import import_module
from pkgutil import iter_modules

import matplotlib
import numpy as np
import pytest
import rasterio
import xarray as xr
from files import noise, pits, write_raster
from matplotlib import pyplot
from matplotlib.colors import to_hex

import soilnet
import soilnet.api

MODULES = [soilnet, *(import_module(f"soilnet.api.{each.name}") for each in iter_modules(soilnet.api.__path__))]
EXAMPLES = [each for module in MODULES for each in doctest.DocTestFinder().find(module) if each.examples]


@pytest.fixture(autouse=True)
def no_windows():
    matplotlib.use("agg")
    yield
    pyplot.close("all")


@pytest.mark.slow
@pytest.mark.parametrize("example", EXAMPLES, ids=lambda each: each.name)
def test_docstring_examples(example, data, monkeypatch):
    monkeypatch.chdir(data.parent)
    assert not doctest.DocTestRunner().run(example).failed


@pytest.mark.parametrize("chunked", [False, True])
def test_results_are_written_where_they_lie(chunked, model, covariates, tmp_path):
    part = covariates.where(covariates.geology != covariates.geology.values[30, 30]).isel(
        x=slice(10, 50), y=slice(20, 50)
    )
    result = model.predict(part.chunk(25) if chunked else part)
    for name, variable in result.items():
        variable.rio.to_raster(tmp_path / f"{name}.tif")
        with rasterio.open(tmp_path / f"{name}.tif") as file:
            assert (file.crs.to_epsg(), file.bounds) == (3035, (4_300_250, 3_098_750, 4_301_250, 3_099_500))
            assert (file.dtypes[0] == "int16") == (name in ("soil_map", "second_choice", "set_size", "applicability"))
            written = file.read(masked=True).astype(float).filled(np.nan).squeeze()
        assert np.isnan(written).any()
        np.testing.assert_array_equal(written, variable)
    result.activation.to_dataset("soil_type").rio.to_raster(tmp_path / "named.tif")
    with rasterio.open(tmp_path / "named.tif") as file:
        assert file.descriptions == tuple(model.legend.index)


def test_several_results_share_a_file(whole, tmp_path):
    whole[["soil_map", "ignorance"]].rio.to_raster(tmp_path / "two.tif")
    with rasterio.open(tmp_path / "two.tif") as file:
        np.testing.assert_array_equal(file.read(), [whole.soil_map, whole.ignorance])
    whole.to_netcdf(tmp_path / "all.nc")
    xr.testing.assert_equal(xr.load_dataset(tmp_path / "all.nc", decode_coords="all"), whole)


def test_results_plot(model, whole):
    assert whole.ignorance.plot().colorbar.ax.get_ylabel().startswith("Ignorance")
    assert whole.activation[:2].plot(col="soil_type").axs[0, 1].get_title() == "soil_type = Fluvisol"
    ax = model.plot(whole.soil_map, pyplot.subplots()[1])
    (image,) = ax.images
    drawn = [to_hex(colour) for colour in image.to_rgba(image.get_array())[40]]
    assert drawn == list(model.legend.set_index("code").colour[whole.soil_map[40].values.astype(int)])
    assert ax.get_ylim() == (3_096_000, 3_100_000)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def test_users_text_stays_text(tmp_path):
    labels, target, layer = ["<img src=a>", "_A $\\bad$ & B", "Rędzina"], "<i>type</i>", "<u>{{ 1 }}"
    with soilnet.open_covariates(write_raster(tmp_path / "a.tif", noise())) as opened:
        covariates = opened.rename(a=layer).load()
    model = soilnet.train(covariates, pits(**{target: np.resize(labels, 30)}), target, spatial=False)
    model.save(tmp_path / "model.soilnet")
    for each in (model, soilnet.load(tmp_path)):
        page = Page(each._repr_html_())
        assert not page.tags & {"img", "i", "u"}
        assert all(text in page.text for text in [*labels, target, layer])
    ax = model.plot(model.predict(covariates).soil_map)
    ax.figure.canvas.draw()
    assert {text.get_text() for text in ax.get_legend().get_texts()} == set(labels)


def test_the_display_states_the_accuracy(model):
    figure = f"about {model.validation['overall_accuracy']:.0%} of places"
    assert figure in repr(model) and figure in Page(model._repr_html_()).text


def test_the_covariates_that_made_the_soils_matter_most(model):
    assert set(model.importance.drop("(location)").index[:3]) <= {"elevation", "slope", "wetness", "geology"}
    assert model.importance.sum() == pytest.approx(1)


def test_a_model_can_be_pickled(model, covariates, whole):
    xr.testing.assert_identical(pickle.loads(pickle.dumps(model)).predict(covariates), whole)


def test_notices_are_logged_and_nothing_is_printed(data, caplog, capsys):
    with caplog.at_level(logging.INFO, "soilnet"):
        covariates = soilnet.open_covariates(data / "covariates")
    assert "Categorical layers: geology." in caplog.messages
    assert "Categorical layers: geology." in covariates.history
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sead": 1}, "Did you mean seed"),
        ({"task": "regression"}, '"classes" or "property"'),
        ({"workers": 0}, "1 or more"),
        ({"resolution": 50}, "open_covariates"),
        ({"categorical": "rock"}, "no such layer"),
        ({"legend": "absent.csv"}, "no file or folder"),
    ],
)
def test_faults_in_the_call(options, message, covariates, data):
    with pytest.raises(soilnet.UsageError, match=message):
        soilnet.train(covariates, data / "samples.gpkg", **options)


def test_a_loaded_model_does_not_claim_a_validation(model, tmp_path):
    model.save(tmp_path / "model.soilnet")
    with pytest.raises(soilnet.UsageError, match=r"report\.json"):
        _ = soilnet.load(tmp_path / "model.soilnet").validation
