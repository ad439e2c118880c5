"""The line that misclassifies the fewest rows on two columns, exactly."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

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


def best_line(X: Any, y: Any) -> BestLine:
    """The line with the fewest errors on two columns and two classes. Floats count as the decimals typed.

    >>> best_line([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]).errors
    1
    """
    problem, classes = two_class_problem(X, y)
    points = problem.points
    if points.n_columns != 2:
        raise LinsepError(f"best_line takes exactly two columns, not {points.n_columns:,}; pick two.")
    X = points.cells()
    across, up = (np.unique(column, return_inverse=True)[1] for column in X.T)
    _, rows, places = np.unique(across * len(X) + up, return_index=True, return_inverse=True)
    check_limit("distinct points", len(rows), MAX_POINTS, "round the values, or use a sample of the rows")
    # What calling a point positive saves. Equal rows of opposite classes cancel: one is wrong either way.
    votes = np.bincount(places, 2 * problem.y - 1).astype(np.int64)
    rows, votes = rows[votes != 0], votes[votes != 0]
    side = best_half_plane(typed_integers(X[rows])[0], votes) if len(rows) else np.zeros(0, dtype=bool)
    errors = int(problem.y.sum() - votes[side].sum())
    if side.all() or not side.any():
        return BestLine(errors, np.zeros(2), 1.0 if side.any() else -1.0, classes)

    split, budget = Problem(points.take(rows), side.astype(np.intp)), Budget(1e9)
    proof = prove(split, budget)
    widest = measure_margin(split, proof, budget)
    rule = widest.rule if widest else proof.rule
    assert rule is not None  # a line made this split
    return BestLine(errors, rule[0, :-1], rule.item(-1), classes)
