"""Sidecars that give a raster its colours and names: a .qml for QGIS, and an attribute table for other programs."""

from collections.abc import Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, parse

import numpy as np

from soilnet.core.products import Category, Product, Ramp
from soilnet.outputs.markup import document, node

QGIS_VERSION = "3.22.0"
# The name, GDALRATFieldType and GDALRATFieldUsage of each column.
TABLE_COLUMNS = (("Value", 0, 5), ("Class", 2, 2), ("Red", 0, 6), ("Green", 0, 7), ("Blue", 0, 8))


def write_styles(folder: Path, products: Sequence[Product]) -> None:
    """Call this after the rasters are written."""
    for product in products:
        path = folder / product.path
        path.with_suffix(".qml").write_bytes(style_document(raster_style(product.style)))
        if not isinstance(product.style, Ramp):
            _write_attribute_table(Path(f"{path}.aux.xml"), product.style)


def style_document(*parts: Element) -> bytes:
    return document(node("qgis", *parts, version=QGIS_VERSION))


def raster_style(style: Ramp | Sequence[Category]) -> Element:
    """The part that a .qml and a project's layer have in common."""
    return node("pipe", _ramp_renderer(style) if isinstance(style, Ramp) else _palette_renderer(style))


def _palette_renderer(categories: Sequence[Category]) -> Element:
    entries = (
        node("paletteEntry", value=each.code, label=each.label, color=each.colour, alpha=round(255 * each.opacity))
        for each in categories
    )
    return node("rasterrenderer", node("colorPalette", *entries), type="paletted", band=1, opacity=1)


def _ramp_renderer(ramp: Ramp) -> Element:
    low, high = float(ramp.low), float(ramp.high)
    stops = (
        node("item", value=value, label=_rounded(value, high - low), color=colour, alpha=255)
        for value, colour in zip(np.linspace(low, high, len(ramp.colours)), ramp.colours, strict=True)
    )
    # The layer panel would label the ends to six decimals.
    ends = {"minimumLabel": _rounded(low, high - low), "maximumLabel": _rounded(high, high - low)}
    legend = node("rampLegendSettings", useContinuousLegend=1, orientation=2, direction=0, **ends)
    shader = node("colorrampshader", *stops, legend, colorRampType="INTERPOLATED", minimumValue=low, maximumValue=high)
    limits = {"classificationMin": low, "classificationMax": high}
    return node("rasterrenderer", node("rastershader", shader), type="singlebandpseudocolor", band=1, **limits)


def _rounded(value: float, span: float) -> str:
    """A legend's number, to about a hundredth of its range."""
    decimals = max(0, 2 - int(np.floor(np.log10(span)))) if span > 0 else 3
    return np.format_float_positional(value, decimals, trim="-")


def _write_attribute_table(path: Path, categories: Sequence[Category]) -> None:
    columns = (
        node("FieldDefn", node("Name", name), node("Type", kind), node("Usage", usage), index=index)
        for index, (name, kind, usage) in enumerate(TABLE_COLUMNS)
    )
    records = ((each.code, each.label, *bytes.fromhex(each.colour[1:])) for each in categories)
    rows = (node("Row", *(node("F", str(cell)) for cell in cells), index=row) for row, cells in enumerate(records))
    band = node("PAMRasterBand", node("GDALRasterAttributeTable", *columns, *rows, tableType="thematic"), band=1)
    # GDAL's category names are a list by code, which suits small codes only.
    names = {each.code: each.label for each in categories}
    if min(names) >= 0 and max(names) < 2**12:
        band.append(node("CategoryNames", *(node("Category", names.get(code, "")) for code in range(max(names) + 1))))
    crs = parse(path).findall("SRS") if path.exists() else []
    path.write_bytes(document(node("PAMDataset", *crs, band)))
