"""The float search: the point of the convex hull of A's rows that is nearest to the origin.

By Gordan's theorem, either that point is the origin and no rule exists, or it points along the rule of
widest margin. One search therefore proposes both kinds of proof. It is Lawson and Hanson's non-negative
least squares on min ‖Bᵀλ - e‖, where B = [A, 1] and e is the last axis, run on a small working set of rows.
"""

from dataclasses import dataclass

import numpy as np

from linsep.base.arrays import Floats, Ints
from linsep.geometry.budget import Budget, OutOfBudget
from linsep.geometry.points import EPSILON
from linsep.geometry.problem import Frame, Problem

MAX_WORKING_CELLS = 40_000_000
_BATCH = 200  # the fewest inequalities that join the working set at a time
_ZERO = 64 * EPSILON  # a residual this short is rounding error


@dataclass(frozen=True)
class Proposal:
    support: Ints  # the inequalities that the nearest point is a mixture of
    weights: Floats
    rule: Floats | None  # None if the hull seems to hold the origin


class _Basis:
    """Independent rows of B, with an orthonormal basis Q = T·B[members] of their span."""

    def __init__(self, B: Floats, members: Ints, weights: Floats, budget: Budget) -> None:
        self.B, self.budget = B, budget
        self.width = B.shape[1]
        capacity = min(B.shape)
        self.QT = np.zeros((capacity, self.width + capacity))
        self.members = np.zeros(capacity, dtype=np.intp)
        self.weights = np.zeros(capacity)
        self.size = 0
        if size := len(members):
            budget.spend(calls=50, cells=self.width * size**2)
            Q, R = np.linalg.qr(B[members].T)
            if np.abs(R.diagonal()).min() > EPSILON:
                self.QT[:size, : self.width + size] = np.hstack([Q.T, np.linalg.inv(R).T])
                self.members[:size], self.weights[:size], self.size = members, weights, size
                self.settle()

    def residual(self) -> Floats:
        """e less its projection on the span. Projecting twice keeps a very short residual accurate."""
        Q = self.QT[: self.size, : self.width]
        residual = -Q[:, -1] @ Q
        residual[-1] += 1
        return residual - (Q @ residual) @ Q

    def add(self, member: int) -> bool:
        """False if rounding makes the row seem to be of no use."""
        size, width = self.size, self.width
        QT, new = self.QT[:size, : width + size], self.QT[size, : width + size + 1]
        new[:width], new[width:], new[-1] = self.B[member], 0, 1
        for _ in range(2):
            new[:-1] -= (QT[:, :width] @ new[:width]) @ QT
        length = np.sqrt(new[:width] @ new[:width])
        if not (length > EPSILON and new[width - 1] > 0):
            return False
        new /= length
        self.QT[:size, width + size] = 0
        self.members[size], self.weights[size], self.size = member, 0, size + 1
        return True

    def settle(self) -> None:
        """Move the weights to their least-squares values, dropping each member whose weight reaches 0."""
        while self.size:
            size, width = self.size, self.width
            weights = self.weights[:size]
            best = self.QT[:size, width - 1] @ self.QT[:size, width : width + size]
            blocked = (best <= 0).nonzero()[0]
            if not len(blocked):
                weights[:] = best
                return
            steps = weights[blocked] / (weights[blocked] - best[blocked])
            first = steps.argmin()
            weights += steps[first] * (best - weights)
            self._drop(blocked[first])

    def _drop(self, place: int) -> None:
        """Reflect the basis so that only its last vector draws on this member, and remove both."""
        last, width = self.size - 1, self.width
        self.budget.spend(calls=20, cells=5 * last * (width + last))
        QT = self.QT[: last + 1, : width + last + 1]
        mirror = QT[:, width + place].copy()
        length = np.sqrt(mirror @ mirror)
        mirror[last] += length if mirror[last] > 0 else -length
        image = (mirror / (length * abs(mirror[last]))) @ QT
        for start in range(0, last, 32):  # by strips that stay in the cache
            QT[start : start + 32] -= mirror[start : start + 32, None] * image
        QT[:, width + place] = QT[:, -1]
        self.members[place], self.weights[place], self.size = self.members[last], self.weights[last], last


def _descend(basis: _Basis, slack: float) -> Floats | None:
    """The shortest w with A·w ≥ 1 - slack on the working set, or None if there seems to be none."""
    B = basis.B
    for _ in range(100 + 30 * len(basis.members)):  # rounding could make it cycle
        basis.budget.spend(calls=24, cells=B.size + 10 * basis.size * basis.width)
        residual = basis.residual()
        squared = residual @ residual
        if basis.size == basis.width or not squared > _ZERO**2:
            return None
        # With w = -residual[:-1] / squared, a row's gain is squared·(1 - a·w).
        gains = B @ residual
        gains[basis.members[: basis.size]] = 0
        best = int(gains.argmax())
        if not (gains[best] > slack * squared and basis.add(best)):
            break
        basis.settle()
    return -residual[:-1] / squared


def nearest_point(
    A: Floats, members: Ints, weights: Floats, slack: float, budget: Budget
) -> tuple[Ints, Floats, Floats | None]:
    """The members and weights of the nearest point, from those of a start; and w, as `_descend` gives it."""
    axes = None
    if A.shape[1] > 2 * len(A) + _BATCH:  # the rows span few of the dimensions, so work within their span
        budget.spend(cells=A.size * len(A) / 3)
        axes, triangle = np.linalg.qr(A.T)
        A = triangle.T
    basis = _Basis(np.column_stack([A, np.ones(len(A))]), members, weights, budget)
    w = _descend(basis, slack)
    return (
        basis.members[: basis.size],
        basis.weights[: basis.size],
        w if w is None or axes is None else axes @ w,
    )


def propose(
    problem: Problem, frame: Frame, budget: Budget, slack: float = 0.5, start: Proposal | None = None
) -> Proposal:
    """Search until the margin in `frame` is within a fraction `slack` of the widest."""
    batch = max(_BATCH, problem.n_unknowns)
    support, weights = (start.support, start.weights) if start else (np.zeros(0, np.intp), np.zeros(0))
    working = np.union1d(problem.sample(2 * batch), support)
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
        short = short[~np.isin(numbers[short], working, assume_unique=True)]
        if not len(short):
            return Proposal(support, weights, rule)
        if w @ w > longest:  # progress was made, so forgetting the slack rows cannot start a cycle
            longest = float(w @ w)
            working = working[smallest(A @ w, len(support) + batch)]
        working = np.unique(np.concatenate([working, support, numbers[short[smallest(leads[short], batch)]]]))


def smallest(values: Floats, count: int) -> Ints:
    return np.arange(len(values)) if len(values) <= count else values.argpartition(count)[:count]
