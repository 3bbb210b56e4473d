import numpy as np
import pytest
from files import noise, opened, write_raster
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from soilnet.core.errors import DataError
from soilnet.core.plane import Plane
from soilnet.inputs.area import sample_area
from soilnet.inputs.spread import spread_blocks
from soilnet.inputs.stack import Stack


def area_of(source, **options):
    stack, _ = opened(source)
    return sample_area(stack, Plane.of(stack.grid), **options)


def test_gaps_and_their_costs_are_counted(tmp_path):
    a, b = noise(0), noise(1)
    a[:10], b[6:14] = np.nan, np.nan
    write_raster(tmp_path / "a.tif", a)
    write_raster(tmp_path / "b.tif", b)
    facts = opened(tmp_path)[0].describe()
    assert [(layer["missing"], layer["costs"]) for layer in facts] == [(10 / 40, 6 / 32), (8 / 40, 4 / 30)]
    assert (facts[0]["minimum"], facts[0]["maximum"]) == (np.nanmin(a), np.nanmax(a))
    area = area_of(tmp_path)
    assert area.cells == len(area.rows) == 26 * 50
    assert_array_equal(area.patterns, np.stack([a, b], -1)[area.rows, area.columns])


def test_layers_whose_gaps_cover_the_map_are_named(tmp_path):
    write_raster(tmp_path / "a.tif", np.where(np.arange(50) < 10, np.nan, noise()))
    write_raster(tmp_path / "b.tif", np.where(np.arange(50) < 10, noise(), np.nan))
    with pytest.raises(DataError, match=r"No cell has a value in every layer\. Missing: b 80% and a 20%"):
        area_of(tmp_path)


def test_a_large_grid_is_sampled_evenly_however_it_is_stored(tmp_path):
    values = noise(shape=(1500, 1500)).astype("uint8")
    values[:500] = 0
    tiled = area_of(write_raster(tmp_path / "tiled.tif", values, nodata=0, tiled=True))
    striped = area_of(write_raster(tmp_path / "striped.tif", values, nodata=0))
    assert_array_equal([tiled.rows, tiled.columns], [striped.rows, striped.columns])
    assert_array_equal(tiled.patterns[:, 0], values[tiled.rows, tiled.columns])
    assert tiled.cells == pytest.approx(1_500_000, rel=0.02)
    counts = np.histogram2d(tiled.rows, tiled.columns, (2, 3), [(500, 1500), (0, 1500)])[0]
    assert counts == pytest.approx(np.full((2, 3), 5000 / 6), rel=0.1)


def test_a_few_cells_in_a_large_gap_are_found(tmp_path):
    values = np.zeros((1500, 1500), "uint8")
    values[1401:1404, 20:50] = noise(shape=(3, 30))
    area = area_of(write_raster(tmp_path / "a.tif", values, nodata=0))
    assert area.cells == len(area.rows) == 90


def test_the_work_does_not_grow_with_the_grid(tmp_path, monkeypatch):
    write_raster(tmp_path / "small" / "a.tif", noise())
    stack, _ = opened(tmp_path / "small", resolution=0.0025)
    cells, read = [], Stack.read
    monkeypatch.setattr(
        Stack, "read", lambda self, window: cells.append(window.height * window.width) or read(self, window)
    )
    area = sample_area(stack, Plane.of(stack.grid))
    assert area.cells == stack.grid.size == 32_000_000_000
    assert sum(cells) < 10_000_000
    assert np.histogram2d(area.rows, area.columns, 3)[0].min() > 0.7 * 5000 / 9


@given(height=st.integers(1, 9000), width=st.integers(1, 9000))
def test_every_block_comes_once(height, width):
    blocks = list(spread_blocks(height, width))
    assert len({(block.row_off, block.col_off) for block in blocks}) == len(blocks)
    assert sum(block.height * block.width for block in blocks) == height * width
