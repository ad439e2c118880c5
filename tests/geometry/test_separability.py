from decimal import Decimal
from fractions import Fraction
from itertools import combinations

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.datasets import load_iris
from sklearn.svm import SVC

from linsep import LinsepError, best_line, separability
from tests.exact_geometry import awkward_table, exact_scores, fewest_errors, is_separable


def assert_rule_separates(result, X, y):
    positive = (np.asarray(y) == result.classes[1]).tolist()
    floats = result.coef.dtype != object
    for reading in (str, float) if floats else (str,):
        scores = exact_scores(X, result.coef, result.intercept, reading)
        assert [score > 0 for score in scores] == positive
        assert all(scores)


def assert_hulls_meet(result, X, y):
    rows, weights = result.witness_rows, result.witness_weights
    signs = np.where(y[rows] == result.classes[1], 1, -1)
    assert len(rows) <= X.shape[1] + 2
    assert (weights > 0).all()
    assert weights[signs > 0].sum() == pytest.approx(1) == weights[signs < 0].sum()
    assert (signs * weights) @ X[rows] == pytest.approx(0, abs=1e-8)


def planted(rows, columns, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, columns))
    scores = X @ rng.normal(size=columns)
    y = scores > 0
    spoiled = y.copy()
    spoiled[np.abs(scores).argsort()[rows // 2]] ^= True
    return X, y, spoiled


def test_xor_needs_all_four_rows(case):
    result = separability(*case("xor"))
    assert result.separable is False
    assert result.witness_rows.tolist() == [0, 1, 2, 3]
    assert result.coef is None


def test_a_hairline_gap_separates_in_floats_too(case):
    X, y = case("hairline_gap")
    result = separability(X, y)
    assert_rule_separates(result, X, y)
    assert ((X @ result.coef + result.intercept > 0) == y).all()
    assert result.margin == pytest.approx(5e-11, rel=1e-4)


@pytest.mark.parametrize(
    "form",
    [
        np.asarray,
        lambda X: X.astype(np.float32),
        sparse.csr_array,
        lambda X: X.tolist(),
        lambda X: pd.DataFrame({"a": X[:, 0].astype(np.float32), "b": X[:, 1]}),
        lambda X: pl.DataFrame({"a": X[:, 0].astype(np.float32), "b": X[:, 1]}),
        lambda X: pd.DataFrame(X, dtype="Float32"),
        lambda X: X.astype(object),
        lambda X: X.astype(str),
    ],
)
def test_values_count_as_the_decimals_typed(case, form):
    X, y = case("collinear_decimals")
    assert separability(form(X), y).witness_rows.tolist() == [0, 1, 2]


def test_touching_classes_do_not_separate(case):
    X, y = case("quasi_separated")
    result = separability(X, y)
    assert len(result.witness_rows) == 2
    assert_hulls_meet(result, X, y)


@pytest.mark.parametrize(
    ("base", "form"),
    [
        (2**60, lambda rows: pd.DataFrame(rows, columns=["u", "v"])),
        (2**60, lambda rows: pl.DataFrame(rows, orient="row")),
        (2**60, list),
        (-(10**30), list),
        (Decimal("1e20"), list),
        (Fraction(10**20, 3), list),
    ],
)
def test_numbers_that_floats_would_round_are_kept_beside_a_float_column(base, form):
    for seed in range(10):
        steps = np.random.default_rng(seed).integers(0, 4, (6, 2)).tolist()
        rows, y = [[base + u, v / 10] for u, v in steps], np.arange(6) < 1 + seed % 3
        result, exact = separability(form(rows), y), np.array(rows, dtype=object)
        assert result.separable is is_separable(exact, y)
        assert best_line(form(rows), y).errors == fewest_errors(exact, y)
        if result.separable:
            assert_rule_separates(result, exact, y)
        else:
            assert not is_separable(exact[result.witness_rows], y[result.witness_rows])


def test_integers_are_not_rounded_to_floats():
    X = np.array([[2**60], [2**60 + 1]])
    assert_rule_separates(separability(X, [0, 1]), X, [0, 1])


def test_neighbouring_floats_get_a_rule_that_holds_exactly():
    X = np.array([[1.0], [np.nextafter(1.0, 2)]])
    assert_rule_separates(separability(X, ["a", "b"]), X, ["a", "b"])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("first", range(0, 240, 60))
def test_against_elimination_in_fractions(first):
    verdicts = set()
    for seed in range(first, first + 60):
        X, y = awkward_table(seed, 3 + seed % 6, 1 + seed % 4 % 3)
        result = separability(X, y)
        assert result.separable is is_separable(X, y), seed
        verdicts.add(result.separable)
        if result.separable:
            assert_rule_separates(result, X, y)
        else:
            assert len(result.witness_rows) <= X.shape[1] + 2
            assert not is_separable(X[result.witness_rows], y[result.witness_rows])
    assert verdicts == {True, False}


def test_the_setosa_cells_of_iris_and_no_others():
    X, y = load_iris(return_X_y=True)
    for left_out in range(3):
        for features in combinations(range(4), 2):
            rows = y != left_out
            assert separability(X[rows][:, features], y[rows]).separable is (left_out != 0)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, lambda X: X.astype(np.float32)])
def test_one_wrong_label_among_many_rows(form):
    X, y, spoiled = planted(4000, 8)
    X = X.round(4)
    result = separability(form(X), y)
    assert ((X @ result.coef + result.intercept > 0) == y).all()
    assert result.margin_is_widest
    assert_hulls_meet(separability(form(X), spoiled), X, spoiled)


def test_a_hairline_far_from_the_first_working_set():
    X = np.column_stack([np.arange(3000) / 10, 300 - np.arange(3000) / 10]).round(1)
    y = np.arange(3000) == 1501
    assert separability(X, y).separable is False
    X[1501, 1] += 3e-14
    assert_rule_separates(separability(X, y), X, y)


@pytest.mark.parametrize(
    "extra",
    [
        lambda X: np.ones((len(X), 1)),
        lambda X: X[:, :2],
        lambda X: X[:, :2] * 2.54,
        lambda X: np.eye(3)[np.arange(len(X)) % 3],
    ],
    ids=["constant", "copied", "converted", "one-hot"],
)
def test_dependent_columns_still_get_a_proof(extra):
    X, _, _ = planted(400, 25)
    X, y = np.hstack([X, extra(X)]), np.arange(400) % 2
    assert_hulls_meet(separability(X, y, budget_seconds=1), X, y)


def test_a_sparse_table_too_wide_for_a_basis():
    X, y = sparse.random_array((1500, 30_000), density=1e-3, rng=0).tocsr(), np.arange(1500) % 2
    result = separability(X, y, budget_seconds=1)
    assert ((X @ result.coef + result.intercept > 0) == y).all()
    assert result.margin_is_widest is False


def test_short_rows_and_rare_columns_take_the_wide_search_few_steps():
    rng = np.random.default_rng(0)
    lengths, popularity = rng.geometric(0.03, 3000), 1 / np.arange(1, 5001)
    rows = np.arange(3000).repeat(lengths)
    words = rng.choice(5000, len(rows), p=popularity / popularity.sum())
    X = sparse.csr_array((lengths[rows] ** -0.5, (rows, words)))
    y = X @ rng.normal(size=X.shape[1]) > 0
    result = separability(X, y, budget_seconds=0.1, margin=False)
    assert result.separable and ((X @ result.coef + result.intercept > 0) == y).all()


@pytest.mark.parametrize("distance", [1.0, 1e-7])
def test_the_margin_among_many_columns_is_half_the_distance_of_two_close_rows(distance):
    X, y = np.random.default_rng(0).normal(size=(20, 400)), np.arange(20) % 2
    X[:, 0] = y * distance
    X[1, 1:] = X[0, 1:]
    assert separability(X, y).margin == pytest.approx(distance / 2, rel=1e-4)


def test_more_columns_than_rows():
    X, _, y = planted(20, 400)
    result = separability(X, y)
    assert result.margin_is_widest
    assert np.where(y, 1, -1) * (X @ result.coef + result.intercept) == pytest.approx(1, abs=1e-6)


@pytest.mark.parametrize("seed", range(4))
def test_the_margin_is_a_hard_svms(seed):
    X, y, _ = planted(30, 3, seed)
    svm = SVC(kernel="linear", C=1e9, tol=1e-8).fit(X, y)
    for scale, offset in ((1, 0), (1e-9, 0), (1e3, 1e7)):
        result = separability(X * scale + offset, y)
        assert result.margin_is_widest
        assert result.margin == pytest.approx(scale / np.linalg.norm(svm.coef_), rel=1e-3)


def test_a_column_of_no_use_gets_no_weight():
    X, y, _ = planted(50, 3)
    assert separability(np.c_[np.zeros(50), X, np.full(50, 7.3)], y).coef[[0, 4]].tolist() == [0, 0]


def test_novikoffs_bound(case):
    # The shortest w with every lead at least 1 is (2, 2, -3), and the longest row is (1, 1, 1).
    assert separability(*case("and")).mistake_bound == 17 * 3
    X, y = case("eight_points")
    rows, weights, mistakes = np.where(y, 1, -1)[:, None] * np.c_[X, np.ones(8)], np.zeros(2), 0
    while (rows @ weights <= 0).any():
        weights, mistakes = weights + rows[(rows @ weights).argmin()], mistakes + 1
    assert 0 < mistakes <= separability(X, y).mistake_bound


def test_a_spent_budget_is_undecided_and_never_a_guess():
    X, y, spoiled = planted(500, 6)
    for labels, truth in ((y, True), (spoiled, False)):
        verdicts = {separability(X, labels, budget_seconds=s).separable for s in (0, 1e-4, 5e-4, 1e-3, 1)}
        assert verdicts == {None, truth}


def test_fractions_where_floats_cannot_express_the_rule():
    X = np.array([[1e-320, 1e300], [2e-320, 1e300], [1e-320, 2e300], [0, 0]])
    result = separability(X, [0, 1, 1, 0])
    assert_rule_separates(result, X, [0, 1, 1, 0])
    assert isinstance(result.intercept, Fraction)


def test_a_verdict_is_not_a_truth_value(case):
    with pytest.raises(TypeError, match="undecided"):
        bool(separability(*case("xor")))


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([[0], [np.nan]], [0, 1], "NaN at row 1, column 0"),
        ([[0], [1]], [1, 1], "two classes, not 1"),
        ([[0], [1], [2]], [0, 1, 2], "two classes, not 3"),
        ([[0], [1]], [0, np.nan], "no label in row 1"),
        ([[0], [1]], ["a", None], "missing labels"),
        ([[0], [1]], [0, 1, 1], "one label per row"),
        ([0, 1], [0, 1], "reshape"),
        ([["a"], ["b"]], [0, 1], "real numbers"),
        (np.array([[0], [1]], "datetime64[ns]"), [0, 1], "column 0 is datetime64"),
        (np.ma.masked_equal([[0], [1]], 1), [0, 1], "masked"),
        ([[Fraction(1)], [None]], [0, 1], "NaN at row 1"),
        (np.zeros((0, 2)), [], "two classes, not 0"),
    ],
)
def test_bad_input(X, y, message):
    with pytest.raises(LinsepError, match=message):
        separability(X, y)


def test_sonar_separates_by_a_hair(real_file):
    cells = np.loadtxt(real_file("public/sonar.csv"), delimiter=",", dtype=str)
    X, y = cells[:, :-1].astype(float), cells[:, -1]
    assert_rule_separates(separability(X, y), X, y)
