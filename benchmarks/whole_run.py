"""Whole commands: the default run on Ebergötzen beside a forest script, and the time to start.

python benchmarks/whole_run.py
"""

import sys
import tempfile
from pathlib import Path

import real
from timing import PEERS, SOILNET, best_of, run

if __name__ == "__main__":
    survey = real.folder_of("ebergoetzen")
    inputs = survey / "covariates", survey / "samples.gpkg"
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch)
        commands = {
            "`soilnet map` on Ebergötzen": [SOILNET, "map", *inputs, "-o", out / "map", "--overwrite"],
            "The forest script": [sys.executable, PEERS / "forest_script.py", *inputs, "TAXGRSC", out / "forest.tif"],
            "`soilnet inspect` on Ebergötzen": [SOILNET, "inspect", *inputs],
            "`soilnet demo`": [SOILNET, "demo", out / "demo", "--overwrite"],
            "`soilnet --help`": [SOILNET, "--help"],
        }
        commands["The forest script"] += ["LNCCOR6", "PRMGEO6"]
        costs = best_of(5, commands)
        costs["The first `soilnet demo`, which compiles"] = run(*commands["`soilnet demo`"], NUMBA_CACHE_DIR=scratch)
    print("| Command | Seconds |\n|---|---|")
    for name, cost in costs.items():
        print(f"| {name} | {cost.seconds:.2f} |")
