"""The GeoPackage of suggested sites, which opens in QGIS with their numbers beside them."""

from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np
from geopandas import GeoDataFrame, points_from_xy

from soilnet.core.arrays import Integers
from soilnet.core.covariates import Covariates
from soilnet.core.names import file_stems
from soilnet.core.survey import Area
from soilnet.outputs.geopackage import write_points
from soilnet.outputs.markup import node
from soilnet.outputs.sample_styles import marker

OWN_COLUMNS = ("fid", "geom", "geometry", "site", "reason", "longitude", "latitude")


def site_table(covariates: Covariates, area: Area, sites: Integers, reasons: list[str]) -> GeoDataFrame:
    """A point at the centre of each chosen cell, with degrees for a GPS receiver and the cell's covariates."""
    grid, cells = covariates.grid, (area.rows[sites], area.columns[sites])
    table = {"site": np.arange(1, len(sites) + 1), "reason": reasons}
    if grid.crs is not None and (grid.crs.is_projected or grid.crs.is_geographic):
        table["longitude"], table["latitude"] = np.round(grid.longitudes_latitudes(*cells), 6)
    # Columns, like files, must differ in more than letter case.
    names = file_stems([*OWN_COLUMNS, *(layer.name for layer in covariates.layers)])[len(OWN_COLUMNS) :]
    table.update(zip(names, area.patterns[sites].T, strict=True))
    return GeoDataFrame(table, geometry=points_from_xy(*grid.centres(*cells)), crs=grid.crs and grid.crs.to_wkt())


def write_sites(path: Path, sites: GeoDataFrame) -> None:
    write_points(path, "sites", sites, _style())


def _style() -> list[Element]:
    symbol = node("symbol", marker("diamond", "#ffd92f", size=3.4, outline=0.3), type="marker", name=0)
    halo = node("text-buffer", bufferDraw=1, bufferSize=0.8, bufferColor="255,255,255,255")
    text = node("text-style", halo, fieldName="site", fontSize=10, fontWeight=75, textColor="0,0,0,255")
    return [
        node("renderer-v2", node("symbols", symbol), type="singleSymbol"),
        node("labeling", node("settings", text, node("placement", placement=0, dist=1.8)), type="simple"),
        node("previewExpression", '"site" || \': \' || "reason"'),
    ]
