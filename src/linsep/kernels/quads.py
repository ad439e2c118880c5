"""Four float64 values in one register, for a loop that the compiler would not vectorise by itself."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

_LANES = ir.VectorType(ir.DoubleType(), 4)
_FUSED = ("contract",)


class _Quad(types.Type):
    def __init__(self) -> None:
        super().__init__("quad")


@register_model(_Quad)
class _QuadModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _LANES)


_QUAD = _Quad()


@intrinsic
def zero_quad(typing_context: Any) -> Any:
    return _QUAD(), lambda *_: ir.Constant(_LANES, None)


@intrinsic
def load_quad(typing_context: Any, row: Any, first: Any) -> Any:
    """row[first : first + 4], of a contiguous float32 or float64 row."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        start = context.make_array(row)(context, builder, arguments[0]).data
        stored = ir.VectorType(context.get_value_type(row.dtype), 4)
        values = builder.load(builder.gep(start, [arguments[1]]), typ=stored, align=1)
        return values if stored == _LANES else builder.fpext(values, _LANES)

    return _QUAD(row, types.intp), generate


@intrinsic
def add_product(typing_context: Any, total: Any, left: Any, right: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, quads: Any) -> Any:
        return builder.fadd(quads[0], builder.fmul(quads[1], quads[2], flags=_FUSED), flags=_FUSED)

    return _QUAD(_QUAD, _QUAD, _QUAD), generate


@intrinsic
def sum_quad(typing_context: Any, quad: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        a, b, c, d = (builder.extract_element(arguments[0], ir.IntType(32)(lane)) for lane in range(4))
        return builder.fadd(builder.fadd(a, c), builder.fadd(b, d))

    return types.float64(_QUAD), generate
