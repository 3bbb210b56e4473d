"""The loss and its gradient by backpropagation: the one kernel under every trainer."""

from typing import NamedTuple

from soilnet.core.arrays import Floats
from soilnet.network.compiling import formula, kernel, routine
from soilnet.network.forward import ERRORS, SLOPES, VALUES, apply_head, forward, room, up_to
from soilnet.network.functions import log
from soilnet.network.layout import BLOCK, EXPONENTIAL, IDENTITY, SIGMOID, SOFTMAX, Plan
from soilnet.network.product import multiply
from soilnet.network.vectors import (
    LANES,
    Pointer,
    Vector,
    address,
    first_lane,
    fma,
    load,
    splat,
    store,
    sum_across,
)


class Examples(NamedTuple):
    """Float32 rows, padded to whole vectors and allocated by `aligned_zeros`."""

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


@formula
def _compare(head: int, squared: bool, outputs: Pointer, targets: Pointer, count: int, weight: float) -> Vector:
    """One example's loss, spread over the lanes. Its outputs are replaced by the loss's slopes against their sums."""
    loss, coupling = splat(0.0), splat(0.0)
    if squared and head == SOFTMAX:
        for column in range(0, count, LANES):
            y = load(outputs + column)
            coupling = fma(y, y - load(targets + column), coupling)
        coupling = sum_across(coupling)
    for column in range(0, count, LANES):
        y, t = load(outputs + column), load(targets + column)
        error = y - t
        if not squared and head != IDENTITY:
            loss = loss + _own_loss(head, y, t)
        else:
            loss = fma(error * 0.5, error, loss)
            if head == SOFTMAX or head == EXPONENTIAL:
                error = y * (error - coupling)
            elif head == SIGMOID:
                error = error * y * (1.0 - y)
        store(outputs + column, up_to(count, column, error * weight, 0.0))
    return loss * weight


@routine
def _add_shortcut_gradient(plan: Plan, inputs: tuple[Pointer, int], errors: Pointer, rows: int, out: Pointer) -> None:
    stride = plan.strides[-1]
    for shortcut in range(len(plan.shortcuts)):
        total, source = splat(0.0), inputs[0] + plan.shortcuts[shortcut]
        for row in range(rows):
            for column in range(0, stride, LANES):
                total = fma(load(errors + (row * stride + column)), load(source + (row * inputs[1] + column)), total)
        out[plan.starts[-1] + shortcut] += first_lane(sum_across(total))


@routine
def _propagate(
    plan: Plan, weights: Pointer, inputs: tuple[Pointer, int], rows: int, work: Pointer, out: Pointer
) -> None:
    """Carry a block's output errors back through the layers, adding to the gradient on the way."""
    layers = len(plan.widths) - 1
    for layer in range(layers - 1, -1, -1):
        width, before = plan.strides[layer + 1], plan.strides[layer]
        errors, biases = room(plan, work, layer, ERRORS), out + plan.starts[layer]
        values, stride = inputs if layer == 0 else (room(plan, work, layer - 1, VALUES), before)
        for column in range(0, width, LANES):
            total = load(biases + column)
            for row in range(rows):
                total = total + load(errors + (row * width + column))
            store(biases + column, total)
        links = (biases + width, width)
        multiply(links, links, (values, 1, stride), (errors, width), (plan.widths[layer], rows, width))
        if layer == 0:
            return

        matrix, transposed = weights + (plan.starts[layer] + width), room(plan, work, layers, VALUES)
        for unit in range(plan.widths[layer + 1]):
            store(transposed + ((unit + 1) * before - LANES), splat(0.0))
            for source in range(plan.widths[layer]):
                transposed[unit * before + source] = matrix[source * width + unit]
        earlier, slopes = room(plan, work, layer - 1, ERRORS), room(plan, work, layer - 1, SLOPES)
        for at in range(0, rows * before, LANES):
            store(earlier + at, splat(0.0))
        size = (rows, plan.widths[layer + 1], before)
        multiply((earlier, before), (earlier, before), (errors, width, 1), (transposed, before), size)
        for at in range(0, rows * before, LANES):
            store(earlier + at, load(earlier + at) * load(slopes + at))


@kernel
def loss_and_gradient(plan: Plan, weights: Floats, examples: Examples, gradient: Floats, workspace: Floats) -> float:
    """Return the mean loss, and fill in its gradient unless that array is empty."""
    count, stride = examples.inputs.shape
    outputs, width = plan.widths[-1], plan.strides[-1]
    flat, work, wanted = address(weights), address(workspace), len(gradient) > 0
    errors = room(plan, work, len(plan.widths) - 2, ERRORS)
    for at in range(0, len(gradient), LANES):
        store(address(gradient) + at, splat(0.0))
    loss = 0.0
    for first in range(0, count, BLOCK):
        rows, inputs = min(BLOCK, count - first), address(examples.inputs) + first * stride
        sums = forward(plan, flat, (inputs, stride, plan.widths[0]), (flat, 0), rows, work, wanted)
        apply_head(plan.head, sums, errors, (rows, outputs, width))
        total = splat(0.0)
        for row in range(rows):
            targets, weight = address(examples.targets) + (first + row) * width, examples.emphasis[first + row] / count
            total = total + _compare(plan.head, examples.squared, errors + row * width, targets, outputs, weight)
        loss += first_lane(sum_across(total))
        if wanted:
            _add_shortcut_gradient(plan, (inputs, stride), errors, rows, address(gradient))
            _propagate(plan, flat, (inputs, stride), rows, work, address(gradient))
    return loss
