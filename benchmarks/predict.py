"""`soilnet predict` against its peers, as whole processes, on 16 simulated layers, 12 classes and 2,000 samples.

    python benchmarks/predict.py [--side 4096] [--pyspatialml PYTHON] [--rscript RSCRIPT]

Every model is trained beforehand. terra maps a survey a quarter as wide, and its time is scaled by the cells.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
import rasterio
from onnx_network import export
from timing import PEERS, SOILNET, best_of, run

from soilnet.mapping.tile import Mapper
from soilnet.model.file import load_model
from soilnet.simulation import SimulationSettings, write_survey


def prepare(folder, side):
    """Write the survey and train soilnet on it. The forests get the same samples as a table."""
    simulation = write_survey(folder, SimulationSettings(size=side, layers=16, classes=12, samples=2000))
    run(
        SOILNET,
        "train",
        folder / "covariates",
        folder / "samples.gpkg",
        "--target",
        "soil_type",
        "-o",
        folder / "model",
    )
    model = load_model(folder / "model")
    names = [layer.name for layer in model.layers]
    table = np.column_stack(
        [model.samples.observed, model.samples.patterns[:, np.argsort([f"{n}.tif" for n in names])]]
    )
    np.savetxt(
        folder / "samples.csv",
        table,
        delimiter=",",
        header=",".join(["soil", *sorted(names, key="{}.tif".format)]),
        comments="",
    )
    return Mapper(model, simulation.grid)


def forest(interpreter, script, folder):
    run(interpreter, PEERS / script, "fit", folder, folder / "forest")
    return [interpreter, PEERS / script, "predict", folder, folder / "forest", folder / "forest.tif"]


def read(path, window=None):
    with rasterio.open(path) as raster:
        return raster.read(1, window=window)


def main(folder, side, pyspatialml, rscript):
    mapper = prepare(folder, side)
    export(mapper, folder / "exported")
    ours = [SOILNET, "predict", folder / "model", folder / "covariates", "-o", folder / "ours", "--overwrite"]
    script = [sys.executable, PEERS / "onnx_script.py", folder / "exported", folder / "covariates"]
    run(*ours)
    np.savez(folder / "ready", *(read(folder / "ours" / each.path, ((0, 512), (0, 512))) for each in mapper.products))
    commands = {
        "`soilnet predict`": ours,
        "Only reading and writing, with rasterio": [*script, folder / "floor", folder / "ready.npz"],
        "A threaded script with ONNX Runtime": [*script, folder / "script"],
    }
    if pyspatialml:
        commands["Pyspatialml, 100 trees"] = forest(pyspatialml, "pyspatialml_forest.py", folder)
    seconds = {name: cost.seconds for name, cost in best_of(3, commands).items()}
    if rscript:
        prepare(folder / "small", side // 4)
        seconds["terra with ranger, 500 trees"] = 16 * run(*forest(rscript, "terra_forest.R", folder / "small")).seconds

    equal = min(
        np.mean(read(folder / "ours" / each.path) == read(folder / "script" / each.path)) for each in mapper.products
    )
    print(f"{side**2:,} cells. In every raster, at least {equal:.3%} of the script's cells equal soilnet's.\n")
    print("| | Seconds | Times soilnet's |\n|---|---|---|")
    for name, taken in seconds.items():
        print(f"| {name} | {taken:.1f} | {taken / seconds['`soilnet predict`']:.2f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--side", type=int, default=4096)
    parser.add_argument("--pyspatialml", help="the Python of an environment that has it")
    parser.add_argument("--rscript")
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), **vars(parser.parse_args()))
