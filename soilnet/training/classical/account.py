"""Say in words and plain data how a classical network came to be, for the terminal and the report."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from soilnet.core.wording import counted, listing, percent
from soilnet.training.classical.bench import Bench, Candidate

MOST_POINTS = 200
TRAINERS = {
    "adam": "Adam",
    "backprop": "backpropagation",
    "quickprop": "Quickprop",
    "delta-bar-delta": "Delta-Bar-Delta",
    "conjugate-gradient": "conjugate gradients",
    "annealing": "simulated annealing",
}
SEARCHES = {"sweep": "a sweep", "grow": "growth", "genetic": "a genetic search"}
OUTPUTS = {"softmax": "softmax outputs", "sigmoid": "independent memberships as outputs", "identity": "a linear output"}


def description(bench: Bench, candidate: Candidate) -> str:
    recipe, layout = bench.recipe, candidate.layout
    layers = " and then ".join(" + ".join(f"{units} {kind}" for units, kind in slabs) for slabs in layout.hidden)
    hidden = f"{layers} hidden unit{'s' * (layout.hidden_units > 1)}" if layers else "no hidden layer"
    clauses = [
        f"{counted(layout.inputs, 'input')}, {hidden} and {OUTPUTS[layout.head]}",
        f"trained by {TRAINERS[str(recipe.trainer)]}{' with annealing' * recipe.anneal}",
        f"the best of {recipe.restarts} starts" if recipe.restarts > 1 else "",
        f"sized by {SEARCHES[recipe.search]}" if recipe.search else "",
        "then pruned" if recipe.prune else "",
    ]
    opening = "Zhu’s protocol gave a perceptron" if recipe.protocol == "zhu" else "The model is a classical perceptron"
    monitored = f" About {percent(recipe.monitor)} of the samples were kept from its training, to monitor it."
    return f"{opening} with {', '.join(filter(None, clauses))}.{monitored if recipe.monitor else ''}"


def learning_curve(bench: Bench, candidate: Candidate) -> dict[str, Any]:
    learned = candidate.learned
    epochs = np.arange(len(learned.training))[:: len(learned.training) // MOST_POINTS + 1].tolist()
    return {
        "steps": [epoch + 1 for epoch in epochs],
        "training": [learned.training[epoch] for epoch in epochs],
        "held_out": [learned.monitored[epoch] for epoch in epochs] if bench.recipe.monitor else [],
        "kept": learned.kept.step,
    }


def duplicates(names: Sequence[str], twins: dict[int, int], limit: float) -> str:
    pairs = [f"{names[later]} (like {names[earlier]})" for later, earlier in twins.items()]
    if not pairs:
        return f"No two covariates are correlated beyond {limit:g}."
    return f"Left out for a correlation beyond {limit:g}: {listing(pairs, 30)}."


def selection(names: Sequence[str], order: Sequence[int]) -> str:
    return f"Forward selection took, in this order: {listing((names[code] for code in order), 30)}."


def evolution(names: Sequence[str], codes: Sequence[int], chosen: Candidate) -> str:
    gone = [names[code] for code in codes if code not in chosen.shape.codes]
    return f"The genetic search left out {listing(gone, 30) or 'no covariate'}."


def pruning(names: Sequence[str], whole: Candidate, pruned: Candidate) -> dict[str, Any]:
    gone = [names[code] for code in whole.shape.codes if code not in pruned.shape.codes]
    units = [each.layout.hidden_units for each in (whole, pruned)]
    weights = [int(np.count_nonzero(each.weights)) for each in (whole, pruned)]
    text = (
        f"Pruning left {units[1]:,} of {counted(units[0], 'hidden unit')} and {weights[1]:,} of {weights[0]:,} "
        f"weights, and removed {listing(gone, 30) or 'no covariate'}."
    )
    return {"text": text, "removed": gone, "units": units, "weights": weights}
