"""Is the stated accuracy true? Maps simulated surveys, whose true map is known, with the default settings.

python benchmarks/honesty.py [--repeats 20] [--samples 400] [--validation knndm] [--only WORD]
"""

import argparse
from dataclasses import dataclass

import numpy as np
import pandas as pd

from soilnet.core.journal import Journal
from soilnet.core.options import SampleOptions, usable_cores
from soilnet.core.threads import in_parallel
from soilnet.inputs.survey import read_survey
from soilnet.outputs.report.validation import validation_figures
from soilnet.simulation import SimulationSettings, simulate
from soilnet.training.fit import fit
from soilnet.training.settings import Settings
from soilnet.training.validate import cross_validate

SIZE = 200


@dataclass(frozen=True)
class Case:
    title: str
    clustering: float
    unsampled: float = 0
    """The share of the map, along its western side, that has no pits."""
    shuffled: bool = False
    copies: int = 1
    """How many times each pit is listed."""


CASES = (
    Case("Spread out", 0),
    Case("Four in five in clusters", 0.8),
    Case("All in 12 tight clusters", 1),
    Case("None in the western third", 0, unsampled=1 / 3),
    Case("Shuffled labels", 0, shuffled=True),
    Case("Shuffled, every pit three times", 0, shuffled=True, copies=3),
)


def trial(case: Case, seed: int, samples: int, scheme: str) -> dict[str, float]:
    """The stated accuracy of one survey's map, and the true one."""
    simulation = simulate(SimulationSettings(size=SIZE, samples=samples, clustering=case.clustering, seed=seed))
    random, pits = np.random.default_rng(seed), simulation.samples
    if case.unsampled:
        pits = simulation.dig(*random.integers([0, int(case.unsampled * SIZE)], SIZE, (samples, 2)).T)
    pits = pits[["soil_type", "geometry"]].copy()
    if case.shuffled:
        pits["soil_type"] = random.permutation(pits["soil_type"].to_numpy())
    survey = read_survey(simulation, pd.concat([pits] * case.copies), SampleOptions(target="soil_type"), Journal())
    settings, area = Settings(seed=seed, validation=scheme), survey.area
    stated = validation_figures(survey, cross_validate(survey, settings, 1))

    predictor = fit(survey.samples, survey.layers, survey.target, area.positions, settings, 1)
    mapped = np.take(survey.target.labels, predictor.predict(area.patterns, area.positions).argmax(axis=1))
    if case.shuffled:
        # The truth is then chance: a label drawn from the survey's, whatever the place.
        true = pits["soil_type"].value_counts(normalize=True)[mapped].mean()
    else:
        truth = simulation.truth()["soil_type"][area.rows, area.columns]
        true = np.mean(mapped == np.take(simulation.labels, truth - 1))
    low, high = stated["overall_accuracy_interval"]
    return {
        "stated": stated["overall_accuracy"],
        "true": true,
        "held": low <= true <= high,
        "beats_guessing": stated["guess"]["map_is"] == "better",
    }


def row(case: Case, trials: pd.DataFrame) -> str:
    gaps, count = 100 * (trials["stated"] - trials["true"]), len(trials)
    cells = [
        case.title,
        *(f"{trials[name].mean():.1%}" for name in ("stated", "true")),
        f"{gaps.mean():+.1f} ± {gaps.sem():.1f}",
        f"{gaps.abs().mean():.1f}",
        *(f"{trials[name].sum()} of {count}" for name in ("held", "beats_guessing")),
    ]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=20, help="surveys of each kind, each on a landscape of its own")
    parser.add_argument("--samples", type=int, default=400)
    parser.add_argument("--validation", default=Settings().validation)
    parser.add_argument("--only", default="", help="a word in the titles of the cases to run")
    given = parser.parse_args()
    print(
        "| Samples | Stated | True | Gap ± s.e. | Mean size of gap | Interval holds the truth | Said to beat guessing |"
    )
    print("|---" * 7 + "|")
    for case in (case for case in CASES if given.only.lower() in case.title.lower()):
        repeats = max(2, given.repeats // 4) if case.shuffled else given.repeats  # a leak shows in any one survey
        jobs = [(case, seed, given.samples, given.validation) for seed in range(repeats)]
        print(row(case, pd.DataFrame(in_parallel(lambda job: trial(*job), jobs, usable_cores()))), flush=True)


if __name__ == "__main__":
    main()
