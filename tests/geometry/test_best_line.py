from itertools import combinations

import numpy as np
import pytest
from sklearn.datasets import load_iris

from linsep import LinsepError, best_line
from linsep.geometry import half_plane
from linsep.geometry.best_line import MAX_POINTS
from linsep.geometry.points import typed_integers
from tests.exact_geometry import awkward_table, exact_scores, fewest_errors


def errors_made(line, X, y):
    scores = exact_scores(X, line.coef, line.intercept)
    return sum((score > 0) != (label == line.classes[1]) for score, label in zip(scores, y, strict=True))


def test_versicolor_against_virginica():
    X, y = (part[50:] for part in load_iris(return_X_y=True))
    cells = [X[:, features] for features in combinations(range(4), 2)]
    lines = [best_line(cell, y) for cell in cells]
    assert [100 - line.errors for line in lines] == [75, 96, 95, 94, 95, 97]
    for line, cell in zip(lines, cells, strict=True):
        assert ((cell @ line.coef + line.intercept > 0) != (y == 2)).sum() == line.errors


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("first", range(0, 120, 40))
def test_against_every_line_in_fractions(first):
    for seed in range(first, first + 40):
        X, y = awkward_table(seed, 2 + seed % 12, 2)
        line = best_line(X, y)
        assert line.errors == fewest_errors(X, y) == errors_made(line, X, y), seed


SHAPES = {
    "cloud": lambda N: N,
    "grid": lambda N: (4 * N).round(),
    "mostly zero": lambda N: N * [1, 0] + N * [0, 1] * (N[:, 1:] > 1.2),
    "scaled grid": lambda N: (4 * N).round() / 7 + 1000,
    "one line": lambda N: N[:, :1] * [1, 3],
    "heavy tails": lambda N: np.exp(8 * N),
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("shift", [0, 1])
def test_the_bounds_never_rule_out_a_pivots_best_line(shape, shift):
    rng = np.random.default_rng(shift)
    y = rng.integers(0, 2, 330)
    X, places = np.unique(
        SHAPES[shape](rng.normal(size=(330, 2)) + shift * y[:, None]), axis=0, return_inverse=True
    )
    votes = np.bincount(places, 2 * y - 1).astype(int)
    coordinates, votes = typed_integers(X[votes != 0])[0], votes[votes != 0]
    plain = half_plane._Search(coordinates, votes)
    for pivot in range(len(votes)):
        plain._turn(pivot)
    assert votes[half_plane.best_half_plane(coordinates, votes)].sum() == plain.won
    # Starting one vote short of the best makes the bounds rule out as much as they ever can.
    search = half_plane._Search(coordinates, votes)
    search.won = plain.won - 1
    search.finish(search.rough_hopes())
    assert search.won == plain.won


def test_collinear_decimals_cannot_be_split(case):
    X, y = case("collinear_decimals")
    assert best_line(X, y).errors == best_line(X.astype(np.float32), y).errors == 1


def test_equal_rows_leave_only_the_majority():
    line = best_line([[1, 2]] * 5, ["b", "a", "b", "a", "b"])
    assert (line.errors, line.coef.tolist(), line.intercept) == (2, [0, 0], 1)
    assert best_line([[1, 2]] * 2, [0, 1]).errors == 1


def test_limits():
    with pytest.raises(LinsepError, match="exactly two columns, not 3"):
        best_line(np.eye(3), [0, 1, 1])
    many = np.arange(2 * MAX_POINTS + 2).reshape(-1, 2)
    with pytest.raises(LinsepError, match="distinct points is past the limit"):
        best_line(many, many[:, 0] % 4)
    assert best_line(many % 3, many[:, 0] % 3 == 0).errors == 0
