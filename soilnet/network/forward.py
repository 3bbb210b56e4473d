"""The forward pass, for training and scoring alike. A block has a row a unit, and its patterns along the row."""

from soilnet.network.compiling import formula, routine
from soilnet.network.functions import activate, activate_with_slopes, exp, logistic
from soilnet.network.layout import EXPONENTIAL, SIGMOID, SOFTMAX, Plan
from soilnet.network.product import weigh
from soilnet.network.vectors import BLOCK, LANES, Pointer, fma, load, maximum, splat, store

VALUES, SLOPES, ERRORS, TARGETS, TURNED = range(5)


@formula
def room(plan: Plan, work: Pointer, part: int, level: int) -> Pointer:
    """Where a part of a workspace lies, for the inputs (level 0) or a layer's units."""
    return work + (part * plan.rows[-1] + plan.rows[level]) * BLOCK


@routine
def forward(
    plan: Plan, weights: Pointer, inputs: tuple[Pointer, int], width: int, work: Pointer, training: bool
) -> Pointer:
    """The output units' weighted sums, for the first `width` patterns of a block.

    `inputs` is a block and its number of rows. With none, the first layer's sums have been looked up, and are in
    the workspace already.
    """
    values, depth = inputs
    for layer in range(len(plan.widths) - 1):
        matrix, stride, units = weights + plan.starts[layer], plan.strides[layer + 1], plan.widths[layer + 1]
        sums = room(plan, work, VALUES, layer + 1)
        if depth:
            weigh(sums, matrix, (matrix + stride, stride), values, (units, depth, width))
        for slab in range(len(plan.slabs)):
            first, count, kind = plan.slabs[slab, 1] * BLOCK, plan.slabs[slab, 2], plan.slabs[slab, 3]
            if plan.slabs[slab, 0] == layer and training:
                activate_with_slopes(kind, sums + first, room(plan, work, SLOPES, layer + 1) + first, count, width)
            elif plan.slabs[slab, 0] == layer:
                activate(kind, sums + first, count)
        values, depth = sums, units

    for shortcut in range(len(plan.shortcuts)):
        weight, source = splat(weights[plan.starts[-1] + shortcut]), inputs[0] + plan.shortcuts[shortcut] * BLOCK
        for at in range(0, depth * BLOCK, LANES):
            store(values + at, fma(weight, load(source + at), load(values + at)))
    return values


@formula
def _softmax(sums: Pointer, outputs: int) -> None:
    top, total = load(sums), splat(0.0)
    for at in range(0, outputs * BLOCK, BLOCK):
        top = maximum(top, load(sums + at))
    for at in range(0, outputs * BLOCK, BLOCK):
        share = exp(load(sums + at) - top)
        store(sums + at, share)
        total = total + share
    scale = 1.0 / total
    for at in range(0, outputs * BLOCK, BLOCK):
        store(sums + at, load(sums + at) * scale)


@routine
def apply_head(head: int, sums: Pointer, outputs: int, width: int) -> None:
    """Replace a block's output sums by their activations."""
    for column in range(0, width, LANES):
        if head == SOFTMAX:
            _softmax(sums + column, outputs)
            continue
        for at in range(column, outputs * BLOCK, BLOCK):
            x = load(sums + at)
            store(sums + at, logistic(x) if head == SIGMOID else exp(x) if head == EXPONENTIAL else x)
