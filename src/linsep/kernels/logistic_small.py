"""The logistic loss of a table so small that a call from Python would cost more than the arithmetic.

The table is copied, rescaled and transposed, so that every loop runs along the rows.
"""

from math import sqrt
from typing import Any, NamedTuple

import numpy as np

from linsep.kernels.compiler import helper, kernel
from linsep.kernels.logistic_loss import SCRATCH_ROWS, binary_loss, margin_changes, softmax_loss
from linsep.kernels.products import add_rows, dot_rows


class SmallData(NamedTuple):
    Z: Any  # (columns + 1, rows): the last is the intercept's
    y: Any
    weights: Any
    positive: int
    scores: Any  # the rest is room to work in
    changes: Any
    work: Any
    dots: Any


def small_data(Z: Any, y: Any, weights: Any, positive: int, outputs: int) -> SmallData:
    size, rows = Z.shape
    scores, changes = np.empty((outputs, rows)), np.empty((outputs, rows))
    work, dots = np.zeros((SCRATCH_ROWS + 1, rows)), np.empty((outputs + 1, size + 3))
    return SmallData(Z, y, weights, positive, scores, changes, work, dots)


@kernel
def rescale(
    X: Any,
    weights: Any,
    centred: bool,
    standardize: bool,
    floor: float,
    centres: Any,
    units: Any,
    sizes: Any,
    Z: Any,
) -> float:
    """Fill Z and the three arrays of a `Frame` (see learn/logistic/frame.py). Returns the weight of all rows.

    The centre is the value nearest the mean, so that one wild value costs the others no digits.
    """
    rows, columns = X.shape
    total = 0.0
    for i in range(rows):
        total += weights[i]
        Z[columns, i] = centred
    centres[columns], units[columns], sizes[columns] = 0.0, centred, 0.0
    for j in range(columns):
        mean = centre = reach = variance = 0.0
        if centred:
            centre = X[0, j]
            for i in range(rows):
                mean += weights[i] / total * X[i, j]
            for i in range(rows):
                centre = X[i, j] if abs(X[i, j] - mean) < abs(centre - mean) else centre
        for i in range(rows):
            Z[j, i] = X[i, j] - centre
            reach = max(reach, abs(Z[j, i]))
        unit = 1 / max(reach, floor) if reach > 0 else 0.0
        mean = 0.0
        for i in range(rows):
            Z[j, i] *= unit
            mean += centred * weights[i] * Z[j, i]
            variance += weights[i] * Z[j, i] * Z[j, i]
        size = sqrt(abs(variance / total - (mean / total) * (mean / total))) if standardize else unit
        centres[j], units[j], sizes[j] = centre, unit, size
    return total


@helper
def _fill_scores(Z: Any, w: Any, zeros: Any, padded: Any, scores: Any) -> None:
    size, rows = Z.shape
    for k in range(len(scores)):
        for i in range(rows):
            scores[k, i] = 0.0
        for j in range(size + 3):
            padded[k, j] = w[k * size + j] if j < size else 0.0
    add_rows(Z, 0, size, zeros, padded, scores)


def small_movement(data: Any, w: Any, step: Any) -> tuple[float, float]:
    _fill_scores(data.Z, w, data.work[SCRATCH_ROWS], data.dots, data.scores)
    _fill_scores(data.Z, step, data.work[SCRATCH_ROWS], data.dots, data.changes)
    return margin_changes(data.scores, data.changes, data.y, data.positive)


def small_measure(data: Any, w: Any, gradient: Any, hessian: Any) -> float:
    Z, y, weights, positive, scores, _, work, dots = data
    (size, rows), outputs = Z.shape, len(scores)
    weighted, bend, zeros = work[:2], work[2], work[SCRATCH_ROWS]
    _fill_scores(Z, w, zeros, dots, scores)
    if outputs == 1:
        loss = binary_loss(scores, y, weights, positive)[0]
    else:
        loss = softmax_loss(scores, y, weights, work)[0]
    dot_rows(Z, 0, size, zeros, scores, dots)
    for k in range(outputs):
        for j in range(size):
            gradient[k * size + j] = dots[k, j]
    for a in range(len(w)):
        for b in range(len(w)):
            hessian[0, a, b] = 0.0
    # Softmax: H = Σ (eₖ - eₘ)(eₖ - eₘ)ᵀ ⊗ Z·diag(weight·pₖ·pₘ)·Zᵀ over the pairs of classes m < k.
    for k in range(outputs):
        for m in range(k if outputs > 1 else 1):
            for i in range(rows):
                if outputs == 1:
                    own, other = abs(scores[0, i]), weights[i] - abs(scores[0, i])
                else:
                    own = scores[k, i] + (weights[i] if y[i] == k else 0.0)
                    other = scores[m, i] + (weights[i] if y[i] == m else 0.0)
                bend[i] = own * (other / weights[i])
            for first in range(0, size, 2):
                last = min(first + 1, size - 1)
                for i in range(rows):
                    weighted[0, i], weighted[1, i] = bend[i] * Z[first, i], bend[i] * Z[last, i]
                dot_rows(Z, 0, last + 1, zeros, weighted, dots)
                for a in range(first, last + 1):
                    for b in range(a + 1):
                        dot = dots[a - first, b]
                        hessian[0, k * size + a, k * size + b] += dot
                        if outputs > 1:
                            hessian[0, m * size + a, m * size + b] += dot
                            hessian[0, k * size + a, m * size + b] = -dot
                            hessian[0, k * size + b, m * size + a] = -dot
    for a in range(len(w)):
        for b in range(a):
            hessian[0, b, a] = hessian[0, a, b]
    return loss
