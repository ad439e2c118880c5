import math
from itertools import combinations, product

import numpy as np
import pytest

from linsep import separability
from linsep.geometry.budget import Budget
from linsep.geometry.chance import chance_of_separation, log_cover_count
from linsep.geometry.fewest import fewest_features
from linsep.geometry.points import Points
from linsep.geometry.problem import Problem


def fewest(X, y, seconds):
    owners = np.arange(X.shape[1]).repeat(2).reshape(-1, 2)
    return fewest_features(
        Problem(Points(X), y.astype(np.intp)), owners, np.ones(X.shape[1]), Budget(seconds)
    )


@pytest.mark.parametrize("seed", range(6))
def test_fewest_features_against_every_subset(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(14, 6)).round(1)
    y = X @ rng.normal(size=6) > 0
    subsets = (subset for size in range(1, 7) for subset in combinations(range(6), size))
    smallest = next(subset for subset in subsets if separability(X[:, subset], y, margin=False).separable)
    found = fewest(X, y, 10)
    assert len(found.features) == found.at_least == len(smallest)
    assert separability(X[:, found.features], y).separable


def test_a_search_cut_short_gives_true_bounds():
    X = np.random.default_rng(0).normal(size=(200, 12))
    y = X[:, :5].sum(axis=1) > 0
    found = fewest(X, y, 0.01)
    assert found.at_least < 5 <= len(found.features)
    assert separability(X[:, found.features], y).separable


def test_covers_count_against_every_labelling():
    X = np.random.default_rng(0).normal(size=(6, 2))
    mixed = [labels for labels in product([0, 1], repeat=6) if 0 < sum(labels) < 6]
    count = 2 + sum(separability(X, labels, margin=False).separable for labels in mixed)
    assert math.exp(log_cover_count(6, 2)) == pytest.approx(count)


def chance(X, y):
    return chance_of_separation(Problem(Points(X), y.astype(np.intp)), Budget(5), seed=0)


def test_chance_follows_rows_dimension_and_class_sizes():
    X = np.random.default_rng(0).normal(size=(80, 8))
    assert chance(X[:9], np.arange(9) % 2).probability == 1
    assert not chance(X, X[:, 0] > 0).likely
    assert not chance(np.tile(X[:30, :1], 40), X[:30, 0] > 0).likely
    # In 8 dimensions nearly every point is a corner of the hull, though Cover's count is tiny.
    lone = chance(X, X[:, 0] == X[:, 0].max())
    assert lone.method == "shuffles"
    assert lone.probability > 0.5
