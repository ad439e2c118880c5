"""Copying rows out of columns that lie anywhere in memory."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from linsep.kernels.compiler import inlined, kernel
from linsep.kernels.quads import quad_of, store_quad
from linsep.kernels.rows import U, prefetch


@intrinsic
def _value_at(typing_context: Any, like: Any, address: Any) -> Any:
    """The value at an address, of the type that the array `like` holds."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = context.get_value_type(like.dtype)
        return builder.load(builder.inttoptr(arguments[1], kind.as_pointer()), typ=kind, align=1)

    return like.dtype(like, types.intp), generate


@inlined
def _four(values: Any, first: int) -> Any:
    """The last one stands in for those past the end."""
    last = len(values) - 1
    return (
        values[U(first)], values[U(min(first + 1, last))],
        values[U(min(first + 2, last))], values[U(min(first + 3, last))],
    )  # fmt: skip


@kernel
def gather(
    like: Any, addresses: Any, step: int, places: Any, cuts: Any, bounds: Any, moves: Any, tile: int, out: Any
) -> None:
    """out[slot, places[j]] = the value at addresses[piece, j] + (row - cuts[piece])·step.

    Each of the `moves` is row·2³² + slot. Those from bounds[piece] to bounds[piece + 1] lie in that piece.
    """
    origin, final = np.intp(like.ctypes.data), len(places) - 1
    for piece in range(len(addresses)):
        first, last = cuts[piece], bounds[piece + 1]
        for start in range(bounds[piece], last, tile):
            for j in range(0, len(places), 4):
                (a, b, c, d), (p, q, s, t) = _four(addresses[piece], j), _four(places, j)
                coming = _four(addresses[piece], min(j + 4, final))
                adjacent = q == p + 1 and s == p + 2 and t == p + 3
                for r in range(U(start), U(min(start + tile, last))):
                    byte, row = ((moves[r] >> 32) - first) * step, out[U(moves[r] & 0xFFFFFFFF)]
                    for address in coming:
                        prefetch(like, address - origin + byte)
                    w, x = _value_at(like, a + byte), _value_at(like, b + byte)
                    y, z = _value_at(like, c + byte), _value_at(like, d + byte)
                    if adjacent:
                        store_quad(row, p, quad_of(w, x, y, z))
                    else:
                        row[U(p)], row[U(q)], row[U(s)], row[U(t)] = w, x, y, z
