import numpy as np
import pytest
import rasterio
import rasterio.shutil
from files import CELL, CRS, NORTH, SHAPE, TRANSFORM, WEST, noise, opened, patches, pits, said, whole, write_raster
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from rasterio.transform import from_origin
from scipy.io import netcdf_file

from soilnet.core.errors import DataError, UsageError
from soilnet.core.journal import Journal
from soilnet.core.options import CovariateOptions
from soilnet.inputs.stack import open_stack_for


@pytest.mark.parametrize(
    ("driver", "name"),
    [("HFA", "b.img"), ("SAGA", "b.sdat"), ("AAIGrid", "b.asc"), ("AAIGrid", "b.txt"), ("EHdr", "b.bil"),
     ("ENVI", "b.dat"), ("VRT", "b.vrt"), ("netCDF", "b.nc"), ("GTiff", "b.TIF")],
)  # fmt: skip
def test_every_format_gives_the_same_values(tmp_path, driver, name):
    folder = tmp_path / "warstwy ż 土"
    write_raster(folder / "a.tif", noise(0))
    rasterio.shutil.copy(write_raster(tmp_path / "source.tif", noise(1)), folder / name, driver=driver)
    stack, _ = opened(folder)
    assert list(whole(stack)) == ["a", "b"]
    assert_array_equal(whole(stack)["b"], noise(1))
    assert stack.grid.transform == TRANSFORM
    assert folder / name in stack.files


def test_an_esri_grid_is_a_folder(tmp_path):
    values = np.random.default_rng(0).random((4, 256)).astype(">f4")
    grid = tmp_path / "dem"
    grid.mkdir()
    header = bytearray(b"GRID1.2".ljust(308, b"\0"))
    header[16:24] = np.array([2, 1], ">i4").tobytes()
    header[256:272] = np.array([CELL, CELL], ">f8").tobytes()
    header[288:308] = np.array([1, 1, 256, 1, 4], ">i4").tobytes()
    start = bytes([0, 0, 0x27, 0x0A, 0xFF, 0xFF, 0xFC, 0x14]).ljust(24, b"\0")
    (grid / "hdr.adf").write_bytes(header)
    (grid / "dblbnd.adf").write_bytes(np.array([0, 0, 256 * CELL, 4 * CELL], ">f8").tobytes())
    (grid / "sta.adf").write_bytes(np.array([0, 1, 0.5, 0.3], ">f8").tobytes())
    (grid / "w001001.adf").write_bytes(start.ljust(100, b"\0") + (2048).to_bytes(2, "big") + values.tobytes())
    index = (start + (54).to_bytes(4, "big")).ljust(100, b"\0") + np.array([50, 2048], ">i4").tobytes()
    (grid / "w001001x.adf").write_bytes(index)
    for source in (tmp_path, grid):
        assert_array_equal(whole(opened(source)[0])["dem"], values)


def test_the_variables_of_a_netcdf_file_are_layers(tmp_path):
    with netcdf_file(tmp_path / "climate.nc", "w") as file:
        for name, values, unit in (
            ("lat", 50 + np.arange(40) * 0.01, "degrees_north"),
            ("lon", 9 + np.arange(50) * 0.01, "degrees_east"),
        ):
            file.createDimension(name, len(values))
            axis = file.createVariable(name, "d", (name,))
            axis[:], axis.units = values, unit
        for seed, name in enumerate(("rain", "warmth")):
            file.createVariable(name, "f", ("lat", "lon"))[:] = noise(seed)
    stack, _ = opened(tmp_path)
    assert list(whole(stack)) == ["rain", "warmth"]
    assert_array_equal(whole(stack)["warmth"], noise(1)[::-1])
    assert stack.grid.crs.is_geographic
    assert 800 < stack.grid.cell_size < 1000


def test_descriptions_name_the_bands_of_a_multiband_file_only(tmp_path):
    def describe(*names):
        return lambda file: setattr(file, "descriptions", names)

    write_raster(tmp_path / "many.tif", [noise(0), noise(1), noise(2)], then=describe("twi", "", "clay"))
    write_raster(tmp_path / "dem.tif", noise(3), then=describe("Band 1"))
    layers = whole(opened(tmp_path)[0])
    assert list(layers) == ["clay", "dem", "many_2", "twi"]
    assert_array_equal(list(layers.values()), [noise(2), noise(3), noise(1), noise(0)])


def test_clashing_names_are_told_apart(tmp_path):
    write_raster(tmp_path / "dem.tif", noise(0))
    write_raster(tmp_path / "dem.sdat", noise(1), driver="SAGA")
    write_raster(tmp_path / "s.tif", [noise(2), noise(3)], then=lambda f: setattr(f, "descriptions", ("mean", "mean")))
    stack, notices = opened(tmp_path)
    assert list(whole(stack)) == ["dem.sdat", "dem.tif", "s_mean_1", "s_mean_2"]
    assert_array_equal(list(whole(stack).values()), [noise(1), noise(0), noise(2), noise(3)])
    assert "told apart" in notices


def test_a_fourth_byte_band_is_transparency_only_if_it_is_on_or_off(tmp_path):
    bands = np.random.default_rng(0).integers(0, 256, (4, *SHAPE), dtype="uint8")
    assert_array_equal(list(whole(opened(write_raster(tmp_path / "a.tif", bands))[0]).values()), bands)
    bands[3] = np.where(bands[3] < 50, 0, 255)
    layers = list(whole(opened(write_raster(tmp_path / "b.tif", bands))[0]).values())
    assert_array_equal(layers, np.where(bands[3] == 0, np.nan, bands[:3]))


def test_what_is_not_a_layer_is_passed_over(tmp_path):
    write_raster(tmp_path / "dem.tif", noise())
    for folder in ("soilmap", ".soilmap.soilnet-partial", "older"):
        write_raster(tmp_path / folder / "soil_map.tif", noise(1))
    for name in ("soilmap/soilmap.qgz", "._dem.tif", "dem.tif.ovr.bak", "dem.qml", "notes.txt", "a.zip", "README"):
        (tmp_path / name).write_text("words")
    (tmp_path / "pits.txt").write_text("x y z\n0 0 1\n1 0 2\n0 1 3\n1 1 4\n")
    pits().to_file(tmp_path / "pits.shp")
    pits().to_file(tmp_path / "pits.gpkg")
    with pytest.warns(rasterio.errors.NotGeoreferencedWarning):
        write_raster(tmp_path / "photo.png", np.ones(SHAPE, "uint8"), None, None, "PNG")
    stack, notices = opened(tmp_path)
    assert list(whole(stack)) == ["dem"]
    assert "Sub-folders are not read: older." in notices
    assert "unpack any that hold layers: a.zip." in notices


def test_a_saga_header_stands_for_its_grid(tmp_path):
    write_raster(tmp_path / "a.tif", noise())
    data = write_raster(tmp_path / "dem.sdat", noise(1), driver="SAGA")
    assert_array_equal(whole(opened(tmp_path / "dem.sgrd")[0])["dem"], noise(1))
    data.unlink()
    with pytest.raises(DataError, match=r"dem\.sdat cannot be read"):
        opened(tmp_path)


def test_the_sheets_of_a_mosaic_are_not_layers(tmp_path):
    sheets = ""
    for at in range(2):
        write_raster(tmp_path / f"sheet{at}.tif", noise(at), from_origin(WEST + at * 500, NORTH, CELL, CELL))
        sheets += (
            f'<SimpleSource><SourceFilename relativeToVRT="1">sheet{at}.tif</SourceFilename>'
            f'<SrcRect xOff="0" yOff="0" xSize="50" ySize="40"/>'
            f'<DstRect xOff="{at * 50}" yOff="0" xSize="50" ySize="40"/></SimpleSource>'
        )
    (tmp_path / "dem.vrt").write_text(
        f'<VRTDataset rasterXSize="100" rasterYSize="40"><SRS>{CRS}</SRS><GeoTransform>{WEST},10,0,{NORTH},0,-10'
        f'</GeoTransform><VRTRasterBand dataType="Float32" band="1">{sheets}</VRTRasterBand></VRTDataset>'
    )
    layers = whole(opened(tmp_path)[0])
    assert list(layers) == ["dem"]
    assert_array_equal(layers["dem"], np.hstack([noise(0), noise(1)]))


@pytest.mark.parametrize("kept", [0, 20, 3000])
def test_a_damaged_raster_is_an_error_unless_it_is_excluded(tmp_path, kept):
    write_raster(tmp_path / "a.tif", noise())
    broken = write_raster(tmp_path / "broken.tif", noise())
    broken.write_bytes(broken.read_bytes()[:kept])
    with pytest.raises(DataError, match=r"broken\.tif cannot be read"):
        opened(tmp_path)
    assert list(whole(opened(tmp_path, exclude=("broken",))[0])) == ["a"]


def test_a_raw_file_must_be_whole_and_its_sidecars_are_not_layers(tmp_path):
    write_raster(tmp_path / "a.bil", noise(), driver="EHdr")
    (tmp_path / "a.clr").write_text("1 255 0 0")
    raw = write_raster(tmp_path / "b.dat", noise(1), driver="ENVI")
    assert list(whole(opened(tmp_path)[0])) == ["a", "b"]
    raw.write_bytes(raw.read_bytes()[:5000])
    with pytest.raises(DataError, match="shorter than its header says"):
        opened(tmp_path)
    (tmp_path / "b.hdr").write_text("ENVI")
    with pytest.raises(DataError, match=r"b\.dat cannot be read"):
        opened(tmp_path)


def test_text_in_an_old_encoding_matters_only_where_it_is_needed(tmp_path):
    path = write_raster(tmp_path / "a.tif", noise(), then=lambda file: file.set_band_description(1, "Hohe"))
    path.write_bytes(path.read_bytes().replace(b"Hohe", b"H\xf6he"))
    assert_array_equal(whole(opened(tmp_path)[0])["a"], noise())
    prj = write_raster(tmp_path / "b.asc", noise(), driver="AAIGrid").with_suffix(".prj")
    prj.write_bytes(prj.read_bytes().replace(b"WGS_1984_UTM", b"R\xe9seau"))
    with pytest.raises(DataError, match=r"b\.asc cannot be read: .* not UTF-8"):
        opened(tmp_path)
    assert list(whole(opened(tmp_path, exclude=("b",))[0])) == ["a"]


def test_a_crs_that_is_absent_local_or_impossible(tmp_path):
    degrees = write_raster(tmp_path / "degrees.tif", noise(), from_origin(9, 0.02, 0.001, 0.001), None)
    assert opened(degrees)[0].grid.cell_size == pytest.approx(111, abs=0.2)
    write_raster(tmp_path / "two/a.tif", noise())
    write_raster(tmp_path / "two/b.tif", noise(1), crs='LOCAL_CS["unnamed",UNIT["metre",1]]')
    assert_array_equal(whole(opened(tmp_path / "two")[0])["b"], noise(1))
    with pytest.raises(DataError, match="a CRS in degrees, and coordinates that are not"):
        opened(write_raster(tmp_path / "metres.tif", noise(), crs=4326))


def test_samples_given_in_place_of_covariates(tmp_path):
    pits().to_file(tmp_path / "pits.gpkg")
    with pytest.raises(DataError, match="Give the covariates first"):
        opened(tmp_path / "pits.gpkg")


def test_options_must_name_layers(covariates, tmp_path):
    with pytest.raises(UsageError, match=r"no such layer\. The layers are height and wetness"):
        opened(covariates, categorical=("heigth",))
    with pytest.raises(UsageError, match="both"):
        opened(covariates, categorical=("height",), continuous=("height.tif",))
    with pytest.raises(UsageError, match="leaves no layer"):
        opened(covariates, exclude=("height", "wetness"))
    with pytest.raises(DataError, match="holds no raster"):
        opened(tmp_path)


@pytest.mark.parametrize(
    ("dtype", "fill", "tag"),
    [("float32", np.nan, None), ("float32", np.inf, None), ("float32", -np.inf, -9999),
     ("float32", -3.4028235e38, -3.4e38), ("float64", -1.7976931348623157e308, -1.797693e308),
     ("float32", -9999.9, -9999.9), ("int16", 0, 0), ("int32", -2147483647, -2147483647)],
)  # fmt: skip
def test_missing_values(tmp_path, dtype, fill, tag):
    values, gaps = noise().astype(dtype), noise(5) > 110
    write_raster(tmp_path / "a.tif", np.where(gaps, np.array(fill, dtype), values), nodata=tag)
    stack, notices = opened(tmp_path)
    assert_array_equal(whole(stack)["a"], np.where(gaps, np.nan, values))
    assert "far from" not in notices


def test_a_mask_band_marks_missing_values(tmp_path):
    gaps = noise(5) > 110
    write_raster(tmp_path / "a.tif", noise(), then=lambda file: file.write_mask(~gaps))
    assert_array_equal(whole(opened(tmp_path)[0])["a"], np.where(gaps, np.nan, noise()))


@given(
    fill=st.sampled_from([-9999, -99999, -32768, -3.4e38, -999, 65535, 9999]),
    tag=st.sampled_from([None, -1]),
    share=st.floats(0.002, 0.9),
    spread=st.floats(0.001, 5),
)
def test_an_untagged_fill_is_missing_and_zeros_stay(tmp_path_factory, fill, tag, share, spread):
    values = np.maximum(noise() - 100, 0) * np.float32(spread)
    gaps = np.random.default_rng(1).permutation(values.size).reshape(SHAPE) < share * values.size
    path = write_raster(tmp_path_factory.mktemp("fill") / "a.tif", np.where(gaps, np.float32(fill), values), nodata=tag)
    stack, notices = opened(path)
    assert_array_equal(whole(stack)["a"], np.where(gaps, np.nan, values))
    assert f"In a, {fill:.7g} is far from all other values" in notices


@pytest.mark.parametrize("fill", [-9999, -999])
def test_a_negative_fill_is_far_from_a_long_tail_of_positive_values(tmp_path, fill):
    distances = np.linspace(0, 90_000, 2000, dtype="float32").reshape(SHAPE)
    stack, _ = opened(write_raster(tmp_path / "a.tif", np.where(noise() > 120, np.float32(fill), distances)))
    assert_array_equal(whole(stack)["a"], np.where(noise() > 120, np.nan, distances))


def test_a_customary_fill_among_its_neighbours_is_a_value(tmp_path):
    depths = np.linspace(-11000, 0, 2000, dtype="float32").reshape(SHAPE)
    depths[0, :2] = -9999, -999
    assert_array_equal(whole(opened(write_raster(tmp_path / "a.tif", depths))[0])["a"], depths)


def test_a_fill_is_missing_even_where_a_large_raster_was_not_looked_at(tmp_path):
    values = noise(shape=(1100, 1000))
    values[1099, 999] = -9999
    assert np.flatnonzero(np.isnan(whole(opened(write_raster(tmp_path / "a.tif", values))[0])["a"])) == [1_099_999]


def test_scale_and_offset_are_applied(tmp_path):
    def pack(file):
        file.scales, file.offsets = (0.01,), (50,)

    packed = np.round((noise() - 50) * 100).astype("int16")
    packed[0, 0] = -32768
    stack, _ = opened(write_raster(tmp_path / "a.tif", packed, then=pack))
    assert_allclose(whole(stack)["a"], np.where(packed == -32768, np.nan, noise()), atol=0.0051)
    assert stack.describe()[0]["maximum"] == pytest.approx(noise().max(), abs=0.0051)


def test_a_constant_layer_is_left_out_and_an_empty_one_refused(tmp_path):
    write_raster(tmp_path / "a.tif", noise())
    write_raster(tmp_path / "flat.tif", np.full((400, 500), 7, "int16"), from_origin(WEST, NORTH, 1, 1))
    stack, notices = opened(tmp_path)
    assert (list(whole(stack)), stack.grid.shape) == (["a"], SHAPE)
    assert "Left out, being constant: flat." in notices
    write_raster(tmp_path / "void.tif", np.full(SHAPE, -9999, "int16"))
    with pytest.raises(DataError, match=r"void .* has no value in any cell"):
        opened(tmp_path)


def test_one_odd_cell_keeps_a_large_layer_from_being_constant(tmp_path):
    values = np.zeros((1100, 1000), "uint8")
    values[1098, 998] = 1
    assert opened(write_raster(tmp_path / "springs.tif", values))[0].describe()[0]["maximum"] == 1


def test_a_models_layers_are_matched_by_name(tmp_path):
    write_raster(tmp_path / "one" / "dem.tif", noise(0))
    write_raster(tmp_path / "one" / "rock.tif", patches([1, 5, 9]).astype("uint8"))
    trained, _ = opened(tmp_path / "one")
    bands = np.float32([np.full(SHAPE, 5), noise(2), noise(0)])
    names = ("rock", "added", "dem")
    other = write_raster(tmp_path / "two.tif", bands, then=lambda file: setattr(file, "descriptions", names))
    journal = Journal()
    stack = open_stack_for(trained.layers[::-1], other, CovariateOptions(), journal)
    assert [(layer.name, layer.kind) for layer in stack.layers] == [("rock", "categorical"), ("dem", "continuous")]
    assert_array_equal(stack.read(stack.grid.window), bands[[0, 2]])
    assert "Not used by the model: added." in said(journal)

    (tmp_path / "one" / "dem.tif").rename(tmp_path / "one" / "height.tif")
    with pytest.raises(DataError, match="the model's: dem and rock\n  found: height and rock"):
        open_stack_for(trained.layers, tmp_path / "one", CovariateOptions(), journal)
