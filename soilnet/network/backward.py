"""The loss and its gradient by backpropagation: the one kernel under every trainer."""

from typing import NamedTuple

from soilnet.core.arrays import Floats
from soilnet.network.compiling import formula, kernel, routine
from soilnet.network.forward import ERRORS, SLOPES, TARGETS, TURNED, VALUES, apply_head, forward, room
from soilnet.network.functions import log
from soilnet.network.layout import EXPONENTIAL, IDENTITY, SIGMOID, SOFTMAX, Plan
from soilnet.network.product import add_product, transpose
from soilnet.network.vectors import BLOCK, LANES, Pointer, Vector, address, fma, load, splat, store, sum_lanes


class Examples(NamedTuple):
    """A float32 row an example, padded to whole vectors: see `objective.in_rows`."""

    inputs: Floats
    targets: Floats
    emphasis: Floats
    """The weight of each example's loss."""
    squared: bool
    """Whether the loss is half the squared error, and not the head's own: cross-entropy, or Poisson deviance."""


@formula
def _own_loss(head: int, y: Vector, t: Vector) -> Vector:
    if head == SOFTMAX:
        return 0.0 - t * log(y)
    if head == SIGMOID:
        return (t - 1.0) * log(1.0 - y) - t * log(y)
    return y - t + t * (log(t) - log(y))


@routine
def _compare(plan: Plan, squared: bool, work: Pointer, emphasis: Pointer) -> float:
    """The loss of one vector of examples. Fills in the output errors: the loss's slope against each output's sum."""
    last, head = len(plan.widths) - 1, plan.head
    outputs, targets = room(plan, work, VALUES, last), room(plan, work, TARGETS, last)
    loss, coupling, weight = splat(0.0), splat(0.0), load(emphasis)
    if squared and head == SOFTMAX:
        for at in range(0, plan.widths[last] * BLOCK, BLOCK):
            coupling = fma(load(outputs + at), load(outputs + at) - load(targets + at), coupling)
    for at in range(0, plan.widths[last] * BLOCK, BLOCK):
        y, t = load(outputs + at), load(targets + at)
        error = y - t
        if squared or head == IDENTITY:
            loss = fma(error * 0.5, error, loss)
            if head == SIGMOID:
                error = error * y * (1.0 - y)
            elif head in (SOFTMAX, EXPONENTIAL):
                error = y * (error - coupling)
        else:
            loss = loss + _own_loss(head, y, t)
        store(room(plan, work, ERRORS, last) + at, error * weight)
    return sum_lanes(loss * weight)


@routine
def _add_shortcut_gradient(plan: Plan, width: int, work: Pointer, gradient: Pointer) -> None:
    errors = room(plan, work, ERRORS, len(plan.widths) - 1)
    for shortcut in range(len(plan.shortcuts)):
        total, source = splat(0.0), work + plan.shortcuts[shortcut] * BLOCK
        for column in range(0, width, LANES):
            for at in range(column, plan.widths[-1] * BLOCK, BLOCK):
                total = fma(load(errors + at), load(source + at), total)
        gradient[plan.starts[-1] + shortcut] += sum_lanes(total)


@routine
def _propagate(plan: Plan, weights: Pointer, count: int, width: int, work: Pointer, gradient: Pointer) -> None:
    """Carry a block's output errors back through the layers, adding to the gradient on the way."""
    for layer in range(len(plan.widths) - 2, -1, -1):
        sources, stride = plan.widths[layer], plan.strides[layer + 1]
        errors, turned = room(plan, work, ERRORS, layer + 1), room(plan, work, TURNED, 0)
        transpose((errors, BLOCK), stride, count, (turned, stride))  # the errors of padding units are always zero
        biases = gradient + plan.starts[layer]
        for column in range(0, stride, LANES):
            total = load(biases + column)
            for at in range(column, count * stride, stride):
                total = total + load(turned + at)
            store(biases + column, total)
        values = (room(plan, work, VALUES, layer), BLOCK, 1)
        add_product((biases + stride, stride), values, (turned, stride), (sources, count, stride))
        if layer == 0:
            return

        earlier, slopes = room(plan, work, ERRORS, layer), room(plan, work, SLOPES, layer)
        for at in range(0, sources * BLOCK, LANES):
            store(earlier + at, splat(0.0))
        links = (weights + (plan.starts[layer] + stride), stride, 1)
        add_product((earlier, BLOCK), links, (errors, BLOCK), (sources, plan.widths[layer + 1], width))
        for at in range(0, sources * BLOCK, LANES):
            store(earlier + at, load(earlier + at) * load(slopes + at))


@kernel
def loss_and_gradient(plan: Plan, weights: Floats, examples: Examples, gradient: Floats, workspace: Floats) -> float:
    """Return the mean loss, and fill in its gradient unless that array is empty."""
    flat, work, wanted = address(weights), address(workspace), len(gradient) > 0
    total, last = len(examples.emphasis), len(plan.widths) - 1
    emphasis = room(plan, work, TARGETS, 0)
    for at in range(0, len(gradient), LANES):
        store(address(gradient) + at, splat(0.0))
    loss = 0.0
    for first in range(0, total, BLOCK):
        count = min(BLOCK, total - first)
        width = -(-count // LANES) * LANES
        for lane in range(width):
            emphasis[lane] = examples.emphasis[first + lane] / total if lane < count else 0.0
        for rows, part, level in ((address(examples.inputs), VALUES, 0), (address(examples.targets), TARGETS, last)):
            stride = plan.strides[level]
            transpose((rows + first * stride, stride), count, stride, (room(plan, work, part, level), BLOCK))
        sums = forward(plan, flat, (work, plan.widths[0]), width, work, wanted or width < BLOCK)
        apply_head(plan.head, sums, plan.widths[last], width)
        for column in range(0, width, LANES):
            loss += _compare(plan, examples.squared, work + column, emphasis + column)
        if wanted:
            _add_shortcut_gradient(plan, width, work, address(gradient))
            _propagate(plan, flat, count, width, work, address(gradient))
    return loss
