"""Write points as a GeoPackage that opens styled in QGIS."""

import warnings
from collections.abc import Sequence
from io import BytesIO
from pathlib import Path
from xml.etree.ElementTree import Element

import pandas as pd
import pyogrio
from pyogrio.errors import DataLayerError, DataSourceError

from soilnet.outputs.styles import style_document


def write_points(path: Path, layer: str, table: pd.DataFrame, style: Sequence[Element]) -> None:
    content = BytesIO()  # on a full disk, GDAL would leave out the spatial index and say nothing
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "'crs' was not provided")  # the covariates may have none
        # QGIS 3.22 warns of later versions of the format.
        pyogrio.write_dataframe(table, content, layer=layer, driver="GPKG", geometry_type="Point", VERSION="1.2")
    path.write_bytes(content.getbuffer())
    try:
        pyogrio.write_dataframe(_style_table(layer, style), path, layer="layer_styles")
    except (DataLayerError, DataSourceError) as error:
        raise OSError(f"{path.name} could not be written. Is the disk full? {error}") from error


def _style_table(layer: str, style: Sequence[Element]) -> pd.DataFrame:
    """The table in which QGIS looks for a layer's default style. It needs every one of these columns."""
    row = {
        "f_table_catalog": "",
        "f_table_schema": "",
        "f_table_name": layer,
        "f_geometry_column": "geom",
        "styleName": "soilnet",
        "styleQML": style_document(*style).decode(),
        "styleSLD": "",
        "useAsDefault": True,
        "description": "",
        "owner": "",
        "ui": "",
        "update_time": pd.Timestamp(0, tz="UTC"),
    }
    return pd.DataFrame([row])
