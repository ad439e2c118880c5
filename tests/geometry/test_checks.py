"""The checks must refuse a wrong proposal, whatever the search hands them."""

import numpy as np
import pytest

from linsep.geometry.budget import Budget, OutOfBudget
from linsep.geometry.checks import enclosed_witness, exact_witness, separates
from linsep.geometry.exact_search import exact_search
from linsep.geometry.lifting import _PRIMES, null_vector
from linsep.geometry.points import Points
from linsep.geometry.problem import Problem, robust_frame
from linsep.geometry.proof import prove
from tests.exact_geometry import has_strict_solution, is_separable, typed


def problem_of(X, y, n_classes=2):
    return Problem(Points(np.asarray(X)), np.asarray(y, dtype=np.intp), n_classes)


def test_a_rule_that_only_rounding_makes_right_is_refused():
    # In floats 0.1 + 0.2 - 0.3 is above 0; as typed it is 0.
    problem = problem_of([[0.0, 0.0], [0.1, 0.2]], [0, 1])
    assert not separates(problem, np.array([[1, 1, -0.3]]), Budget(1))
    assert separates(problem, np.array([[1, 1, -0.29999999999999993]]), Budget(1))


@pytest.mark.parametrize("height", [0.1, 1e-16, 0, -1e-16, -0.1])
def test_a_witness_is_accepted_only_if_the_hulls_meet(height):
    problem = problem_of([[0, 0], [1, 0], [0.3, 1], [0.4, height]], [0, 0, 0, 1])
    numbers = 2 * np.arange(4) + 1 - problem.y
    assert (exact_witness(problem, numbers, Budget(1)) is not None) is (height >= 0)
    enclosed = enclosed_witness(problem, robust_frame(problem.points), numbers, Budget(1))
    assert (enclosed is not None) is (height == 0.1)


@pytest.mark.parametrize("seed", range(12))
def test_the_exact_search_from_any_start(seed):
    rng = np.random.default_rng(seed)
    X, y = rng.integers(-2, 3, (7, 3)) / 10, np.arange(7) % 2
    found = exact_search(problem_of(X, y), (2 * np.arange(7) + 1 - y)[: seed % 6], Budget(5))
    assert isinstance(found, np.ndarray) is is_separable(X, y)


def test_the_joint_model_against_elimination():
    verdicts = set()
    for seed in range(25):
        X, y = np.random.default_rng(seed).integers(-3, 4, (5, 1 + seed % 2)) / 10, np.arange(5) % 3
        rows = [
            [((k == own) - (k == rival)) * x for k in (1, 2) for x in [*point, point[0] ** 0]]
            for point, own in zip(typed(X), y.tolist(), strict=True)
            for rival in {0, 1, 2} - {own}
        ]
        verdict = prove(problem_of(X, y, 3), Budget(5)).separable
        assert verdict is has_strict_solution(rows), seed
        verdicts.add(verdict)
    assert verdicts == {True, False}


@pytest.mark.parametrize("digits", [1, 18, 150])
def test_null_vectors(digits):
    rng = np.random.default_rng(digits)
    M = rng.integers(-9, 10, (6, 7)).astype(object) * 10 ** (digits - 1) + rng.integers(
        -9, 10, (6, 7)
    ).astype(object)
    M = np.vstack([M[0] - M[1], M])
    vector = null_vector(M, Budget(1))
    assert vector.any()
    assert not M.dot(vector).any()
    assert null_vector(M[:, :6], Budget(1)) is None


def test_a_prime_that_hides_the_rank():
    assert null_vector(np.array([[1, 1], [1, 1 + _PRIMES[0]]], dtype=object), Budget(1)) is None


def test_a_part_draws_on_its_budget():
    whole = Budget(1)
    part = whole.part(0.2)
    part.spend(calls=1e5)
    assert whole.left == pytest.approx(0.85)
    with pytest.raises(OutOfBudget):
        part.spend(calls=1e5)
