"""Run by QGIS's own Python: open files, or run the plugin, and print as JSON what the project then holds.

The request is JSON too: {"open": [paths]} or {"plugins": folder, "runs": [{"algorithm", "values", "cancel"}]}.
Among the values, a name given under "layers" stands for that layer of the project. {"png": path} draws the map.
"""

import json
import os
import sys

from qgis.core import (
    QgsApplication,
    QgsMapRendererSequentialJob,
    QgsMapSettings,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProject,
    QgsRasterLayer,
    QgsRenderContext,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QSize


class Listener(QgsProcessingFeedback):
    def __init__(self, cancel):
        super().__init__()
        self.stages, self.cancel_at_once = [], cancel

    def setProgressText(self, stage):
        self.stages.append(stage)
        if self.cancel_at_once:
            self.cancel()


def layer_of(path, name):
    return (QgsRasterLayer if path.endswith((".tif", ".vrt")) else QgsVectorLayer)(path, name)


def drawn_by_rule(layer):
    """How many features each entry of a vector legend draws."""
    renderer, context = layer.renderer().clone(), QgsRenderContext()
    labels = {item.ruleKey(): item.label() for item in renderer.legendSymbolItems()}
    counts = dict.fromkeys(labels.values(), 0)
    renderer.startRender(context, layer.fields())
    for feature in layer.getFeatures():
        context.expressionContext().setFeature(feature)
        for key in renderer.legendKeysForFeature(feature, context) & set(labels):
            counts[labels[key]] += 1
    renderer.stopRender(context)
    return counts


def describe(line):
    layer = line.layer()
    if layer is None or not layer.isValid():
        return {"name": line.name(), "valid": False}
    if isinstance(layer, QgsRasterLayer):
        legend = {label: colour.name() for label, colour in layer.renderer().legendSymbologyItems()}
    else:
        legend = drawn_by_rule(layer)
    facts = {"name": line.name(), "group": line.parent().name(), "shown": line.isVisible(), "source": layer.source()}
    return {**facts, "valid": True, "crs": layer.crs().authid(), "renderer": layer.renderer().type(), "legend": legend}


def draw(project, path):
    shown = [line.layer() for line in project.layerTreeRoot().findLayers() if line.isVisible()]
    settings = QgsMapSettings()
    settings.setLayers(shown)
    settings.setDestinationCrs(shown[-1].crs())
    settings.setOutputSize(QSize(800, 800))
    settings.setExtent(shown[-1].extent())
    job = QgsMapRendererSequentialJob(settings)
    job.start()
    job.waitForFinished()
    job.renderedImage().save(path)


def start_plugin(folder):
    sys.path += [folder, QgsApplication.pkgDataPath() + "/python/plugins"]
    from processing.core.Processing import Processing

    Processing.initialize()
    plugin = __import__("soilnet_qgis").classFactory(None)
    plugin.initProcessing()
    # As QGIS's launchers do. Each of these alone would stop soilnet.
    os.environ.update(PYTHONHOME=folder, PYTHONPATH=folder, PROJ_DATA=folder, PROJ_LIB=folder, GDAL_SKIP="GTiff VRT")
    return plugin


def run_algorithm(algorithm, values, cancel=False):
    import processing

    feedback = Listener(cancel)
    try:
        outcome = {"outputs": processing.run(f"soilnet:{algorithm}", values, feedback=feedback)}
    except QgsProcessingException as error:
        outcome = {"error": str(error)}
    return {**outcome, "stages": feedback.stages, "log": feedback.textLog()}


def main(request):
    project, answer = QgsProject.instance(), {}
    for path in request.get("open", []):
        if path.endswith(".qgz"):
            project.read(path)
        else:
            project.addMapLayer(layer_of(path, os.path.basename(path)))  # noqa: PTH119
    for name, source in request.get("layers", {}).items():
        project.addMapLayer(layer_of(source, name), False)
    if "plugins" in request:
        plugin = start_plugin(request["plugins"])
        answer["runs"] = [run_algorithm(**run) for run in request["runs"]]
        plugin.unload()
    if "png" in request:
        draw(project, request["png"])
    layers = [describe(line) for line in project.layerTreeRoot().findLayers()]
    print(json.dumps({**answer, "crs": project.crs().authid(), "layers": layers}), flush=True)


if __name__ == "__main__":
    application = QgsApplication([], False)
    application.initQgis()
    main(json.loads(sys.argv[1]))
    os._exit(0)  # QGIS may crash while Python unloads it
