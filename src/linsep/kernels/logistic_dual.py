"""An epoch of coordinate ascent on the dual of logistic regression, for CSR rows.

At the optimum W = C·Σ weight·x ⊗ (target - p). The dual keeps a `guess` at each row's probabilities p, and
W to match. A step moves one row's guess to where it agrees with the scores that result (Shalev-Shwartz and
Zhang, 2013). Those answer to the guess in proportion to the row's *stiffness*, C·weight·|x|².
"""

from typing import Any

from linsep.kernels.compiler import helper, inlined, kernel
from linsep.kernels.elementary import exp_negative
from linsep.kernels.quads import lanes_of, load_quad
from linsep.kernels.rows import U, add_four, dot_four, prefetch, prefetch_row, row_add, row_dot_ahead
from linsep.kernels.shuffle import shuffle_into

_AHEAD = 3  # rows
GENTLE = 8.0  # up to this stiffness the slope of p is taken halfway along a step; past it, at its steepest


@inlined
def _binary_step(score: float, guess: float, stiffness: float) -> tuple[float, float]:
    """p, and the step that solves guess + step = σ(score - stiffness·step)."""
    odds = exp_negative(-abs(score))
    p = (1.0 if score > 0 else odds) / (1 + odds)
    halfway = (p + guess + (p - guess) / (1 + stiffness * p * (1 - p))) / 2
    return p, (p - guess) / (1 + stiffness * (halfway * (1 - halfway) if stiffness <= GENTLE else 0.25))


@helper
def _softmax_step(guess: Any, stiffness: float, p: Any, halfway: Any, step: Any) -> None:
    """The same, from scores in `p`. With the slope at h, (I + stiffness·(diag h - hhᵀ))·step = p - guess."""
    top, total = p[0], 0.0
    for k in range(len(guess)):
        top = max(top, p[k])
    for k in range(len(guess)):
        p[k] = exp_negative(p[k] - top)
        total += p[k]
    for k in range(len(guess)):
        p[k] = halfway[k] = p[k] / total
        step[k] = (p[k] - guess[k]) / (1 + stiffness / 2)
    for _ in range(2 if stiffness <= GENTLE else 0):
        along = total = 0.0
        for k in range(len(guess)):
            share = halfway[k] / (1 + stiffness * halfway[k])
            along, total = along + share * (p[k] - guess[k]), total + share
        for k in range(len(guess)):
            step[k] = (p[k] - guess[k] + stiffness * halfway[k] * along / total) / (
                1 + stiffness * halfway[k]
            )
            halfway[k] = abs(p[k] + guess[k] + step[k]) / 2


@kernel
def dual_epoch(
    X: Any,
    weights: Any,
    C: float,
    bias_square: float,
    epoch: int,
    order: Any,
    guesses: Any,
    W: Any,
    work: Any,
) -> tuple[float, float]:
    """Returns about how far the objective was above its minimum, and Σ weight·p·(1 - p), which is under it.

    W is (columns + 1, outputs), for softmax padded to whole quads. Its last row weighs a constant whose
    square is `bias_square`. `work` is three more such rows, of zeros.
    """
    (rows, outputs), width = guesses.shape, U(W.shape[1])
    bias, p, step, excess, total = W[-1], work[0], work[1], 0.0, 0.0
    shuffle_into(order, rows, 0, epoch)
    for position in range(rows):
        row, coming = order[position], order[min(position + _AHEAD, rows - 1)]
        prefetch(X.indptr, order[min(position + 2 * _AHEAD, rows - 1)] * X.indptr.itemsize)
        prefetch(guesses, coming * guesses.strides[0])
        weight, square, guess = weights[row] if len(weights) else 1.0, bias_square, guesses[row]
        if weight == 0:
            continue
        for at in range(U(X.indptr[row]), U(X.indptr[row + 1])):
            square += X.data[at] * X.data[at]
        if outputs == 1:
            score = row_dot_ahead(X, row, W.flat, coming) + bias[0]
            p[0], step[0] = _binary_step(score, guess[0], C * weight * square)
        else:
            prefetch_row(X, coming)
            for k in range(0, outputs, 4):
                for lane, score in enumerate(lanes_of(dot_four(X, row, W, width, U(k)))):
                    p[k + lane] = score + bias[k + lane]
            _softmax_step(guess, C * weight * square, p, work[2], step)
        for k in range(outputs):
            bend = p[k] * (1 - p[k])
            excess += weight * (p[k] - guess[k]) * (p[k] - guess[k]) / (2 * bend + 2e-3)
            total += weight * bend
            guess[k] += step[k]
            step[k] *= -C * weight
            bias[k] += bias_square * step[k]
        if outputs == 1:
            row_add(X, row, step[0], W.flat)
        for k in range(0, outputs if outputs > 1 else 0, 4):
            add_four(X, row, load_quad(step, k), W, width, U(k))
    return excess, total
