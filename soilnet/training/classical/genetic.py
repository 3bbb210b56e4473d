"""Search for the layers, units and inputs together, by a genetic algorithm."""

import numpy as np

from soilnet.core.threads import in_parallel
from soilnet.training.classical.bench import Bench, Candidate, Shape
from soilnet.training.classical.sizes import LARGEST, rules_for, shape_of
from soilnet.training.recipe import widths

POPULATION, GENERATIONS = 10, 6
FIRST_TO_SECOND = 3
MUTATION = 0.2
COST_OF_INPUTS = 0.02
"""What taking every covariate adds to a network's error, as a share."""


def genetic(bench: Bench, codes: tuple[int, ...], workers: int) -> list[Candidate]:
    """The first generation has the sizes of the rules. The fittest of parents and children breed the next."""
    rng, rules = np.random.default_rng(bench.seed), rules_for(bench, codes)
    shapes = [shape_of(bench, [size], codes) for size in rules]
    shapes += [_child(bench, shapes[0], shapes[-1], codes, rng) for _ in range(POPULATION - len(shapes))]
    tried: dict[Shape, Candidate] = {}

    def unfitness(shape: Shape) -> float:
        return tried[shape].error * (1 + COST_OF_INPUTS * len(shape.codes) / len(codes))

    for _ in range(GENERATIONS):
        new = [shape for shape in dict.fromkeys(shapes) if shape not in tried]
        tried.update(zip(new, in_parallel(bench.train, new, workers), strict=True))
        parents = sorted(tried, key=unfitness)[:POPULATION]
        tournaments = rng.integers(len(parents), size=(POPULATION, 2, 2)).min(axis=2)
        shapes = [_child(bench, parents[mother], parents[father], codes, rng) for mother, father in tournaments]
    return list(tried.values())


def _child(bench: Bench, mother: Shape, father: Shape, codes: tuple[int, ...], rng: np.random.Generator) -> Shape:
    """Each gene comes from either parent, and may mutate."""

    def parent() -> Shape:
        return father if rng.random() < 0.5 else mother

    units = np.clip(round(widths(parent().hidden)[0] * rng.lognormal(0, 2 * MUTATION)), 1, LARGEST)
    deep = (len(parent().hidden) == 2) != (rng.random() < MUTATION)
    inputs = tuple(code for code in codes if (code in parent().codes) != (rng.random() < 1 / len(codes)))
    return shape_of(bench, [units, deep * max(units // FIRST_TO_SECOND, 2)], inputs or mother.codes)
