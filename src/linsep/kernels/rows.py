"""Row operations for both storages. Numba picks the dense or the CSR body when it compiles a kernel."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload

from linsep.base.arrays import Matrix, is_sparse
from linsep.kernels.compiler import OPTIONS, kernel

_CACHE_LINE = 64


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
    indices, indptr = (read_only(index).view(f"u{index.itemsize}") for index in (X.indices, X.indptr))
    return Csr(read_only(X.data), indices, indptr)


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


def _dense_prefetch(X: Any, row: int) -> None:
    size = X.shape[1] * X.itemsize
    for byte in range(0, size, _CACHE_LINE):
        prefetch(X, row * size + byte)
    prefetch(X, row * size + size - 1)


def _sparse_prefetch(X: Any, row: int) -> None:
    at, stop = np.intp(X.indptr[row]), np.intp(X.indptr[row + 1]) + _CACHE_LINE // 8
    while at < stop:
        prefetch(X.data, at * X.data.itemsize)
        prefetch(X.indices, at * X.indices.itemsize)
        at += _CACHE_LINE // 8


def _dense_dot(X: Any, row: int, w: Any) -> float:
    total = 0.0
    for j in range(X.shape[1]):
        total += X[row, j] * w[j]
    return total


def _sparse_dot(X: Any, row: int, w: Any) -> float:
    total = 0.0
    for at in range(X.indptr[row], X.indptr[row + 1]):
        total += X.data[np.uintp(at)] * w[X.indices[np.uintp(at)]]
    return total


def _dense_add(X: Any, row: int, amount: float, w: Any) -> None:
    for j in range(X.shape[1]):
        w[j] += amount * X[row, j]


def _sparse_add(X: Any, row: int, amount: float, w: Any) -> None:
    for at in range(X.indptr[row], X.indptr[row + 1]):
        w[X.indices[np.uintp(at)]] += amount * X.data[np.uintp(at)]


prefetch_row = by_storage(_dense_prefetch, _sparse_prefetch)
row_dot = by_storage(_dense_dot, _sparse_dot)  # x·w
row_add = by_storage(_dense_add, _sparse_add)  # w += amount·x


@kernel
def has_repeats(X: Csr, last_row: Any) -> bool:
    """Whether a row stores some column twice. `last_row` has a cell per column, and starts at -1."""
    repeats = False
    for row in range(len(X.indptr) - 1):
        for at in range(X.indptr[row], X.indptr[row + 1]):
            repeats |= last_row[X.indices[np.uintp(at)]] == row
            last_row[X.indices[np.uintp(at)]] = row
    return repeats
