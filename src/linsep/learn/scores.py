"""The scores of a linear rule. NumPy only unless asked, so that a command that predicts compiles nothing."""

from collections.abc import Callable

import numpy as np

from linsep.base.arrays import Array, Floats, Matrix, is_sparse, slice_rows
from linsep.base.threads import row_slices, serial_blas, thread_map
from linsep.learn.lazy_rows import LazyRows

_VALUES_FOR_KERNEL, _TASK_VALUES = 1 << 17, 1 << 19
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
    columns, compiled = coef.T, may_compile and suits_kernel(X, len(coef))

    def results(task: slice | None) -> Array:
        if compiled:
            start, stop = (task.start, task.stop) if task else (0, X.shape[0])
            compiled_output(X, start, columns, 0.0, scores := np.empty((stop - start, 1)))
        else:
            scores = product(slice_rows(X, task) if task else X, columns)
        scores += intercept
        return read(scores)

    if _work(X, len(coef)) <= 2 * _TASK_VALUES:
        return results(None)
    columns = np.ascontiguousarray(columns)
    first = results(slice(0, 1))
    out = np.empty((X.shape[0], *first.shape[1:]), first.dtype)

    def fill(task: slice) -> None:
        out[task] = results(task)

    with serial_blas:
        list(thread_map(fill, score_tasks(X, len(coef))))
    return out


def _work(X: Matrix, outputs: int) -> int:
    """In dense values: a stored one costs as much as two."""
    return X.size * (1 + is_sparse(X)) + _SCORE_COST * X.shape[0] * outputs


def score_tasks(X: Matrix, outputs: int) -> list[slice]:
    rows, work = X.shape[0], _work(X, outputs)
    size = max(min(work // 4, 2 * _TASK_VALUES), _TASK_VALUES, work // _MOST_TASKS)
    count = max(work // size // 2 * 2, 1)  # even, and of equal sizes, so that two threads end together
    return row_slices(rows, 1, -(-rows // count))


def suits_kernel(X: Matrix, outputs: int) -> bool:
    if X.size <= _VALUES_FOR_KERNEL or outputs != 1:
        return False
    return is_sparse(X) or X.flags.c_contiguous


def compiled_output(X: Matrix, first: int, column: Floats, intercept: float, out: Floats) -> bool:
    """See `one_output`. `column` is (columns, 1)."""
    from linsep.kernels.quads import whole_quads
    from linsep.kernels.rows import kernel_view
    from linsep.kernels.scores import TILE, one_output

    w = np.zeros((1, 1, whole_quads(X.shape[1])))
    w[0, 0, : X.shape[1]] = np.asarray(column).reshape(X.shape[1])
    zeros = np.zeros(0 if is_sparse(X) else X.shape[1])
    return one_output(kernel_view(X), first, zeros, w, float(intercept), np.empty((2, TILE)), out)


def product(X: Matrix, columns: Floats, out: Floats | None = None) -> Floats:
    """X @ columns, in float64."""
    with np.errstate(invalid="ignore", over="ignore"):
        if type(X) is np.ndarray and X.dtype == np.float64:
            return np.matmul(X, columns, out=out)
        if is_sparse(X) and out is None:
            return (X @ columns).astype(np.float64, copy=False)
        out = np.empty((X.shape[0], columns.shape[1])) if out is None else out
        if is_sparse(X):
            out[...] = X @ columns
        elif isinstance(X, LazyRows):
            for chunk, part in X.chunks():
                product(part, columns, out[chunk])
        else:  # NumPy widens float32 before it multiplies, so that is done in pieces that stay in cache
            for piece in row_slices(len(X), X.shape[1], 1 << 16):
                out[piece] = X[piece] @ columns
        return out
