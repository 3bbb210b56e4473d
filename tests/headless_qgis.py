"""Ask real QGIS, without a screen. SOILNET_QGIS_PYTHON names its Python where that is not Debian's."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest


def ask_qgis(**request):
    """See in_qgis.py for requests."""
    python = os.environ.get("SOILNET_QGIS_PYTHON", "/usr/bin/python3")
    if not shutil.which(python) or subprocess.run([python, "-c", "import qgis"], capture_output=True).returncode:
        pytest.skip("needs QGIS with its Python bindings")
    with tempfile.TemporaryDirectory() as profile:
        environment = {**os.environ, "QT_QPA_PLATFORM": "offscreen", "QGIS_CUSTOM_CONFIG_PATH": profile}
        command = [python, Path(__file__).with_name("in_qgis.py"), json.dumps(request, default=str)]
        done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    answer = json.loads(done.stdout.splitlines()[-1])
    assert all(layer["valid"] for layer in answer["layers"]), answer["layers"]
    return answer
