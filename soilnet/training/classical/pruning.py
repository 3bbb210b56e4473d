"""Cut from a trained network the covariates, hidden units and links that add nothing."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from soilnet.core.arrays import Flags, Floats
from soilnet.network.layout import Layout
from soilnet.network.objective import Objective
from soilnet.network.scoring import Committee
from soilnet.network.vectors import aligned_zeros
from soilnet.training.classical.bench import Bench, Candidate, Shape

PATIENCE = 2
"""How many cuts may fail in a row."""
LINK_SHARES = (0.3, 0.1)
"""Of the links that are left, how many to cut at once: the second if the first was too many."""

Cut = tuple[Shape, Floats, Flags | None]
"""A smaller network: its shape, its weights, and which of them may change."""


def prune(bench: Bench, candidate: Candidate) -> Candidate:
    """After each cut the network trains again. The cut stands if it then rivals the best on the monitoring samples."""
    stages = {"units": [_without_a_covariate, _without_units], "links": [_without_links]}
    best = candidate
    for cuts in (each for kind in stages if bench.recipe.prune in (True, kind) for each in stages[kind]):
        while smaller := _first_that_stands(bench, cuts(bench, candidate), best):
            candidate, best = smaller, min(best, smaller, key=lambda each: each.error)
    return candidate


def _first_that_stands(bench: Bench, cuts: Iterator[Cut], best: Candidate) -> Candidate | None:
    trials = (bench.resume(*cut) for cut in islice(cuts, PATIENCE))
    return next((trial for trial in trials if trial.rivals(best)), None)


def _without_a_covariate(bench: Bench, candidate: Candidate) -> Iterator[Cut]:
    """The covariates, from the one that the training samples miss least."""
    (hidden, codes), values = candidate.shape, _values(bench, candidate)[0]
    fewer = [tuple(code for code in codes if code != gone) for gone in codes] if len(codes) > 1 else []
    kept = [np.isin(bench.columns(codes), bench.columns(each)) for each in fewer]
    for at in np.argsort(_losses(bench, candidate, [(0, each, values) for each in kept]), kind="stable"):
        yield _cut(bench, candidate, Shape(hidden, fewer[at]), 0, kept[at], values)


def _without_units(bench: Bench, candidate: Candidate) -> Iterator[Cut]:
    """The hidden units likewise. A layer keeps at least one."""
    (hidden, codes), values = candidate.shape, _values(bench, candidate)
    removals = [
        (level, np.arange(each.shape[1]) != unit, each)
        for level, each in enumerate(values)
        for unit in range(each.shape[1])
        if level and each.shape[1] > 1
    ]
    for at in np.argsort(_losses(bench, candidate, removals), kind="stable"):
        level, kept, _ = removals[at]
        slabs = hidden[level - 1]
        counts = np.bincount(np.repeat(np.arange(len(slabs)), [units for units, _ in slabs]), kept)
        slabs = tuple((int(count), slab[1]) for count, slab in zip(counts, slabs, strict=True) if count)
        yield _cut(bench, candidate, Shape((*hidden[: level - 1], slabs, *hidden[level:]), codes), *removals[at])


def _without_links(bench: Bench, candidate: Candidate) -> Iterator[Cut]:
    """The links that carry least: the smallest in weight times the spread of their source. Biases stay."""
    layout, sizes = candidate.layout, np.abs(candidate.weights)
    values = _values(bench, candidate)
    for matrix, sources in zip(layout.matrices(sizes), values, strict=True):
        matrix[0], matrix[1:] = np.inf, matrix[1:] * sources.std(axis=0)[:, None]
    alive = np.flatnonzero((candidate.weights != 0) & np.isfinite(sizes))
    for share in LINK_SHARES:
        if len(cut := alive[np.argsort(sizes[alive], kind="stable")[: int(share * len(alive))]]):
            weights = candidate.weights.copy()
            weights[cut] = 0
            for new, old, sources in zip(*map(layout.matrices, (weights, candidate.weights)), values, strict=True):
                new[0] += sources.mean(axis=0) @ (old[1:] - new[1:])
            yield candidate.shape, weights, (weights != 0) | np.isinf(sizes)


def _values(bench: Bench, candidate: Candidate) -> list[Floats]:
    """(training sample, unit) for the inputs and for each hidden layer."""
    layout, inputs = candidate.layout, bench.examples(candidate.shape)[0].inputs
    values, matrices = [inputs[:, : layout.inputs]], layout.matrices(candidate.weights)
    for depth in range(1, len(matrices)):
        units = matrices[depth - 1].shape[1]
        front = Layout(layout.inputs, layout.hidden[:depth], units, "identity")
        weights = _packed(front, [*matrices[:depth], np.eye(units + 1, units, -1)])
        values.append(Committee(front, weights[None]).on_rows(inputs))
    return values


def _silenced(candidate: Candidate, level: int, kept: Flags, values: Floats) -> Floats:
    """The weights once the other units of a level are held at their means, which the next layer's biases take up."""
    weights = candidate.weights.copy()
    matrix = candidate.layout.matrices(weights)[level]
    matrix[0] += values[:, ~kept].mean(axis=0) @ matrix[1:][~kept]
    matrix[1:][~kept] = 0
    return weights


def _losses(bench: Bench, candidate: Candidate, removals: list[tuple[int, Flags, Floats]]) -> list[float]:
    objective = Objective(candidate.layout, bench.examples(candidate.shape)[0])
    return [objective.loss(_silenced(candidate, *removal)) for removal in removals]


def _cut(bench: Bench, candidate: Candidate, shape: Shape, level: int, kept: Flags, values: Floats) -> Cut:
    matrices = candidate.layout.matrices(_silenced(candidate, level, kept, values))
    matrices[level] = matrices[level][np.r_[True, kept]]
    if level:
        matrices[level - 1] = matrices[level - 1][:, kept]
    return shape, _packed(bench.layout(shape), matrices), None


def _packed(layout: Layout, matrices: list[Floats]) -> Floats:
    weights = aligned_zeros(layout.size)
    for view, matrix in zip(layout.matrices(weights), matrices, strict=True):
        view[...] = matrix
    return weights
