"""Names for the array types that the layers pass to each other."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from linsep.base.threads import row_slices, thread_map

Array: TypeAlias = NDArray[Any]  # subscripting takes microseconds, too long for a nested function's hints
Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
# A (rows, columns) design: a float32 or float64 array, a SciPy CSR matrix, or in learn/ a `LazyRows`.
Matrix: TypeAlias = Any


def is_sparse(X: Matrix) -> bool:
    """Whether a design is CSR. This spares dense work the import of SciPy."""
    return hasattr(X, "tocsr")


def as_dense(X: Matrix) -> NDArray[Any]:
    return X.toarray() if is_sparse(X) else np.asarray(X)


def slice_rows(X: Matrix, rows: slice) -> Matrix:
    """Consecutive rows, with no copy of their values."""
    if not is_sparse(X):
        return X[rows]
    # SciPy's slices and constructors copy, so the arrays are put in place afterwards.
    part = type(X)((rows.stop - rows.start, X.shape[1]), dtype=X.dtype)
    first, last = X.indptr[rows.start], X.indptr[rows.stop]
    part.data, part.indices = X.data[first:last], X.indices[first:last]
    part.indptr = X.indptr[rows.start : rows.stop + 1] - first
    return part


def c_order(X: NDArray[Any], dtype: Any = None) -> NDArray[Any]:
    """A matrix with contiguous rows, copied only if it must be: on threads, in pieces that stay in cache."""
    if X.flags.c_contiguous and dtype in (None, X.dtype):
        return X
    copy = np.empty(X.shape, dtype or X.dtype)

    def fill(task: slice) -> None:
        source, target = X[task], copy[task]
        for rows in row_slices(len(source), min(X.shape[1], 64), 1 << 14):
            for first in range(0, X.shape[1], 64):
                target[rows, first : first + 64] = source[rows, first : first + 64]

    list(thread_map(fill, row_slices(len(X), min(X.shape[1], 4096))))
    return copy
