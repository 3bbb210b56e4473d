"""The default model: a committee of strongly regularised perceptrons.

A rehearsal on inner folds settles what cannot be known beforehand: how many members should focus on a few covariates,
when to stop, and the temperature. The members are then trained on all the samples.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from soilnet.core.arrays import Floats, Integers
from soilnet.core.covariates import Layer
from soilnet.core.survey import Samples
from soilnet.core.target import Target
from soilnet.core.threads import in_parallel
from soilnet.core.wording import counted
from soilnet.network.backward import Examples
from soilnet.network.fitted import Network, trust_in
from soilnet.network.layout import Layout
from soilnet.network.objective import Objective
from soilnet.network.scoring import Committee
from soilnet.training.calibration import Trial, retune
from soilnet.training.codes import choose_encoding
from soilnet.training.course import Course, divide
from soilnet.training.folds import deal
from soilnet.training.goal import Goal, goal_for
from soilnet.training.intervals import fit_bounds
from soilnet.training.restraint import Restraint
from soilnet.training.settings import Settings
from soilnet.training.trainers import Checkpoint
from soilnet.training.trainers.adam import Cycle, adam

MEMBERS, FOLDS, UNITS = 5, 5, 64
EPOCHS, FEWEST_STEPS, MOST_STEPS = 15, 300, 4000
SHORTCUT = 0.5
"""The starting weight from each range of evidence straight to the outputs."""
USUAL_FOCUS, FOCUS_FIRMNESS = 0.2, 3.0
"""The share of members that focus, and the summed error that it costs to depart from it by one."""


def fit_committee(
    samples: Samples, layers: Sequence[Layer], target: Target, area_positions: Floats, settings: Settings, workers: int
) -> Network:
    rng, goal = np.random.default_rng(settings.seed), goal_for(samples, target)
    course = Course(samples, goal, choose_encoding(samples.patterns, layers))
    if settings.spatial:
        course = course.with_surroundings(area_positions, rng)
    school = School.of(course)

    parts = divide(deal(samples, area_positions, FOLDS, settings.seed), rng)
    jobs = list(zip(parts, rng.spawn(len(parts)), strict=True))
    rehearsals = in_parallel(lambda job: school.rehearse(*job[0], job[1]), jobs, workers)
    focused, stop, trial = settle(goal, np.concatenate([held_out for _, held_out in parts]), rehearsals)

    pupils = list(enumerate(rng.spawn(MEMBERS)))
    members = in_parallel(lambda job: school.graduate(job[0] < focused, stop, job[1]), pupils, workers)
    # Taking the types' shares out of the sums is Bayes' rule for a world in which all are equally common.
    shift = (1 - trial.sharpness - settings.balance) * goal.prior_sums
    weights = np.stack([retune(school.layout, member.weights, trial.sharpness, shift) for member in members])
    bounds = None
    if not goal.of_types:
        trust = np.concatenate([each.trust for each in rehearsals])
        bounds = fit_bounds(course, layers, trial.samples, trial.outputs(trial.sharpness)[:, 0], trust)
    history = {
        "balanced": settings.balance,
        "description": _description(course, focused, members[0].step, settings.balance),
        "focused_members": focused,
        "temperature": 1 / trial.sharpness,
        "learning_curves": [each.curves[2 * focused > MEMBERS] for each in rehearsals],
    }
    committee = Committee(school.layout, weights, course.encoding.levels)
    return Network(course.encoding, course.surroundings, committee, bounds, history)


class Rehearsal(NamedTuple):
    """How an even and a focused network did on one inner fold."""

    sums: Floats
    """(even or focused, checkpoint, sample, output)."""
    trust: Floats
    curves: list[dict[str, Any]]


@dataclass(frozen=True, eq=False)
class School:
    """Trains networks of one shape on one course."""

    course: Course
    layout: Layout
    cycle: Cycle

    @classmethod
    def of(cls, course: Course) -> "School":
        goal, shortcuts = course.goal, course.surroundings.evidence_starts if course.surroundings else ()
        layout = Layout(course.inputs, (((UNITS, "relu"),),), goal.outputs, goal.head, shortcuts)
        return cls(
            course, layout, Cycle(int(np.clip(EPOCHS * goal.weights.sum() / Cycle.batch, FEWEST_STEPS, MOST_STEPS)))
        )

    def rehearse(self, taught: Integers, held_out: Integers, rng: np.random.Generator) -> Rehearsal:
        lesson, test = self.course.lesson(taught, rng), self.course.test(taught, held_out)
        runs = [list(self.train(lesson, focused, rng)) for focused in (False, True)]
        bare, objective = replace(self.layout, head="identity"), Objective(self.layout, test)
        sums = [[Committee(bare, each.weights[None]).on_rows(test.inputs) for each in run] for run in runs]
        curves = [
            {
                "steps": [each.step for each in run],
                "training": [each.loss for each in run],
                "held_out": [objective.loss(each.weights) for each in run],
            }
            for run in runs
        ]
        return Rehearsal(np.array(sums), trust_in(test.inputs, self.course.surroundings), curves)

    def graduate(self, focused: bool, stop: int, rng: np.random.Generator) -> Checkpoint:
        lesson = self.course.lesson(np.arange(len(self.course.samples)), rng)
        return next(islice(self.train(lesson, focused, rng), stop, None))

    def train(self, lesson: Examples, focused: bool, rng: np.random.Generator) -> Iterator[Checkpoint]:
        restraint = Restraint(self.course, self.layout, lesson, rng)
        for checkpoint in adam(
            self.layout, self._start(rng), restraint.decay, (lesson, restraint.corruption), self.cycle, rng
        ):
            yield checkpoint
            if focused:
                restraint.focus(checkpoint.weights)

    def _start(self, rng: np.random.Generator) -> Floats:
        """Weights that give about the prior, moved by the evidence."""
        goal, weights = self.course.goal, self.layout.random_weights(rng)
        last, scale = self.layout.matrices(weights)[-1], min(goal.spread, 1)
        last *= scale
        last[0] = goal.prior_sums
        self.layout.shortcut_weights(weights)[:] = SHORTCUT * scale
        return weights


def settle(goal: Goal, tested: Integers, rehearsals: Sequence[Rehearsal]) -> tuple[int, int, Trial]:
    """How many members focus, the checkpoint to stop at, and the held-out sums of that choice.

    A small survey's held-out errors are mostly luck, so they must speak clearly to overrule the usual choices.
    """
    even, focused = np.concatenate([each.sums for each in rehearsals], axis=2)

    def trial(count: int, checkpoint: int) -> Trial:
        return Trial(goal, tested, even[checkpoint] + count / MEMBERS * (focused[checkpoint] - even[checkpoint]))

    costs = [
        trial(count, -1).cost + FOCUS_FIRMNESS * (count / MEMBERS - USUAL_FOCUS) ** 2 for count in range(MEMBERS + 1)
    ]
    count = int(np.argmin(costs))
    trials = [trial(count, checkpoint) for checkpoint in range(len(even))]
    stop = int(np.argmin([each.cost for each in trials]))
    stop = stop if trials[stop].clearly_beats(trials[-1]) else len(trials) - 1
    return count, stop, trials[stop]


def _description(course: Course, focused: int, steps: int, balanced: bool) -> str:
    sources = counted(len(course.encoding.codes), "covariate") + ", the samples nearby and location" * bool(
        course.dense
    )
    emphasis = f", and {focused} of them focused on the inputs that mattered most" if focused else ""
    return (
        f"The model is a committee of {MEMBERS} perceptrons with {UNITS} hidden units each, on {sources}. "
        f"Each took {steps:,} steps{emphasis}."
        + " It is balanced: its activations are as if all soil types were equally common."
        * balanced
    )
