"""The probabilities of many rows, compiled. `Decision` has the last word on extreme scores."""

from collections.abc import Callable

import numpy as np

from linsep.base.arrays import Floats, Matrix, slice_rows
from linsep.base.threads import serial_blas, thread_map
from linsep.learn.scores import compiled_output, product, score_tasks, suits_kernel

_SCORES_FOR_KERNEL = 4096
_TILE_SCORES = 1024


def probabilities(
    X: Matrix, coef: Floats, intercept: Floats, link: str, plainly: Callable[[Matrix], Floats]
) -> Floats:
    """`plainly` gives the same for any rows: those too few to compile for, or with an extreme score."""
    rows, outputs = X.shape[0], len(coef)
    if link == "none" or (rows * outputs < _SCORES_FOR_KERNEL and not suits_kernel(X, outputs)):
        return plainly(X)
    from linsep.kernels.scores import several_outputs

    out = np.empty((rows, max(outputs, 2)))
    columns, intercept = (
        np.ascontiguousarray(coef.T, np.float64),
        np.broadcast_to(np.ravel(intercept), outputs),
    )
    intercepts = np.tile(intercept.astype(np.float64), _TILE_SCORES // outputs + 1)

    def by_kernel(task: slice) -> bool:
        return compiled_output(X, task.start, columns, intercept[0], out[task])

    def after_blas(task: slice) -> bool:
        if outputs == 1:
            scores = product(slice_rows(X, task), columns)  # a design of one column, whose weight is 1
            return compiled_output(scores, 0, np.ones((1, 1)), intercept[0], out[task])
        product(slice_rows(X, task), columns, out[task])
        return several_outputs(out[task].reshape(-1), outputs, intercepts, link == "ovr")

    def fill(task: slice) -> None:
        if not (by_kernel if suits_kernel(X, outputs) else after_blas)(task):
            out[task] = plainly(slice_rows(X, task))

    with serial_blas:
        list(thread_map(fill, score_tasks(X, outputs)))
    return out
