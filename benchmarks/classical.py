"""The classical trainers, Zhu's protocol and the default on the real surveys, and conjugate gradients against R's nnet.

    python benchmarks/classical.py table [--seeds 3] [--validation knndm] [--only adam ...]
    python benchmarks/classical.py nnet [--rscript Rscript]

SOILNET_SURVEYS names the folder of surveys. Times are seconds of processor time, on one thread.
"""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path
from typing import get_args

import numpy as np
import real

from soilnet.training.classical.bench import Bench, Shape
from soilnet.training.classical.scaling import classical_encoding
from soilnet.training.course import Course
from soilnet.training.fit import fit
from soilnet.training.goal import goal_for
from soilnet.training.recipe import Recipe, Trainer
from soilnet.training.settings import Settings
from soilnet.training.stability import held_out_figure
from soilnet.training.trainers import conjugate_gradient
from soilnet.training.trainers.exercise import Exercise, Pace
from soilnet.training.validate import cross_validate

TASKS = list(real.tasks("classes"))
MODELS = {
    **{name: {"trainer": name} for name in get_args(Trainer)},
    "zhu": {"protocol": "zhu"},
    "default --no-spatial": {"spatial": False},
    "default": {},
}
ITERATIONS, REPEATS = 100, 5
NNET = """
library(nnet)
arguments <- commandArgs(TRUE)
data <- read.csv(arguments[1], header = FALSE)
x <- as.matrix(data[, -1]); y <- class.ind(data[, 1]); set.seed(0)
seconds <- function(iterations) {
  spent <- system.time(fit <- nnet(x, y, size = 12, softmax = TRUE, maxit = iterations, trace = FALSE,
                                   abstol = 0, reltol = 0, MaxNWts = 10000))
  stopifnot(iterations == 0 || fit$convergence == 1)  # it ran to the limit
  c(spent[["user.self"]], fit$value / nrow(x))
}
runs <- replicate(as.integer(arguments[3]), seconds(as.integer(arguments[2])) - c(seconds(0)[1], 0))
cat(min(runs[1, ]), median(runs[2, ]))
"""


def table(models: list[str], seeds: int, scheme: str) -> None:
    """Held-out accuracy, the mean over the seeds, and the time of one validation of all the surveys."""
    surveys = [real.read(*task) for task in TASKS]
    print(f"| Model | {' | '.join(name for name, _ in TASKS)} | Mean | Seconds |\n" + "|---" * (len(TASKS) + 3) + "|")
    for model in models:
        small = surveys[-1]
        fit(small.samples, small.layers, small.target, small.area.positions, Settings(**MODELS[model]))  # compiles
        runs = [Settings(seed=seed, validation=scheme, **MODELS[model]) for seed in range(seeds)]
        start = time.process_time()
        found = [np.mean([held_out_figure(each, cross_validate(each, run, 1)) for run in runs]) for each in surveys]
        figures = [*(100 * np.r_[found, np.mean(found)]), (time.process_time() - start) / seeds]
        print(f"| {model} | {' | '.join(f'{figure:.1f}' for figure in figures)} |", flush=True)


def against_nnet(rscript: str) -> None:
    """Twelve logistic units, softmax and cross-entropy on all of Ebergötzen. An iteration includes its line search."""
    survey, recipe = (
        real.read("ebergoetzen", "TAXGRSC"),
        Recipe(activation="logistic", monitor=0, stop="limit", start=0.7),
    )
    samples = survey.samples
    encoding = classical_encoding(samples.patterns, survey.layers, recipe)
    bench = Bench.of(Course(samples, goal_for(samples, survey.target), encoding), recipe, 0)
    shape, rng = Shape(recipe.layers, tuple(range(len(encoding.codes)))), np.random.default_rng(0)
    layout, unweighted = bench.layout(shape), bench.lesson._replace(emphasis=np.ones(len(samples), np.float32))
    exercise, runs = Exercise(layout, unweighted, layout.real, 0.0, rng), []
    for _ in range(REPEATS):
        weights, start = layout.random_weights(rng, recipe.start), time.process_time()
        *_, last = conjugate_gradient.train(exercise, weights, Pace(ITERATIONS, rng))
        runs.append(((time.process_time() - start) / last.step, last.loss))
    ours, our_loss = min(seconds for seconds, _ in runs), np.median([loss for _, loss in runs])

    with tempfile.TemporaryDirectory() as folder:
        script, data = Path(folder, "time.R"), Path(folder, "samples.csv")
        script.write_text(NNET, encoding="utf-8")
        np.savetxt(data, np.c_[samples.observed, encoding.spell_out(samples.patterns)], delimiter=",")
        printed = subprocess.check_output([rscript, script, data, str(ITERATIONS), str(REPEATS)], text=True)
    seconds, their_loss = map(float, printed.split())
    theirs = seconds / ITERATIONS
    print(f"{len(samples):,} samples, {layout.inputs} inputs, {layout.outputs} outputs, {layout.real.sum()} weights")
    print(f"soilnet: {1000 * ours:.2f} ms an iteration, cross-entropy {our_loss:.3f} after {ITERATIONS}")
    print(f"nnet:    {1000 * theirs:.2f} ms an iteration, cross-entropy {their_loss:.3f} after {ITERATIONS}")
    print(f"soilnet is {theirs / ours:.1f} times as fast")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["table", "nnet"])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--validation", default=Settings().validation)
    parser.add_argument("--only", nargs="+", choices=MODELS, default=list(MODELS))
    parser.add_argument("--rscript", default="Rscript")
    given = parser.parse_args()
    if given.what == "table":
        table(given.only, given.seeds, given.validation)
    else:
        against_nnet(given.rscript)


if __name__ == "__main__":
    main()
