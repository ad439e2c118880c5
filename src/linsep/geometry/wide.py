"""A cheap proposal for very many columns, where a rule usually exists and a basis would not fit in memory."""

import numpy as np

from linsep.base.arrays import Floats
from linsep.geometry.budget import Budget
from linsep.geometry.problem import Problem

MANY_UNKNOWNS = 1500
_MOST_STEPS = 400


def propose_wide(problem: Problem, budget: Budget) -> Floats | None:
    """Conjugate gradients on ½·Σ max(0, 1 - lead)², until every lead is well above 0. X stays as it is."""
    X, y, largest = problem.points.values, problem.y, problem.points.largest
    units = np.append(np.where(largest > 0, largest, 1), 1)
    places = np.arange(len(y))
    rule = np.zeros((problem.n_classes - 1, len(units)))
    direction, before = np.zeros_like(rule), np.ones_like(rule)
    for _ in range(_MOST_STEPS):
        budget.spend(calls=100, cells=(3 * X.size + 30 * len(y) + 20 * len(units)) * problem.n_classes)
        leads, numbers = problem.float_leads(rule)
        if leads.min() > 0.25:
            return rule
        shortfalls, rivals = np.maximum(1 - leads, 0), numbers % problem.n_classes
        pulls = np.zeros((problem.n_classes, len(y)))
        pulls[y, places], pulls[rivals, places] = shortfalls, -shortfalls
        descent = np.column_stack([pulls[1:] @ X, pulls[1:].sum(axis=1)]) / units
        momentum = np.vdot(descent, descent - before) / np.vdot(before, before)  # Polak and Ribière's
        direction, before = descent + max(momentum, 0) * direction, descent
        step = direction / units
        scores = np.column_stack([np.zeros(len(y)), X @ step[:, :-1].T + step[:, -1]])
        rates = (scores[places, y] - scores[places, rivals]) * (shortfalls > 0)
        if not rates @ rates > 0:
            break
        rule += (shortfalls @ rates) / (rates @ rates) * step
    return None
