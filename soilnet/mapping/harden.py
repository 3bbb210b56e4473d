"""From a cell's activations to its soil type and the measures of how sure that is."""

import math

from soilnet.core.arrays import Floats
from soilnet.network.compiling import kernel
from soilnet.network.functions import clip, log
from soilnet.network.vectors import (
    BLOCK,
    LANES,
    address,
    aligned_empty,
    fma,
    if_less,
    load,
    maximum,
    minimum,
    splat,
    store,
)

FIRST, SECOND, IGNORANCE, EXAGGERATION, CONFUSION, SET_SIZE, TOTAL = range(7)


def harden(activations: Floats, set_threshold: float) -> Floats:
    """Blocks with the rows named above. The first and second choice are indices; a tie goes to the earlier type."""
    out = aligned_empty(len(activations), TOTAL + 1, BLOCK)
    _harden(activations, set_threshold, out)
    return out


@kernel
def _harden(activations: Floats, set_threshold: float, out: Floats) -> None:
    types = activations.shape[1]
    for block in range(len(out)):
        for column in range(0, BLOCK, LANES):
            own = address(activations) + (block * types * BLOCK + column)
            top = runner_up = splat(-1.0)
            first = second = total = entropy = members = splat(0.0)
            for index in range(types):
                value = load(own + index * BLOCK)
                second = if_less(top, value, first, if_less(runner_up, value, index, second))
                first = if_less(top, value, index, first)
                runner_up, top = maximum(runner_up, minimum(top, value)), maximum(top, value)
                total = total + value
            scale = 1.0 / maximum(total, 1e-37)
            for index in range(types):
                share = load(own + index * BLOCK) * scale
                entropy = fma(share, log(share), entropy)
                members = members + if_less(share, set_threshold, 0.0, 1.0)
            ignorance = clip(entropy * (-1 / math.log(types)), 0.0, 1.0)
            rows = first, second, ignorance, 1.0 - top, 1.0 - (top - runner_up), maximum(members, 1.0), total
            for row, value in enumerate(rows):
                store(address(out) + ((block * len(rows) + row) * BLOCK + column), value)
