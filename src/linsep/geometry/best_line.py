"""The line that misclassifies the fewest rows on two columns, exactly."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from linsep.base.arrays import Bools, Ints
from linsep.base.errors import LinsepError, check_limit
from linsep.geometry.budget import Budget
from linsep.geometry.half_plane import best_half_plane
from linsep.geometry.inputs import two_class_problem
from linsep.geometry.margin import measure_margin
from linsep.geometry.points import typed_integers
from linsep.geometry.problem import Problem
from linsep.geometry.proof import prove

MAX_POINTS = 50_000  # distinct ones


@dataclass(frozen=True)
class BestLine:
    """X·coef + intercept > 0 predicts the second of `classes`, and is wrong on `errors` rows.

    Where no line beats always naming one class, coef is 0.
    """

    errors: int
    coef: NDArray[Any]
    intercept: Any
    classes: NDArray[Any]


def distinct_points(across: NDArray[Any], up: NDArray[Any]) -> tuple[Ints, Ints]:
    """A row for each distinct point, sorted by its coordinates, and each row's place among those."""
    (_, first), (levels, second) = _ranked(across), _ranked(up)
    keys, places = _ranked(first * len(levels) + second)
    rows = np.empty(len(keys), np.intp)
    rows[places] = np.arange(len(places))
    return rows, places


def _ranked(values: NDArray[Any]) -> tuple[NDArray[Any], Ints]:
    """As `np.unique` with its inverse. Small whole numbers are ticked off, far quicker than a sort."""
    low, high = values.min(), values.max()
    if values.dtype.kind in "if" and -len(values) < low and high < 4 * len(values):
        whole = values.astype(np.intp)
        if (whole == values).all():
            whole -= int(low)
            present = np.zeros(int(high) - int(low) + 1, bool)
            present[whole] = True
            ranks = whole if present.all() else (present.cumsum() - 1).take(whole)
            return np.flatnonzero(present) + low, ranks
    return np.unique(values, return_inverse=True)


def best_split(X: NDArray[Any], y: Ints | Bools) -> tuple[int, Ints, Bools]:
    """The fewest errors of a line, the rows that decide it, and which of those it calls positive."""
    rows, places = distinct_points(*X.T)
    check_limit("distinct points", len(rows), MAX_POINTS, "round the values, or use a sample of the rows")
    # What calling a point positive saves. Equal rows of opposite classes cancel: one is wrong either way.
    votes = 2 * np.bincount(places, y).astype(np.int64) - np.bincount(places)
    rows, votes = rows[votes != 0], votes[votes != 0]
    side = best_half_plane(typed_integers(X[rows])[0], votes) if len(rows) else np.zeros(0, dtype=bool)
    return int(np.count_nonzero(y) - votes[side].sum()), rows, side


def best_line(X: Any, y: Any) -> BestLine:
    """The line with the fewest errors on two columns and two classes. Floats count as the decimals typed.

    >>> best_line([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]).errors
    1
    """
    problem, classes = two_class_problem(X, y)
    points = problem.points
    if points.n_columns != 2:
        raise LinsepError(f"best_line takes exactly two columns, not {points.n_columns:,}; pick two.")
    errors, rows, side = best_split(points.cells(), problem.y)
    if side.all() or not side.any():
        return BestLine(errors, np.zeros(2), 1.0 if side.any() else -1.0, classes)

    split, budget = Problem(points.take(rows), side.astype(np.intp)), Budget(1e9)
    proof = prove(split, budget)
    widest = measure_margin(split, proof, budget)
    rule = widest.rule if widest else proof.rule
    assert rule is not None  # a line made this split
    return BestLine(errors, rule[0, :-1], rule.item(-1), classes)
