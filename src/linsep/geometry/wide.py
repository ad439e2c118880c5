"""A cheap proposal for very many columns, where a rule usually exists and a basis would not fit in memory."""

import numpy as np

from linsep.base.arrays import Floats, is_sparse
from linsep.geometry.budget import Budget
from linsep.geometry.points import Points
from linsep.geometry.problem import Problem

MANY_UNKNOWNS = 1500
_MOST_STEPS = 400


def _balance(points: Points) -> tuple[Floats, Floats]:
    """The length of each column, the constant's last, and then of each row once the columns have length 1.

    Without both, the rare words and the short rows of a text would take hundreds of steps to be put right.
    """
    X, largest, count = points.values, points.largest, points.n_rows
    squares = X.power(2) if is_sparse(X) else None
    units = np.sqrt(np.einsum("ij,ij->j", X, X) if squares is None else np.ones(count) @ squares)
    units = np.where((units > 0) & np.isfinite(units), units, np.where(largest > 0, largest, 1))
    sums = np.einsum("ij,ij,j->i", X, X, units**-2) if squares is None else squares @ units**-2
    return np.append(units, np.sqrt(count)), np.sqrt(np.where(np.isfinite(sums), sums, 1) + 1 / count)


def propose_wide(problem: Problem, budget: Budget) -> Floats | None:
    """Conjugate gradients on ½·Σ max(0, 1 - lead / length)², until every lead is well above 0."""
    X, y = problem.points.values, problem.y
    budget.spend(calls=20, cells=8 * X.size)
    units, lengths = _balance(problem.points)
    places = np.arange(len(y))
    rule = np.zeros((problem.n_classes - 1, len(units)))
    direction, before = np.zeros_like(rule), np.ones_like(rule)
    for _ in range(_MOST_STEPS):
        budget.spend(calls=100, cells=(3 * X.size + 30 * len(y) + 20 * len(units)) * problem.n_classes)
        leads, numbers = problem.float_leads(rule)
        leads /= lengths
        if leads.min() > 0.25:
            return rule
        shortfalls, rivals = np.maximum(1 - leads, 0), numbers % problem.n_classes
        pulls = np.zeros((problem.n_classes, len(y)))
        pulls[y, places], pulls[rivals, places] = shortfalls / lengths, -shortfalls / lengths
        descent = np.column_stack([pulls[1:] @ X, pulls[1:].sum(axis=1)]) / units
        momentum = np.vdot(descent, descent - before) / np.vdot(before, before)  # Polak and Ribière's
        direction, before = descent + max(momentum, 0) * direction, descent
        step = direction / units
        scores = np.column_stack([np.zeros(len(y)), X @ step[:, :-1].T + step[:, -1]])
        rates = (scores[places, y] - scores[places, rivals]) * (shortfalls > 0) / lengths
        if not rates @ rates > 0:
            break
        rule += (shortfalls @ rates) / (rates @ rates) * step
    return None
