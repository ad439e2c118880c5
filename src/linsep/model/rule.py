"""A linear rule on a numeric design: its scores, its classes, and how few digits it needs."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from linsep.base.arrays import Floats, Ints, Matrix, is_sparse
from linsep.base.threads import row_slices, serial_blas, thread_map
from linsep.learn.decision import Decision
from linsep.learn.scores import linear_scores

MAX_DIGITS = 15  # every decimal of so many digits survives the trip through a float
_BLOCK_VALUES = 2**17  # a block stays in cache between its two products
_CLOSEST_ROWS = 1000


def _significant(values: Floats, digits: int) -> Floats:
    with np.errstate(all="ignore"):
        places = digits - 1 - np.floor(np.log10(np.abs(values)))
        # Whole powers of ten are exact and their reciprocals are not, so one of these two is 1.
        up, down = 10 ** np.maximum(places, 0), 10 ** np.maximum(-places, 0)
        rounded = np.round(values * up / down) / up * down
    return np.where(np.isfinite(rounded), rounded, values)


@dataclass(frozen=True, eq=False)
class Rule:
    """Where rounding could decide a row's class, its score is summed from left to right, the intercept last.

    BLAS picks its order by a row's place in the array. With a fixed order, a row's class depends on that row
    alone, and an exported rule can reproduce it.
    """

    coef: Floats  # (outputs, columns)
    intercept: Floats  # (outputs,)
    decision: Decision

    def scores(self, X: Matrix) -> Floats:
        return np.concatenate([self._measure(X[rows])[0] for rows in self._blocks(X, X.shape[0])])

    def classes(self, X: Matrix) -> Ints:
        return self._classify(X)[0]

    def rounded(self, digits: int | None) -> "Rule":
        """The rule with each weight cut to so many significant digits."""
        if digits is None:
            return self
        return Rule(_significant(self.coef, digits), _significant(self.intercept, digits), self.decision)

    def classes_and_digits(self, X: Matrix) -> tuple[Ints, int | None]:
        """Each row's class, and the fewest digits that keep them all. None means that every digit counts."""
        classes, digits = self.classes_and_safe_digits(X)
        return classes, next(digits, None)

    def classes_and_safe_digits(self, X: Matrix) -> tuple[Ints, Iterator[int]]:
        """Each row's class, and from the fewest up, each count of digits that keeps them all."""
        classes, clearance = self._classify(X)
        closest = np.argpartition(clearance, min(_CLOSEST_ROWS, len(clearance) - 1))[:_CLOSEST_ROWS]

        def is_safe(digits: int) -> bool:
            short = self.rounded(digits)
            if np.array_equal(short.coef, self.coef) and np.array_equal(short.intercept, self.intercept):
                return True
            # Each weight moves by at most half of 10^(1 - digits) of itself, so clearer rows cannot change.
            reach = clearance <= 10.0 ** (1 - digits) + 2 * self._noise
            near = closest[reach[closest]]
            return short._keeps(X, classes, near) and (
                len(near) < len(closest) or short._keeps(X, classes, np.flatnonzero(reach))
            )

        return classes, filter(is_safe, range(1, MAX_DIGITS + 1))

    def _keeps(self, X: Matrix, classes: Ints, rows: Ints) -> bool:
        """Whether these rows get their classes, by more than rounding: a reader works in decimals."""
        for block in self._blocks(X, len(rows)):
            part = rows[block]
            found, clearance = self._classify(X[part])
            if not (np.array_equal(found, classes[part]) and (clearance > self._noise).all()):
                return False
        return True

    @property
    def _noise(self) -> float:
        """The clearance that rounding can undo, in a sum of this length in any order."""
        return 2 * (self.coef.shape[1] + 2) * float(np.finfo(float).eps)

    @cached_property
    def _largest(self) -> tuple[Floats, Floats]:
        """A one-output rule of the largest weight in each column, kept above 0."""
        return np.abs(self.coef).max(axis=0)[None], np.abs(self.intercept).max()[None] + np.finfo(float).tiny

    def _blocks(self, X: Matrix, n_rows: int) -> list[slice]:
        per_row = max(X.size // max(X.shape[0], 1), len(self.coef))
        # Each block reads all the weights, so it should be no smaller than they are.
        return row_slices(n_rows, per_row, max(_BLOCK_VALUES, 4 * self.coef.size)) or [slice(0)]

    def _classify(self, X: Matrix) -> tuple[Ints, Floats]:
        classes, clearance = np.empty(X.shape[0], np.int32), np.empty(X.shape[0])

        def fill(rows: slice) -> None:
            scores, clearance[rows] = self._measure(X[rows])
            classes[rows] = self.decision.classes(scores)

        blocks = self._blocks(X, X.shape[0])
        if len(blocks) > 2:
            with serial_blas:
                list(thread_map(fill, blocks))
        else:
            for rows in blocks:
                fill(rows)
        return classes, clearance

    @np.errstate(all="ignore")
    def _measure(self, X: Matrix) -> tuple[Floats, Floats]:
        """A block's scores, and each row's clearance: the winner's lead over the size of the terms summed."""
        scores = linear_scores(X, self.coef, self.intercept)
        clearance = _lead(scores) / linear_scores(abs(X), *self._largest)[:, 0]
        close = np.flatnonzero(clearance <= self._noise)
        if len(close) and X.shape[1] and not is_sparse(X):  # SciPy already sums a row in order
            rows = X[close]
            sums = [np.add.accumulate(rows * output, axis=1)[:, -1] for output in self.coef]
            scores[close] = np.transpose(sums) + self.intercept
        return scores, clearance


def _lead(scores: Floats) -> Floats:
    """How far each row's best score is ahead of the next, or a single score is from 0."""
    if scores.shape[1] == 1:
        return np.abs(scores[:, 0])
    top = np.partition(scores, -2, axis=1)
    return top[:, -1] - top[:, -2]
