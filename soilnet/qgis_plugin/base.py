"""What the algorithms share: each turns its dialog into the arguments of one `soilnet` command."""

from __future__ import annotations

import tempfile
from pathlib import Path
from typing import Any

from processing.core.ProcessingConfig import ProcessingConfig
from qgis.core import (
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingParameterDefinition,
    QgsProcessingParameterString,
    QgsProject,
    QgsRasterLayer,
    QgsRunProcess,
)
from qgis.PyQt.QtGui import QIcon

from .command import find_soilnet, run
from .exports import export_features, export_raster, export_rasters

COMMAND_SETTING = "SOILNET_COMMAND"


class Given:
    """The values of a dialog, as a command's arguments. Layers are written to a scratch folder."""

    def __init__(
        self, algorithm: QgsProcessingAlgorithm, values: dict[str, Any], context: QgsProcessingContext, scratch: Path
    ) -> None:
        self.algorithm, self.values, self.context, self.scratch = algorithm, values, context, scratch

    def text(self, name: str) -> str:
        return self.algorithm.parameterAsString(self.values, name, self.context)

    def path(self, name: str) -> Path:
        return Path(self.text(name)).absolute()

    def destination(self) -> Path:
        return Path(self.algorithm.parameterAsFileOutput(self.values, "OUTPUT", self.context)).absolute()

    def option(self, name: str) -> list[str]:
        """In one word, so that a value which begins with a hyphen is not taken for an option."""
        return [f"--{name.lower()}={self.text(name)}"] if self.text(name) else []

    def flag(self, name: str) -> list[str]:
        return [f"--{name.lower()}"] if self.algorithm.parameterAsBoolean(self.values, name, self.context) else []

    def choice(self, name: str, words: list[str]) -> list[str]:
        """The first entry of a list leaves the choice to soilnet."""
        index = self.algorithm.parameterAsEnum(self.values, name, self.context)
        return [f"--{name.lower().replace('_', '-')}={words[index - 1]}"] if index > 0 else []

    def features(self, name: str) -> Path:
        source = self.algorithm.parameterAsSource(self.values, name, self.context)
        if source is None:
            raise QgsProcessingException(self.algorithm.invalidSourceError(self.values, name))
        return export_features(source, self.scratch / f"{name.lower()}.gpkg")

    def mask(self) -> list[str]:
        return [f"--mask={self.features('MASK')}"] if self.values.get("MASK") else []

    def raster(self, name: str) -> Path:
        layer = self.algorithm.parameterAsRasterLayer(self.values, name, self.context)
        if layer is None:
            raise QgsProcessingException(self.algorithm.invalidRasterError(self.values, name))
        return export_raster(layer, self.scratch / f"{name.lower()}.vrt")

    def covariates(self) -> list[str]:
        """The folder of covariates, and an option for each that the user has marked as categories."""
        layers, categorical = self._rasters("COVARIATES"), self._rasters("CATEGORICAL")
        files = export_rasters(layers + categorical, self.scratch / "covariates")
        source = next(iter(files.values())) if len(files) == 1 else self.scratch / "covariates"
        return [str(source), *(f"--categorical={files[layer.id()].stem}" for layer in categorical)]

    def _rasters(self, name: str) -> list[QgsRasterLayer]:
        return self.algorithm.parameterAsLayerList(self.values, name, self.context) if self.values.get(name) else []


class Algorithm(QgsProcessingAlgorithm):
    """A subclass names its command and gives `parameters`, `arguments` and `load`."""

    command = title = about = ""
    output: Path

    def parameters(self) -> list[QgsProcessingParameterDefinition]:
        raise NotImplementedError

    def arguments(self, given: Given) -> list[str]:
        """All but the output, which is known by now."""
        raise NotImplementedError

    def results(self) -> dict[str, str]:
        return {"OUTPUT": str(self.output)}

    def load(self, project: QgsProject) -> None:
        raise NotImplementedError

    def name(self) -> str:
        return self.command

    def displayName(self) -> str:
        return self.title

    def shortHelpString(self) -> str:
        return self.about

    def icon(self) -> QIcon:
        return self.provider().icon()

    def createInstance(self) -> Algorithm:
        return type(self)()

    def initAlgorithm(self, configuration: object = None) -> None:
        title = f"Further options, as listed by: soilnet {self.command} --help"
        for parameter in [*self.parameters(), advanced(QgsProcessingParameterString("EXTRA", title, optional=True))]:
            self.addParameter(parameter)

    def prepareAlgorithm(
        self, values: dict[str, Any], context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> bool:
        """This runs on QGIS's main thread, the only one on which the project's layers may be read."""
        program = find_soilnet(ProcessingConfig.getSetting(COMMAND_SETTING))
        self.scratch = tempfile.TemporaryDirectory(prefix="soilnet-")
        given = Given(self, values, context, Path(self.scratch.name))
        self.output = given.destination()
        extra = QgsRunProcess.splitCommand(given.text("EXTRA"))
        self.call = [*program, self.command, *self.arguments(given), f"--output={self.output}", *extra]
        return True

    def processAlgorithm(
        self, values: dict[str, Any], context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> dict[str, str]:
        with self.scratch:
            run(self.call, feedback)
        return self.results()

    def postProcessAlgorithm(self, context: QgsProcessingContext, feedback: QgsProcessingFeedback) -> dict[str, str]:
        if context.project() is not None:
            self.load(context.project())
        return self.results()


def advanced(parameter: QgsProcessingParameterDefinition) -> QgsProcessingParameterDefinition:
    parameter.setFlags(parameter.flags() | QgsProcessingParameterDefinition.FlagAdvanced)
    return parameter
