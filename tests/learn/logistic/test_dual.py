"""The start from the dual, on synthetic rows like TF-IDF's."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

from linsep.learn.logistic.fit import fit_logistic
from linsep.learn.logistic.settings import LogisticSettings


def texts(rows=3000, columns=4000):
    rng = np.random.default_rng(0)
    popularity = 1 / np.arange(1, columns + 1)
    words = rng.choice(columns, 20 * rows, p=popularity / popularity.sum())
    X = sparse.csr_array(
        (np.ones(len(words)), (np.arange(rows).repeat(20), words.astype(np.int32))), (rows, columns)
    )
    X = normalize(sparse.csr_array((X.data, X.indices.astype(np.int32), X.indptr.astype(np.int32)), X.shape))
    return X, (4 * X @ rng.normal(size=columns) + rng.logistic(size=rows) > 1).astype(np.int32)


def fit_and_gap(X, y, weights=None, **settings):
    found = fit_logistic(X, y, 2, LogisticSettings(**settings), weights)
    oracle = LogisticRegression(solver="newton-cg", tol=1e-11, **settings).fit(X, y, weights)

    def objective(coef, intercept):
        losses = np.logaddexp(0, (1 - 2 * y) * (X @ coef[0] + intercept[0]))
        return (
            settings["C"] * losses @ np.broadcast_to(1 if weights is None else weights, len(y))
            + coef[0] @ coef[0] / 2
        )

    assert found.stop_reason == "converged"
    return found, objective(found.coef, found.intercept) / objective(oracle.coef_, oracle.intercept_) - 1


@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize("weighted", [False, True])
def test_the_dual_leaves_few_steps_to_the_optimum(fit_intercept, weighted):
    X, y = texts()
    weights = np.arange(len(y)) % 3.0 if weighted else None
    found, gap = fit_and_gap(X, y, weights, C=2.0, fit_intercept=fit_intercept)
    assert found.n_iter <= 5
    assert gap < 1e-7


def test_a_few_long_or_heavy_rows_do_not_cost_the_optimum():
    X, y = texts()
    weights = np.where(np.arange(len(y)) == 7, 1000.0, 1.0)
    X.data[: X.indptr[3]] *= 25
    assert fit_and_gap(X, y, weights, C=2.0)[1] < 1e-7
