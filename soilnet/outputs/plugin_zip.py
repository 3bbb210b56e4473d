"""Pack the QGIS plugin for "Install from ZIP"."""

import json
import sys
import zipfile
from importlib.resources import files
from pathlib import Path

from soilnet.core.errors import UsageError
from soilnet.core.version import VERSION

# QGIS imports a plugin by the name of its folder, which must not hide the soilnet package.
PLUGIN = "soilnet_qgis"


def write_plugin(path: Path, overwrite: bool = False) -> None:
    """The plugin will run the Python that is running now."""
    if path.exists() and not overwrite:
        raise UsageError(f"{path} exists. Add --overwrite to replace it.")
    sources = (file for file in files("soilnet.qgis_plugin").iterdir() if file.is_file())
    contents = {file.name: file.read_text(encoding="utf-8") for file in sources}
    contents["metadata.txt"] = contents["metadata.txt"].format(version=VERSION)
    # With -P, a folder named soilnet in QGIS's working directory is not taken for the package.
    contents["installation.json"] = json.dumps([sys.executable, "-P", "-m", "soilnet"])
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in sorted(contents.items()):
            archive.writestr(f"{PLUGIN}/{name}", text)
