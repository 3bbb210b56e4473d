"""Hand the project's layers to soilnet as files, just as QGIS shows them."""

from __future__ import annotations

import re
from pathlib import Path

from osgeo import gdal
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransformContext,
    QgsFeatureRequest,
    QgsProcessingException,
    QgsProcessingFeatureSource,
    QgsRasterLayer,
    QgsVectorFileWriter,
)


def export_rasters(layers: list[QgsRasterLayer], folder: Path) -> dict[str, Path]:
    """Write a virtual raster for each layer, by layer id. No cell is copied.

    A covariate is named after its file, as on the command line, so that one model serves in both.
    """
    folder.mkdir()
    files: dict[str, Path] = {}
    for layer in {layer.id(): layer for layer in layers}.values():
        source = Path(layer.source())
        own_name = re.sub(r'[<>:"/\\|?*]', "_", layer.name()).lstrip(".")
        names = [source.stem] if source.is_file() and source.suffix != ".adf" else []
        paths = (folder / f"{name}.vrt" for name in [*names, own_name, f"{own_name}_{len(files) + 1}"])
        files[layer.id()] = export_raster(layer, next(path for path in paths if not path.exists()))
    return files


def export_raster(layer: QgsRasterLayer, path: Path) -> Path:
    """With any CRS or nodata value that the user has set in the layer's properties."""
    if layer.providerType() != "gdal":
        raise QgsProcessingException(f"{layer.name()} is not a raster file. Export it as a GeoTIFF first.")
    provider, changes = layer.dataProvider(), {}
    if layer.crs().isValid() and layer.crs() != provider.crs():
        changes["outputSRS"] = layer.crs().toWkt(QgsCoordinateReferenceSystem.WKT_PREFERRED)
    if missing := provider.userNoDataValues(1):
        if provider.sourceHasNoDataValue(1) or len(missing) > 1 or missing[0].min() != missing[0].max():
            raise QgsProcessingException(f"{layer.name()} has several nodata values. Export it as a GeoTIFF first.")
        changes["noData"] = repr(missing[0].min())
    if gdal.Translate(str(path), layer.source(), format="VRT", **changes) is None:
        raise QgsProcessingException(f"{layer.name()} could not be read: {gdal.GetLastErrorMsg()}")
    return path


def export_features(source: QgsProcessingFeatureSource, path: Path) -> Path:
    """A copy holds the selection, filter, joins and unsaved edits, of a layer from any provider."""
    options = QgsVectorFileWriter.SaveVectorOptions()
    options.driverName = "GPKG"
    options.layerOptions = ["FID=soilnet_row"]  # a field named fid may hold repeats
    writer = QgsVectorFileWriter.create(
        str(path), source.fields(), source.wkbType(), source.sourceCrs(), QgsCoordinateTransformContext(), options
    )
    for feature in source.getFeatures(QgsFeatureRequest(), QgsProcessingFeatureSource.FlagSkipGeometryValidityChecks):
        if not writer.addFeature(feature):
            raise QgsProcessingException(f"{source.sourceName()} could not be copied: {writer.errorMessage()}")
    del writer  # which closes the file
    return path
