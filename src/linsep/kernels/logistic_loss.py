"""The logistic loss of a table of scores, (outputs, rows). One output is binary; more are softmax.

Every loop runs along the rows, so that it vectorises for any number of classes.
"""

from typing import Any

from linsep.kernels.compiler import helper, kernel
from linsep.kernels.elementary import exp_negative, log_one_plus

SCRATCH_ROWS = 3
# A row that leads by this much adds under 1e-26 to the loss: it no longer steers the fit.
SETTLED_MARGIN = 60.0


@helper
def binary_loss(scores: Any, y: Any, weights: Any, positive: int) -> tuple[float, float]:
    """The weighted loss, and the weight of the wrong rows. Leaves weight·(p - target) in `scores`."""
    loss = wrong = 0.0
    for i in range(len(y)):
        score, weight, target = scores[0, i], weights[i], y[i] == positive
        is_right = (score > 0) == target
        odds = exp_negative(-abs(score))
        loss += weight * (log_one_plus(odds) + (0.0 if is_right else abs(score)))
        wrong += 0.0 if is_right else weight
        scores[0, i] = (-weight if target else weight) * (odds if is_right else 1.0) / (1 + odds)
    return loss, wrong


@helper
def softmax_loss(scores: Any, y: Any, weights: Any, scratch: Any) -> tuple[float, float]:
    """The same for softmax. The other classes' share is summed by itself, as 1 - p would lose its digits."""
    top, lead, others = scratch[0], scratch[1], scratch[2]
    for i in range(len(y)):
        top[i] = lead[i] = scores[y[i], i]
        others[i] = 0.0
    for k in range(len(scores)):
        for i in range(len(y)):
            top[i] = scores[k, i] if scores[k, i] > top[i] else top[i]
    for k in range(len(scores)):
        for i in range(len(y)):
            scores[k, i] = odds = exp_negative(scores[k, i] - top[i])
            others[i] += 0.0 if y[i] == k else odds
    loss = wrong = 0.0
    for i in range(len(y)):
        behind = top[i] - lead[i]
        total = others[i] + exp_negative(-behind)
        loss += weights[i] * (behind + log_one_plus(others[i] if behind == 0 else abs(total - 1)))
        wrong += 0.0 if behind == 0 else weights[i]
        top[i] = weights[i] / total
    for k in range(len(scores)):
        for i in range(len(y)):
            scores[k, i] = top[i] * (-others[i] if y[i] == k else scores[k, i])
    return loss, wrong


@kernel
def row_losses(margins: Any) -> None:
    """Replace each two-class margin t·s by its loss."""
    for i in range(len(margins)):
        margins[i] = log_one_plus(exp_negative(-abs(margins[i]))) + (0.0 if margins[i] > 0 else -margins[i])


@kernel
def margin_changes(scores: Any, changes: Any, y: Any, positive: int) -> tuple[float, float]:
    """The largest fall and rise in an unsettled row's lead over another class, when scores change."""
    fall = rise = 0.0
    for k in range(len(scores)):
        for i in range(len(y)):
            if len(scores) == 1:
                sign = 1.0 if y[i] == positive else -1.0
                margin, change = sign * scores[0, i], sign * changes[0, i]
            else:
                margin, change = scores[y[i], i] - scores[k, i], changes[y[i], i] - changes[k, i]
            if margin < SETTLED_MARGIN:
                fall, rise = max(fall, -change), max(rise, change)
    return fall, rise
