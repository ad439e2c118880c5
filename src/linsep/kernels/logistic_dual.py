"""An epoch of coordinate ascent on the dual of two-class logistic regression, for CSR rows.

At the optimum w = C·Σ weight·miss·t·x, where a row's `miss` is the probability of its other class. A step
moves one row's miss to where it agrees with the score that results (Shalev-Shwartz and Zhang, 2013).
"""

from typing import Any

from linsep.kernels.compiler import inlined, kernel
from linsep.kernels.elementary import exp_negative
from linsep.kernels.rows import U, prefetch, row_add, row_dot_ahead
from linsep.kernels.shuffle import shuffle_into

_AHEAD = 3  # rows
GENTLE = 8.0  # the stiffness up to which a guessed slope is safe


@inlined
def _step(old: float, miss: float, stiffness: float) -> float:
    """Solve old + step = σ(logit(miss) - stiffness·step), by the slope of σ halfway there."""
    halfway = (miss + old + (miss - old) / (1 + stiffness * miss * (1 - miss))) / 2
    return (miss - old) / (1 + stiffness * (halfway * (1 - halfway) if stiffness <= GENTLE else 0.25))


@kernel
def dual_epoch(
    X: Any, signs: Any, C: float, bias_square: float, epoch: int, order: Any, misses: Any, w: Any
) -> tuple[float, float]:
    """`signs` is weight·t. The bias, w[-1], is the weight of a column whose square is `bias_square`.

    Returns about how far the objective was above its minimum, and Σ weight·miss, which is under the loss.
    """
    rows, excess, total = len(signs), 0.0, 0.0
    shuffle_into(order, rows, 0, epoch)
    for position in range(rows):
        prefetch(X.indptr, order[min(position + 2 * _AHEAD, rows - 1)] * X.indptr.itemsize)
        row = order[position]
        sign, square = signs[row], bias_square
        if sign == 0:
            continue
        for at in range(U(X.indptr[row]), U(X.indptr[row + 1])):
            square += X.data[at] * X.data[at]
        score = row_dot_ahead(X, row, w, order[min(position + _AHEAD, rows - 1)]) + w[-1]
        odds = exp_negative(-abs(score))
        miss = (odds if score * sign > 0 else 1.0) / (1 + odds)
        step = _step(misses[row], miss, C * abs(sign) * square)
        excess += abs(sign) * (miss - misses[row]) ** 2 / (2 * miss * (1 - miss) + 2e-3)
        total += abs(sign) * miss
        misses[row] += step
        row_add(X, row, C * sign * step, w)
        w[-1] += C * sign * step * bias_square
    return excess, total
