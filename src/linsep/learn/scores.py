"""The scores of a linear rule. NumPy only unless asked, so that a command that predicts compiles nothing."""

from collections.abc import Callable

import numpy as np

from linsep.base.arrays import Array, Floats, Matrix, is_sparse, slice_rows
from linsep.base.threads import row_slices, serial_blas, thread_map
from linsep.learn.lazy_rows import LazyRows

_VALUES_FOR_KERNEL, _TASK_VALUES = 1 << 17, 1 << 19
_SCORES_FOR_KERNEL = 4096
_SCORE_COST = 8  # of reading a score, in values of X
_MOST_TASKS = 64


def linear_scores(
    X: Matrix,
    coef: Floats,
    intercept: Floats,
    read: Callable[[Floats], Array] = lambda scores: scores,
    *,
    may_compile: bool = False,
) -> Array:
    """X·coefᵀ + intercept in float64, as (rows, outputs). A row with a NaN or infinity scores as one.

    `read` turns the scores of some rows into their results, while those scores are still in cache.
    """
    rows, columns, product = X.shape[0], coef.T, _product
    if may_compile and _suits_kernel(X, len(coef)):
        from linsep.kernels.scores import compiled_product

        product = compiled_product

    def results(part: Matrix) -> Array:
        with np.errstate(invalid="ignore", over="ignore"):
            scores = product(part, columns)
        scores += intercept
        return read(scores)

    work = X.size + _SCORE_COST * rows * len(coef)
    if work <= 2 * _TASK_VALUES:
        return results(X)
    columns = np.ascontiguousarray(columns)
    first = results(slice_rows(X, slice(0, 1)))
    out = np.empty((rows, *first.shape[1:]), first.dtype)

    def fill(task: slice) -> None:
        out[task] = results(slice_rows(X, task))

    size = max(min(work // 4, 2 * _TASK_VALUES), _TASK_VALUES, work // _MOST_TASKS)
    with serial_blas:
        list(thread_map(fill, row_slices(rows, work // rows, size)))
    return out


def _suits_kernel(X: Matrix, outputs: int) -> bool:
    if X.size <= _VALUES_FOR_KERNEL or outputs != 1:
        return False
    return is_sparse(X) or (X.dtype == np.float32 and X.flags.c_contiguous)


def quick_exp(scores: Floats) -> Floats:
    """Compiled for many scores: on most processors, NumPy takes one float64 at a time."""
    if scores.size < _SCORES_FOR_KERNEL:
        return np.exp(scores)
    from linsep.kernels.elementary import exp_in_place

    exp_in_place((odds := scores.copy()).reshape(-1))
    return odds


def _product(X: Matrix, columns: Floats, /) -> Floats:
    if isinstance(X, LazyRows):
        return np.concatenate(
            [np.empty((0, columns.shape[1])), *(_product(part, columns) for _, part in X.chunks())]
        )
    if is_sparse(X) or X.dtype == np.float64 or not len(X):
        return (X @ columns).astype(np.float64, copy=False)
    # NumPy widens float32 before it multiplies, so that is done in pieces that stay in cache.
    return np.concatenate(
        [X[piece] @ columns for piece in row_slices(len(X), X.shape[1], 1 << 16)], dtype=np.float64
    )
