"""The distance from each of many points to the nearest of some references, exactly, by a k-d tree.

Sixteen points go down the tree together. Adjacent cells are alike, so they pass over the same branches. Where many
axes matter and none can be passed over, what is left is a matrix product.
"""

from typing import NamedTuple

import numpy as np

from soilnet.core.arrays import Floats, Integers
from soilnet.network.compiling import formula, kernel
from soilnet.network.product import weigh
from soilnet.network.vectors import (
    BLOCK,
    LANES,
    Pointer,
    Vector,
    address,
    aligned_empty,
    any_less,
    fma,
    load,
    maximum,
    minimum,
    padded,
    splat,
    sqrt,
    store,
)

LARGEST_LEAF = 32
SLACK = 1e-4
"""Of a box's distance, for rounding: a point's result must not depend on the points that it goes down with."""


class Tree(NamedTuple):
    """Complete: node 1 is the root, the children of node n are 2n and 2n + 1, and the leaves come last."""

    split_axes: Integers
    splits: Floats
    boxes: Floats
    """(node, axis, low or high)."""
    leaves: Floats
    """(leaf, 1 + axis, reference): |r|² and then -2r, since |x - r|² = |x|² + (|r|² - 2 r·x)."""


def grow_tree(references: Floats) -> Tree:
    count, axes = references.shape
    depth = ((count - 1) // LARGEST_LEAF).bit_length()
    groups = np.resize(references, (1, padded(-(-count >> depth), 8) << depth, axes)).astype(np.float32)
    split_axes, splits = np.zeros(1 << depth, np.int64), np.zeros(1 << depth, np.float32)
    boxes = np.zeros((2 << depth, axes, 2), np.float32)
    for level in range(depth + 1):
        nodes = slice(1 << level, 2 << level)
        boxes[nodes] = np.stack([groups.min(axis=1), groups.max(axis=1)], axis=-1)
        if level < depth:
            split_axes[nodes] = groups.var(axis=1).argmax(axis=1)
            keys = np.take_along_axis(groups, split_axes[nodes, None, None], axis=2)
            splits[nodes] = np.median(keys, axis=(1, 2))
            groups = np.take_along_axis(groups, keys.argsort(axis=1), axis=1).reshape(2 << level, -1, axes)
    leaves = np.concatenate([(groups.astype(float) ** 2).sum(axis=2, keepdims=True), -2 * groups], axis=2)
    return Tree(split_axes, splits, boxes, np.ascontiguousarray(leaves.swapaxes(1, 2), np.float32))


def nearest_in(tree: Tree, points: Floats) -> Floats:
    """(block, point), from blocks with a row an axis."""
    out = aligned_empty(len(points), BLOCK)
    _search(tree, points, aligned_empty(LARGEST_LEAF, BLOCK), out)
    return out


@formula
def _to_box(points: Pointer, box: Pointer, axes: int) -> Vector:
    squared = splat(0.0)
    for axis in range(axes):
        x = load(points + axis * BLOCK)
        gap = x - minimum(maximum(x, box[2 * axis]), box[2 * axis + 1])
        squared = fma(gap, gap, squared)
    return squared


@formula
def _least_in_leaf(points: Pointer, leaf: Pointer, axes: int, size: int, sums: Pointer) -> Vector:
    weigh(sums, leaf, (leaf + size, size), points, (size, axes, LANES))
    even, odd = load(sums), load(sums + BLOCK)
    for at in range(2 * BLOCK, size * BLOCK, 2 * BLOCK):
        even, odd = minimum(even, load(sums + at)), minimum(odd, load(sums + (at + BLOCK)))
    return minimum(even, odd)


@kernel
def _search(tree: Tree, blocks: Floats, scratch: Floats, out: Floats) -> None:
    axes, (leaves, _, size) = blocks.shape[1], tree.leaves.shape
    for start in range(0, out.size, LANES):
        points, own = address(blocks) + (start // BLOCK * axes * BLOCK + start % BLOCK), splat(0.0)
        for at in range(0, axes * BLOCK, BLOCK):
            own = fma(load(points + at), load(points + at), own)
        home = 1
        while home < leaves:
            home = 2 * home + (points[tree.split_axes[home] * BLOCK + LANES // 2] > tree.splits[home])
        # Counting up, exclusive-or with the middle point's own leaf, takes the leaves from near to far.
        least, count, height = splat(np.inf), 0, 0
        while count < leaves:
            node = (home ^ count) >> height
            bound = _to_box(points, address(tree.boxes) + node * axes * 2, axes)
            if any_less(bound * (1 - SLACK) - own * (1 + SLACK), least):
                if height:
                    height -= 1
                    continue
                leaf = address(tree.leaves) + (node - leaves) * (axes + 1) * size
                least = minimum(least, _least_in_leaf(points, leaf, axes, size, address(scratch)))
            count += 1 << height
            while not count >> height & 1:
                height += 1
        store(address(out) + start, sqrt(maximum(least + own, 0.0)))
