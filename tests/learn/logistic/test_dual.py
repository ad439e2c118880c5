"""The start from the dual, on synthetic rows like TF-IDF's."""

import numpy as np
import pytest
from scipy import sparse, special
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

from linsep.base.errors import LinsepError
from linsep.learn.logistic.fit import fit_logistic
from linsep.learn.logistic.settings import LogisticSettings

ROWS, COLUMNS, C = 3000, 4000, 2.0


@pytest.fixture(autouse=True)
def as_if_large(monkeypatch):
    monkeypatch.setattr("linsep.learn.logistic.paths.suits_conjugate", lambda *_: False)


def texts(classes):
    rng = np.random.default_rng(0)
    popularity = 1 / np.arange(1, COLUMNS + 1)
    words = rng.choice(COLUMNS, 20 * ROWS, p=popularity / popularity.sum())
    X = normalize(
        sparse.csr_matrix((np.ones(len(words)), (np.arange(ROWS).repeat(20), words)), (ROWS, COLUMNS))
    )
    scores = 3 * X @ rng.normal(size=(COLUMNS, classes)) + rng.gumbel(size=(ROWS, classes))
    return X, scores.argmax(axis=1).astype(np.int32)


def steps_and_gap(X, y, weights, fit_intercept=True):
    found = fit_logistic(X, y, int(y.max()) + 1, LogisticSettings(C=C, fit_intercept=fit_intercept), weights)
    oracle = LogisticRegression(C=C, solver="newton-cg", tol=1e-10, fit_intercept=fit_intercept).fit(
        X, y, weights
    )

    def objective(coef, intercept):
        scores = np.pad(X @ coef.T + intercept, [(0, 0), (int(len(coef) == 1), 0)])
        losses = -special.log_softmax(scores, axis=1)[np.arange(ROWS), y]
        return C * (losses.sum() if weights is None else losses @ weights) + (coef**2).sum() / 2

    assert found.stop_reason == "converged"
    return found.n_iter, objective(found.coef, found.intercept) / objective(
        oracle.coef_, oracle.intercept_
    ) - 1


@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize("weights", [None, np.arange(ROWS) % 3.0], ids=["unweighted", "weighted"])
def test_the_dual_leaves_few_steps_to_the_optimum(classes, fit_intercept, weights):
    steps, gap = steps_and_gap(*texts(classes), weights, fit_intercept)
    assert steps <= 7
    assert gap < 1e-7


@pytest.mark.parametrize("classes", [2, 5])
def test_a_few_long_or_heavy_rows_do_not_cost_the_optimum(classes):
    X, y = texts(classes)
    X.data[: X.indptr[3]] *= 25
    assert steps_and_gap(X, y, np.where(np.arange(ROWS) == 7, 1000.0, 1.0))[1] < 1e-7


def test_an_infinity_is_named_even_in_a_row_that_the_dual_skips():
    X, y = texts(2)
    X.data[0] = np.inf
    with pytest.raises(LinsepError, match="infinity at row 0"):
        fit_logistic(X, y, 2, LogisticSettings(C=C), np.arange(ROWS) % 3.0)
