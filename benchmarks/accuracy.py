"""soilnet's maps against random forests, on the real surveys.

    python benchmarks/accuracy.py classes [--rscript Rscript] [--subset 100]
    python benchmarks/accuracy.py properties [--subset 100]

For each of five folds, `soilnet map` gets a file of the training samples alone, and the held-out samples are read off
its rasters. It runs with `--validation split`, which saves time and changes no prediction.
Figures are means over the seeds.
"""

import argparse
import subprocess
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
import rasterio
import real
from click.testing import CliRunner
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.model_selection import GroupKFold, KFold

from soilnet.cli.main import main as soilnet
from soilnet.core.target import SoilTypes

TREES, FOLDS, FEWEST_OF_A_CLASS, BLOCKS_ALONG = 300, 5, 5, 8


class Task:
    """A survey's usable samples in the order of its file, without the classes of under five."""

    def __init__(self, name, target, subset):
        survey = real.read(name, target)
        samples = survey.samples.take(np.argsort(survey.samples.records))
        if subset:
            samples = samples.take(np.sort(np.random.default_rng(0).permutation(len(samples))[:subset]))
        self.classes = isinstance(survey.target, SoilTypes)
        if self.classes:
            samples = samples.take(np.bincount(samples.observed)[samples.observed] >= FEWEST_OF_A_CLASS)
        self.points = survey.table.iloc[samples.records][["observed", "geometry"]]
        self.observed = self.points["observed"].to_numpy(str if self.classes else float)
        self.labels = np.unique(self.observed)
        self.xy = self.points.get_coordinates().to_numpy()
        table = pd.DataFrame(samples.patterns)
        self.categorical = [index for index, layer in enumerate(survey.layers) if layer.kind == "categorical"]
        self.patterns, self.columns = samples.patterns, pd.get_dummies(table, columns=self.categorical).to_numpy(float)
        self.covariates = real.folder_of(name) / "covariates"

    def folds(self, scheme):
        if scheme == "random":
            return KFold(FOLDS, shuffle=True, random_state=0).split(self.xy)
        squares = (self.xy - self.xy.min(axis=0)) // (np.ptp(self.xy, axis=0).max() / BLOCKS_ALONG)
        return GroupKFold(FOLDS).split(self.xy, groups=squares @ [100, 1])

    def in_order(self, shares, labels):
        return pd.DataFrame(shares, columns=labels).reindex(columns=self.labels, fill_value=0).to_numpy()

    def scores(self, predicted):
        """Accuracy in points and the Brier score, or the coverage of the intervals and the RMSE."""
        if self.classes:
            truth = self.observed[:, None] == self.labels
            right = self.labels[predicted.argmax(axis=1)] == self.observed
            return 100 * right.mean(), ((predicted - truth) ** 2).sum(axis=1).mean()
        covered = (
            (predicted[:, 1] <= self.observed) & (self.observed <= predicted[:, 2])
            if predicted.shape[1] > 1
            else np.nan
        )
        return 100 * np.mean(covered), np.sqrt(np.mean((predicted[:, 0] - self.observed) ** 2))


def by_soilnet(task, train, test, seed, options=()):
    def at_samples(path):
        with rasterio.open(path) as raster:
            return raster.read(1)[rasterio.transform.rowcol(raster.transform, *task.xy[test].T)] * raster.scales[0]

    with tempfile.TemporaryDirectory() as scratch:
        samples, result = Path(scratch, "samples.gpkg"), Path(scratch, "result")
        task.points.iloc[train].to_file(samples)
        kind = "classes" if task.classes else "property"
        settings = ["--task", kind, "--seed", seed, "--validation", "split", "--workers", 1, *options]
        run = CliRunner().invoke(soilnet, list(map(str, ["map", task.covariates, samples, "-o", result, *settings])))
        assert run.exit_code == 0, run.output
        if not task.classes:
            return np.column_stack([at_samples(result / f"{name}.tif") for name in ("prediction", "lower", "upper")])
        legend = pd.read_csv(result / "legend.csv", dtype={"label": str}, keep_default_na=False)
        shares = np.column_stack([at_samples(result / path) for path in legend["activation"]])
        # Activations are whole percents, so the hardened map settles ties.
        shares += 1e-6 * (at_samples(result / "soil_map.tif")[:, None] == legend["code"].to_numpy())
        return task.in_order(shares, legend["label"])


def by_forest(task, train, test, seed, coordinates=False):
    columns = np.hstack([task.columns, task.xy - task.xy.mean(axis=0)]) if coordinates else task.columns
    if not task.classes:
        forest = RandomForestRegressor(TREES, max_features=1 / 3, random_state=seed)
        return forest.fit(columns[train], task.observed[train]).predict(columns[test])[:, None]
    forest = RandomForestClassifier(TREES, random_state=seed).fit(columns[train], task.observed[train])
    return task.in_order(forest.predict_proba(columns[test]), forest.classes_)


def by_ranger(task, train, test, seed, rscript):
    table = pd.DataFrame(task.patterns).astype(dict.fromkeys(task.categorical, str)).add_prefix("v")
    table.iloc[:, task.categorical] = "c" + table.iloc[:, task.categorical]
    table = table.assign(soil=np.char.add("s", np.searchsorted(task.labels, task.observed).astype(str)))
    table = table.assign(held_out=np.isin(np.arange(len(table)), test).astype(int))
    command = [rscript, Path(__file__).parent / "peers" / "ranger_folds.R", str(seed)]
    names, *rows = subprocess.run(
        command, input=table.to_csv(index=False), capture_output=True, text=True, check=True
    ).stdout.split()
    labels = [task.labels[int(name[1:])] for name in names.split(",")]
    return task.in_order(np.array([row.split(",") for row in rows], float), labels)


load = cache(Task)


def cross_validate(which, scheme, model, seed):
    task = load(*which)
    tests, parts = zip(*((test, model(task, train, test, seed)) for train, test in task.folds(scheme)), strict=True)
    return task.scores(np.vstack(parts)[np.argsort(np.concatenate(tests))])


def print_table(tasks, scheme, models, seeds, pool):
    """The first model is the forest. The others' accuracies are points above it, and their errors ratios to it."""
    jobs = [
        [[pool.submit(cross_validate, task, scheme, model, seed) for seed in range(seeds)] for model in models.values()]
        for task in tasks
    ]
    scores = np.array([[[job.result() for job in runs] for runs in row] for row in jobs]).mean(axis=2)
    classes = load(*tasks[0]).classes
    scores[:, 1:, 1] /= scores[:, :1, 1]
    scores[:, 1:, 0] -= scores[:, :1, 0] if classes else 0
    print(f"\n| {scheme.capitalize()} folds | Samples | {' | '.join(models)} |\n" + "|---" * (len(models) + 2) + "|")
    names = [
        f"{name if classes else f'{name}, {target}'} | {len(load(name, target, subset).xy):,}"
        for name, target, subset in tasks
    ]
    for name, ((accuracy, error), *others) in zip([*names, "**Mean** |"], [*scores, scores.mean(axis=0)], strict=True):
        if classes:
            cells = [f"{accuracy:.1f}%, {error:.3f}", *(f"{points:+.1f}, {ratio:.3f}" for points, ratio in others)]
        else:
            cells = [f"{ratio:.3f}" + ("" if np.isnan(covered) else f", {covered:.1f}%") for covered, ratio in others]
            cells.insert(0, f"{error:.3g}" if name in names else "")
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kind", choices=["classes", "properties"])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--subset", type=int, help="use a random subset of so many samples, on random folds only")
    parser.add_argument("--rscript", help="also run R's ranger, with this Rscript")
    given = parser.parse_args()
    models = {
        "Forest": by_forest,
        "soilnet": by_soilnet,
        "Forest with coordinates": partial(by_forest, coordinates=True),
    }
    if given.kind == "classes" and not given.subset:
        models["`--no-spatial`"] = partial(by_soilnet, options=["--no-spatial"])
    if given.kind == "classes" and given.rscript:
        models["ranger"] = partial(by_ranger, rscript=given.rscript)
    tasks = [(name, target, given.subset) for name, target in real.tasks(given.kind)]
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        for scheme in ["random", "block"] if given.kind == "classes" and not given.subset else ["random"]:
            print_table(tasks, scheme, models, given.seeds, pool)


if __name__ == "__main__":
    main()
