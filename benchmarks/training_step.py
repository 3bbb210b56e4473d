"""A training step of the default committee against PyTorch on the processor: the same shape, batch and regularisers.

python benchmarks/training_step.py
"""

import time
from itertools import pairwise

import numpy as np
import real
import torch

from soilnet.core.options import usable_cores
from soilnet.core.threads import in_parallel
from soilnet.training.codes import choose_encoding
from soilnet.training.committee import MEMBERS, School
from soilnet.training.course import Course
from soilnet.training.goal import goal_for
from soilnet.training.restraint import NOISE, Restraint

REPEATS = 5


def in_soilnet(school, lesson, threads):
    def member(seed):
        return list(school.train(lesson, False, np.random.default_rng(seed)))[-1].loss

    return np.mean(in_parallel(member, range(MEMBERS), threads))


def in_torch(school, lesson, threads):
    """The members as batched products, with fused AdamW, and masks and noise from pools, as is quickest."""
    torch.set_num_threads(threads)
    layout, cycle = school.layout, school.cycle
    masks = Restraint(school.course, layout, lesson, np.random.default_rng(0)).corruption.masks
    inputs, masks = (torch.tensor(each[:, : layout.inputs]) for each in (lesson.inputs, masks))
    labels, noise = torch.tensor(lesson.targets.argmax(axis=1)), NOISE * torch.randn(masks.shape)
    shapes = [(MEMBERS, rows, after) for before, after in pairwise(layout.plan.widths.tolist()) for rows in (1, before)]
    weights = [(torch.randn(shape) * 0.05).requires_grad_() for shape in shapes]
    optimiser = torch.optim.AdamW(weights, cycle.rate, weight_decay=0.25, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, cycle.rate, cycle.steps, cycle_momentum=False)
    draws = [torch.randint(len(each), (cycle.steps, MEMBERS * cycle.batch)) for each in (inputs, noise, masks)]
    for example, run, mask in zip(*draws, strict=True):
        batch = inputs.index_select(0, example).add_(noise.index_select(0, run)).mul_(masks.index_select(0, mask))
        hidden = torch.baddbmm(weights[0], batch.view(MEMBERS, cycle.batch, -1), weights[1]).relu_()
        sums = torch.baddbmm(weights[2], hidden, weights[3])
        loss = torch.nn.functional.cross_entropy(sums.flatten(0, 1), labels[example])
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    return loss.item()


if __name__ == "__main__":
    survey, rng = real.read("ebergoetzen", "TAXGRSC"), np.random.default_rng(0)
    samples = survey.samples
    course = Course(samples, goal_for(samples, survey.target), choose_encoding(samples.patterns, survey.layers))
    school = School.of(course.with_surroundings(survey.area.positions, rng))
    lesson = school.course.lesson(np.arange(len(samples)), rng)
    print(f"{MEMBERS} members of {school.layout.plan.widths.tolist()} units, batches of {school.cycle.batch}\n")
    print("| Threads | soilnet, µs a step | PyTorch, µs a step | Ratio | Last losses |\n|---|---|---|---|---|")
    for threads in sorted({1, usable_cores()}):
        best = {}
        for train in [in_soilnet, in_torch] * REPEATS:
            start = time.perf_counter()
            loss = train(school, lesson, threads)
            best[train] = min(
                best.get(train, (np.inf,)), ((time.perf_counter() - start) / school.cycle.steps * 1e6, loss)
            )
        (ours, our_loss), (theirs, their_loss) = best.values()
        print(f"| {threads} | {ours:.0f} | {theirs:.0f} | {theirs / ours:.1f} | {our_loss:.2f}, {their_loss:.2f} |")
