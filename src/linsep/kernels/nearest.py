"""`nearest_steps`, compiled."""

from collections.abc import Callable
from typing import Any

from numba.extending import overload

from linsep.kernels.compiler import OPTIONS, kernel
from linsep.kernels.nearest_steps import add, descend, drop, find_residual, project_out, settle
from linsep.kernels.nearest_vectors import clear, copy, dot, mix, products, scale, subtract, subtract_outer

Function = Callable[..., Any]


def _compiled_for(plain: Function) -> Callable[[Function], Function]:
    def register(body: Function) -> Function:
        options = {**OPTIONS, "no_cpython_wrapper": True}
        overload(plain, jit_options=options, strict=False)(lambda *types: body)
        return body

    return register


@_compiled_for(dot)
def _dot(left: Any, right: Any) -> float:
    total = 0.0
    for j in range(len(left)):
        total += left[j] * right[j]
    return total


@_compiled_for(copy)
def _copy(values: Any, out: Any) -> None:
    scale(values, 1.0, out)


@_compiled_for(scale)
def _scale(values: Any, factor: float, out: Any) -> None:
    for j in range(len(out)):
        out[j] = values[j] * factor


@_compiled_for(clear)
def _clear(values: Any, places: Any) -> None:
    for place in places:
        values[place] = 0


@_compiled_for(products)
def _products(M: Any, vector: Any, out: Any) -> None:
    for i in range(len(out)):
        out[i] = dot(vector, M[i])


@_compiled_for(mix)
def _mix(shares: Any, M: Any, first: int, out: Any) -> None:
    out[:] = 0
    for i in range(len(shares)):
        share, row = shares[i], M[i][first:]
        for j in range(len(out)):
            out[j] += share * row[j]


@_compiled_for(subtract)
def _subtract(values: Any, out: Any) -> None:
    for j in range(len(out)):
        out[j] -= values[j]


@_compiled_for(subtract_outer)
def _subtract_outer(shares: Any, row: Any, M: Any) -> None:
    for i in range(len(shares)):
        share, out = shares[i], M[i]
        for j in range(len(row)):
            out[j] -= share * row[j]


for _step in (add, descend, drop, find_residual, project_out, settle):
    _compiled_for(_step)(_step)


@kernel
def compiled_descend(
    basis: Any, size: int, slack: float, allowed: float, per_call: float, per_cell: float
) -> tuple[int, int, float]:
    return descend(basis, size, slack, allowed, per_call, per_cell)
