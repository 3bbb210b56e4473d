"""Join the shards' blocks into one GeoTIFF, without decompressing them."""

from pathlib import Path
from typing import Any

import numpy as np
import rasterio
import rasterio.shutil
import tifffile
from rasterio._err import CPLE_BaseError

from soilnet.core.grid import Grid
from soilnet.core.products import Product, Ramp
from soilnet.rasters.blocks import BLOCK, whole_blocks
from soilnet.rasters.shards import appearing_whole
from soilnet.rasters.tiling import Tiling

NODATA_TAG = 42113
# The GeoTIFF tags for the transform and the CRS, and GDAL's for scale, description and nodata.
COPIED_TAGS = (33550, 33922, 34264, 34735, 34736, 34737, 42112, NODATA_TAG)
# A classic TIFF ends at 4 GB. The margin is for overviews, and for noise, which DEFLATE makes a little larger.
LARGEST_CLASSIC = 3_000_000_000
COG_CACHE = 64 * 2**20


def write_geotiff(tiling: Tiling, folder: Path, cog: bool, index: int) -> None:
    """Write one product. Whoever runs this is the file's only writer."""
    path = folder / tiling.products[index].path
    path.parent.mkdir(parents=True, exist_ok=True)
    with appearing_whole(path, tiling.shards) as draft:
        template = draft.with_suffix(".template")
        _write_template(template, tiling.grid, tiling.products[index])
        _join(draft, template, tiling, index)
        if cog:
            _optimise_for_cloud(draft, path.name)
        # GDAL puts a CRS that GeoTIFF has no words for beside the file.
        if (sidecar := Path(f"{template}.aux.xml")).exists():
            sidecar.replace(f"{path}.aux.xml")


def _write_template(path: Path, grid: Grid, product: Product) -> None:
    """A GeoTIFF of one cell, in which GDAL spells out the tags."""
    profile = {"dtype": product.dtype, "nodata": product.nodata, "crs": grid.crs, "transform": grid.transform}
    with rasterio.open(path, "w", driver="GTiff", width=1, height=1, count=1, **profile) as raster:
        raster.set_band_description(1, product.title)
        if product.scale != 1:
            raster.scales = (product.scale,)


def _join(path: Path, template: Path, tiling: Tiling, index: int) -> None:
    product, (height, width) = tiling.products[index], tiling.grid.shape
    tags = _tags(template)
    layout = {"dtype": product.dtype, "tile": (BLOCK, BLOCK), "compression": "adobe_deflate", "metadata": None}
    layout |= {"software": "soilnet", **_colour_table(product)}
    is_big = whole_blocks(height) * whole_blocks(width) * np.dtype(product.dtype).itemsize > LARGEST_CLASSIC
    with tifffile.TiffWriter(path, bigtiff=is_big) as tiff:
        tiff.write(tiling.blocks(index), shape=(height, width), extratags=list(tags.values()), **layout)
        for level, factor in enumerate(tiling.factors):
            shape = -(-height // factor), -(-width // factor)
            blocks = tiling.overview_blocks(index, level)
            tiff.write(blocks, shape=shape, subfiletype=1, extratags=[tags[NODATA_TAG]], **layout)


def _tags(template: Path) -> dict[int, Any]:
    with tifffile.TiffFile(template) as tiff:
        return {tag.code: tag.astuple() for tag in tiff.pages.first.tags if tag.code in COPIED_TAGS}


def _colour_table(product: Product) -> dict[str, Any]:
    """TIFF has colour tables for codes of up to 16 bits, with 16 bits a channel."""
    if isinstance(product.style, Ramp) or product.dtype not in ("uint8", "uint16"):
        return {"photometric": "minisblack"}
    table = np.zeros((3, np.iinfo(product.dtype).max + 1), np.uint16)
    for category in product.style:
        table[:, category.code] = [channel * 257 for channel in bytes.fromhex(category.colour[1:])]
    return {"photometric": "palette", "colormap": table}


def _optimise_for_cloud(path: Path, name: str) -> None:
    options = {"compress": "deflate", "level": 1, "blocksize": BLOCK, "bigtiff": "if_safer"}
    plain = path.replace(path.with_suffix(".plain"))
    try:
        with rasterio.Env(GDAL_CACHEMAX=COG_CACHE):
            rasterio.shutil.copy(plain, path, driver="COG", **options)
    except CPLE_BaseError as error:
        raise OSError(f"{name} could not be written: {error}") from error
    finally:
        plain.unlink()
