"""The forward pass, for training and scoring alike. Units lie along the vector, and patterns down the rows."""

from soilnet.network.compiling import formula, routine
from soilnet.network.functions import activate_all, activate_slab, exp, logistic
from soilnet.network.layout import BLOCK, EXPONENTIAL, SIGMOID, SOFTMAX, Plan
from soilnet.network.product import multiply
from soilnet.network.vectors import (
    LANES,
    Pointer,
    Vector,
    count_from,
    fma,
    if_less,
    load,
    maximum,
    maximum_across,
    splat,
    store,
    sum_across,
)

VALUES, SLOPES, ERRORS = range(3)


@formula
def room(plan: Plan, work: Pointer, layer: int, part: int) -> Pointer:
    """Where a layer's values, slopes or errors lie in a workspace."""
    widest = 0
    for each in range(1, len(plan.strides)):
        widest = max(widest, plan.strides[each])
    return work + (3 * layer + part) * BLOCK * widest


@formula
def up_to(count: int, column: int, value: Vector, padding: float) -> Vector:
    """The value in the lanes that are among the first `count` of a row, for a vector that starts at `column`."""
    return if_less(count_from(column), count, value, padding)


@routine
def forward(
    plan: Plan,
    weights: Pointer,
    inputs: tuple[Pointer, int, int],
    start: tuple[Pointer, int],
    rows: int,
    work: Pointer,
    keep_slopes: bool,
) -> Pointer:
    """The output units' weighted sums for a block of patterns.

    `inputs` is a pointer, a row length and a number of columns. `start` is what the first layer's sums begin from:
    its biases, or those and the part of the inputs that scoring has looked up.
    """
    values, stride, depth = inputs
    last = len(plan.widths) - 2
    for layer in range(last + 1):
        width, matrix = plan.strides[layer + 1], weights + plan.starts[layer]
        sums = room(plan, work, layer, VALUES)
        begin = start if layer == 0 else (matrix, 0)
        multiply((sums, width), begin, (values, stride, 1), (matrix + width, width), (rows, depth, width))
        for slab in range(len(plan.slabs)):
            if plan.slabs[slab, 0] != layer:
                continue
            first, stop, kind = plan.slabs[slab, 1], plan.slabs[slab, 2], plan.slabs[slab, 3]
            if keep_slopes or stop - first < plan.widths[layer + 1]:
                activate_slab(kind, (first, stop), sums, room(plan, work, layer, SLOPES), (rows, width))
            else:
                activate_all(kind, sums, rows * width)
        values, stride, depth = sums, width, plan.widths[layer + 1]

    for shortcut in range(len(plan.shortcuts)):
        weight, source = splat(weights[plan.starts[-1] + shortcut]), inputs[0] + plan.shortcuts[shortcut]
        for row in range(rows):
            for column in range(0, stride, LANES):
                total = values + (row * stride + column)
                store(total, fma(weight, load(source + (row * inputs[1] + column)), load(total)))
    return values


@formula
def _softmax(sums: Pointer, out: Pointer, count: int) -> None:
    top = splat(-1e30)
    for column in range(0, count, LANES):
        top = maximum(top, up_to(count, column, load(sums + column), -1e30))
    top, total = maximum_across(top), splat(0.0)
    for column in range(0, count, LANES):
        share = up_to(count, column, exp(load(sums + column) - top), 0.0)
        store(out + column, share)
        total = total + share
    total = sum_across(total)
    for column in range(0, count, LANES):
        store(out + column, load(out + column) / total)


@routine
def apply_head(head: int, sums: Pointer, out: Pointer, size: tuple[int, int, int]) -> None:
    """Output activations from their sums, for a size of (rows, outputs, row length). Padding comes out as zero."""
    rows, count, stride = size
    if head == SOFTMAX:
        for at in range(0, rows * stride, stride):
            _softmax(sums + at, out + at, count)
        return
    for at in range(0, rows * stride, stride):
        for column in range(0, count, LANES):
            x = load(sums + (at + column))
            y = logistic(x) if head == SIGMOID else exp(x) if head == EXPONENTIAL else x
            store(out + (at + column), up_to(count, column, y, 0.0))
