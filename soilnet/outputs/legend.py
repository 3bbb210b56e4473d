"""The files that tie a map's codes to its soil types and their activations."""

import csv
from collections.abc import Sequence
from pathlib import Path
from xml.etree.ElementTree import Element

from rasterio.dtypes import dtype_rev, typename_fwd

from soilnet.core.grid import Grid
from soilnet.core.names import csv_text
from soilnet.core.products import Product, Ramp
from soilnet.outputs.markup import document, node
from soilnet.outputs.styles import raster_style, style_document

VECTOR_FILE = "activations.vrt"


def activation_products(products: Sequence[Product]) -> list[Product]:
    """These are in the order of the map's categories."""
    return [product for product in products if product.path.startswith("activations/")]


def write_legend(folder: Path, products: Sequence[Product]) -> None:
    """List the categories of the first product, each with its activation raster if it has one."""
    categories = products[0].style
    assert not isinstance(categories, Ramp)
    paths = [product.path for product in activation_products(products)] or [""] * len(categories)
    with (folder / "legend.csv").open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(["code", "label", "colour", "activation"])
        for category, path in zip(categories, paths, strict=True):
            table.writerow([category.code, csv_text(category.label), category.colour, path])


def write_activation_vector(folder: Path, grid: Grid, products: Sequence[Product]) -> None:
    """Stack the activations as the bands of a virtual raster, named after the soil types."""
    categories, activations = products[0].style, activation_products(products)
    assert not isinstance(categories, Ramp)
    bands = (_band(band, each.label, activations[band - 1]) for band, each in enumerate(categories, 1))
    crs = [node("SRS", grid.crs.to_wkt())] if grid.crs else []
    transform = node("GeoTransform", ", ".join(str(float(term)) for term in grid.transform.to_gdal()))
    stack = node("VRTDataset", *crs, transform, *bands, rasterXSize=grid.width, rasterYSize=grid.height)
    (folder / VECTOR_FILE).write_bytes(document(stack))
    # Without a style, QGIS would show the first three soil types as red, green and blue.
    (folder / VECTOR_FILE).with_suffix(".qml").write_bytes(style_document(raster_style(activations[0].style)))


def _band(number: int, label: str, product: Product) -> Element:
    source = node("SimpleSource", node("SourceFilename", product.path, relativeToVRT=1), node("SourceBand", 1))
    facts = node("Description", label), node("NoDataValue", product.nodata), node("Scale", product.scale)
    return node("VRTRasterBand", *facts, source, dataType=typename_fwd[dtype_rev[product.dtype]], band=number)
