"""The matrix product under every layer, forward and backward."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from soilnet.network.compiling import routine
from soilnet.network.vectors import (
    BLOCK,
    FLOATS,
    LANES,
    POINTER,
    Pointer,
    emit_call,
    emit_load,
    emit_splat,
    emit_store,
    transpose_square,
)

INDEX = ir.IntType(64)

Size = tuple[int, int, int]
"""The rows of a product, its depth, and its columns, which must fill whole vectors."""


def _blocks(context: Any) -> list[tuple[int, tuple[int, ...]]]:
    """Vectors across and choices of rows down, widest first, for blocks of sums that fit this processor's registers."""
    _, _, features = context.codegen().magic_tuple()
    return [(4, (6, 2, 1)), (2, (8, 1)), (1, (8, 1))] if "+avx512f" in features else [(1, (6, 2, 1))]


def _emit_block(builder: Any, args: Any, row: Any, column: Any, rows: int, vectors: int) -> None:
    """One block of the result, whose sums stay in registers for the whole depth of the product."""
    out, out_stride, biases, biased, left, left_stride, left_step, right, right_stride, _, depth, _ = args

    def at(matrix: Any, stride: Any, down: Any, vector: int) -> Any:
        return builder.gep(matrix, [builder.add(builder.mul(down, stride), builder.add(column, INDEX(vector * LANES)))])

    downs = [builder.add(row, INDEX(i)) for i in range(rows)]
    sums = {(i, j): cgutils.alloca_once(builder, FLOATS) for i in range(rows) for j in range(vectors)}
    with builder.if_else(biased) as (from_biases, from_out):
        with from_biases:
            for (i, _), total in sums.items():
                builder.store(emit_splat(builder, builder.load(builder.gep(biases, [downs[i]]))), total)
        with from_out:
            for (i, j), total in sums.items():
                builder.store(emit_load(builder, at(out, out_stride, downs[i], j)), total)
    with cgutils.for_range(builder, depth) as k:
        terms = [emit_load(builder, at(right, right_stride, k.index, j)) for j in range(vectors)]
        for i, down in enumerate(downs):
            offset = builder.add(builder.mul(down, left_stride), builder.mul(k.index, left_step))
            factor = emit_splat(builder, builder.load(builder.gep(left, [offset])))
            for j, term in enumerate(terms):
                builder.store(emit_call(builder, "fmuladd", factor, term, builder.load(sums[i, j])), sums[i, j])
    for (i, j), total in sums.items():
        emit_store(builder, at(out, out_stride, downs[i], j), builder.load(total))


def _end_of_steps(builder: Any, first: Any, limit: Any, step: int) -> Any:
    return builder.sub(limit, builder.srem(builder.sub(limit, first), INDEX(step)))


def _emit_product(context: Any, builder: Any, _: Any, packed: Any) -> None:
    """Cover the result with the largest blocks that fit, and what is left with smaller ones."""
    args = cgutils.unpack_tuple(builder, packed[0])
    height, _, width = args[-3:]
    left = INDEX(0)
    for vectors, choices in _blocks(context):
        right = _end_of_steps(builder, left, width, vectors * LANES)
        with cgutils.for_range_slice(builder, left, right, INDEX(vectors * LANES)) as (column, _):
            top = INDEX(0)
            for rows in choices:
                bottom = _end_of_steps(builder, top, height, rows)
                with cgutils.for_range_slice(builder, top, bottom, INDEX(rows)) as (row, _):
                    _emit_block(builder, args, row, column, rows, vectors)
                top = bottom
        left = right


@intrinsic
def _product(_: Any, arguments: Any) -> Any:
    matrix, index = (POINTER, types.intp), types.intp
    kinds = (*matrix, POINTER, types.boolean, *matrix, index, *matrix, index, index, index)
    return types.void(types.Tuple(kinds)), _emit_product


@routine
def weigh(out: Pointer, biases: Pointer, links: tuple[Pointer, int], values: Pointer, size: Size) -> None:
    """out = biases + links.T @ values, on rows of a block."""
    _product((out, BLOCK, biases, True, links[0], 1, links[1], values, BLOCK, *size))


@routine
def add_product(
    out: tuple[Pointer, int], left: tuple[Pointer, int, int], right: tuple[Pointer, int], size: Size
) -> None:
    """out += left @ right. A matrix is a pointer and the step between rows; `left` also has one between columns."""
    _product((*out, out[0], False, *left, *right, *size))


@routine
def transpose(source: tuple[Pointer, int], rows: int, columns: int, out: tuple[Pointer, int]) -> None:
    """Both matrices need room for whole vectors along their rows, and `out` for whole squares."""
    for row in range(0, rows, LANES):
        for column in range(0, columns, LANES):
            square = source[0] + (row * source[1] + column)
            transpose_square(square, source[1], rows - row, out[0] + (column * out[1] + row), out[1])
