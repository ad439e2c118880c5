"""A start for many sparse columns and short rows, as in TF-IDF: a few epochs on the dual.

An epoch gains about a digit however the columns are correlated, which slows steps on a diagonal. But it
gains less as the rows grow stiff (see kernels/logistic_dual.py), and it runs on one thread.
"""

import numpy as np

from linsep.base.arrays import Floats
from linsep.base.threads import end_if_abandoned
from linsep.kernels.logistic_dual import GENTLE, dual_epoch
from linsep.kernels.quads import padded_outputs
from linsep.kernels.rows import kernel_view
from linsep.kernels.shuffle import order_length
from linsep.learn.blocks import Block
from linsep.learn.logistic.objective import Objective
from linsep.learn.logistic.schedule import MAX_CURVATURE_ENTRIES
from linsep.learn.logistic.settings import LogisticSettings
from linsep.learn.moments import Moments, kernel_weights

_MAX_EPOCHS = 30
_LEFT_TO_GAIN = 50  # times the tolerance: the estimate overstates it, and the solver's last step is free
_BIAS_SHARE = 0.25  # the square of the intercept's constant, beside a row's
_LEAST_BEND = 10.0  # with every column's curvature under this many times the ridge, few steps are needed


def dual_start(
    data: Block, objective: Objective, moments: Moments, settings: LogisticSettings, C: float
) -> Floats | None:
    """Weights near the optimum, or None where the dual would be the slower way."""
    (X, y, weights), (blocks, frame, target, *_) = data, objective
    if (
        not blocks.sparse
        or settings.l1_ratio
        or settings.standardize
        or len(frame.units) ** 2 <= MAX_CURVATURE_ENTRIES
    ):
        return None
    square = float(moments.std @ moments.std + moments.mean @ moments.mean)
    bias_square = _BIAS_SHARE * square * settings.fit_intercept
    stiffness = C * objective.weight / len(y) * (square + bias_square)
    if not (stiffness <= GENTLE and C * objective.weight / 4 * moments.std.max() ** 2 >= _LEAST_BEND):
        return None
    outputs, width = target.outputs, padded_outputs(target.outputs)
    guesses = (y[:, None] == (np.arange(outputs) if outputs > 1 else target.positive)).astype(np.float64)
    W = np.zeros((len(frame.units), width), np.float32)  # enough for a start, and more of it stays in cache
    rows, order, before = kernel_view(X), np.empty(order_length(len(y)), np.uint32), np.inf
    multiplier = np.zeros(width, np.float32)
    for epoch in range(_MAX_EPOCHS):
        end_if_abandoned()
        work = np.zeros((3, width))
        excess, scale = dual_epoch(
            rows, kernel_weights(weights), float(C), bias_square, epoch, order, guesses, W, work
        )
        # The excess is that of the epoch before: this one has cut it by about the same factor again.
        slow, left = not excess < before / 1.5, excess * excess / before
        if epoch > 1 and (slow or left <= _LEFT_TO_GAIN * settings.tol * scale):
            break
        # The intercept is free only if the rows' pulls on it cancel. So what they have pulled goes to that
        # constraint's multiplier, as in an augmented Lagrangian.
        W[-1], multiplier, before = 2 * W[-1] - multiplier, W[-1].copy(), excess
    return frame.from_rule(W.T[:outputs].astype(np.float64)) if np.isfinite(W).all() else None
