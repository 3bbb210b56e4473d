"""Choose the covariates: drop near-duplicates, and add the others one at a time while they help."""

from collections.abc import Sequence

import numpy as np

from soilnet.core.covariates import Layer
from soilnet.core.threads import in_parallel
from soilnet.training.classical.bench import Bench, Candidate, Shape
from soilnet.training.course import Course

MAX_CORRELATION = 0.95
PATIENCE = 2
"""A covariate may help only together with the next, so one step that brings nothing does not end the selection."""


def near_duplicates(course: Course, layers: Sequence[Layer], limit: float) -> dict[int, int]:
    """Each continuous covariate that is correlated beyond the limit with an earlier one that stays, and that one."""
    codes = course.encoding.codes
    plain = [at for at, code in enumerate(codes) if layers[code.layer].kind == "continuous"]
    if len(plain) < 2:
        return {}
    alike = np.abs(np.corrcoef(course.samples.patterns[:, [codes[at].layer for at in plain]].T)) >= limit - 1e-9
    twins: dict[int, int] = {}
    for later, earlier in np.argwhere(np.tril(alike, -1)).tolist():
        if plain[earlier] not in twins:
            twins.setdefault(plain[later], plain[earlier])
    return twins


def forward_selection(bench: Bench, shape: Shape, workers: int) -> list[int]:
    """The covariates that were worth adding, in the order of their entry."""
    order: list[int] = []
    steps: list[Candidate] = []
    kept = 0
    while len(order) < min(len(shape.codes), kept + PATIENCE):
        others = [code for code in shape.codes if code not in order]
        trials = in_parallel(
            bench.train, [Shape(shape.hidden, tuple(sorted([*order, code]))) for code in others], workers
        )
        best = int(np.argmin([trial.error for trial in trials]))
        order.append(others[best])
        steps.append(trials[best])
        if not kept or not steps[kept - 1].rivals(steps[-1]):
            kept = len(order)
    return order[:kept]
