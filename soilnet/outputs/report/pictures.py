"""A finished raster as a small PNG that can stand inside the page."""

import base64
import io
import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import rasterio
from PIL import Image, ImageColor

from soilnet.core.arrays import Array, Flags, Integers
from soilnet.core.products import Product, Ramp

# More steps of colour than this cannot be told apart, and make the picture much larger.
RAMP_STEPS = 25


def read_shades(folder: Path, product: Product, most_cells: float) -> Integers:
    """The raster thinned to at most this many cells, as numbers into `palette(product)`: 0 where it has no value."""
    with rasterio.open(folder / product.path) as raster:
        shrink = min(1.0, math.sqrt(most_cells / (raster.height * raster.width)))
        values = raster.read(1, out_shape=tuple(max(1, int(side * shrink)) for side in raster.shape))
    if values.dtype == np.uint8:
        return _shades(np.arange(256), product).take(values)
    return _shades(values, product)


def _shades(values: Array, product: Product) -> Integers:
    style, known = product.style, (values != product.nodata) & ~np.isnan(values)
    if isinstance(style, Ramp):
        along = (np.where(known, values, 0) * product.scale - style.low) / (style.high - style.low or 1)
        return np.where(known, 1 + np.rint(along.clip(0, 1) * (RAMP_STEPS - 1)), 0).astype(np.uint16)
    codes = np.array([category.code for category in style])
    order = codes.argsort()
    found = order[np.searchsorted(codes[order], values).clip(max=len(codes) - 1)]
    return np.where(known & (codes[found] == values), 1 + found, 0).astype(np.uint16)


def palette(product: Product) -> Array:
    """The red, green and blue of shades 1, 2, 3..."""
    style = product.style
    if not isinstance(style, Ramp):
        return _channels([category.colour for category in style])
    stops, steps = np.linspace(0, 1, len(style.colours)), np.linspace(0, 1, RAMP_STEPS)
    return np.column_stack([np.interp(steps, stops, channel) for channel in _channels(style.colours).T]).round()


def _channels(colours: Sequence[str]) -> Array:
    return np.array([ImageColor.getrgb(colour)[:3] for colour in colours])


def picture(shades: Integers | Flags, colours: Array) -> str:
    """A data address of the picture, which is clear at shade 0."""
    table = np.zeros((len(colours) + 1, 4), np.uint8)
    table[1:, :3], table[1:, 3] = colours, 255
    if len(table) <= 256:
        image = Image.fromarray(shades.astype(np.uint8))
        image.putpalette(table.tobytes(), "RGBA")
    else:
        image = Image.fromarray(table[shades])
    file = io.BytesIO()
    image.save(file, "PNG", compress_level=2)
    return "data:image/png;base64," + base64.b64encode(file.getvalue()).decode("ascii")


def silhouette(cells: Flags) -> str:
    """White on these cells and clear elsewhere, for use as a mask."""
    return picture(cells, np.array([[255, 255, 255]]))
