"""Add a run's styled results to the open project."""

from __future__ import annotations

from pathlib import Path

from qgis.core import QgsLayerTree, QgsLayerTreeGroup, QgsMapLayer, QgsProject, QgsRasterLayer, QgsVectorLayer

ORIGIN = "soilnet/origin"


def load_result(project: QgsProject, path: Path) -> None:
    """Copy the layers of a result's own project, with their order, groups and styles."""
    for group in project.layerTreeRoot().findGroups():
        if group.customProperty(ORIGIN) == str(path):
            _remove_replaced(project, group)
    result = QgsProject()
    result.read(str(path))
    group = project.layerTreeRoot().insertGroup(0, result.title())
    group.setCustomProperty(ORIGIN, str(path))
    _copy_group(result.layerTreeRoot(), group, project)


def load_files(project: QgsProject, paths: list[Path], title: str) -> None:
    """Each has its style beside it or inside it. Only the first is shown, since each would hide the next."""
    group = project.layerTreeRoot().insertGroup(0, title)
    for path in paths:
        layer = (QgsRasterLayer if path.suffix == ".tif" else QgsVectorLayer)(str(path), path.stem)
        _add(layer, group, project, shown=path == paths[0], expanded=path == paths[0])


def _remove_replaced(project: QgsProject, group: QgsLayerTreeGroup) -> None:
    """The layers of an overwritten result would show the new codes under the old legend."""
    for line in group.findLayers():
        if line.layer() is not None and line.layer().customProperty(ORIGIN):
            project.removeMapLayer(line.layerId())
    if not group.findLayers():
        project.layerTreeRoot().removeChildNode(group)


def _copy_group(source: QgsLayerTreeGroup, group: QgsLayerTreeGroup, project: QgsProject) -> None:
    for child in source.children():
        if QgsLayerTree.isGroup(child):
            subgroup = group.addGroup(child.name())
            _copy_group(child, subgroup, project)
            subgroup.setItemVisibilityChecked(child.itemVisibilityChecked())
            subgroup.setExpanded(child.isExpanded())
        else:
            layer = child.layer().clone()
            layer.setCustomProperty(ORIGIN, True)
            _add(layer, group, project, child.itemVisibilityChecked(), child.isExpanded())


def _add(layer: QgsMapLayer, group: QgsLayerTreeGroup, project: QgsProject, shown: bool, expanded: bool) -> None:
    project.addMapLayer(layer, False)
    line = group.addLayer(layer)
    line.setItemVisibilityChecked(shown)
    line.setExpanded(expanded)
