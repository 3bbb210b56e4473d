"""Whole-number labels, from the legend to the GeoTIFF."""

import numpy as np
import pytest
import rasterio
from made_up_rasters import grid_of

from soilnet.core.journal import Journal
from soilnet.core.names import file_stems
from soilnet.core.options import RunOptions
from soilnet.inputs.legend import soil_types
from soilnet.mapping.products import products_for
from soilnet.rasters.run import write_rasters


def test_a_negative_label_does_not_take_the_file_of_its_opposite():
    assert file_stems(["-1", "1", "-x", "2-3"]) == ["minus_1", "1", "x", "2-3"]


@pytest.mark.parametrize(
    ("labels", "codes", "notices"),
    [(["5", "70000"], (5, 70000), 0), (["5", "3000000000"], (1, 2), 1), ("ab", (1, 2), 0)],
)
def test_numbers_that_cannot_be_codes_are_renumbered_with_a_notice(labels, codes, notices):
    journal = Journal()
    assert soil_types("soil", list(labels), {}, journal).codes == codes
    assert len(journal.notices) == notices


def test_wide_codes_are_written_without_a_library_complaining(tmp_path, caplog):
    product = products_for(soil_types("soil", ["-1", "70000"], {}, Journal()))[0]
    cells = np.array([[-1, 70000, product.nodata]], product.dtype)
    write_rasters(lambda window: ([cells], np.zeros(1)), grid_of(1, 3), [product], tmp_path, RunOptions(), Journal())
    with rasterio.open(tmp_path / product.path) as raster:
        assert raster.read(1, masked=True).tolist() == [[-1, 70000, None]]
    assert not caplog.records
