"""The float search: the point of the convex hull of A's rows that is nearest to the origin.

By Gordan's theorem, either that point is the origin and no rule exists, or it points along the rule of
widest margin. One search therefore proposes both kinds of proof. It is Lawson and Hanson's non-negative
least squares on min ‖Bᵀλ - e‖, where B = [A, 1] and e is the last axis, run on a small working set of rows.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from linsep.base.arrays import Floats, Ints, Matrix
from linsep.geometry.budget import PER_CALL, PER_CELL, Budget, OutOfBudget
from linsep.geometry.points import EPSILON
from linsep.geometry.problem import Frame, Problem
from linsep.kernels.nearest_steps import NO_RULE, UNPAID, Basis, descend

MAX_WORKING_CELLS = 40_000_000
_BATCH = 200  # the fewest inequalities that join the working set at a time
_WELL_CONDITIONED = 3e3


@dataclass(frozen=True)
class Proposal:
    support: Ints  # the inequalities that the nearest point is a mixture of
    weights: Floats
    rule: Floats | None  # None if the hull seems to hold the origin


def _basis(B: Floats, members: Ints, weights: Floats, budget: Budget) -> tuple[Basis, int]:
    """A basis of these members and its size, which is 0 if they are not independent."""
    (rows, width), room, size = B.shape, min(B.shape), len(members)
    scratch = map(np.empty, (width, room, width + room, rows))
    basis = Basis(B, np.zeros((room, width + room)), np.zeros(room, np.intp), np.zeros(room), *scratch)
    if size:
        budget.spend(calls=50, cells=width * size**2)
        Q, R = np.linalg.qr(B[members].T)
        if not np.abs(R.diagonal()).min() > EPSILON:
            return basis, 0
        basis.QT[:size, :width], basis.QT[:size, width : width + size] = Q.T, np.linalg.inv(R).T
        basis.members[:size], basis.weights[:size] = members, weights
    return basis, size


def _within_span(A: Floats) -> tuple[Floats, Callable[[Floats], Floats]]:
    """The rows in orthonormal coordinates of their span, and the way back from those."""
    with suppress(np.linalg.LinAlgError):
        # Ten times as quick as a QR factorisation, but it squares the rounding error.
        lower: Matrix = np.linalg.cholesky(A @ A.T)
        inverse = np.linalg.inv(lower)
        if np.abs(lower).max() * np.abs(inverse).max() < _WELL_CONDITIONED:
            return lower, lambda w: w @ inverse @ A
    axes, triangle = np.linalg.qr(A.T)
    return triangle.T, lambda w: axes @ w


def nearest_point(
    A: Floats, members: Ints, weights: Floats, slack: float, budget: Budget
) -> tuple[Ints, Floats, Floats | None]:
    """The members and weights of the nearest point, from those of a start.

    Also the shortest w with A·w ≥ 1 - slack, or None if there seems to be none.
    """
    back = None
    if A.shape[1] > 2 * len(A) + _BATCH:  # the rows span few of the dimensions, so work within their span
        budget.spend(cells=A.size * len(A) / 3)
        A, back = _within_span(A)
    B = np.ones((len(A), A.shape[1] + 1))
    B[:, :-1] = A
    basis, size = _basis(B, members, weights, budget)
    search = descend
    if budget.compiles:
        from linsep.kernels.nearest import compiled_descend as search
    outcome, size, cost = search(basis, size, slack, float(budget.left), PER_CALL, PER_CELL)
    budget.pay(cost)
    if outcome == UNPAID:
        raise OutOfBudget
    w = None if outcome == NO_RULE else -basis.residual[:-1] / (basis.residual @ basis.residual)
    return basis.members[:size], basis.weights[:size], w if w is None or back is None else back(w)


def propose(
    problem: Problem, frame: Frame, budget: Budget, slack: float = 0.5, start: Proposal | None = None
) -> Proposal:
    """Search until the margin in `frame` is within a fraction `slack` of the widest."""
    batch = max(_BATCH, problem.n_unknowns)
    support, weights = (start.support, start.weights) if start else (np.zeros(0, np.intp), np.zeros(0))
    working = _distinct(problem.sample(2 * batch), support)
    everything = len(working) == len(problem.y) * (problem.n_classes - 1)
    longest = 0.0
    while True:
        cells = len(working) * problem.n_unknowns
        if cells > MAX_WORKING_CELLS:
            raise OutOfBudget
        budget.spend(calls=60, cells=30 * cells)
        A = problem.inequalities(working, frame.vectors(problem.points.dense(problem.rows(working))))
        if problem.n_classes > 2:
            budget.spend(cells=cells * problem.n_classes / 4)
            A = (problem.mixing.T @ A.reshape(len(A), problem.n_classes - 1, -1)).reshape(A.shape)
        members, weights, w = nearest_point(A, working.searchsorted(support), weights, slack, budget)
        support = working[members]
        if w is None:
            return Proposal(support, weights, None)
        rule = frame.rule(problem.mixing @ w.reshape(problem.n_classes - 1, -1))
        if everything:
            return Proposal(support, weights, rule)

        budget.spend(calls=80, cells=(problem.points.X.size + 20 * len(problem.y)) * problem.n_classes)
        leads, numbers = problem.float_leads(rule)
        short = np.flatnonzero(leads < 1 - slack)
        short = short[working.take(working.searchsorted(numbers[short]), mode="clip") != numbers[short]]
        if not len(short):
            return Proposal(support, weights, rule)
        if w @ w > longest:  # progress was made, so forgetting the slack rows cannot start a cycle
            longest = float(w @ w)
            working = working[smallest(A @ w, len(support) + batch)]
        working = _distinct(working, support, numbers[short[smallest(leads[short], batch)]])


def _distinct(*parts: Ints) -> Ints:
    """Sorted. `np.unique` hashes first, which takes several times as long."""
    numbers = np.sort(np.concatenate(parts))
    return numbers[np.append(True, numbers[1:] != numbers[:-1])]


def smallest(values: Floats, count: int) -> Ints:
    return np.arange(len(values)) if len(values) <= count else values.argpartition(count)[:count]
