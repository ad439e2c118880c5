"""Small problems: Newton's method in one compiled call, with the GIL released."""

from collections.abc import Iterator, Sequence
from math import inf, isfinite
from typing import NamedTuple

import numpy as np

from linsep.base.arrays import Floats, Ints, as_dense
from linsep.kernels.logistic_small import rescale, small_data
from linsep.kernels.newton import MAX_ITER, STOP_REASONS, newton
from linsep.kernels.quadratic import lasso_of
from linsep.kernels.rows import read_only
from linsep.learn.blocks import Block
from linsep.learn.checks import all_finite
from linsep.learn.logistic.frame import Frame, least_spread
from linsep.learn.logistic.objective import NotFinite, Outcome, Target, cold_start
from linsep.learn.logistic.settings import LogisticSettings

_MAX_VALUES = 1 << 18
_MAX_STEP_WORK = 3e6  # multiplications


def is_small(rows: int, columns: int, outputs: int) -> bool:
    size, pairs = columns + 1, max(outputs * (outputs - 1) // 2, 1)
    work = rows * pairs * size * (size + 14) / 2 + (outputs * size) ** 3 / 3
    return rows * size <= _MAX_VALUES and work <= _MAX_STEP_WORK


class SmallTable(NamedTuple):
    """The rows that count, rescaled."""

    Z: Floats  # (columns + 1, rows)
    y: Ints
    weights: Floats
    weight: float
    frame: Frame

    def gram(self) -> Floats:
        return (self.Z * self.weights) @ self.Z.T


def small_table(block: Block, settings: LogisticSettings) -> SmallTable:
    X, y, weights = block
    X = np.asarray(as_dense(X), np.float64)
    if weights is None:
        (weights := np.empty(len(y))).fill(1.0)
    elif not all_finite(X):  # rows of weight 0 too
        raise NotFinite
    else:
        kept = weights > 0
        X, y, weights = X[kept], y[kept], weights[kept].astype(np.float64, copy=False)
    size = X.shape[1] + 1
    Z, frame = np.empty((size, len(y))), Frame(np.empty(size), np.empty(size), np.empty(size))
    centred, standardize = bool(settings.fit_intercept), bool(settings.standardize)
    weight = rescale(read_only(X), weights, centred, standardize, least_spread(settings), *frame[:3], Z)
    if not isfinite(weight):
        raise NotFinite
    return SmallTable(Z, y, weights, weight, frame)


def small_path(
    table: SmallTable, target: Target, settings: LogisticSettings, Cs: Sequence[float], start: Floats | None
) -> Iterator[Outcome]:
    (Z, y, weights, weight, frame), outputs = table, target.outputs
    data = small_data(Z, read_only(y.astype(np.int32, copy=False)), weights, target.positive, outputs)
    w = cold = cold_start(frame, target, target.class_weights(y, weights))
    room = np.empty((1, len(w), len(w))), np.empty((3, len(w)))
    limits = float(settings.tol), int(settings.max_iter)
    w = w if start is None else frame.from_rule(start)
    for C in Cs:
        ridge, l1 = frame.penalty(C, settings.l1_ratio, outputs)
        lasso = None if l1 is None else lasso_of(l1)
        # With no penalty, a warm start may lie so far out that a separation no longer shows.
        for begin in (cold,) if w is cold or inf == C else (w, cold):
            w = begin.copy()
            steps, reason = newton(data, weight, ridge, lasso, w, *limits, *room)
            if reason != MAX_ITER or steps == settings.max_iter:  # or else it is stuck, far from the data
                break
        yield Outcome(frame.to_rule(w), steps, STOP_REASONS[reason])
