"""Find and run the `soilnet` command, apart from QGIS's own Python and GDAL."""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import threading
from collections.abc import Iterable
from pathlib import Path

from qgis.core import QgsProcessingException, QgsProcessingFeedback

INSTALLATION = Path(__file__).with_name("installation.json")
# QGIS points these at its own libraries and data, with which another Python or GDAL fails or misplaces the map.
QGIS_VARIABLES = ("PYTHON", "__PYVENV", "PROJ_", "GDAL_", "GEOTIFF_", "QT_")
PROGRESS = re.compile(r"progress (\d+)/(\d+) (.*)")
SECONDS_TO_STOP = 10
NOT_FOUND = (
    "The soilnet program was not found. It is installed apart from QGIS, with Python 3.11 or later: in a terminal, "
    "run 'pip install .' in the folder of soilnet's source, and then 'soilnet qgis-plugin', and install the new zip. "
    "If it is installed already, give its path under Settings > Options > Processing > Providers > soilnet."
)


def find_soilnet(chosen: str | None) -> list[str]:
    """The user's choice, else the installation that wrote this plugin, else the first on the path."""
    commands = [[chosen]] if chosen else [*_installation(), ["soilnet"]]
    for program, *arguments in commands:
        if found := shutil.which(program):
            return [found, *arguments]
    raise QgsProcessingException(NOT_FOUND)


def run(command: list[str], feedback: QgsProcessingFeedback) -> None:
    """Show the command's notices and progress as they come. Raises if it fails or is cancelled."""
    feedback.pushCommandInfo(subprocess.list2cmdline(command))
    environment = {name: value for name, value in os.environ.items() if not name.upper().startswith(QGIS_VARIABLES)}
    environment.update(SOILNET_PROGRESS="lines", PYTHONIOENCODING="utf-8", PYTHONUNBUFFERED="1", NO_COLOR="1")
    with subprocess.Popen(
        command,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    ) as process:
        watcher = threading.Thread(target=_stop_if_cancelled, args=(process, feedback))
        watcher.start()
        said = _relay(process.stdout or (), feedback)
        watcher.join()
    if process.returncode == 0:
        return
    if feedback.isCanceled():
        raise QgsProcessingException("Cancelled.")
    if "No module named soilnet" in said:
        raise QgsProcessingException(NOT_FOUND)
    message = said.partition("Error: ")[2]
    raise QgsProcessingException(message or f"soilnet stopped with status {process.returncode}. See the log.")


def _installation() -> list[list[str]]:
    return [json.loads(INSTALLATION.read_text(encoding="utf-8"))] if INSTALLATION.exists() else []


def _relay(lines: Iterable[str], feedback: QgsProcessingFeedback) -> str:
    said, stage = [], None
    for line in map(str.rstrip, lines):
        if progress := PROGRESS.fullmatch(line):
            if progress[3] != stage:
                stage = progress[3]
                feedback.setProgressText(stage)
            feedback.setProgress(100 * int(progress[1]) / max(1, int(progress[2])))
        elif line:
            said.append(line)
            (feedback.pushWarning if line.startswith("Warning: ") else feedback.pushInfo)(line)
    return "\n".join(said)


def _stop_if_cancelled(process: subprocess.Popen[str], feedback: QgsProcessingFeedback) -> None:
    while not _ends_within(process, 0.1):
        if feedback.isCanceled():
            process.terminate()  # not an interrupt, which is ignored if QGIS was started in the background
            if not _ends_within(process, SECONDS_TO_STOP):
                process.kill()


def _ends_within(process: subprocess.Popen[str], seconds: float) -> bool:
    try:
        process.wait(seconds)
    except subprocess.TimeoutExpired:
        return False
    return True
