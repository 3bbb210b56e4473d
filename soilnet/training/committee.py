"""The default model: a committee of strongly regularised perceptrons, stopped and calibrated on held-out samples."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from soilnet.core.arrays import Floats, Integers
from soilnet.core.covariates import Layer
from soilnet.core.survey import Samples
from soilnet.core.target import Target
from soilnet.core.threads import in_parallel
from soilnet.network.backward import Examples
from soilnet.network.blocks import into_blocks, out_of_blocks
from soilnet.network.descent import Corruption
from soilnet.network.fitted import Network, trust_in
from soilnet.network.layout import Layout
from soilnet.network.objective import in_rows
from soilnet.network.scoring import Committee, Inputs
from soilnet.training.calibration import Trial, retune
from soilnet.training.codes import choose_encoding
from soilnet.training.course import Course, divide
from soilnet.training.folds import deal
from soilnet.training.folds_layout import nearest, deal_at_random
from soilnet.training.goal import goal_for
from soilnet.training.intervals import fit_bounds
from soilnet.training.knobs import K
from soilnet.training.settings import Settings
from soilnet.training.spatial import choose_surroundings
from soilnet.training.trainers import Checkpoint
from soilnet.training.trainers.adam import Cycle, adam

MASKS = 1024


def fit_committee(samples, layers, target, area_positions, settings, workers=1):
    rng = np.random.default_rng(settings.seed)
    goal = goal_for(samples, target)
    around = choose_surroundings(samples.positions, goal, rng) if settings.spatial else None
    distances = around and nearest(area_positions, samples.positions)
    course = Course(samples, goal, choose_encoding(samples.patterns, layers, category_level=K.catg), around, distances)
    layout = Layout(
        course.inputs, (((K.hidden, "relu"),),), goal.outputs, goal.head, around.evidence_starts if around else ()
    )
    corruption = _corruption(course, rng)
    n = goal.weights.sum()
    cycle = Cycle(
        int(min(4000, max(K.steps, K.epochs * n / K.batch))), K.rate, K.decay + K.small / n, K.batch, K.checks
    )
    fold = (
        deal(samples, area_positions, K.folds, settings.seed)
        if K.inner == "knndm"
        else deal_at_random(samples.groups, K.folds, settings.seed)
    )
    parts = divide(fold, rng)
    raw = replace(layout, head="identity")

    def start(rng):
        weights = layout.random_weights(rng)
        last = layout.matrices(weights)[-1]
        last *= K.out * (1 if goal.of_types else min(goal.spread, 1))
        last[0] = goal.prior_sums
        layout.shortcut_weights(weights)[:] = K.short * (1 if goal.of_types else min(goal.spread, 1))
        return weights

    def member(job):
        (taught, held), rng = job
        points = list(adam(layout, start(rng), (course.lesson(taught, rng), corruption), cycle, rng))
        test = course.test(taught, held).inputs
        return (
            points,
            [Committee(raw, p.weights[None]).on_rows(test) for p in points[0 if K.stop else -1 :]],
            trust_in(test, around),
        )

    members = in_parallel(member, list(zip(parts, rng.spawn(len(parts)))), workers)
    tested = np.concatenate([held for _, held in parts])
    trials = [Trial(goal, tested, np.vstack(sums)) for sums in zip(*(m[1] for m in members))]
    found = [t.best_sharpness() for t in trials]
    best = int(np.argmin([f[1] for f in found]))
    sharp, trial = found[best][0], trials[best]
    if not K.stop:
        best = K.checks - 1
    weights = [m[0][best].weights for m in members]
    if K.refit:

        def final(rng):
            for i, p in enumerate(
                adam(layout, start(rng), (course.lesson(np.arange(len(samples)), rng), corruption), cycle, rng)
            ):
                if i == best:
                    return p.weights

        weights = in_parallel(final, rng.spawn(K.members), workers)
    shift = (1 - sharp) * goal.prior_sums
    if settings.balance:
        shift = shift - goal.prior_sums
    weights = np.stack([retune(layout, w, sharp, shift) for w in weights])
    bounds = (
        None
        if goal.of_types
        else fit_bounds(course, layers, tested, trial.outputs(sharp)[:, 0], np.concatenate([m[2] for m in members]))
    )
    history = {"description": "A committee.", "stop": best, "sharp": sharp}
    return Network(course.encoding, around, Committee(layout, weights, course.encoding.levels), bounds, history)


def _corruption(course, rng):
    around = course.surroundings
    widths = course.encoding.widths
    drops = [K.drop] * len(widths)
    noise = [K.noise] * len(widths)
    if around:
        loc = [len(p) for p in np.array_split(np.arange(around.location.width), 4)]
        widths = [e.width for e in around.evidence] + loc + widths
        drops = [K.edrop] * len(around.evidence) + [K.ldrop] * 4 + drops
        noise = [K.enoise] * len(around.evidence) + [K.noise] * 4 + noise
    drops = np.array(drops)
    masks = np.repeat((rng.random((MASKS, len(widths))) >= drops) / (1 - drops), widths, axis=1)
    masks[: int(K.blind * MASKS), : course.dense] = 0
    return Corruption(
        in_rows(masks),
        rng.standard_normal(2**14 + course.inputs + 16, np.float32),
        in_rows(np.repeat(noise, widths)[None])[0],
    )
