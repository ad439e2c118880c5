from fractions import Fraction

import numpy as np
import pytest
from scipy.sparse import csr_array

from linsep.learn.decision import Decision
from linsep.model.rule import Rule


def exact_classes(X, coef, intercept, digits):
    """What a reader gets, working in decimals with the weights written to so many digits."""
    weights = [[Fraction(f"{w:.{digits}g}") for w in row] for row in np.c_[coef, intercept].tolist()]
    classes = []
    for row in X.tolist():
        scores = [sum(w * Fraction(repr(x)) for w, x in zip(own, [*row, 1], strict=True)) for own in weights]
        classes.append(scores.index(max(scores)) if len(scores) > 1 else int(scores[0] > 0))
    return classes


@pytest.mark.parametrize("outputs", [1, 3])
@pytest.mark.parametrize("seed", range(6))
def test_digits_are_the_fewest_that_keep_every_class(seed, outputs):
    rng = np.random.default_rng(seed)
    scale = 10.0 ** rng.integers(-6, 7, size=3)
    X = (rng.normal(size=(1200 if seed == 0 else 150, 3)) + 30 * seed) * scale
    coef = rng.normal(size=(outputs, 3)) / scale
    intercept = -coef @ X.mean(axis=0)
    rule = Rule(coef, intercept, Decision())
    classes, digits = rule.classes_and_digits(X)
    assert classes.tolist() == exact_classes(X, coef, intercept, 17)
    keeps = [exact_classes(X, coef, intercept, fewer) == classes.tolist() for fewer in range(1, digits + 1)]
    assert keeps == [False] * (digits - 1) + [True]
    assert rule.classes_and_digits(csr_array(X))[1] == digits


def test_a_row_beyond_the_closest_ones_still_counts():
    # Rounding moves only the second weight, which the many closest rows do not use.
    X = np.array([[1.001, 0.0]] * 1500 + [[0.0, 0.8]])
    assert Rule(np.array([[1, 1.4]]), np.array([-1.0]), Decision()).classes_and_digits(X)[1] == 2


def test_whole_weights_need_only_their_own_digits_even_with_ties():
    rule = Rule(np.array([[12.0, -12.0]]), np.zeros(1), Decision())
    assert rule.classes_and_digits(np.array([[1.0, 1.0], [2.0, 1.0]]))[1] == 2


def test_a_rows_class_does_not_depend_on_its_neighbours():
    rng = np.random.default_rng(0)
    X = rng.integers(-3, 4, size=(3000, 24)) / 10
    rule = Rule(rng.integers(-2, 3, size=(1, 24)) * 0.7, np.zeros(1), Decision())
    together = rule.classes(X)
    assert (np.abs(rule.scores(X)) < 1e-14).sum() > 20
    assert together.tolist() == [rule.classes(row[None])[0] for row in X]
    assert np.array_equal(together, rule.classes(csr_array(X)))
