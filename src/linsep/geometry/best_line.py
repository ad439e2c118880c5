"""The line that misclassifies the fewest points of a plane, exactly.

Any split by a line is also made by a line through one of the points, its pivot, so turning a line about
each point in turn meets every split: O(n² log n), in integers. Bounds worked out in floats, over ever
narrower arcs of directions, first rule out nearly every pivot.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from linsep.base.arrays import Bools, Floats, Ints
from linsep.base.errors import LinsepError, check_limit
from linsep.geometry.budget import Budget
from linsep.geometry.inputs import two_class_problem
from linsep.geometry.lifting import bit_length
from linsep.geometry.margin import measure_margin
from linsep.geometry.points import EPSILON, TINY, Exact, as_dense, typed_integers
from linsep.geometry.problem import Problem
from linsep.geometry.proof import prove

MAX_POINTS = 100_000  # distinct ones
_DEPTH = 36  # how often an arc may be halved
_CORNERS = np.array([(1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0), (1.0, -1.0), (1.0, 1.0)])


@dataclass(frozen=True)
class BestLine:
    """X·coef + intercept > 0 predicts the second of `classes`, and is wrong on `errors` rows.

    Where no line beats always naming one class, coef is 0.
    """

    errors: int
    coef: NDArray[Any]
    intercept: Any
    classes: NDArray[Any]


def best_line(X: Any, y: Any) -> BestLine:
    """The line with the fewest errors on two columns and two classes. Floats count as the decimals typed.

    >>> best_line([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]).errors
    1
    """
    problem, classes = two_class_problem(X, y)
    points = problem.points
    if points.n_columns != 2:
        raise LinsepError(f"best_line takes exactly two columns, not {points.n_columns:,}; pick two.")
    X = as_dense(points.X)
    across, up = (np.unique(column, return_inverse=True)[1] for column in X.T)
    _, rows, places = np.unique(across * len(X) + up, return_index=True, return_inverse=True)
    check_limit("distinct points", len(rows), MAX_POINTS, "round the values, or use a sample of the rows")
    # What calling a point positive saves. Equal rows of opposite classes cancel: one is wrong either way.
    votes = np.bincount(places, 2 * problem.y - 1).astype(np.int64)
    rows, votes = rows[votes != 0], votes[votes != 0]
    side = _Search(typed_integers(X[rows])[0], votes).run() if len(rows) else np.zeros(0, dtype=bool)
    errors = int(problem.y.sum() - votes[side].sum())
    if side.all() or not side.any():
        return BestLine(errors, np.zeros(2), 1.0 if side.any() else -1.0, classes)

    split, budget = Problem(points.take(rows), side.astype(np.intp)), Budget(1e9)
    proof = prove(split, budget)
    widest = measure_margin(split, proof, budget)
    rule = widest.rule if widest else proof.rule
    assert rule is not None  # a line made this split
    return BestLine(errors, rule[0, :-1], rule.item(-1), classes)


@dataclass(frozen=True)
class _Arc:
    """The normals between two ends, and the pivots that may still give a better line with one of them."""

    ends: Floats
    pivots: Ints
    hopes: Ints  # for each pivot, an upper bound on the votes that such a line wins


class _Search:
    """Finds the half-plane with the greatest sum of votes, among distinct points with integer coordinates."""

    def __init__(self, coordinates: Exact, votes: Ints) -> None:
        self.votes = votes
        self.u, self.v = _spread_out(coordinates)
        self.units = [1 << bit_length(axis) for axis in (self.u, self.v)]
        self.floats = np.array([self.u / self.units[0], self.v / self.units[1]], dtype=np.float64)
        self.error = 4 * EPSILON * np.abs(self.floats).sum(axis=0) + TINY
        self.side = np.full(len(votes), votes.sum() > 0)
        self.won = votes[self.side].sum()
        self.turned = np.zeros(len(votes), dtype=bool)

    def run(self) -> Bools:
        everyone = np.arange(len(self.votes))
        arcs = [self._bound(_CORNERS[side : side + 2], everyone) for side in range(4)]
        for _ in range(_DEPTH):
            arcs = [arc for arc in arcs if len(self._open(arc))]
            if not arcs:
                break
            likeliest = max(arcs, key=lambda arc: arc.hopes.max())
            pivots = np.unique(np.concatenate([self._open(arc) for arc in arcs]))
            if len(pivots) <= max(len(arcs) // 2, 4):  # turning them all is now cheaper than more bounds
                break
            self._turn(likeliest.pivots[likeliest.hopes.argmax()])
            arcs = [
                self._bound(np.array([end, arc.ends.mean(axis=0)]), self._open(arc))
                for arc in arcs
                for end in arc.ends
            ]
        for arc in sorted(arcs, key=lambda arc: -arc.hopes.max(initial=0)):
            settled = self._settle_straight_runs(arc) if len(self._open(arc)) > 4 else self.turned
            for place in np.argsort(-arc.hopes, kind="stable"):
                if arc.hopes[place] > self.won and not settled[arc.pivots[place]]:
                    self._turn(arc.pivots[place])
        return self.side

    def _open(self, arc: _Arc) -> Ints:
        return arc.pivots[(arc.hopes > self.won) & ~self.turned[arc.pivots]]

    def _offer(self, side: Bools) -> None:
        if (won := self.votes[side].sum()) > self.won:
            self.side, self.won = side, won

    def _heights(self, ends: Floats) -> tuple[Floats, Floats]:
        """The least and the most that normal·point can be, over an arc."""
        first, second = ends @ self.floats
        return np.minimum(first, second) - self.error, np.maximum(first, second) + self.error

    def _bound(self, ends: Floats, pivots: Ints) -> _Arc:
        """Count every vote for that may lie above a pivot, and only the votes against that must."""
        low, high = self._heights(ends)
        hopes = np.zeros(len(pivots), dtype=np.int64)
        for voters, heights, cuts in ((self.votes > 0, high, low), (self.votes < 0, low, high)):
            order = heights[voters].argsort()
            below = np.concatenate([[0], self.votes[voters][order].cumsum()])
            hopes += below[-1] - below[heights[voters][order].searchsorted(cuts[pivots])]
        keep = (hopes > self.won) & ~self.turned[pivots]
        return _Arc(ends, pivots[keep], hopes[keep])

    def _turn(self, pivot: int) -> None:
        """Try every line through one point."""
        if self.turned[pivot]:
            return
        self.turned[pivot] = True
        du, dv = self.u - self.u[pivot], self.v - self.v[pivot]
        right, upright = du > 0, du == 0
        others = np.flatnonzero(~upright)
        # Two slopes that differ do so by more than 1/precision, so their floors keep order and ties.
        slopes = (dv[others] * (4 * self.units[0] ** 2)) // du[others]
        order = np.array(sorted(range(len(others)), key=slopes.tolist().__getitem__), dtype=np.intp)
        others, slopes = others[order], slopes[order]
        # Above a steeply falling line lie the points to the right. Each changes side at its own slope.
        above = right | (upright & (dv > 0))
        changes = np.where(right[others], -self.votes[others], self.votes[others])
        stops = np.append(0, 1 + np.flatnonzero(slopes[1:] != slopes[:-1]))
        sums = np.append(0, changes.cumsum())[stops]
        for stop, upper in ((stops[sums.argmax()], True), (stops[sums.argmin()], False)):
            side = above == upper
            side[others[:stop]] ^= True
            side[pivot] = self.votes[pivot] > 0
            self._offer(side)

    def _settle_straight_runs(self, arc: _Arc) -> Bools:
        """Deal at once with pivots that can only change places with points on one straight line.

        Tilting that line a little cuts it anywhere, either way round, and moves no other point across.
        """
        low, high = self._heights(arc.ends)
        order = low.argsort()
        starts = np.append(True, low[order][1:] > np.maximum.accumulate(high[order])[:-1])
        run_of = np.empty_like(order)
        run_of[order] = starts.cumsum()
        settled = np.zeros(len(order), dtype=bool)
        for run in np.unique(run_of[self._open(arc)]):
            members = np.flatnonzero(run_of == run)
            du, dv = self.u[members] - self.u[members[0]], self.v[members] - self.v[members[0]]
            if (du * dv[-1] != dv * du[-1]).any():
                continue
            along = members[np.argsort(du if du[-1] else dv)]
            for line in (along, along[::-1]):
                side = run_of > run
                side[line[: np.append(0, self.votes[line].cumsum()).argmax()]] = True
                self._offer(side)
            settled[members] = True
        return settled


def _spread_out(coordinates: Exact) -> tuple[Exact, Exact]:
    """Centre the points and shear away their trend, exactly, so that floats can tell them apart."""
    u, v = (coordinates - coordinates[len(coordinates) // 2]).T
    run, rise = u[-1] - u[0], v[-1] - v[0]  # the points come sorted by u
    sheared = v * run - u * rise
    return u, sheared if run and bit_length(sheared) < bit_length(v * run) - 2 else v
