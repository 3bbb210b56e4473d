"""Search for a size by training a network of each."""

from soilnet.core.threads import in_parallel
from soilnet.training.classical.bench import Bench, Candidate
from soilnet.training.classical.sizes import rules_for, shape_of


def sweep(bench: Bench, codes: tuple[int, ...], workers: int) -> list[Candidate]:
    """By default, the sizes that the rules give, and powers of two where they leave a gap."""
    rules = rules_for(bench, codes)
    between = [2**power for power in range(1, rules[-1].bit_length())]
    sizes = bench.recipe.sizes or rules + [
        size for size in between if all(abs(size - rule) > size / 4 for rule in rules)
    ]
    largest_first = sorted(set(sizes), reverse=True)
    return in_parallel(bench.train, [shape_of(bench, [size], codes) for size in largest_first], workers)
