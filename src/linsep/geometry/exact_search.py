"""The search for the nearest point again, in integers (Wolfe's algorithm), for what floats cannot settle."""

from fractions import Fraction

import numpy as np

from linsep.base.arrays import Floats, Ints
from linsep.geometry.budget import Budget
from linsep.geometry.checks import Witness, broken_inequalities, exact_witness
from linsep.geometry.lifting import bit_length, null_vector
from linsep.geometry.nearest import nearest_point
from linsep.geometry.points import Exact
from linsep.geometry.problem import Problem

_THIN = 1e-7  # a direction in which the points spread this little, beside their widest, is magnified


def exact_search(problem: Problem, support: Ints, budget: Budget) -> Witness | Exact:
    """A witness or an integer rule. `support` is where the float search ended."""
    working = np.union1d(problem.sample(max(50, 4 * problem.n_unknowns)), support)
    while True:
        numerators, denominators = problem.points.exact(problem.rows(working), budget)
        # Centred columns of like size give a rule with a wide margin, which may survive rounding to floats.
        centre = np.sort(numerators, axis=0)[len(working) // 2]
        vectors, stretch = _evened(
            np.column_stack([numerators - centre, np.ones(len(working), dtype=object)])
        )
        thin = _thin_directions(vectors, budget)
        magnified, restretch = _evened(np.hstack([vectors, vectors.dot(thin)]))
        A = problem.inequalities(working, magnified)

        start = working.searchsorted(support)
        members, _, w = nearest_point(_in_floats(A), start, np.ones(len(start)), 0.25, budget)
        if w is None and (witness := exact_witness(problem, working[members], budget)):
            return witness
        members, weights = _nearest_mixture(A, members, budget)
        support, nearest = working[members], weights.dot(A[members])
        if not nearest.any():
            return Witness.of(support, weights)

        plain, extra = np.hsplit(nearest.reshape(problem.n_classes - 1, -1) * restretch, [len(stretch)])
        rule = (plain + extra.dot(thin.T) if thin.size else plain) * stretch
        rule[:, -1] -= rule[:, :-1].dot(centre)
        rule[:, :-1] *= denominators
        broken = broken_inequalities(problem, rule, budget)
        if not len(broken):
            return rule
        working = np.union1d(working, broken)


def _evened(vectors: Exact) -> tuple[Exact, Exact]:
    """Each column times a power of 2 that makes it as long as the longest, and those powers."""
    lengths = [bit_length(column) for column in vectors.T]
    stretch = np.array([1 << (max(lengths) - length) for length in lengths], dtype=object)
    return vectors * stretch, stretch


def _in_floats(integers: Exact) -> Floats:
    return (integers / (1 << bit_length(integers))).astype(np.float64)


def _thin_directions(vectors: Exact, budget: Budget) -> Exact:
    """Directions in which the points all but agree, as when one column was worked out from others.

    Their exact coordinates along these, added as further columns, show floats what rounding had hidden.
    """
    budget.spend(cells=vectors.size * min(vectors.shape), integers=10 * vectors.size)
    _, spreads, directions = np.linalg.svd(_in_floats(vectors), full_matrices=False)
    thin = directions[spreads < _THIN * spreads[0]].T
    budget.spend(integers=2 * vectors.size * thin.shape[1])
    return (thin * 2.0**60).astype(np.int64).astype(object)


def _nearest_mixture(A: Exact, members: Ints, budget: Budget) -> tuple[Ints, Exact]:
    """Rows and positive weights whose mixture is 0, or else has at least half the widest margin."""
    members = members if len(members) else np.zeros(1, dtype=np.intp)
    weights = np.ones(len(members), dtype=object)
    words = 1 + bit_length(A) / 100
    budget.spend(integers=len(members) ** 2 * A.shape[1] * words)
    gram = A[members].dot(A[members].T)
    while True:
        # The nearest point of the members' affine hull has weights in proportion to (G + 11ᵀ)⁻¹·1.
        solution = null_vector(np.column_stack([gram + 1, np.full(len(members), -1, dtype=object)]), budget)
        assert solution is not None  # there are more columns than rows
        best = solution[:-1]
        if not solution[-1]:  # the float search's rows were not independent after all
            keep = np.arange(len(members)) != np.flatnonzero(best)[-1]
        elif (best < 0).any():
            first = min(np.flatnonzero(best < 0), key=lambda at: Fraction(weights.item(at), -best.item(at)))
            weights = weights[first] * best - best[first] * weights
            keep = np.arange(len(members)) != first
        else:
            members, weights, gram = members[best > 0], best[best > 0], gram[np.ix_(best > 0, best > 0)]
            budget.spend(integers=A.size * words * (2 + bit_length(weights) / 300))
            heights = A.dot(weights.dot(A[members]))
            lowest = heights.argmin()
            if 2 * heights[lowest] >= heights[members[0]]:
                return members, weights
            members, weights = np.append(members, lowest), np.append(weights, np.zeros(1, dtype=object))
            edge = A[members].dot(A[lowest])
            gram = np.vstack([np.column_stack([gram, edge[:-1]]), edge])
            continue
        members, weights, gram = members[keep], weights[keep], gram[np.ix_(keep, keep)]
