"""How well separable classes separate: the widest margin, and Novikoff's bound on mistakes."""

import math
from dataclasses import dataclass

import numpy as np

from linsep.base.arrays import Floats, is_sparse
from linsep.geometry.budget import Budget, OutOfBudget
from linsep.geometry.checks import separates
from linsep.geometry.nearest import Proposal, propose, smallest
from linsep.geometry.points import Points
from linsep.geometry.problem import Frame, Problem
from linsep.geometry.proof import Proof

_SLACK = 1e-9
_WIDEST_WITHIN = 1e-5
_DUST = 1e-7  # a term this far below the least lead on every row is the search's rounding error


@dataclass(frozen=True)
class Margin:
    rule: Floats  # proved to separate
    width: float  # the least lead over the weights' length; for two classes, the nearest row's distance
    is_widest: bool  # False if the budget or float precision ran out: the widest is then at least this
    mistake_bound: float  # on a perceptron's updates, from zero weights on the raw columns, in any order


def measure_margin(problem: Problem, proof: Proof, budget: Budget) -> Margin | None:
    """Widen a proof's rule as far as it goes. None if there is no rule in floats to measure."""
    if proof.rule is None or proof.rule.dtype == object:
        return None
    with np.errstate(all="ignore"):
        rule, width = proof.rule, _width(problem, proof.rule)
        if not 0 < width < math.inf:
            return None
        radius = _radius(problem.points)
        is_widest, bound = False, _mistake_bound(problem, rule, radius)
        try:
            proposal = _widest(problem, width, proof.proposal, budget)
            if proposal.rule is not None:
                wider = _centred(problem, proposal.rule)
                if (reached := _width(problem, wider)) > width and separates(problem, wider, budget):
                    rule, width = wider, reached
                is_widest = bool(width >= (1 - _WIDEST_WITHIN) * _widest_possible(problem, proposal))
            bound = min(bound, _mistake_bound(problem, rule, radius))
            # The perceptron learns its intercept as the weight of a constant 1, so this margin is another.
            columns = problem.points.n_columns
            frame = Frame(np.zeros(columns), np.full(columns, radius), 1 / radius)
            tightest = propose(problem, frame, budget, _SLACK, proposal).rule
            if tightest is not None:
                bound = min(bound, _mistake_bound(problem, tightest, radius))
        except OutOfBudget:
            pass
    return Margin(rule, width, is_widest, bound)


def _widest(problem: Problem, width: float, start: Proposal | None, budget: Budget) -> Proposal:
    points = problem.points
    centre = points.dense(np.zeros(1, np.intp) if start is None else problem.rows(start.support[:1]))[0]
    reach = max(float(np.abs(problem.glimpse() - centre).max()), width)
    # A large constant makes the intercept all but free, and costs as many digits of the margin.
    constant = min(max(1e9 * width / reach, 1.0), 1e4)
    return propose(problem, Frame(centre, np.full(len(centre), reach), constant), budget, _SLACK, start)


def _least_leads(problem: Problem, rule: Floats) -> Floats:
    """The least lead in each class. The nearest rows are scored as typed, which matters for float32."""
    leads, _ = problem.float_leads(rule)
    if problem.points.X.dtype != np.float64:
        rows = smallest(leads, 100 + 2 * problem.n_unknowns)
        leads[rows] = problem.leads(rows, problem.points.dense(rows) @ rule[:, :-1].T + rule[:, -1])[0]
    return np.array([leads[rows].min() for rows in problem.members])


def _centred(problem: Problem, rule: Floats) -> Floats:
    """The same direction, with a least lead of 1, and for two classes half way between them."""
    rule = np.where(np.abs(rule) * np.append(problem.points.largest, np.inf) < _DUST, 0.0, rule)
    leads = _least_leads(problem, rule)
    if problem.n_classes > 2:
        return rule / abs(leads.min())
    below, above = leads
    return np.append(rule[0, :-1], rule[0, -1] + (below - above) / 2)[None] * (2 / abs(below + above))


def _width(problem: Problem, rule: Floats) -> float:
    return float(_least_leads(problem, rule).min() / problem.length(rule[:, :-1]))


def _widest_possible(problem: Problem, proposal: Proposal) -> float:
    """The length of a mixture of inequalities in which the intercepts cancel. No margin is wider.

    For two classes, that is half the distance between a point of each hull.
    """
    values = problem.points.dense(problem.rows(proposal.support))
    A = problem.inequalities(proposal.support, np.column_stack([values - values[0], np.ones(len(values))]))
    A = A.reshape(len(A), problem.n_classes - 1, -1)
    signs, weights = A[..., -1], proposal.weights / proposal.weights.sum()
    excess = np.linalg.lstsq(signs.T @ (signs * weights[:, None]), weights @ signs)[0]
    weights = weights * (1 - signs @ excess)
    if not (weights.min() >= 0 and weights.sum() > _DUST):
        return math.inf
    mixture = problem.mixing.T @ np.tensordot(weights / weights.sum(), A[..., :-1], 1)
    return math.hypot(*mixture.ravel())


def _radius(points: Points) -> float:
    """The length of the longest row, with its constant 1."""
    X = points.values
    return float(
        np.sqrt(1 + (X.multiply(X).sum(axis=1) if is_sparse(X) else np.einsum("ij,ij->i", X, X)).max())
    )


def _mistake_bound(problem: Problem, rule: Floats, radius: float) -> float:
    """(R/γ)². Any separating rule gives a true bound; the widest gives the least."""
    lead = _least_leads(problem, rule).min()
    return float(np.floor((radius * problem.length(rule) / lead) ** 2 * (1 + 1e-9))) if lead > 0 else math.inf
