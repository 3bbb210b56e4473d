"""How often the 95% intervals of `assess --design stratified` hold the truth, on a simulated survey.

python benchmarks/assess_coverage.py
"""

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from soilnet.assessment.comparison import Comparison
from soilnet.assessment.design import Design
from soilnet.simulation import simulate

DRAWS = 2000


def main() -> None:
    simulation, random = simulate(), np.random.default_rng(0)
    observed, types = simulation.truth()["soil_type"].ravel() - 1, len(simulation.labels)
    patterns = simulation.read(simulation.grid.window).reshape(len(simulation.layers), -1).T
    # Any imperfect map will do, and this one stays the same when the network changes.
    pits = random.choice(len(observed), 600)
    mapped = (
        DecisionTreeClassifier(min_samples_leaf=5, random_state=0).fit(patterns[pits], observed[pits]).predict(patterns)
    )
    hits, areas = mapped == observed, np.bincount(mapped)
    truth = {
        "area": np.bincount(observed),
        "users_accuracy": np.bincount(mapped, hits) / areas,
        "producers_accuracy": np.bincount(observed, hits) / np.bincount(observed),
    }
    strata = [np.flatnonzero(mapped == index) for index in range(types)]
    print(f"The map has {types} types and is {hits.mean():.0%} right. In brackets: the worst and the best type.\n")
    print(
        "| Samples a stratum | Overall accuracy | Area | User's accuracy | Producer's accuracy |\n" + "|---" * 5 + "|"
    )
    for count in (10, 30, 100):
        overall, by_type = [], []
        for _ in range(DRAWS):
            drawn = np.concatenate([random.choice(cells, count) for cells in strata])
            design = Design(mapped[drawn], areas)
            comparison = Comparison(mapped[drawn], observed[drawn], np.zeros((len(drawn), 2)), drawn, design)
            low, high = comparison.of_soil_types(types)["overall_accuracy_interval"]
            overall.append(low <= hits.mean() <= high)
            figures = comparison.by_soil_type(types)
            lows, highs = np.transpose([[each[name]["interval"] for name in truth] for each in figures])
            by_type.append((lows <= list(truth.values())) & (highs >= list(truth.values())))
        cells = [f"{held.mean():.1%} ({held.min():.1%} to {held.max():.1%})" for held in np.mean(by_type, axis=0)]
        print(f"| {count} | {np.mean(overall):.1%} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
