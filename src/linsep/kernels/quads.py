"""Four float64 values in one register, for a loop that the compiler would not vectorise well by itself."""

from ctypes import addressof, c_char
from math import prod
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from linsep.kernels.compiler import inlined

_LANES = ir.VectorType(ir.DoubleType(), 4)
_INDEX = ir.IntType(32)
_FUSED = ("contract",)


class _Quad(types.Type):
    def __init__(self) -> None:
        super().__init__("quad")


@register_model(_Quad)
class _QuadModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _LANES)


_QUAD = _Quad()


def _from_lanes(builder: Any, values: Any) -> Any:
    quad = ir.Constant(ir.VectorType(values[0].type, 4), None)
    for lane, value in enumerate(values):
        quad = builder.insert_element(quad, value, _INDEX(lane))
    return quad


def _address(context: Any, builder: Any, kind: Any, array: Any, first: Any) -> Any:
    return builder.gep(context.make_array(kind)(context, builder, array).data, [first])


@intrinsic
def zero_quad(typing_context: Any) -> Any:
    return _QUAD(), lambda *_: ir.Constant(_LANES, None)


@intrinsic
def quad_of(typing_context: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
    return _QUAD(*[types.float64] * 4), lambda context, builder, _, values: _from_lanes(builder, values)


@intrinsic
def repeat_quad(typing_context: Any, value: Any) -> Any:
    return _QUAD(types.float64), lambda context, builder, _, values: _from_lanes(builder, [*values] * 4)


@intrinsic
def load_quad(typing_context: Any, array: Any, first: Any) -> Any:
    """array.flat[first : first + 4], of a C-ordered float32 or float64 array."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        stored = ir.VectorType(context.get_value_type(array.dtype), 4)
        values = builder.load(_address(context, builder, array, *arguments), typ=stored, align=1)
        return values if stored == _LANES else builder.fpext(values, _LANES)

    return _QUAD(array, types.intp), generate


@intrinsic
def load_part(typing_context: Any, array: Any, first: Any, count: Any) -> Any:
    """As `load_quad`, but only `count` values are read. The others are 0."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        stored = ir.VectorType(context.get_value_type(array.dtype), 4)
        address = _address(context, builder, array, *arguments[:2])
        counts = _from_lanes(builder, [builder.trunc(arguments[2], _INDEX)] * 4)
        mask = builder.icmp_signed("<", ir.Constant(counts.type, list(range(4))), counts)
        parameters = address, _INDEX(1), mask, ir.Constant(stored, None)
        kind = ir.FunctionType(stored, [parameter.type for parameter in parameters])
        name = f"llvm.masked.load.v4f{array.dtype.bitwidth}.p0"
        values = builder.call(cgutils.get_or_insert_function(builder.module, kind, name), parameters)
        return values if stored == _LANES else builder.fpext(values, _LANES)

    return _QUAD(array, types.intp, types.intp), generate


@intrinsic
def store_quad(typing_context: Any, array: Any, first: Any, quad: Any) -> Any:
    """array.flat[first : first + 4] = quad, in a C-ordered float32 or float64 array."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, array, *arguments[:2])
        stored = ir.VectorType(context.get_value_type(array.dtype), 4)
        values = arguments[2] if stored == _LANES else builder.fptrunc(arguments[2], stored)
        builder.store(values, builder.bitcast(address, stored.as_pointer()), align=1)

    return types.void(array, types.intp, _QUAD), generate


@intrinsic
def lanes_of(typing_context: Any, quad: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lanes = [builder.extract_element(arguments[0], _INDEX(lane)) for lane in range(4)]
        return context.make_tuple(builder, signature.return_type, lanes)

    return types.UniTuple(types.float64, 4)(_QUAD), generate


@intrinsic
def subtract_quad(typing_context: Any, left: Any, right: Any) -> Any:
    return _QUAD(_QUAD, _QUAD), lambda context, builder, _, quads: builder.fsub(*quads)


@intrinsic
def multiply_quad(typing_context: Any, left: Any, right: Any) -> Any:
    return _QUAD(_QUAD, _QUAD), lambda context, builder, _, quads: builder.fmul(*quads)


def _extreme(comparison: str) -> Any:
    def pick(typing_context: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, quads: Any) -> Any:
            return builder.select(builder.fcmp_ordered(comparison, *quads), *quads)

        return _QUAD(_QUAD, _QUAD), generate

    return intrinsic(pick)


lesser_quad, greater_quad = _extreme("<"), _extreme(">")


@intrinsic
def add_product(typing_context: Any, total: Any, left: Any, right: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, quads: Any) -> Any:
        return builder.fadd(quads[0], builder.fmul(quads[1], quads[2], flags=_FUSED), flags=_FUSED)

    return _QUAD(_QUAD, _QUAD, _QUAD), generate


@intrinsic
def sum_quad(typing_context: Any, quad: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        a, b, c, d = (builder.extract_element(arguments[0], _INDEX(lane)) for lane in range(4))
        return builder.fadd(builder.fadd(a, c), builder.fadd(b, d))

    return types.float64(_QUAD), generate


@intrinsic
def sum_each(typing_context: Any, quads: Any) -> Any:
    """The sums of a tuple of four quads, as one quad."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def merge(left: Any, right: Any, *picks: list[int]) -> Any:
            masks = (ir.Constant(ir.VectorType(_INDEX, 4), pick) for pick in picks)
            return builder.fadd(*(builder.shuffle_vector(left, right, mask) for mask in masks))

        a, b, c, d = (builder.extract_value(arguments[0], index) for index in range(4))
        neighbours = [0, 4, 2, 6], [1, 5, 3, 7]
        return merge(merge(a, b, *neighbours), merge(c, d, *neighbours), [0, 1, 4, 5], [2, 3, 6, 7])

    return _QUAD(quads), generate


@inlined
def add_products(totals: Any, lefts: Any, right: Any) -> Any:
    """`add_product` for tuples of four quads."""
    return (
        add_product(totals[0], lefts[0], right),
        add_product(totals[1], lefts[1], right),
        add_product(totals[2], lefts[2], right),
        add_product(totals[3], lefts[3], right),
    )


def whole_quads(count: int) -> int:
    return (count + 3) // 4 * 4


def padded_outputs(outputs: int) -> int:
    """Beside a sparse row, several outputs are read as quads, and a single one by itself."""
    return whole_quads(outputs) if outputs > 1 else 1


def aligned_zeros(*shape: int) -> Any:
    """An array that starts on a cache line: a quad that straddles two costs double."""
    room = np.zeros(prod(shape) + 7)
    return np.ndarray(shape, buffer=room, offset=-addressof(c_char.from_buffer(room.data)) % 64)
