"""Deciding one question: floats propose, and only a check on the typed values decides."""

from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from linsep.geometry.budget import Budget, OutOfBudget
from linsep.geometry.checks import Witness, enclosed_witness, exact_witness, separates
from linsep.geometry.exact_search import exact_search
from linsep.geometry.nearest import Proposal, propose
from linsep.geometry.points import Exact
from linsep.geometry.problem import Problem, robust_frame
from linsep.geometry.wide import MANY_UNKNOWNS, propose_wide

_ROUNDINGS = 24
_NEGLIGIBLE = 1e-11  # a weight this far below the largest is most likely a 0 with rounding error


@dataclass(frozen=True)
class Proof:
    """A rule or a witness; neither if the budget ran out."""

    rule: NDArray[Any] | None = None  # floats, or Fractions where no rounding to floats was found to work
    witness: Witness | None = None
    proposal: Proposal | None = None  # a start for further searches on the same rows

    @property
    def separable(self) -> bool | None:
        return None if self.rule is None and self.witness is None else self.rule is not None


def prove(problem: Problem, budget: Budget) -> Proof:
    try:
        # An overflow only spoils a proposal, which then fails its check.
        with np.errstate(all="ignore"):
            return _prove(problem, budget)
    except OutOfBudget:
        return Proof()


def _prove(problem: Problem, budget: Budget) -> Proof:
    if witness := _twins(problem, budget):
        return Proof(witness=witness)
    if problem.n_unknowns > MANY_UNKNOWNS:
        with suppress(OutOfBudget):
            rule = propose_wide(problem, budget.part(0.8 * budget.left))
            if rule is not None and separates(problem, rule, budget):
                return Proof(rule)
    frame = robust_frame(problem.points)
    proposal = propose(problem, frame, budget)
    if proposal.rule is not None and separates(problem, proposal.rule, budget):
        return Proof(proposal.rule, proposal=proposal)
    support = proposal.support
    weighty = support[proposal.weights > _NEGLIGIBLE * proposal.weights.max(initial=0)]
    if witness := enclosed_witness(problem, frame, weighty, budget) or exact_witness(
        problem, support, budget
    ):
        return Proof(witness=witness)
    found = exact_search(problem, support, budget)
    return Proof(witness=found) if isinstance(found, Witness) else Proof(_rounded(problem, found, budget))


def _twins(problem: Problem, budget: Budget) -> Witness | None:
    """Two equal rows of different classes: the plainest witness, and a cheap one at any size."""
    points, y = problem.points, problem.y
    budget.spend(calls=80, cells=8 * points.X.size + 100 * points.n_rows)
    mixer = np.sin(np.arange(1.0, points.n_columns + 1) ** 2) / np.where(
        points.largest > 0, points.largest, 1
    )
    keys = points.values @ mixer
    order = keys.argsort()
    clashes = np.flatnonzero((np.diff(keys[order]) == 0) & (np.diff(y[order]) != 0))
    if not len(clashes):
        return None
    group = np.flatnonzero(keys == keys[order[clashes[0]]])
    rows = np.array([group[0], group[y[group] != y[group[0]]][0]])
    first, second = points.exact(rows, budget)[0]
    if (first != second).any():
        return None
    return Witness(rows * problem.n_classes + y[rows[::-1]], np.full(2, 0.5))


def _rounded(problem: Problem, rule: Exact, budget: Budget) -> NDArray[Any]:
    """An integer rule as floats, if one of several multiples of it still separates once rounded."""
    fractions = rule * Fraction(1, np.abs(rule).max())
    try:
        for in_floats in (True, False):
            for step in range(_ROUNDINGS):
                rounded = (fractions * Fraction(_ROUNDINGS + step, _ROUNDINGS)).astype(np.float64)
                if separates(problem, rounded, budget, in_floats=in_floats):
                    return rounded
    except OutOfBudget:
        pass
    return fractions
