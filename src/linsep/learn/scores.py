"""The scores of a linear rule. NumPy only, so that predicting compiles nothing."""

import numpy as np

from linsep.base.arrays import Floats, Matrix, is_sparse, slice_rows
from linsep.base.threads import row_slices, serial_blas, thread_map

_VALUES_PER_TASK = 1 << 19


def linear_scores(X: Matrix, coef: Floats, intercept: Floats) -> Floats:
    """X·coefᵀ + intercept in float64, as (rows, outputs). A row with a NaN or infinity scores as one."""
    if X.size <= _VALUES_PER_TASK:
        return X.dot(coef.T) + intercept
    scores = np.empty((X.shape[0], len(coef)))
    columns = np.ascontiguousarray(coef.T)

    def fill(rows: slice) -> None:
        part, out = slice_rows(X, rows), scores[rows]
        if is_sparse(X):
            out[...] = part @ columns
        else:
            # NumPy widens float32 before it multiplies, so that is done in pieces that stay in cache.
            pieces = [slice(None)] if X.dtype == np.float64 else row_slices(len(part), X.shape[1], 1 << 16)
            with np.errstate(invalid="ignore", over="ignore"):
                for piece in pieces:
                    np.matmul(part[piece], columns, out=out[piece])
        out += intercept

    with serial_blas:
        list(thread_map(fill, row_slices(X.shape[0], X.size // X.shape[0], _VALUES_PER_TASK)))
    return scores
