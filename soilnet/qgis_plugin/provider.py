"""Put soilnet in the Processing Toolbox."""

from pathlib import Path

from processing.core.ProcessingConfig import ProcessingConfig, Setting
from qgis.core import QgsApplication, QgsProcessingProvider
from qgis.PyQt.QtGui import QIcon

from .algorithms import ALGORITHMS
from .base import COMMAND_SETTING


class Provider(QgsProcessingProvider):
    def id(self) -> str:
        return "soilnet"

    def name(self) -> str:
        return "soilnet"

    def icon(self) -> QIcon:
        return QIcon(str(Path(__file__).with_name("icon.svg")))

    def load(self) -> bool:
        ProcessingConfig.settingIcons[self.name()] = self.icon()
        title = "The soilnet program (leave empty for the one that made this plugin)"
        ProcessingConfig.addSetting(Setting(self.name(), COMMAND_SETTING, title, "", valuetype=Setting.FILE))
        ProcessingConfig.readSettings()
        self.refreshAlgorithms()
        return True

    def unload(self) -> None:
        ProcessingConfig.removeSetting(COMMAND_SETTING)

    def loadAlgorithms(self) -> None:
        for algorithm in ALGORITHMS:
            self.addAlgorithm(algorithm())


class Plugin:
    """QGIS calls `initGui` on the desktop, and `initProcessing` without one."""

    def __init__(self) -> None:
        self.provider = Provider()

    def initProcessing(self) -> None:
        QgsApplication.processingRegistry().addProvider(self.provider)

    def initGui(self) -> None:
        self.initProcessing()

    def unload(self) -> None:
        QgsApplication.processingRegistry().removeProvider(self.provider)
