"""Row operations for both storages. Numba picks the dense or the CSR body when it compiles a kernel."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload

from linsep.base.arrays import Matrix, is_sparse
from linsep.kernels.compiler import OPTIONS, inlined, kernel
from linsep.kernels.quads import add_product, load_quad, quad_of, repeat_quad, store_quad, sum_quad, zero_quad

_CACHE_LINE, _LINE_VALUES = 64, 8
AHEAD = 256  # how far to prefetch when rows come in order, in values
U: Any = np.uintp  # an unsigned index spares the test for a negative one


class Csr(NamedTuple):
    """The indices are unsigned, which spares every access the test for a negative index."""

    data: Any
    indices: Any
    indptr: Any


def read_only(array: Any) -> Any:
    """Writable and read-only arrays compile separately, so kernels are given the second kind only."""
    view = np.ascontiguousarray(array).view()
    view.setflags(write=False)
    return view


def kernel_view(X: Matrix) -> Any:
    """A design as kernels take it. A C-ordered array or a CSR matrix is not copied."""
    if not is_sparse(X):
        return read_only(X)
    return Csr(read_only(X.data), _unsigned(X.indices), _unsigned(X.indptr))


def _unsigned(indices: Any) -> Any:
    return read_only(indices).view(np.uint32 if indices.itemsize == 4 else np.uint64)


def by_storage(dense: Callable[..., Any], sparse: Callable[..., Any]) -> Any:
    """One operation from two bodies with the same parameters, of which the first is the design."""

    def operation(*arguments: Any) -> Any:
        raise NotImplementedError("This operation exists only inside kernels.")

    def pick(X: Any, *others: Any) -> Callable[..., Any]:
        return dense if isinstance(X, types.Array) else sparse

    overload(operation, jit_options={**OPTIONS, "forceinline": True}, strict=False)(pick)
    return operation


@intrinsic
def prefetch(typing_context: Any, array: Any, byte: Any) -> Any:
    """Start to load the cache line at this byte of an array. An address past the end is harmless."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        start = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.gep(builder.bitcast(start, cgutils.voidptr_t), [arguments[1]])
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        read, every_level, data = (cgutils.int32_t(flag) for flag in (0, 3, 1))
        builder.call(function, [address, read, every_level, data])

    return types.void(array, types.intp), generate


@intrinsic
def as_packed(typing_context: Any, array: Any) -> Any:
    """The same array, typed as contiguous. The caller has checked that it is."""
    return array.copy(layout="C")(array), lambda context, builder, _, arguments: arguments[0]


def _dense_prefetch(X: Any, row: int) -> None:
    size = X.shape[1] * X.itemsize
    for byte in range(0, size, _CACHE_LINE):
        prefetch(X, row * size + byte)
    prefetch(X, row * size + size - 1)


@inlined
def _prefetch_stored(X: Any, at: int, stop: int) -> None:
    while at < stop:
        prefetch(X.data, at * U(X.data.itemsize))
        prefetch(X.indices, at * U(X.indices.itemsize))
        at += U(_LINE_VALUES)


def _sparse_prefetch(X: Any, row: int) -> None:
    _prefetch_stored(X, U(X.indptr[U(row)]), X.indptr[U(row + 1)] + U(_LINE_VALUES))


def _dense_dot(X: Any, row: int, w: Any) -> float:
    total = 0.0
    for j in range(X.shape[1]):
        total += X[row, j] * w[j]
    return total


def _sparse_dot(X: Any, row: int, w: Any) -> float:
    return _stored_dot(X, U(X.indptr[U(row)]), U(X.indptr[U(row + 1)]), w, U(1))


@inlined
def _stored_dot(X: Any, first: int, stop: int, w: Any, stride: int) -> float:
    total = 0.0
    for at in range(first, stop):
        total += X.data[at] * w[stride * X.indices[at]]
    return total


def _dense_dot_ahead(X: Any, row: int, w: Any, coming: int) -> float:
    return row_dot(X, row, w)


def _sparse_dot_ahead(X: Any, row: int, w: Any, coming: int) -> float:
    first, end = U(X.indptr[U(coming)]), X.indptr[U(coming + 1)] + U(_LINE_VALUES)
    total, fetched = _fetching_dot(X, row, w, U(1), first, end)
    _prefetch_stored(X, fetched, end)
    return total


@inlined
def ordered_dot(X: Any, row: int, w: Any, stride: int) -> float:
    """x·w[::stride] of a CSR row, where the rows come in order."""
    return _fetching_dot(X, row, w, stride, X.indptr[U(row)] + U(AHEAD), ~U(0))[0]


@inlined
def _fetching_dot(X: Any, row: int, w: Any, stride: int, fetched: int, end: int) -> tuple[float, int]:
    """The same, and how far it got in prefetching the stored values up to `end`.

    A line is fetched for each line read: a burst would overlap with nothing.
    """
    at, stop, totals = U(X.indptr[U(row)]), U(X.indptr[U(row + 1)]), zero_quad()
    while at + U(_LINE_VALUES) <= stop:
        prefetch(X.data, min(fetched, end) * U(X.data.itemsize))
        prefetch(X.indices, min(fetched, end) * U(X.indices.itemsize))
        fetched += U(_LINE_VALUES)
        for _ in range(_LINE_VALUES // 4):
            a, b, c, d = X.indices[at], X.indices[at + U(1)], X.indices[at + U(2)], X.indices[at + U(3)]
            weights = quad_of(w[stride * a], w[stride * b], w[stride * c], w[stride * d])
            totals = add_product(totals, load_quad(X.data, at), weights)
            at += U(4)
    return sum_quad(totals) + _stored_dot(X, at, stop, w, stride), fetched


def _dense_add(X: Any, row: int, amount: float, w: Any) -> None:
    for j in range(X.shape[1]):
        w[j] += amount * X[row, j]


def _sparse_add(X: Any, row: int, amount: float, w: Any) -> None:
    for at in range(U(X.indptr[U(row)]), U(X.indptr[U(row + 1)])):
        w[X.indices[at]] += amount * X.data[at]


@inlined
def dot_four(X: Any, row: int, W: Any, width: int, first: int) -> Any:
    """A CSR row's products with four vectors, as a quad. Column j's start at W.flat[j·width + first]."""
    totals = zero_quad()
    for at in range(U(X.indptr[U(row)]), U(X.indptr[U(row + 1)])):
        totals = add_product(totals, repeat_quad(X.data[at]), load_quad(W, X.indices[at] * width + first))
    return totals


@inlined
def add_four(X: Any, row: int, amounts: Any, W: Any, width: int, first: int) -> None:
    """Add a CSR row to those four vectors, times a quad of amounts."""
    for at in range(U(X.indptr[U(row)]), U(X.indptr[U(row + 1)])):
        place = X.indices[at] * width + first
        store_quad(W, place, add_product(load_quad(W, place), repeat_quad(X.data[at]), amounts))


is_csr = by_storage(lambda X: False, lambda X: True)
prefetch_row = by_storage(_dense_prefetch, _sparse_prefetch)
row_dot = by_storage(_dense_dot, _sparse_dot)  # x·w
row_dot_ahead = by_storage(_dense_dot_ahead, _sparse_dot_ahead)  # CSR also fetches row `coming`
row_add = by_storage(_dense_add, _sparse_add)  # w += amount·x


@kernel
def has_repeats(X: Csr, last_row: Any) -> bool:
    """Whether a row stores some column twice. `last_row` has a cell per column, and starts at -1."""
    repeats = False
    for row in range(len(X.indptr) - 1):
        for at in range(X.indptr[row], X.indptr[row + 1]):
            repeats |= last_row[X.indices[U(at)]] == row
            last_row[X.indices[U(at)]] = row
    return repeats
