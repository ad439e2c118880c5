"""The logistic loss of a table so small that a call from Python would cost more than the arithmetic.

The table is copied, rescaled and transposed, so that every loop runs along the rows.
"""

from math import isfinite, nan, sqrt
from typing import Any, NamedTuple

import numpy as np

from linsep.kernels.compiler import helper, inlined, kernel
from linsep.kernels.logistic_loss import SCRATCH_ROWS, binary_loss, margin_changes, softmax_loss

_ALL_BUT_SIGN = 2**63 - 1


class SmallData(NamedTuple):
    Z: Any  # (columns + 1, rows): the last is the intercept's
    y: Any
    weights: Any
    positive: int
    scores: Any  # the rest is room to work in
    changes: Any
    work: Any


def table_rows(size: int, outputs: int) -> int:
    """One array holds the rows' weights, then Z, then the room of `SmallData`."""
    return 1 + size + 2 * outputs + SCRATCH_ROWS


@inlined
def _size_bits(value: float) -> Any:
    """An integer that sorts as |value| does, NaN last. Unlike floats, integers' extremes vectorise."""
    return np.float64(value).view(np.int64) & _ALL_BUT_SIGN


@kernel
def rescale(
    X: Any,
    given: Any,
    centred: bool,
    standardize: bool,
    floor: float,
    centres: Any,
    units: Any,
    sizes: Any,
    table: Any,
) -> float:
    """Fill `table` and the three arrays of a `Frame` (see learn/logistic/frame.py).

    Returns the weight of all rows, or NaN if a value is not finite. The centre is the value nearest the
    mean, so that one wild value costs the others no digits.
    """
    rows, columns = X.shape
    weights, Z, total, finite = table[0], table[1:], 0.0, True
    for i in range(rows):
        weights[i] = given[i] if len(given) else 1.0
        total += weights[i]
        Z[columns, i] = centred
        for j in range(columns):
            Z[j, i] = X[i, j]
    share = 1 / total
    centres[columns], units[columns], sizes[columns] = 0.0, centred, 0.0
    for j in range(columns):
        mean = centre = variance = 0.0
        if centred:
            for i in range(rows):
                mean += weights[i] * share * Z[j, i]
            nearest = _ALL_BUT_SIGN
            for i in range(rows):
                nearest = min(nearest, _size_bits(Z[j, i] - mean))
            for i in range(rows):
                if _size_bits(Z[j, i] - mean) == nearest:
                    centre = Z[j, i]
                    break
        farthest = 0
        for i in range(rows):
            Z[j, i] -= centre
            farthest = max(farthest, _size_bits(Z[j, i]))
        reach = np.int64(farthest).view(np.float64)
        finite &= isfinite(reach)
        unit = 1 / max(reach, floor) if reach > 0 else 0.0
        mean = 0.0
        for i in range(rows):
            Z[j, i] *= unit
            mean += centred * weights[i] * Z[j, i]
            variance += weights[i] * Z[j, i] * Z[j, i]
        size = sqrt(abs(variance / total - (mean / total) * (mean / total))) if standardize else unit
        centres[j], units[j], sizes[j] = centre, unit, size
    return total if finite else nan


@helper
def _fill_scores(Z: Any, w: Any, scores: Any) -> None:
    for k in range(len(scores)):
        for j in range(len(Z)):
            weight = w[k * len(Z) + j]
            for i in range(Z.shape[1]):
                scores[k, i] = weight * Z[j, i] + (scores[k, i] if j else 0.0)


def small_movement(data: Any, w: Any, step: Any) -> tuple[float, float]:
    _fill_scores(data.Z, w, data.scores)
    _fill_scores(data.Z, step, data.changes)
    return margin_changes(data.scores, data.changes, data.y, data.positive)


def small_measure(data: Any, w: Any, gradient: Any, hessian: Any) -> float:
    Z, y, weights, positive, scores, _, work = data
    (size, rows), outputs, H, bend = Z.shape, len(scores), hessian[0], work[0]
    _fill_scores(Z, w, scores)
    if outputs == 1:
        loss = binary_loss(scores, y, weights, positive)[0]
    else:
        loss = softmax_loss(scores, y, weights, work)[0]
    for a in range(len(w)):
        residuals, column, total = scores[a // size], Z[a % size], 0.0
        for i in range(rows):
            total += residuals[i] * column[i]
        gradient[a] = total
        for b in range(a + 1):
            H[a, b] = 0.0
    # Softmax: H = Σ (eₖ - eₘ)(eₖ - eₘ)ᵀ ⊗ Z·diag(weight·pₖ·pₘ)·Zᵀ over the pairs of classes m < k.
    for k in range(outputs):
        for m in range(k if outputs > 1 else 1):
            for i in range(rows):
                own = abs(scores[k, i] + (weights[i] if outputs > 1 and y[i] == k else 0.0))
                other = scores[m, i] + (weights[i] if y[i] == m else 0.0) if outputs > 1 else weights[i] - own
                bend[i] = own * (other / weights[i])
            _add_pair(Z, bend, k * size, m * size, H)
    return loss


@helper
def _add_pair(Z: Any, bend: Any, own: int, other: int, H: Any) -> None:
    """Put Z·diag(bend)·Zᵀ into the lower triangle of H, for two classes that start at these places."""
    for a in range(len(Z)):
        for first in range(0, a + 1, 4):
            b, c, d = min(first + 1, a), min(first + 2, a), min(first + 3, a)
            s0 = s1 = s2 = s3 = 0.0
            for i in range(len(bend)):
                z = bend[i] * Z[a, i]
                s0, s1, s2, s3 = s0 + z * Z[first, i], s1 + z * Z[b, i], s2 + z * Z[c, i], s3 + z * Z[d, i]
            for j in range(first, d + 1):
                total = s0 if j == first else s1 if j == b else s2 if j == c else s3
                H[own + a, own + j] += total
                if other != own:
                    H[other + a, other + j] += total
                    H[own + a, other + j] = H[own + j, other + a] = -total
