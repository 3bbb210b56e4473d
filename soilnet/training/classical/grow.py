"""Search for a size by adding units to a small trained network."""

from soilnet.training.classical.bench import Bench, Candidate
from soilnet.training.classical.sizes import rules_for, shape_of

FIRST, GROWTH, PATIENCE = 2, 1.5, 3


def grow(bench: Bench, codes: tuple[int, ...], workers: int) -> list[Candidate]:
    """Grow until the largest of the size rules, or until several sizes in a row have brought nothing."""
    rules = rules_for(bench, codes)
    units = min(FIRST, rules[0])
    grown = [bench.train(shape_of(bench, [units], codes))]
    while units < rules[-1] and min(grown, key=lambda each: each.error) in grown[-PATIENCE:]:
        units = min(max(units + 1, round(GROWTH * units)), rules[-1])
        grown.append(widened(bench, grown[-1], units))
    return grown


def widened(bench: Bench, small: Candidate, units: int) -> Candidate:
    """The new units start with no say in the outputs, so the network starts from all that the small one knew."""
    shape = shape_of(bench, [units], small.shape.codes)
    weights = bench.start(shape, bench.random(shape))
    matrices = bench.layout(shape).matrices(weights)
    matrices[-1][...] = 0
    for matrix, known in zip(matrices, small.layout.matrices(small.weights), strict=True):
        matrix[: known.shape[0], : known.shape[1]] = known
    return bench.resume(shape, weights)
