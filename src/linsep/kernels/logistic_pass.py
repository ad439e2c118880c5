"""One pass over rows for the logistic loss and its gradient. A tile of rows is read from memory once.

`coef` and `gradient` are (outputs, columns) for a dense X, and (columns, outputs) for CSR. Only a dense X
has `centre` taken off its values.
"""

from typing import Any

import numpy as np

from linsep.kernels.compiler import inlined, kernel
from linsep.kernels.logistic_loss import SCRATCH_ROWS, binary_loss, softmax_loss
from linsep.kernels.products import add_rows, dot_rows
from linsep.kernels.rows import by_storage

WORK_ROWS = SCRATCH_ROWS + 1


def _sparse_scores(X: Any, start: int, stop: int, centre: Any, coef: Any, scores: Any) -> None:
    outputs = coef.shape[1]
    for row in range(start, stop):
        stored, i = range(np.uintp(X.indptr[row]), np.uintp(X.indptr[row + 1])), row - start
        for k in range(0, outputs, 4):
            s0 = s1 = s2 = s3 = 0.0
            if outputs == 1:
                for at in stored:
                    s0 += X.data[at] * coef.flat[X.indices[at]]
                scores[0, i] = s0
                continue
            a, b, c, d = _four_outputs(k, outputs)
            for at in stored:
                j, value = X.indices[at], X.data[at]
                s0, s1 = s0 + value * coef[j, a], s1 + value * coef[j, b]
                s2, s3 = s2 + value * coef[j, c], s3 + value * coef[j, d]
            scores[a, i], scores[b, i], scores[c, i], scores[d, i] = s0, s1, s2, s3


def _sparse_add(X: Any, start: int, stop: int, centre: Any, amounts: Any, gradient: Any) -> None:
    outputs = gradient.shape[1]
    for row in range(start, stop):
        stored, i = range(np.uintp(X.indptr[row]), np.uintp(X.indptr[row + 1])), row - start
        for k in range(0, outputs, 4):
            a, b, c, d = _four_outputs(k, outputs)
            r0, r1, r2, r3 = amounts[a, i], amounts[b, i], amounts[c, i], amounts[d, i]
            if outputs == 1:
                for at in stored:
                    gradient.flat[X.indices[at]] += r0 * X.data[at]
                continue
            for at in stored:
                j, value = X.indices[at], X.data[at]
                g0, g1 = gradient[j, a] + value * r0, gradient[j, b] + value * r1
                g2, g3 = gradient[j, c] + value * r2, gradient[j, d] + value * r3
                gradient[j, a], gradient[j, b], gradient[j, c], gradient[j, d] = g0, g1, g2, g3


@inlined
def _four_outputs(k: int, outputs: int) -> Any:
    """Four at a time stay in registers. The last stands in for those past it, and gets one result twice."""
    last = outputs - 1
    return np.uintp(k), np.uintp(min(k + 1, last)), np.uintp(min(k + 2, last)), np.uintp(min(k + 3, last))


_tile_scores = by_storage(dot_rows, _sparse_scores)
_tile_add = by_storage(add_rows, _sparse_add)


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
) -> tuple[float, float]:
    """Add to the gradients, and return the loss and the weight of the wrong rows.

    `residuals`, unless empty, receives weight·(p - target) as (outputs, rows). `work` is
    (outputs + WORK_ROWS, the rows of a tile: a multiple of four).
    """
    outputs, tile = len(bias), work.shape[1]
    scores, scratch, tile_weights = work[:outputs], work[outputs:], work[-1]
    loss = wrong = 0.0
    for start in range(0, len(y), tile):
        count = min(tile, len(y) - start)
        stop = start + count
        _tile_scores(X, start, stop, centre, coef, scores)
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
        _tile_add(X, start, stop, centre, scores, gradient)
        for k in range(outputs):
            total = 0.0
            for i in range(count):
                total += scores[k, i]
            bias_gradient[k] += total
        for k in range(len(residuals)):
            for i in range(count):
                residuals[k, np.uintp(start + i)] = scores[k, i]
    return loss, wrong
