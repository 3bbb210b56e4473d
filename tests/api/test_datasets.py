"""Any Dataset with a CRS is accepted, and a cell's result does not depend on the form that it comes in."""

import numpy as np
import pytest
import rasterio
import xarray as xr
from files import noise, patches, pits, write_raster
from hypothesis import given, settings
from hypothesis import strategies as st
from rasterio.transform import Affine

import soilnet
from soilnet.api.dataset import covariates_in
from soilnet.core.journal import Journal
from soilnet.core.options import CovariateOptions


def bare(dataset):
    """Values, coordinates and a CRS, and nothing else that soilnet wrote."""
    variables = {name: (each.dims, each.values) for name, each in dataset.items()}
    return xr.Dataset(variables, {dim: dataset[dim].values for dim in "yx"}).rio.write_crs(dataset.rio.crs)


def kinds(dataset, **options):
    return {layer.name: layer.kind for layer in covariates_in(dataset, CovariateOptions(**options), Journal()).layers}


FORMS = {
    "bare": bare,
    "south up": lambda ds: ds.sortby("y"),
    "east to west": lambda ds: bare(ds).isel(x=slice(None, None, -1)),
    "x first": lambda ds: ds.transpose("x", "y"),
    "float64": lambda ds: ds.astype(float),
    "whole numbers": lambda ds: ds.assign(geology=ds.geology.astype("uint8")),
    "other case": lambda ds: ds.rename(slope="Slope"),
    "extras": lambda ds: ds.assign(spare=ds.slope * 2, note="text", profile=ds.slope.mean("x"), wet=ds.wetness > 9),
    "one date": lambda ds: ds.expand_dims(time=[np.datetime64("2020-01-01")]),
    "named bands": lambda ds: ds.to_dataarray("band"),
    "crs as a variable": lambda ds: ds.reset_coords("spatial_ref"),
    "some chunked": lambda ds: ds.assign(slope=ds.slope.chunk(x=33), ndvi=ds.ndvi.chunk(y=70, x=100)),
}


@pytest.mark.parametrize("form", FORMS)
def test_forms(form, model, covariates, whole):
    given = FORMS[form](covariates)
    result = model.predict(given)
    assert result.activation.dims == ("soil_type", "y", "x")
    xr.testing.assert_equal(result, whole.sel(x=given.x.values, y=given.y.values))


@pytest.mark.parametrize(("y", "x"), [("northing", "easting"), ("Y", "X"), ("row", "col")])
def test_other_names_of_dimensions_are_kept(y, x, model, covariates, whole):
    given = bare(covariates).rename(y=y, x=x)
    result = model.predict(given.rio.set_spatial_dims(x, y) if y == "row" else given)
    xr.testing.assert_equal(result, whole.rename(y=y, x=x))
    assert result.soil_map.rio.bounds() == covariates.rio.bounds()


def spans(size):
    return st.tuples(st.integers(0, size - 1), st.integers(1, 60)).map(lambda each: slice(each[0], sum(each)))


@settings(max_examples=12)
@given(rows=spans(160), columns=spans(160), flip=st.booleans())
def test_a_part_is_scored_exactly_as_in_the_whole(rows, columns, flip, model, data, whole):
    part = soilnet.open_covariates(data / "covariates").isel(y=rows, x=columns).isel(y=slice(None, None, 1 - 2 * flip))
    xr.testing.assert_equal(model.predict(part), whole.sel(x=part.x.values, y=part.y.values))


@pytest.mark.parametrize("where", [{"x": 7}, {"y": 100}, {"x": 7, "y": 100}])
def test_a_line_or_a_point(where, model, covariates, whole):
    xr.testing.assert_equal(model.predict(covariates.isel(where)), whole.isel(where))


def test_every_third_cell(model, covariates, whole):
    result = model.predict(covariates.thin(3))
    np.testing.assert_allclose(result.activation, whole.activation.thin(x=3, y=3), atol=0.05)
    assert result.rio.resolution() == (75, -75)


@pytest.mark.parametrize("chunked", [False, pytest.param(True, marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    ("fill", "attrs"),
    [(np.nan, {}), (np.inf, {}), (-1.7e308, {}), (-9999, {}), (-999, {}), (7, {"_FillValue": 7}), (0, {"nodata": 0})],
)
def test_missing_cells_are_missing_in_every_result(fill, attrs, chunked, model, covariates, whole):
    given = bare(covariates).astype(float)
    given.rainfall[:5, 10:30] = fill
    given.rainfall.attrs = attrs
    known = xr.ones_like(given.slope, bool)
    known[:5, 10:30] = False
    xr.testing.assert_equal(model.predict(given.chunk(90) if chunked else given), whole.where(known))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda ds: bare(ds).drop_vars("spatial_ref"), "no CRS.*write_crs"),
        (lambda ds: ds.drop_vars("slope"), "lacks layers that the model needs: slope"),
        (lambda ds: ds.isel(x=[0, 1, 5]), "x is not evenly spaced"),
        (lambda ds: ds.isel(x=[3, 3]), "x is not evenly spaced"),
        (lambda ds: ds.sel(y=slice(3_097_000, 3_098_000)), "no cells along y"),
        (lambda ds: ds.isel(x=xr.DataArray([1, 2]), y=xr.DataArray([3, 4])), "not a list of points"),
        (lambda ds: bare(ds).rename(x="a", y="b"), "set_spatial_dims"),
        (lambda ds: bare(ds).drop_vars(["x", "y"]), "no coordinates"),
    ],
)
def test_refusals(spoil, message, model, covariates):
    with pytest.raises(soilnet.DataError, match=message):
        model.predict(spoil(covariates))


def test_a_kind_that_the_user_set_outlives_masking_and_renaming(data):
    opened = soilnet.open_covariates(data / "covariates", continuous="geology")
    assert kinds(opened.where(opened.slope > 3))["geology"] == "continuous"
    assert kinds(opened.rename(geology="rock"))["rock"] == "continuous"
    assert kinds(opened, categorical=("geology",))["geology"] == "categorical"
    assert kinds(bare(opened))["geology"] == "categorical"


def test_a_computed_layer_does_not_inherit_its_kind(tmp_path):
    write_raster(tmp_path / "aspect.tif", np.float32(noise() * 50 % 360))
    write_raster(tmp_path / "rock.tif", np.uint8(patches([3, 17, 40, 8])))
    with xr.set_options(keep_attrs=True), soilnet.open_covariates(tmp_path) as ds:
        assert kinds(ds) == {"aspect": "circular", "rock": "categorical"}
        computed = {"aspect": np.cos(np.radians(ds.aspect)), "rock": ds.rock + noise(), "odd": ds.aspect * 9 // 1}
        assert set(kinds(ds.assign(computed)).values()) == {"continuous"}


def test_rasters_without_a_crs_are_taken_as_on_the_command_line(tmp_path, caplog):
    write_raster(tmp_path / "a.tif", noise(), crs=None)
    with soilnet.open_covariates(tmp_path) as covariates:
        model = soilnet.train(covariates, pits().set_crs(None, allow_override=True), spatial=False)
        assert model.predict(covariates).soil_map.notnull().all()
    assert "no CRS" in caplog.text


def test_a_rotated_grid_keeps_its_transform(model, covariates, tmp_path):
    rotated = covariates.rio.transform() * Affine.rotation(10)
    model.predict(bare(covariates).drop_vars(["x", "y"]).rio.write_transform(rotated)).soil_map.rio.to_raster(
        tmp_path / "map.tif", recalc_transform=False
    )
    with rasterio.open(tmp_path / "map.tif") as file:
        assert file.transform.almost_equals(rotated)
