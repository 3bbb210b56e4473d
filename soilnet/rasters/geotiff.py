"""Join the shards' blocks into one GeoTIFF, without decompressing them.

GDAL words the tags and tifffile lays out the directories. The blocks follow in the order of a cloud-optimised
GeoTIFF, smallest overview first. Every write to disk is Python's, since GDAL does not always report one that fails.
"""

import os
from html import escape
from io import BytesIO
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
import tifffile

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
# How GDAL's COG driver declares that order. It is not the default, since GDAL then refuses to edit the file.
COG_LAYOUT = (
    b"LAYOUT=IFDS_BEFORE_DATA\nBLOCK_ORDER=ROW_MAJOR\nBLOCK_LEADER=SIZE_AS_UINT4\n"
    b"BLOCK_TRAILER=LAST_4_BYTES_REPEATED\nKNOWN_INCOMPATIBLE_EDITION=NO\n "
)
COG_HEADER = b"GDAL_STRUCTURAL_METADATA_SIZE=%06d bytes\n%s" % (len(COG_LAYOUT), COG_LAYOUT)


def write_geotiff(tiling: Tiling, folder: Path, cog: bool, index: int) -> None:
    """Write one product. Whoever runs this is the file's only writer."""
    product = tiling.products[index]
    path = folder / product.path
    path.parent.mkdir(parents=True, exist_ok=True)
    tags, has_crs = _gdal_tags(tiling.grid, product)
    with appearing_whole(path, tiling.shards) as draft:
        _write_directories(draft, tiling, product, tags, cog)
        _append_blocks(draft, tiling, index)
    if tiling.grid.crs and not has_crs:
        sidecar = f"<PAMDataset><SRS>{escape(tiling.grid.crs.to_wkt())}</SRS></PAMDataset>"
        Path(f"{path}.aux.xml").write_text(sidecar, encoding="utf-8")


def _gdal_tags(grid: Grid, product: Product) -> tuple[dict[int, Any], bool]:
    """The tags of a GeoTIFF of one cell, and whether they hold the CRS: for a few, GDAL needs a sidecar."""
    profile = {"dtype": product.dtype, "nodata": product.nodata, "crs": grid.crs, "transform": grid.transform}
    with rasterio.MemoryFile() as template:
        with template.open(driver="GTiff", width=1, height=1, count=1, **profile) as raster:
            raster.set_band_description(1, product.title)
            if product.scale != 1:
                raster.scales = (product.scale,)
        with template.open() as raster:
            has_crs = len(raster.files) == 1
        with tifffile.TiffFile(BytesIO(template.read())) as tiff:
            return {tag.code: _copy(tag) for tag in tiff.pages.first.tags if tag.code in COPIED_TAGS}, has_crs


def _copy(tag: tifffile.TiffTag) -> Any:
    """tifffile gives a text that ends in a newline a second terminator, of which GDAL would warn."""
    code, kind, count, value, once = tag.astuple()
    is_text = kind == tifffile.DATATYPE.ASCII
    return code, kind, count, bytes(value or b"").rstrip(b"\0") if is_text else value, once


def _write_directories(path: Path, tiling: Tiling, product: Product, tags: dict[int, Any], cog: bool) -> None:
    """A TIFF of the full raster and its overviews, with every block still empty."""
    height, width = tiling.grid.shape
    layout = _colour_table(product)
    layout.update(dtype=product.dtype, tile=(BLOCK, BLOCK), compression="zlib", metadata=None, software="soilnet")
    is_big = whole_blocks(height) * whole_blocks(width) * np.dtype(product.dtype).itemsize > LARGEST_CLASSIC
    with tifffile.TiffWriter(path, bigtiff=is_big) as tiff:
        if cog:
            tiff.filehandle.write(COG_HEADER)
        tiff.write(repeat(b""), shape=(height, width), extratags=list(tags.values()), **layout)
        for factor in tiling.factors:
            shape = -(-height // factor), -(-width // factor)
            tiff.write(repeat(b""), shape=shape, subfiletype=1, extratags=[tags[NODATA_TAG]], **layout)


def _append_blocks(path: Path, tiling: Tiling, index: int) -> None:
    levels = [tiling.blocks(index), *(tiling.overview_blocks(index, level) for level in range(len(tiling.factors)))]
    with path.open("r+b") as file, tifffile.TiffFile(file) as tiff:
        for page, blocks in reversed(list(zip(tiff.pages, levels, strict=True))):
            offsets, sizes, end = [], [], file.seek(0, os.SEEK_END)
            for block in blocks:
                offsets.append(end + 4)
                sizes.append(len(block))
                end += file.write(len(block).to_bytes(4, "little") + block + block[-4:])
            page.aspage().tags["TileOffsets"].overwrite(offsets)
            page.aspage().tags["TileByteCounts"].overwrite(sizes)


def _colour_table(product: Product) -> dict[str, Any]:
    """TIFF has colour tables for codes of up to 16 bits, with 16 bits a channel."""
    if isinstance(product.style, Ramp) or product.dtype not in ("uint8", "uint16"):
        return {"photometric": "minisblack"}
    table = np.zeros((3, np.iinfo(product.dtype).max + 1), np.uint16)
    for category in product.style:
        table[:, category.code] = [channel * 257 for channel in bytes.fromhex(category.colour[1:])]
    return {"photometric": "palette", "colormap": table}
