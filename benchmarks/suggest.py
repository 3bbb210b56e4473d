"""How much better a map gets from suggested sites than from as many random ones, on simulated surveys.

python benchmarks/suggest.py [--repeats 20]

Each repeat is another landscape. Maps are scored against the true one, at 5,000 cells less those that were dug.
"""

import argparse
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from soilnet.core.journal import Journal
from soilnet.core.options import SampleOptions
from soilnet.core.target import SoilTypes
from soilnet.inputs.survey import read_survey
from soilnet.sampling.settings import SamplingSettings
from soilnet.simulation import SimulationSettings, simulate
from soilnet.training.fit import fit
from soilnet.training.settings import Settings
from soilnet.workflows.suggest import choose_sites
from soilnet.workflows.training import train_model

SIZE = 200
RANDOM_DESIGNS = 3


@dataclass(frozen=True)
class Case:
    title: str
    target: str
    earlier: int
    sites: int
    clustering: float = 0


CASES = (
    Case("First survey of 60", "soil_type", 0, 60),
    Case("First survey of 60", "ph", 0, 60),
    Case("50 added to 100 at random", "soil_type", 100, 50),
    Case("50 added to 100 in clusters", "soil_type", 100, 50, 0.8),
    Case("50 added to 100 at random", "ph", 100, 50),
    Case("50 added to 100 at random", "organic_carbon", 100, 50),
)


def survey_of(simulation, cells, target):
    return read_survey(simulation, simulation.dig(*np.divmod(cells, SIZE)), SampleOptions(target=target), Journal())


def cells_of(simulation, points):
    return np.ravel_multi_index(simulation.grid.cells(points.geometry.x, points.geometry.y), (SIZE, SIZE))


def score(simulation, cells, target):
    """The percentage of cells that are right, or the RMSE."""
    survey = survey_of(simulation, cells, target)
    area = survey.area
    predictor = fit(survey.samples, survey.layers, survey.target, area.positions, Settings())
    undug = ~np.isin(area.rows * SIZE + area.columns, cells)
    predicted = predictor.predict(area.patterns[undug], area.positions[undug])
    truth = simulation.truth()[target][area.rows[undug], area.columns[undug]]
    if isinstance(survey.target, SoilTypes):
        mapped = np.take(survey.target.labels, predicted.argmax(axis=1))
        return 100 * np.mean(mapped == np.take(simulation.labels, truth - 1))
    return np.sqrt(np.mean(np.square(predicted[:, 0] - truth)))


def repeat(case, seed):
    """The score with suggested sites, and the mean score with random ones."""
    simulation = simulate(SimulationSettings(SIZE, samples=case.earlier or 1, clustering=case.clustering, seed=seed))
    earlier, model = cells_of(simulation, simulation.samples)[: case.earlier], None
    if case.earlier:
        model = train_model(survey_of(simulation, earlier, case.target), Settings(), 1, Journal()).model
    designs = [cells_of(simulation, choose_sites(simulation, SamplingSettings(case.sites), model, Journal()))]
    random, free = np.random.default_rng(seed), np.setdiff1d(np.arange(SIZE**2), earlier)
    designs += [random.choice(free, case.sites, replace=False) for _ in range(RANDOM_DESIGNS)]
    suggested, *by_chance = (score(simulation, np.append(earlier, cells), case.target) for cells in designs)
    return suggested, np.mean(by_chance)


def line(case, repeats):
    suggested, by_chance = np.transpose([repeat(case, seed) for seed in range(repeats)])
    if case.target == "soil_type":
        gains, unit, form = pd.Series(suggested - by_chance), " points", "{:.1f}% right"
    else:
        gains, unit, form = pd.Series(100 * (1 - suggested / by_chance)), "%", "RMSE {:.3f}"
    low, high = stats.t.interval(0.95, repeats - 1, gains.mean(), gains.sem())
    return (
        f"| {case.title} | `{case.target}` | {form.format(by_chance.mean())} | {form.format(suggested.mean())} "
        f"| {gains.mean():+.1f}{unit} ({low:+.1f} to {high:+.1f}) | {gains.std():.1f} "
        f"| {(gains > 0).sum()} of {repeats} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=20)
    repeats = parser.parse_args().repeats
    print("| Sites | Target | Random | Suggested | Gain (95% interval) | SD | Better in |\n" + "|---" * 7 + "|")
    for case in CASES:
        print(line(case, repeats), flush=True)


if __name__ == "__main__":
    main()
