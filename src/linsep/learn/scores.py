"""The scores of a linear rule. NumPy only, so that predicting compiles nothing."""

import numpy as np

from linsep.base.arrays import Floats, Matrix, is_sparse
from linsep.base.threads import row_slices, serial_blas, thread_map
from linsep.learn.blocks import Block, slice_block

_VALUES_PER_TASK = 1 << 19


def linear_scores(X: Matrix, coef: Floats, intercept: Floats) -> Floats:
    """X·coefᵀ + intercept in float64, as (rows, outputs). A row with a NaN or infinity scores as one."""
    if X.size <= _VALUES_PER_TASK:
        return X.dot(coef.T) + intercept
    scores = np.empty((X.shape[0], len(coef)))
    columns = np.ascontiguousarray(coef.T)

    def fill(rows: slice) -> None:
        part = slice_block(Block(X, scores, None), rows.start, rows.stop).X if is_sparse(X) else X[rows]  # type: ignore[arg-type]
        with np.errstate(invalid="ignore", over="ignore"):
            np.add(part @ columns, intercept, out=scores[rows])

    with serial_blas:
        list(thread_map(fill, row_slices(X.shape[0], X.size // X.shape[0], _VALUES_PER_TASK)))
    return scores
