"""The checks that turn a proposal into a proof about the typed values.

Each first tries floats with a rigorous bound on every rounding, and works in integers where that bound
leaves any doubt.
"""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from linsep.base.arrays import Floats, Ints
from linsep.geometry.budget import Budget
from linsep.geometry.lifting import null_vector
from linsep.geometry.points import EPSILON, TINY, Exact
from linsep.geometry.problem import Frame, Problem

_EXACT_ROWS = 100  # how many doubtful rows are checked at a time


@dataclass(frozen=True)
class Witness:
    """Inequalities that add up to 0 > 0 when multiplied by positive weights, here rounded to floats."""

    numbers: Ints
    weights: Floats

    @staticmethod
    def of(numbers: Ints, weights: Exact) -> "Witness":
        return Witness(numbers[weights != 0], (weights[weights != 0] / weights.sum()).astype(np.float64))


def _doubtful_rows(problem: Problem, rule: Floats, budget: Budget) -> tuple[Ints, Floats]:
    """The rows, worst first, that a rule which rounds to `rule` is not certain to get right; their leads."""
    points = problem.points
    budget.spend(calls=40, cells=(points.X.size + 20 * points.n_rows) * problem.n_classes)
    leads, _ = problem.float_leads(rule)
    relative, absolute = points.error
    sizes = np.abs(rule).max(axis=0) + TINY
    # A lead is the difference of two sums of n_columns + 1 products, each of two rounded numbers.
    slip = 2 * (relative + (points.n_columns + 4) * EPSILON)
    floor = slip * sizes[-1] + 4 * (absolute @ sizes[:-1] + len(sizes) * TINY)
    rows = np.flatnonzero(~(np.isfinite(leads) & (leads > slip * (points.largest @ sizes[:-1]) + floor)))
    if len(rows):
        bounds = slip * (abs(points.values[rows]) @ sizes[:-1]) + floor
        rows = rows[~(np.isfinite(leads[rows]) & (leads[rows] > bounds))]
        rows = rows[leads[rows].argsort(kind="stable")]
    return rows, leads[rows]


def _broken_among(problem: Problem, rule: Exact, rows: Ints, budget: Budget) -> Ints:
    """Some inequalities of these rows that an integer rule breaks; none only if it breaks none."""
    for start in range(0, len(rows), _EXACT_ROWS):
        some = rows[start : start + _EXACT_ROWS]
        numerators, denominators = problem.points.exact(some, budget)
        budget.spend(integers=len(some) * rule.size * (2 + int(np.abs(rule).max()).bit_length() / 300))
        common = math.lcm(*denominators)
        scores = numerators.dot((rule[:, :-1] * (common // denominators)).T) + rule[:, -1] * common
        leads, numbers = problem.leads(some, scores)
        if (leads <= 0).any():
            return numbers[leads <= 0]
    return rows[:0]


def broken_inequalities(problem: Problem, rule: Exact, budget: Budget) -> Ints:
    """Some inequalities that an integer rule breaks; none only if it separates the classes."""
    rounded = (rule / max(np.abs(rule).max(), 1)).astype(np.float64)
    return _broken_among(problem, rule, _doubtful_rows(problem, rounded, budget)[0], budget)


def separates(problem: Problem, rule: Floats, budget: Budget, *, in_floats: bool = True) -> bool:
    """Whether a rule is right on every row, be its weights read as decimals or as binary fractions.

    With `in_floats`, it must also be right when it is worked out in floats.
    """
    if not np.isfinite(rule).all():
        return False
    rows, leads = _doubtful_rows(problem, rule, budget)
    if not len(rows):
        return True
    if in_floats and not (leads > 0).all():
        return False
    for reading in (repr, float):
        weights = [Fraction(reading(weight)) for weight in rule.ravel().tolist()]
        common = math.lcm(*(weight.denominator for weight in weights))
        integers = np.array([int(weight * common) for weight in weights], dtype=object).reshape(rule.shape)
        if len(_broken_among(problem, integers, rows, budget)):
            return False
    return True


def exact_witness(problem: Problem, numbers: Ints, budget: Budget) -> Witness | None:
    """Prove that these inequalities contradict each other, if they do."""
    if not len(numbers):
        return None
    numerators, _ = problem.points.exact(problem.rows(numbers), budget)
    vectors = np.column_stack([numerators - numerators[0], np.ones(len(numbers), dtype=object)])
    equations = problem.inequalities(numbers, vectors).T
    weights = null_vector(equations[(equations != 0).any(axis=1)], budget)
    return None if weights is None or (weights < 0).any() else Witness.of(numbers, weights)


def enclosed_witness(problem: Problem, frame: Frame, numbers: Ints, budget: Budget) -> Witness | None:
    """Prove that the square system Aᵀλ = 0, Σλ = 1 has a positive solution, without finding it exactly.

    For any R with ‖I - R·M‖ ≤ 1/2, M is regular and ‖M⁻¹e - λ‖ ≤ 2·‖R·(e - M·λ)‖, in the maximum norm.
    """
    size, rows = len(numbers), problem.rows(numbers)
    varies = np.ones(problem.points.n_columns, dtype=bool)
    if size and problem.points.products is None:  # a constant column only repeats the intercept's equations
        cells = problem.points.cells(rows)
        varies = (cells != cells[0]).any(axis=0)
    if size != (problem.n_classes - 1) * (varies.sum() + 1) + 1:
        return None
    budget.spend(calls=60, cells=size**3 / 2)
    values, scale = problem.points.dense(rows)[:, varies], frame.scale[varies]
    vectors = Frame(frame.centre[varies], scale).vectors(values)
    errors = (3 * EPSILON * np.abs(values) + problem.points.error[1][varies]) / scale + TINY
    M = np.vstack([problem.inequalities(numbers, vectors).T, np.ones(size)])
    # How far the true matrix can be from M, plus what a product with M can lose to rounding.
    radius = (size + 4) * EPSILON * np.abs(M)
    radius[:-1] += np.abs(problem.inequalities(numbers, np.column_stack([errors, np.zeros(size)]))).T
    try:
        R = np.linalg.inv(M)
    except np.linalg.LinAlgError:
        return None
    identity, weights = np.eye(size), R[:, -1]
    contraction = np.abs(identity - R @ M).sum(axis=1) + np.abs(R) @ radius.sum(axis=1)
    error = np.abs(R) @ (np.abs(identity[-1] - M @ weights) + radius @ np.abs(weights))
    # A further factor of 2 in each test covers the rounding of these bounds themselves.
    if contraction.max() < 0.25 and weights.min() > 4 * error.max() + TINY:
        return Witness(numbers, weights)
    return None
