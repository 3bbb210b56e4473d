import numpy as np
import pytest
from files import NORTH, SHAPE, WEST, noise, opened, patches, whole, write_raster
from hypothesis import given
from hypothesis import strategies as st
from rasterio.transform import from_origin
from scipy.ndimage import gaussian_filter

from soilnet.core.colours import distinct_colours, oklab
from soilnet.core.journal import Journal
from soilnet.core.options import CovariateOptions
from soilnet.inputs.kinds import Verdict, judge_kind
from soilnet.inputs.stack import open_stack_for


def hills(seed, relief, shape=SHAPE):
    surface = gaussian_filter(noise(seed, shape).astype(float), 6)
    return (surface - surface.min()) / np.ptp(surface) * relief


@given(seed=st.integers(0, 999), relief=st.integers(2, 400), base=st.integers(21, 3000), step=st.sampled_from([1, 5]))
def test_a_rounded_surface_is_continuous(seed, relief, base, step):
    assert judge_kind([np.round(base + hills(seed, relief)) * step]).kind == "continuous"


@given(seed=st.integers(0, 999), count=st.sampled_from([4, 8, 30, 200]), stretch=st.sampled_from([1, 3]))
def test_patches_are_categories_however_they_are_numbered(seed, count, stretch):
    codes = np.arange(1, count + 1) ** (1 if stretch == 1 else 2) * stretch
    assert judge_kind([patches(codes, (60, 60), seed)]) == Verdict("categorical")


def test_speckle_is_categories_and_a_blocky_surface_is_not():
    assert judge_kind([np.random.default_rng(0).choice([11, 21, 41, 82], SHAPE)]).kind == "categorical"
    assert judge_kind([noise().round()]) == Verdict("continuous")
    assert judge_kind([np.kron(np.round(600 + hills(0, 150)), np.ones((5, 5)))]) == Verdict("continuous", doubtful=True)


def test_a_name_settles_only_what_the_values_leave_open():
    bands = np.round(hills(0, 7))
    assert judge_kind([bands], "b1") == Verdict("continuous", doubtful=True)
    assert judge_kind([bands], "Geology") == Verdict("categorical", doubtful=True)
    assert judge_kind([noise()], "geology") == Verdict("continuous")
    assert judge_kind([patches(range(1, 41))], "dem") == Verdict("categorical")


def test_directions_are_found_by_their_leap_at_north():
    south, east = np.gradient(hills(0, 100, (120, 120)))
    assert judge_kind([np.degrees(np.arctan2(east, south)) % 360]).kind == "circular"
    assert judge_kind([hills(0, 360, (120, 120))]).kind == "continuous"
    assert judge_kind([np.random.default_rng(0).uniform(0, 360, SHAPE)]).kind == "continuous"
    assert judge_kind([np.cos(hills(0, 9))], "cos_aspect").kind == "continuous"


def test_aspect_in_radians_is_read_as_degrees_by_a_saved_model_too(tmp_path):
    south, east = np.gradient(hills(0, 100))
    radians = np.arctan2(east, south) % (2 * np.pi)
    write_raster(tmp_path / "Aspect.sdat", radians.astype("float32"), driver="SAGA")
    write_raster(tmp_path / "aspect_sin.tif", np.sin(radians))
    stack, _ = opened(tmp_path)
    assert [layer.kind for layer in stack.layers] == ["circular", "continuous"]
    for each in (stack, open_stack_for(stack.layers, tmp_path, CovariateOptions(), Journal())):
        assert whole(each)["Aspect"] == pytest.approx(np.degrees(radians), abs=0.001)


def test_a_stepped_index_is_a_quantity_if_its_name_says_so():
    steps = np.kron(np.round(hills(0, 30))[::5, ::5] // 3, np.ones((6, 6)))
    assert judge_kind([steps], "MRVBF") == Verdict("continuous", doubtful=True)
    assert judge_kind([steps], "slope_class").kind == "categorical"


def test_a_palette_counts_unless_it_is_a_ramp(tmp_path):
    bands = np.round(hills(0, 9)).astype("uint8")
    legend = {code: tuple(bytes.fromhex(colour[1:])) for code, colour in enumerate(distinct_colours(10))}
    ramp = {code: (25 * code, 200 - 10 * code, 40) for code in range(10)}
    write_raster(tmp_path / "a.tif", bands, then=lambda file: file.write_colormap(1, legend))
    write_raster(tmp_path / "b.tif", bands, then=lambda file: file.write_colormap(1, ramp))
    assert [layer.kind for layer in opened(tmp_path)[0].layers] == ["categorical", "continuous"]


@pytest.mark.parametrize(
    "names",
    [
        "<CategoryNames><Category/><Category>Löss</Category><Category>Till</Category></CategoryNames>",
        '<GDALRasterAttributeTable><FieldDefn index="0"><Name>Value</Name><Type>0</Type><Usage>0</Usage></FieldDefn>'
        '<FieldDefn index="1"><Name>Rock</Name><Type>2</Type><Usage>0</Usage></FieldDefn>'
        '<Row index="0"><F>1</F><F>Löss</F></Row><Row index="1"><F>2</F><F>Till</F></Row></GDALRasterAttributeTable>',
    ],
)
def test_named_categories_are_categories(tmp_path, names):
    write_raster(tmp_path / "a.tif", np.round(hills(0, 9)).astype("uint8"))
    sidecar = f'<PAMDataset><PAMRasterBand band="1">{names}</PAMRasterBand></PAMDataset>'
    (tmp_path / "a.tif.aux.xml").write_text(sidecar, encoding="utf-8")
    (layer,) = opened(tmp_path)[0].layers
    assert (layer.kind, layer.category_names) == ("categorical", {1: "Löss", 2: "Till"})


def test_a_doubtful_layer_is_named_and_never_interpolated_until_the_user_decides(tmp_path):
    write_raster(tmp_path / "a.tif", noise(shape=(80, 100)))
    write_raster(tmp_path / "b.tif", np.round(200 + hills(0, 7)), from_origin(WEST, NORTH, 20, 20))
    stack, notices = opened(tmp_path)
    assert "b could be categories" in notices
    assert set(whole(stack)["b"].ravel()) == set(range(200, 208))
    assert len(set(whole(opened(tmp_path, continuous=("b",))[0])["b"].ravel())) > 8
    assert opened(tmp_path, categorical=("b",))[0].describe()[1]["categories"] == 8


def test_the_kind_of_a_large_layer_is_found_from_patches(tmp_path):
    rock = np.kron(patches(range(1, 9), (110, 100)), np.ones((10, 10))).astype("float32")
    write_raster(tmp_path / "a.tif", rock)
    write_raster(tmp_path / "b.tif", np.round(300 + np.add(*np.indices(rock.shape)) / 9).astype("int16"))
    assert [layer.kind for layer in opened(tmp_path)[0].layers] == ["categorical", "continuous"]


@pytest.mark.parametrize(("count", "apart"), [(8, 0.09), (20, 0.07), (60, 0.055), (300, 0.03)])
def test_colours_stay_apart(count, apart):
    seen = oklab(np.array([list(bytes.fromhex(colour[1:])) for colour in distinct_colours(count)]))
    distances = np.linalg.norm(seen[:, None] - seen, axis=2)
    assert len(seen) == count
    assert distances[np.triu_indices(count, 1)].min() > apart


def test_oklab_matches_its_published_value_for_red():
    assert oklab(np.array([[255, 0, 0]]))[0] == pytest.approx([0.628, 0.225, 0.126], abs=0.001)
