"""Time whole processes."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

SOILNET = Path(sys.executable).with_name("soilnet")
PEERS = Path(__file__).with_name("peers")


class Cost(NamedTuple):
    seconds: float
    processor_seconds: float
    peak_mb: float


def run(*command, **environment):
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=output, env=os.environ | environment)
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - start, status
        output.seek(0)
        assert status == 0, output.read().decode()
    return Cost(
        seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    )


def best_of(repeats, commands):
    """The quickest run of each named command. Turns alternate, so that drift in the machine hits all alike."""
    rounds = [{name: run(*command) for name, command in commands.items()} for _ in range(repeats)]
    return {name: min(each[name] for each in rounds) for name in commands}
