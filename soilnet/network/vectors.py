"""Sixteen float32 lanes as a Numba type, so that kernels can say which work goes along a vector register.

Left to itself Numba makes code five times slower than NumPy of a perceptron's loops. With these intrinsics it is
faster than BLAS. The width is the same on every processor, since LLVM splits a vector that the registers cannot hold.

Kernels address memory by pointer, as `address(array) + offset`, which spares them reference counts. Nothing is checked,
so the Python function in front of each kernel sizes its arrays, and holds them while the kernel runs.
"""

import math
import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from soilnet.core.arrays import Floats

LANES = 16
BLOCK = 4 * LANES
"""Patterns that go through every layer together, side by side in the lanes, while they are in the nearest cache."""

FLOATS = ir.VectorType(ir.FloatType(), LANES)
WHOLES = ir.VectorType(ir.IntType(32), LANES)

Vector = Any
Pointer = Any


class VectorType(types.Type):
    def __init__(self) -> None:
        super().__init__("soilnet.Vector")


VECTOR = VectorType()
POINTER = types.CPointer(types.float32)


@register_model(VectorType)
class VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: VectorType) -> None:
        super().__init__(manager, kind, FLOATS)


def padded(count: int, multiple: int = LANES) -> int:
    """Round up to whole vectors."""
    return -(-count // multiple) * multiple


def aligned_empty(*shape: int) -> Floats:
    """Float32 that starts on a cache line, so that no vector straddles two."""
    size = math.prod(shape)
    memory = np.empty(size + LANES, np.float32)
    start = -memory.ctypes.data % 64 // 4
    return memory[start : start + size].reshape(shape)


def aligned_zeros(*shape: int) -> Floats:
    zeros = aligned_empty(*shape)
    zeros.fill(0)
    return zeros


def aligned(values: Floats) -> Floats:
    copy = aligned_empty(*values.shape)
    copy[...] = values
    return copy


def emit_load(builder: Any, pointer: Any) -> Any:
    return builder.load(builder.bitcast(pointer, FLOATS.as_pointer()), align=4, typ=FLOATS)


def emit_store(builder: Any, pointer: Any, value: Any) -> None:
    builder.store(value, builder.bitcast(pointer, FLOATS.as_pointer()), align=4)


def emit_splat(builder: Any, number: Any) -> Any:
    first = builder.insert_element(FLOATS(None), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, WHOLES(None))


def emit_call(builder: Any, name: str, *arguments: Any) -> Any:
    prototype = ir.FunctionType(FLOATS, [FLOATS] * len(arguments))
    return builder.call(cgutils.get_or_insert_function(builder.module, prototype, f"llvm.{name}.v16f32"), arguments)


@intrinsic
def address(_: Any, array: Any) -> Any:
    """A pointer to the first element of a C-ordered float32 array."""
    if array.dtype != types.float32 or array.layout != "C":
        return None
    return POINTER(array), lambda context, builder, _, args: context.make_array(array)(context, builder, args[0]).data


@intrinsic
def _advance(_: Any, pointer: Any, count: Any) -> Any:
    return POINTER(POINTER, types.intp), lambda context, builder, _, args: builder.gep(args[0], [args[1]])


@intrinsic
def load(_: Any, pointer: Any) -> Any:
    return VECTOR(POINTER), lambda context, builder, _, args: emit_load(builder, args[0])


@intrinsic
def store(_: Any, pointer: Any, value: Any) -> Any:
    return types.void(POINTER, VECTOR), lambda context, builder, _, args: emit_store(builder, *args)


@intrinsic
def prefetch(_: Any, pointer: Any) -> Any:
    """Start to bring a cache line in. Any address will do, even one past an array's end."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> None:
        whole, anywhere = ir.IntType(32), ir.IntType(8).as_pointer()
        prototype = ir.FunctionType(ir.VoidType(), [anywhere, whole, whole, whole])
        function = cgutils.get_or_insert_function(builder.module, prototype, "llvm.prefetch.p0")
        builder.call(function, [builder.bitcast(args[0], anywhere), whole(0), whole(3), whole(1)])  # to read, as data

    return types.void(POINTER), generate


@intrinsic
def sum_lanes(_: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return reduce(builder.fadd, [builder.extract_element(args[0], ir.IntType(32)(lane)) for lane in range(LANES)])

    return types.float32(VECTOR), generate


@intrinsic
def any_less(_: Any, a: Any, b: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        lanes = builder.bitcast(builder.fcmp_ordered("<", *args), ir.IntType(LANES))
        return builder.icmp_unsigned("!=", lanes, lanes.type(0))

    return types.boolean(VECTOR, VECTOR), generate


@intrinsic
def transpose_square(_: Any, source: Any, source_stride: Any, rows: Any, out: Any, out_stride: Any) -> Any:
    """Transpose 16 vectors by four rounds of interleaving. If there are fewer rows, the last stands for the rest."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> None:
        source, source_stride, rows, out, out_stride = args
        last, half = builder.sub(rows, rows.type(1)), LANES // 2
        downs = [builder.select(builder.icmp_signed("<", rows.type(i), last), rows.type(i), last) for i in range(LANES)]
        square = [emit_load(builder, builder.gep(source, [builder.mul(down, source_stride)])) for down in downs]
        zips = [WHOLES([start + lane // 2 + lane % 2 * LANES for lane in range(LANES)]) for start in (0, half)]
        for _ in range(4):
            square = [builder.shuffle_vector(square[i], square[i + half], order) for i in range(half) for order in zips]
        for i, row in enumerate(square):
            emit_store(builder, builder.gep(out, [builder.mul(rows.type(i), out_stride)]), row)

    return types.void(POINTER, types.intp, types.intp, POINTER, types.intp), generate


def _lanewise(emit: Callable[..., Any], count: int) -> Any:
    """An intrinsic of `count` vectors. A plain number stands for itself in every lane."""

    def define(*kinds: Any) -> Any:
        def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
            vectors = [
                value if kind == VECTOR else emit_splat(builder, context.cast(builder, value, kind, types.float32))
                for value, kind in zip(args, kinds, strict=True)
            ]
            return emit(builder, *vectors)

        return VECTOR(*kinds), generate

    # Numba reads an intrinsic's arguments off its signature, so each count needs its own.
    return intrinsic(
        {
            1: lambda _, a: define(a),
            2: lambda _, a, b: define(a, b),
            3: lambda _, a, b, c: define(a, b, c),
            4: lambda _, a, b, c, d: define(a, b, c, d),
        }[count]
    )


def _emit_choice(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), then, otherwise)


def _emit_power_of_two(builder: Any, whole: Any) -> Any:
    biased = builder.add(builder.fptosi(whole, WHOLES), WHOLES([127] * LANES))
    return builder.bitcast(builder.shl(biased, WHOLES([23] * LANES)), FLOATS)


def _emit_exponent(builder: Any, value: Any) -> Any:
    biased = builder.lshr(builder.bitcast(value, WHOLES), WHOLES([23] * LANES))
    return builder.sitofp(builder.sub(biased, WHOLES([127] * LANES)), FLOATS)


splat = _lanewise(lambda builder, a: a, 1)
fma = _lanewise(lambda builder, a, b, c: emit_call(builder, "fmuladd", a, b, c), 3)
sqrt = _lanewise(lambda builder, a: emit_call(builder, "sqrt", a), 1)
floor = _lanewise(lambda builder, a: emit_call(builder, "floor", a), 1)
if_less = _lanewise(_emit_choice, 4)
maximum = _lanewise(lambda builder, a, b: _emit_choice(builder, b, a, a, b), 2)
minimum = _lanewise(lambda builder, a, b: _emit_choice(builder, a, b, a, b), 2)
power_of_two = _lanewise(_emit_power_of_two, 1)  # of whole numbers from -126 to 127
exponent = _lanewise(_emit_exponent, 1)  # the floor of log2, of positive numbers


def _define_operator(symbol: Any, emit: Callable[..., Any]) -> None:
    operation = _lanewise(emit, 2)

    @overload(symbol)
    def choose(a, b):  # type: ignore[no-untyped-def]  # Numba wants the signature to match the lambdas'
        if VECTOR in (a, b):
            return lambda a, b: operation(a, b)
        if symbol is operator.add and a == POINTER:
            return lambda a, b: _advance(a, b)
        return None


_define_operator(operator.add, ir.IRBuilder.fadd)
_define_operator(operator.sub, ir.IRBuilder.fsub)
_define_operator(operator.mul, ir.IRBuilder.fmul)
_define_operator(operator.truediv, ir.IRBuilder.fdiv)
