"""The result folder, its QGIS files and the report."""
