"""One pass over rows for the logistic loss and its gradient. A tile of rows is read from memory once.

`coef` and `gradient` are (outputs, columns) for a dense X, and (columns, outputs) for CSR. Only a dense X
has `centre` taken off its values.
"""

from typing import Any

import numpy as np

from linsep.kernels.compiler import kernel
from linsep.kernels.logistic_loss import SCRATCH_ROWS, binary_loss, softmax_loss
from linsep.kernels.products import add_rows, dot_rows
from linsep.kernels.rows import by_storage

WORK_ROWS = SCRATCH_ROWS + 1


def _dense_scores(X: Any, start: int, stop: int, centre: Any, coef: Any, scores: Any, spare: Any) -> None:
    dot_rows(X, start, stop, centre, coef, scores)


def _sparse_scores(X: Any, start: int, stop: int, centre: Any, coef: Any, scores: Any, spare: Any) -> None:
    for row in range(start, stop):
        first, last = np.uintp(X.indptr[row]), np.uintp(X.indptr[row + 1])
        if len(spare) == 1:
            total = 0.0
            for at in range(first, last):
                total += X.data[at] * coef.flat[X.indices[at]]
            scores[0, row - start] = total
            continue
        for k in range(len(spare)):
            spare[k] = 0.0
        for at in range(first, last):
            j, value = X.indices[at], X.data[at]
            for k in range(len(spare)):
                spare[k] += value * coef[j, k]
        for k in range(len(spare)):
            scores[k, row - start] = spare[k]


def _dense_add(X: Any, start: int, stop: int, centre: Any, amounts: Any, gradient: Any, spare: Any) -> None:
    add_rows(X, start, stop, centre, amounts, gradient)


def _sparse_add(X: Any, start: int, stop: int, centre: Any, amounts: Any, gradient: Any, spare: Any) -> None:
    for row in range(start, stop):
        first, last = np.uintp(X.indptr[row]), np.uintp(X.indptr[row + 1])
        if len(spare) == 1:
            amount = amounts[0, row - start]
            for at in range(first, last):
                gradient.flat[X.indices[at]] += amount * X.data[at]
            continue
        for k in range(len(spare)):
            spare[k] = amounts[k, row - start]
        for at in range(first, last):
            j, value = X.indices[at], X.data[at]
            for k in range(len(spare)):
                gradient[j, k] += value * spare[k]


_tile_scores = by_storage(_dense_scores, _sparse_scores)
_tile_add = by_storage(_dense_add, _sparse_add)


@kernel
def logistic_pass(
    X: Any,
    y: Any,
    weights: Any,
    positive: int,
    centre: Any,
    coef: Any,
    bias: Any,
    gradient: Any,
    bias_gradient: Any,
    residuals: Any,
    work: Any,
    spare: Any,
) -> tuple[float, float]:
    """Add to the gradients, and return the loss and the weight of the wrong rows.

    `residuals`, unless empty, receives weight·(p - target) as (outputs, rows). `work` is
    (outputs + WORK_ROWS, the rows of a tile: a multiple of four), and `spare` is (outputs,).
    """
    outputs, tile = len(bias), work.shape[1]
    scores, scratch, tile_weights = work[:outputs], work[outputs:], work[-1]
    loss = wrong = 0.0
    for start in range(0, len(y), tile):
        count = min(tile, len(y) - start)
        stop = start + count
        _tile_scores(X, start, stop, centre, coef, scores, spare)
        for k in range(outputs):
            for i in range(tile):
                scores[k, i] = scores[k, i] + bias[k] if i < count else 0.0
        for i in range(count):
            tile_weights[i] = weights[np.uintp(start + i)] if len(weights) else 1.0
        if outputs == 1:
            sums = binary_loss(scores, y[start:stop], tile_weights, positive)
        else:
            sums = softmax_loss(scores, y[start:stop], tile_weights, scratch)
        loss, wrong = loss + sums[0], wrong + sums[1]
        _tile_add(X, start, stop, centre, scores, gradient, spare)
        for k in range(outputs):
            total = 0.0
            for i in range(count):
                total += scores[k, i]
            bias_gradient[k] += total
        for k in range(len(residuals)):
            for i in range(count):
                residuals[k, np.uintp(start + i)] = scores[k, i]
    return loss, wrong
