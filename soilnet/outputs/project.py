"""The QGIS project of a result folder."""

import zipfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath
from xml.etree.ElementTree import Element

from rasterio.crs import CRS

from soilnet.core.grid import Grid
from soilnet.core.products import Category, Product, Ramp
from soilnet.core.target import SoilTypes, Target
from soilnet.outputs.legend import VECTOR_FILE, activation_products, write_activation_vector, write_legend
from soilnet.outputs.markup import document, node
from soilnet.outputs.sample_styles import SAMPLES_FILE, SAMPLES_LAYER, sample_style
from soilnet.outputs.styles import QGIS_VERSION, raster_style, write_styles

APPLICABILITY = "uncertainty/applicability.tif"
# Cells inside the area of applicability have no entry, so they are not drawn.
VEIL = (Category(0, "Unlike any sample: do not rely on the map", "#f2f2f2", 0.7),)
MARGIN = 0.03

Entry = tuple[Element, Element]
"""A layer's line in the layer tree, and its definition."""


def write_project(
    folder: Path, grid: Grid, products: Sequence[Product], target: Target | None, name: str = "soilmap.qgz"
) -> None:
    """Write the styles, the legend and the project. The first product is the map that the project opens on."""
    write_styles(folder, products)
    if not isinstance(products[0].style, Ramp):
        write_legend(folder, products)
    if activation_products(products):
        write_activation_vector(folder, grid, products)

    tree, layers = node("layer-tree-group"), node("projectlayers")
    groups = {"": tree}
    for number, (group, (line, layer)) in enumerate(_entries(folder, products, target)):
        if group not in groups:
            groups[group] = node("layer-tree-group", name=group.capitalize(), checked="Qt::Checked", expanded=0)
            tree.append(groups[group])
        line.set("id", f"soilnet_layer_{number:03}")  # QGIS drops a layer whose id is short
        layer.extend([node("id", line.attrib["id"]), node("srs", _crs(grid.crs))])
        groups[group].append(line)
        layers.append(layer)

    title = target.name if target else products[0].title
    parts = node("title", title), node("projectCrs", _crs(grid.crs)), tree, _canvas(grid), layers, _properties()
    with zipfile.ZipFile(folder / name, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(f"{Path(name).stem}.qgs", document(node("qgis", *parts, version=QGIS_VERSION)))


def _entries(folder: Path, products: Sequence[Product], target: Target | None) -> list[tuple[str, Entry]]:
    """The layers from top to bottom, each with its group. Groups lie above the map, so that ticking one shows it."""
    entries = []
    if target is not None and (folder / SAMPLES_FILE).exists():
        source = f"{SAMPLES_FILE}|layername={SAMPLES_LAYER}"
        has_own_key = not isinstance(target, SoilTypes)  # soil types are keyed once, under the map
        entries.append(("", _entry("Samples", source, sample_style(target), shown=True, expanded=has_own_key)))
    for product in products:
        if product.path == APPLICABILITY:
            entries.append(("", _raster(replace(product, title="Outside applicability", style=VEIL), shown=True)))
    for product in products[1:]:
        entries.append(("/".join(PurePosixPath(product.path).parts[:-1]), _raster(product, shown=False)))
    entries.append(("", _raster(products[0], shown=True)))
    if isinstance(target, SoilTypes) and (activations := activation_products(products)):
        every_type = replace(activations[0], path=VECTOR_FILE, title="All activations (click with Identify)")
        entries.append(("", _raster(every_type, shown=False)))
    return entries


def _raster(product: Product, shown: bool) -> Entry:
    return _entry(product.title, product.path, [raster_style(product.style)], shown, expanded=shown)


def _entry(title: str, source: str, style: Sequence[Element], shown: bool, expanded: bool) -> Entry:
    is_points = source.startswith(SAMPLES_FILE)
    kind = {"type": "vector", "geometry": "Point"} if is_points else {"type": "raster"}
    origin = node("datasource", f"./{source}"), node("provider", "ogr" if is_points else "gdal")
    checked = "Qt::Checked" if shown else "Qt::Unchecked"
    line = node("layer-tree-layer", name=title, checked=checked, expanded=int(expanded))
    return line, node("maplayer", node("layername", title), *origin, *style, **kind)


def _crs(crs: CRS | None) -> Element:
    if crs is None:
        return node("spatialrefsys")
    return node("spatialrefsys", node("wkt", crs.to_wkt()))


def _canvas(grid: Grid) -> Element:
    west, south, east, north = grid.bounds
    margin = MARGIN * max(east - west, north - south)
    sides = {"xmin": west - margin, "ymin": south - margin, "xmax": east + margin, "ymax": north + margin}
    extent = node("extent", *(node(side, value) for side, value in sides.items()))
    return node("mapcanvas", extent, node("destinationsrs", _crs(grid.crs)), name="theMapCanvas")


def _properties() -> Element:
    relative_paths = node("Paths", node("Absolute", "false", type="bool"))
    return node("properties", relative_paths, node("SpatialRefSys", node("ProjectionsEnabled", 1, type="int")))
