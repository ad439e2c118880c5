"""The scores of a linear rule. NumPy only, so that predicting compiles nothing."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from linsep.base.arrays import Floats, Matrix, is_sparse, slice_rows
from linsep.base.threads import row_slices, serial_blas, thread_map

_VALUES_FOR_THREADS = 1 << 19
_MOST_TASKS = 32


def linear_scores(
    X: Matrix, coef: Floats, intercept: Floats, read: Callable[[Floats], NDArray[Any]] = lambda scores: scores
) -> NDArray[Any]:
    """X·coefᵀ + intercept in float64, as (rows, outputs). A row with a NaN or infinity scores as one.

    `read` turns the scores of some rows into their results, while those scores are still in cache.
    """
    if X.size <= _VALUES_FOR_THREADS:
        with np.errstate(invalid="ignore", over="ignore"):
            scores = X.dot(coef.T)
        return read(scores + intercept)
    columns = np.ascontiguousarray(coef.T)

    def task(rows: slice) -> NDArray[Any]:
        part = slice_rows(X, rows)
        with np.errstate(invalid="ignore", over="ignore"):
            if is_sparse(X) or X.dtype == np.float64:
                scores = part @ columns
            else:
                # NumPy widens float32 before it multiplies, so that is done in pieces that stay in cache.
                pieces = row_slices(len(part), X.shape[1], 1 << 16)
                scores = np.concatenate([part[piece] @ columns for piece in pieces])
        scores += intercept
        return read(scores)

    tasks = row_slices(X.shape[0], X.size // X.shape[0], max(_VALUES_FOR_THREADS, X.size // _MOST_TASKS))
    with serial_blas:
        return np.concatenate(list(thread_map(task, tasks)))
