"""The matrix product under every layer, forward and backward."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from soilnet.network.compiling import routine
from soilnet.network.vectors import LANES, POINTER, Pointer, emit_call, emit_load, emit_splat, emit_store

INDEX = ir.IntType(64)


def _blocks(context: Any) -> list[tuple[int, int]]:
    """Rows by vectors of sums that fit the registers of the processor being compiled for, widest first."""
    _, _, features = context.codegen().magic_tuple()
    return [(4, 4), (8, 2), (8, 1)] if "+avx512f" in features else [(4, 1)]


def _emit_block(builder: Any, args: Any, row: Any, column: Any, rows: int, vectors: int) -> None:
    """One block of the result, whose sums stay in registers for the whole depth of the product."""
    out, out_stride, start, start_stride, left, left_stride, left_step, right, right_stride, _, depth, _ = args

    def at(matrix: Any, stride: Any, down: Any, vector: int) -> Any:
        return builder.gep(matrix, [builder.add(builder.mul(down, stride), builder.add(column, INDEX(vector * LANES)))])

    downs = [builder.add(row, INDEX(i)) for i in range(rows)]
    sums = [
        [
            cgutils.alloca_once_value(builder, emit_load(builder, at(start, start_stride, down, j)))
            for j in range(vectors)
        ]
        for down in downs
    ]
    with cgutils.for_range(builder, depth) as k:
        terms = [emit_load(builder, at(right, right_stride, k.index, j)) for j in range(vectors)]
        for down, totals in zip(downs, sums, strict=True):
            offset = builder.add(builder.mul(down, left_stride), builder.mul(k.index, left_step))
            factor = emit_splat(builder, builder.load(builder.gep(left, [offset])))
            for term, total in zip(terms, totals, strict=True):
                builder.store(emit_call(builder, "fmuladd", factor, term, builder.load(total)), total)
    for down, totals in zip(downs, sums, strict=True):
        for j, total in enumerate(totals):
            emit_store(builder, at(out, out_stride, down, j), builder.load(total))


def _emit_product(context: Any, builder: Any, _: Any, packed: Any) -> None:
    """Cover the result with the widest blocks that fit, and its last rows one at a time."""
    args = cgutils.unpack_tuple(builder, packed[0])
    height, _, width = args[-3:]
    first = INDEX(0)
    for rows, vectors in _blocks(context):
        step = INDEX(vectors * LANES)
        last = builder.sub(width, builder.srem(builder.sub(width, first), step))
        whole = builder.sub(height, builder.srem(height, INDEX(rows)))
        with cgutils.for_range_slice(builder, first, last, step) as (column, _):
            with cgutils.for_range_slice(builder, INDEX(0), whole, INDEX(rows)) as (row, _):
                _emit_block(builder, args, row, column, rows, vectors)
            with cgutils.for_range_slice(builder, whole, height, INDEX(1)) as (row, _):
                _emit_block(builder, args, row, column, 1, vectors)
        first = last


@intrinsic
def _product(_: Any, arguments: Any) -> Any:
    matrix, index = (POINTER, types.intp), types.intp
    return types.void(types.Tuple((*matrix, *matrix, *matrix, index, *matrix, index, index, index))), _emit_product


@routine
def multiply(
    out: tuple[Pointer, int],
    start: tuple[Pointer, int],
    left: tuple[Pointer, int, int],
    right: tuple[Pointer, int],
    size: tuple[int, int, int],
) -> None:
    """out = start + left @ right, for a size of (rows, depth, columns in whole vectors).

    A matrix is a pointer and the step from row to row; a step of 0 repeats one row, such as the biases.
    `left` also has a step from column to column, so that swapping its two steps transposes it for free.
    """
    _product(out + start + left + right + size)
