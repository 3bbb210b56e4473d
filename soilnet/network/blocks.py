"""The order in which scoring keeps its numbers: (block, row, pattern), so that a block is one run of memory."""

import numpy as np

from soilnet.core.arrays import Floats
from soilnet.network.vectors import BLOCK, aligned_empty, padded


def into_blocks(rows: Floats) -> Floats:
    """From (row, pattern). The last block is filled up with zeros."""
    whole, rest = divmod(rows.shape[1], BLOCK)
    blocks = aligned_empty(padded(rows.shape[1], BLOCK) // BLOCK, len(rows), BLOCK)
    blocks[:whole] = rows[:, : whole * BLOCK].reshape(len(rows), whole, BLOCK).swapaxes(0, 1)
    if rest:
        blocks[whole] = 0
        blocks[whole, :, :rest] = rows[:, whole * BLOCK :]
    return blocks


def out_of_blocks(blocks: Floats, count: int) -> Floats:
    """To (pattern, row), for the first `count` patterns."""
    return np.ascontiguousarray(blocks.swapaxes(1, 2)).reshape(len(blocks) * BLOCK, blocks.shape[1])[:count]
