"""A start for many sparse columns and short rows, as in TF-IDF: a few epochs on the dual.

An epoch gains about a digit however the columns are correlated, which slows steps on a diagonal. But it
gains less as a row's *stiffness*, C·weight·|x|², grows, and it runs on one thread.
"""

import numpy as np

from linsep.base.arrays import Floats
from linsep.base.threads import end_if_abandoned
from linsep.kernels.logistic_dual import GENTLE, dual_epoch
from linsep.kernels.rows import kernel_view
from linsep.kernels.shuffle import order_length
from linsep.learn.blocks import Block
from linsep.learn.logistic.exact import has_room_for_hessian
from linsep.learn.logistic.objective import Objective
from linsep.learn.logistic.settings import LogisticSettings
from linsep.learn.moments import Moments

_MAX_EPOCHS = 30
_LEFT_TO_GAIN = 30  # times the tolerance: the excess overstates it, and a last step over all rows is free
_BIAS_SHARE = 0.25  # the bias's square, beside a row's
_LEAST_BEND = 10.0  # with every column's curvature under this many times the ridge, few steps are needed


def dual_start(
    data: Block, objective: Objective, moments: Moments, settings: LogisticSettings, C: float
) -> Floats | None:
    """Weights near the optimum, or None where the dual would be the slower way."""
    (X, y, weights), (_, frame, target, *_), weight = data, objective, objective.weight
    plain_ridge = not (settings.l1_ratio or settings.standardize)
    if not (objective.blocks.sparse and target.outputs == 1 and plain_ridge) or has_room_for_hessian(
        objective
    ):
        return None
    square = float(moments.std @ moments.std + moments.mean @ moments.mean)
    bias_square = _BIAS_SHARE * square * settings.fit_intercept
    stiffness = C * weight / len(y) * (square + bias_square)
    bend = C * weight / 4 * moments.std.max() ** 2
    if not (stiffness <= GENTLE and bend >= _LEAST_BEND):
        return None
    signs = (2.0 * target.classes(y) - 1) * (1.0 if weights is None else weights)
    rows, order, misses = kernel_view(X), np.empty(order_length(len(y)), np.uint32), np.zeros(len(y))
    rule, before = np.zeros(X.shape[1] + 1, np.float32), np.inf  # enough for a start, and more stays in cache
    goal = _LEFT_TO_GAIN * settings.tol
    for epoch in range(_MAX_EPOCHS):
        end_if_abandoned()
        excess, scale = dual_epoch(rows, signs, float(C), bias_square, epoch, order, misses, rule)
        # The excess is that of the epoch before: this one has cut it by about the same factor again.
        if epoch > 1 and not (excess * excess / before > goal * scale and excess < before / 1.5):
            break
        before = excess
        # The intercept is free only if Σ weight·miss·t = 0: this is the step of that constraint's multiplier.
        rule[-1] += C * bias_square * (signs @ misses)
    return frame.from_rule(rule[None]) if np.isfinite(rule).all() else None
