"""Conjugate gradients with an exact line search, for one output and a ridge, in one call.

The rows' scores are kept, so the line search reads no data. The objective is loss + ½·|w|²/C, and the
intercept is w[-1]. Steps are preconditioned as if the columns were centred and uncorrelated.
"""

from math import inf, log
from typing import Any

from linsep.kernels.compiler import helper, kernel, merged
from linsep.kernels.elementary import exp_negative
from linsep.kernels.rows import U, by_storage, ordered_dot, row_add, row_dot

ROW_VECTORS, COLUMN_VECTORS = 3, 7
# Of the columns' own curvature, the share that is used. Less keeps more of the ridge's equal eigenvalues.
_DIAGONAL_SHARE = 0.3
_STIFFEST = 1e7  # a column's curvature over the ridge; past it, centring after the sums costs too many digits
_LINE_STEPS, _TRIAL_STEPS = 30, 6


def _dense_squares(X: Any, row: int, weight: float, sums: Any) -> None:
    for j in range(X.shape[1]):
        sums[j] += weight * X[row, j] * X[row, j]


def _sparse_squares(X: Any, row: int, weight: float, sums: Any) -> None:
    for at in range(U(X.indptr[row]), U(X.indptr[row + 1])):
        sums[X.indices[at]] += weight * X.data[at] * X.data[at]


_add_squares = by_storage(_dense_squares, _sparse_squares)
_dot = by_storage(lambda X, row, w: row_dot(X, row, w), lambda X, row, w: ordered_dot(X, row, w, U(1)))


@helper
def _move(length: float, signs: Any, rows: Any) -> tuple[float, float, float, float]:
    """Add length·changes to the scores. Returns the slope and curvature along them, Σ residual and Σ bend.

    `signs` has each row's weight, negated in the negative class.
    """
    scores, changes, residuals = rows[0], rows[1], rows[2]
    slope = curvature = pull = bends = 0.0
    for i in range(len(signs)):
        scores[i] = score = scores[i] + length * changes[i]
        odds = exp_negative(-abs(score))
        likelier = 1 / (1 + odds)
        residuals[i] = residual = -signs[i] * likelier * (odds if signs[i] * score > 0 else 1.0)
        bend = abs(signs[i]) * odds * likelier * likelier
        slope += residual * changes[i]
        curvature += bend * changes[i] * changes[i]
        pull, bends = pull + residual, bends + bend
    return slope, curvature, pull, bends


@merged
def _describe(X: Any, signs: Any, centred: bool, means: Any, variances: Any) -> tuple[float, float, float]:
    """Returns the weight of all rows, that of the positive ones, and the sum of the columns' mean squares."""
    total = positive = squares = 0.0
    for i in range(len(signs)):
        weight = abs(signs[i])
        total, positive = total + weight, positive + max(signs[i], 0.0)
        row_add(X, i, weight, means)
        _add_squares(X, i, weight, variances)
    for j in range(len(means) - 1):
        means[j] *= centred / total
        squares += variances[j] / total
        variances[j] = variances[j] / total - means[j] * means[j]
    return total, positive, squares


@kernel
def conjugate_fit(
    X: Any, signs: Any, C: float, has_bias: bool, warm: bool, tol: float, budget: int, rows: Any, columns: Any
) -> int:
    """Returns the steps taken, negated if the budget does not look enough, or 0 if the data does not suit.

    The weights are columns[0]. All else in `rows` and `columns` starts at zero.
    """
    w, step, gradient, before = columns[0], columns[1], columns[2], columns[3]
    means, variances, z, size = columns[4], columns[5], columns[6], columns.shape[1] - 1
    total, positive, squares = _describe(X, signs, has_bias, means, variances)
    if not (C * total * squares < _STIFFEST and 0 < positive < total):
        return 0
    if has_bias and not warm:
        w[size] = log(positive / (total - positive))
    for i in range(len(signs)):
        rows[0, i] = w[size] + (_dot(X, i, w) if warm else 0.0)
    _, _, pull, bends = _move(0.0, signs, rows)
    first_bound = length = 0.0
    for taken in range(1, budget + 1):
        for j in range(size):
            before[j], gradient[j] = gradient[j], w[j] / C
        for i in range(len(signs)):
            row_add(X, i, rows[2, i], gradient)
        before[size], gradient[size], own = gradient[size], pull * has_bias, _DIAGONAL_SHARE * bends
        # The ridge bounds what is left to gain, and Σ bend is under the loss.
        bound, value, z_bias = gradient[size] ** 2 / bends, 2 * bends, gradient[size] / own
        for j in range(size):
            centred = gradient[j] - means[j] * pull
            z[j] = centred / (1 / C + own * variances[j])
            z_bias -= means[j] * z[j]
            bound, value = bound + C * centred * centred, value + w[j] * w[j] / C
        z[size], first_bound = z_bias, first_bound or bound
        if bound <= tol * value:
            return taken
        gained, needed = log(first_bound / bound), log(first_bound / (tol * value))
        if taken > _TRIAL_STEPS and not gained * budget > needed * (taken - _TRIAL_STEPS / 2):
            return -taken

        rise = run = 0.0  # Hestenes and Stiefel's share of the last step
        for j in range(size + 1):
            rise, run = rise + (gradient[j] - before[j]) * z[j], run + (gradient[j] - before[j]) * step[j]
        share = rise / run if rise > 0 and run > 0 else 0.0
        along = square = start = 0.0
        for j in range(size + 1):
            step[j] = share * step[j] - z[j]
            start += gradient[j] * step[j]
            along += w[j] * step[j] / C if j < size else 0.0
            square += step[j] * step[j] / C if j < size else 0.0
        for i in range(len(signs)):
            rows[1, i] = _dot(X, i, step) + step[size]

        # Newton's method on the slope along the step, kept between lengths that were too short and too long.
        low, high, length, move = 0.0 if start < 0 else -inf, inf if start < 0 else 0.0, 0.0, 0.0
        for _ in range(_LINE_STEPS):
            slope, curvature, pull, bends = _move(move, signs, rows)
            length += move
            slope += along + length * square
            if abs(slope) <= abs(start) / 50:
                break
            low, high = (length, high) if slope < 0 else (low, length)
            move = -slope / (curvature + square)
            if not abs(move * slope) < 1e6 * total:  # the way back would cost the scores their digits
                return -taken
            move = move if low < length + move < high else (low + high) / 2 - length
        for j in range(size + 1):
            w[j] += length * step[j]
    return -budget
