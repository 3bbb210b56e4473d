"""The five algorithms. A parameter is named after the option that it fills."""

from __future__ import annotations

from pathlib import Path

from qgis.core import QgsProcessing, QgsProcessingOutputHtml, QgsProject
from qgis.core import QgsProcessingParameterBoolean as Switch
from qgis.core import QgsProcessingParameterDefinition as Parameter
from qgis.core import QgsProcessingParameterEnum as Choice
from qgis.core import QgsProcessingParameterFeatureSource as Features
from qgis.core import QgsProcessingParameterField as Field
from qgis.core import QgsProcessingParameterFile as File
from qgis.core import QgsProcessingParameterFileDestination as NewFile
from qgis.core import QgsProcessingParameterFolderDestination as NewFolder
from qgis.core import QgsProcessingParameterMultipleLayers as Layers
from qgis.core import QgsProcessingParameterNumber as Number
from qgis.core import QgsProcessingParameterRasterLayer as Raster

from .base import Algorithm, Given, advanced
from .loading import load_files, load_result


class Reporting(Algorithm):
    """An algorithm whose folder has a report, which QGIS lists in its Results Viewer."""

    report = "report.html"

    def initAlgorithm(self, configuration: object = None) -> None:
        super().initAlgorithm(configuration)
        self.addOutput(QgsProcessingOutputHtml("REPORT", "Report"))

    def results(self) -> dict[str, str]:
        return {**super().results(), "REPORT": str(self.output / self.report)}


class Map(Reporting):
    command, title = "map", "Map soils"
    about = (
        "Trains a network on your soil samples, validates it, and maps a soil type or a property in every cell, "
        "with its uncertainty and a report on how far to trust it.\n"
        "The samples are points, polygons, or a spreadsheet with columns of coordinates.\n"
        "The rasters may differ in grid and CRS. Those that hold categories, such as geology, are recognised: "
        "the log says how each was read."
    )

    def parameters(self) -> list[Parameter]:
        tasks = ["Tell from the values", "Soil types", "A property, such as pH"]
        return [
            _covariates(),
            *_samples("Soil samples", "Field to map; if empty, the one named as a soil class"),
            Choice("TASK", "The field holds", tasks, defaultValue=0),
            _mask(),
            _categorical(),
            advanced(File("LEGEND", "Your own class names, colours and merges", optional=True)),
            _seed(),
            *_result_folder(),
        ]

    def arguments(self, given: Given) -> list[str]:
        inputs = [*given.covariates(), str(given.features("SAMPLES")), *given.mask()]
        target = given.option("TARGET") + given.choice("TASK", ["classes", "property"]) + given.option("LEGEND")
        return inputs + target + given.option("SEED") + given.flag("OVERWRITE")

    def load(self, project: QgsProject) -> None:
        load_result(project, self.output / "soilmap.qgz")


class Predict(Reporting):
    command, title = "predict", "Map with a saved model"
    about = (
        "Applies the model.soilnet of an earlier result to other rasters. They are matched to the model's "
        "covariates by their file names. The report says how much of the area is unlike the model's samples."
    )

    def parameters(self) -> list[Parameter]:
        return [File("MODEL", "Model", extension="soilnet"), _covariates(), _mask(), *_result_folder()]

    def arguments(self, given: Given) -> list[str]:
        return [str(given.path("MODEL")), *given.covariates(), *given.mask(), *given.flag("OVERWRITE")]

    def load(self, project: QgsProject) -> None:
        load_result(project, self.output / "soilmap.qgz")


class Terrain(Algorithm):
    command, title = "terrain", "Derive terrain covariates"
    about = (
        "Derives slope, exposure, curvature, topographic position, ruggedness, wetness and height above drainage "
        "from a DEM, in degrees or in a projected CRS, and adds them to a folder."
    )

    def parameters(self) -> list[Parameter]:
        return [
            Raster("DEM", "Elevation"),
            Choice("VERTICAL_UNIT", "Unit of elevation", ["Tell from the file", "Metres", "Feet"], defaultValue=0),
            Switch("OVERWRITE", "Replace layers of the same names", False),
            NewFolder("OUTPUT", "Folder of covariates"),
        ]

    def arguments(self, given: Given) -> list[str]:
        self.before = self._rasters()
        return [str(given.raster("DEM")), *given.choice("VERTICAL_UNIT", ["m", "ft"]), *given.flag("OVERWRITE")]

    def load(self, project: QgsProject) -> None:
        added = (path for path, _ in self._rasters() - self.before)
        load_files(project, sorted(added, key=lambda path: (path.stem != "slope", path)), "Terrain")

    def _rasters(self) -> set[tuple[Path, int]]:
        return {(path, path.stat().st_mtime_ns) for path in self.output.glob("*.tif")}


class Assess(Reporting):
    command, title = "assess", "Assess a map"
    report = "assessment.html"
    about = (
        "Judges a finished map against samples that were collected later, and flags any that trained it. "
        "If the sites were drawn at random, name the design to get class areas with confidence intervals."
    )

    def parameters(self) -> list[Parameter]:
        designs = ["Not at random", "Simple random sample", "Random within each mapped class"]
        return [
            File("RESULT", "Result folder of the map", behavior=File.Folder),
            *_samples("New samples", "Field of observations; if empty, the one that was mapped"),
            Choice("DESIGN", "How the sites were chosen", designs, defaultValue=0),
            Switch("OVERWRITE", "Replace an earlier assessment", False),
            NewFolder("OUTPUT", "Assessment folder"),
        ]

    def arguments(self, given: Given) -> list[str]:
        inputs = [str(given.path("RESULT")), str(given.features("SAMPLES")), *given.option("TARGET")]
        return inputs + given.choice("DESIGN", ["simple", "stratified"]) + given.flag("OVERWRITE")

    def load(self, project: QgsProject) -> None:
        """An assessment is a report, and has no layer."""


class Suggest(Algorithm):
    command, title = "suggest", "Suggest where to dig"
    about = (
        "For a first survey, chooses sites that span the covariates. Given the result folder of a map, chooses "
        "those that would most improve it. Each site has its reason."
    )

    def parameters(self) -> list[Parameter]:
        return [
            _covariates(),
            Number("COUNT", "Number of sites", defaultValue=30, minValue=1),
            File("RESULT", "Result folder of the map to improve", behavior=File.Folder, optional=True),
            _mask(),
            _categorical(),
            _seed(),
            Switch("OVERWRITE", "Replace an earlier file of sites", False),
            NewFile("OUTPUT", "Sites", "GeoPackage (*.gpkg)"),
        ]

    def arguments(self, given: Given) -> list[str]:
        options = given.option("COUNT") + given.option("RESULT") + given.option("SEED")
        return given.covariates() + given.mask() + options + given.flag("OVERWRITE")

    def load(self, project: QgsProject) -> None:
        load_files(project, [self.output], "Suggested sites")


def _covariates() -> Parameter:
    return Layers("COVARIATES", "Covariate rasters", QgsProcessing.TypeRaster)


def _samples(title: str, field: str) -> list[Parameter]:
    """Any layer, so that a spreadsheet with coordinates will do. A required field would start out as `fid`."""
    return [
        Features("SAMPLES", title, [QgsProcessing.TypeVector]),
        Field("TARGET", field, parentLayerParameterName="SAMPLES", optional=True),
    ]


def _categorical() -> Parameter:
    return advanced(Layers("CATEGORICAL", "Rasters to read as categories", QgsProcessing.TypeRaster, optional=True))


def _mask() -> Parameter:
    return Features("MASK", "Keep to the inside of", [QgsProcessing.TypeVectorPolygon], optional=True)


def _seed() -> Parameter:
    return advanced(Number("SEED", "Random seed", optional=True, minValue=0))


def _result_folder() -> list[Parameter]:
    return [Switch("OVERWRITE", "Replace an earlier result", False), NewFolder("OUTPUT", "Result folder")]


ALGORITHMS = (Map, Predict, Terrain, Assess, Suggest)
