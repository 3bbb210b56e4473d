"""What the searches for a size share: the rules that seed them, their choice, and their record."""

from collections.abc import Sequence
from typing import Any

from soilnet.training.classical.bench import Bench, Candidate, Shape, standard_error
from soilnet.training.recipe import widths

LARGEST = 128


def size_rules(inputs: int, outputs: int, samples: int) -> list[int]:
    """The classical rules of thumb for the number of hidden units, in rising order."""
    m, n, p = inputs, outputs, samples
    return sorted(
        {min(max(round(size), 1), LARGEST) for size in ((m * n) ** 0.5, p / (10 * (m + n)), 0.75 * m, 2 * m + 1)}
    )


def rules_for(bench: Bench, codes: tuple[int, ...]) -> list[int]:
    return size_rules(len(bench.columns(codes)), bench.course.goal.outputs, len(bench.course.samples))


def shape_of(bench: Bench, units: Sequence[int], codes: tuple[int, ...]) -> Shape:
    """A layer of no units is left out."""
    return Shape(tuple(((int(count), bench.recipe.activation),) for count in units if count), codes)


def smallest_good(candidates: Sequence[Candidate]) -> Candidate:
    """The network of fewest weights whose held-out score is within one standard error of the best."""
    best = max(candidates, key=lambda each: each.scores.mean())
    enough = best.scores.mean() - standard_error(best.scores)
    good = [each for each in candidates if each.scores.mean() >= enough]
    return min(good, key=lambda each: (len(each.shape.hidden) > 0, each.layout.real.sum()))


def record(kind: str, candidates: Sequence[Candidate], chosen: Candidate) -> dict[str, Any]:
    """For the report's plot. A size that was tried with several choices of inputs shows its best, or the chosen one."""
    ranked = [*sorted(candidates, key=lambda each: each.scores.mean()), chosen]
    by_size = {tuple(widths(each.shape.hidden)) or (0,): each for each in ranked}
    sizes = sorted(by_size, key=lambda size: (sum(size), size))
    names = [size[0] if len(size) == 1 else list(size) for size in sizes]
    shown = [by_size[size] for size in sizes]
    return {
        "kind": kind,
        "sizes": names,
        "chosen": names[shown.index(chosen)],
        "training_error": [each.learned.kept.loss for each in shown],
        "held_out": [float(each.scores.mean()) for each in shown],
        "standard_error": [standard_error(each.scores) for each in shown],
    }
