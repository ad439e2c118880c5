"""Small problems: Newton's method in one compiled call, with the GIL released."""

from collections.abc import Sequence
from math import inf, isfinite, log
from typing import NamedTuple

import numpy as np

from linsep.base.arrays import Floats, Ints, as_dense
from linsep.kernels.logistic_small import rescale, table_rows
from linsep.kernels.newton import STOP_REASONS
from linsep.kernels.quadratic import lasso_of
from linsep.kernels.rows import read_only
from linsep.kernels.small_newton import VECTORS, small_newton
from linsep.learn.blocks import Block
from linsep.learn.checks import all_finite
from linsep.learn.decision import Decision
from linsep.learn.logistic.frame import Frame, least_spread
from linsep.learn.logistic.objective import NotFinite, Outcome, Target
from linsep.learn.logistic.settings import LogisticSettings
from linsep.learn.moments import kernel_weights

_MAX_VALUES = 1 << 18
_MAX_STEP_WORK = 3e6  # multiplications


def is_small(rows: int, columns: int, outputs: int) -> bool:
    size, pairs = columns + 1, max(outputs * (outputs - 1) // 2, 1)
    work = rows * pairs * size * (size + 14) / 2 + (outputs * size) ** 3 / 3
    return rows * size <= _MAX_VALUES and work <= _MAX_STEP_WORK


class SmallTable(NamedTuple):
    """The rows that count, rescaled."""

    table: Floats  # see `table_rows`
    y: Ints
    weight: float
    frame: Frame

    def gram(self) -> Floats:
        Z = self.table[1 : 1 + len(self.frame.units)]
        return (Z * self.table[0]) @ Z.T


def small_table(block: Block, outputs: int, settings: LogisticSettings) -> SmallTable:
    X, y, weights = block
    X = np.asarray(as_dense(X), np.float64)
    if weights is not None:
        if not all_finite(X):  # rows of weight 0 too
            raise NotFinite
        kept = weights > 0
        X, y, weights = X[kept], y[kept], weights[kept]
    size = X.shape[1] + 1
    table = np.empty((table_rows(size, outputs), len(y)))
    centre, units, sizes = np.empty(size), np.empty(size), np.empty(size)
    weight = rescale(
        read_only(X), kernel_weights(weights), bool(settings.fit_intercept), bool(settings.standardize),
        least_spread(settings), centre, units, sizes, table,
    )  # fmt: skip
    if not isfinite(weight):
        raise NotFinite
    return SmallTable(table, y.astype(np.int32), weight, Frame(centre, units, sizes))


def _beats_guessing(small: SmallTable, target: Target, w: Floats) -> bool:
    """From a start that does not, the rows may have no curvature left to steer by."""
    with np.errstate(all="ignore"):
        scores = w.reshape(target.outputs, -1) @ small.table[1 : 1 + len(small.frame.units)]
        logs = Decision("joint").log_probabilities(scores.T)
        loss = -small.table[0] @ logs[np.arange(len(logs)), target.classes(small.y)]
    return bool(loss <= small.weight * log(logs.shape[1]))


def small_path(
    small: SmallTable, target: Target, settings: LogisticSettings, Cs: Sequence[float], start: Floats | None
) -> list[Outcome]:
    (table, y, weight, frame), (outputs, positive), outcomes = small, target, []
    size = outputs * len(frame.units)
    vectors, hessian, warm = np.empty((VECTORS, size)), np.empty((1, size, size)), start is not None
    if start is not None:
        vectors[0] = frame.from_rule(start)
        warm = _beats_guessing(small, target, vectors[0])
    for C in Cs:
        ridge, l1 = frame.penalty(C, settings.l1_ratio, outputs)
        lasso = None if l1 is None else lasso_of(l1)
        rule = np.empty((outputs, len(frame.units)))
        # With no penalty, a warm start may lie so far out that a separation no longer shows.
        steps, reason = small_newton(
            table, y, positive, weight, frame.centre, frame.units, ridge, lasso,
            float(settings.tol), int(settings.max_iter), bool(warm and inf > C), vectors, hessian, rule,
        )  # fmt: skip
        outcomes.append(Outcome(rule, steps, STOP_REASONS[reason]))
        warm = True
    return outcomes
