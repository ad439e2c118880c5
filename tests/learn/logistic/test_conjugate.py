"""The compiled solver for middling data, against the plain oracle. The data is synthetic."""

import numpy as np
import pytest
from scipy import sparse

from linsep.base.errors import LinsepError
from linsep.learn.blocks import Block
from linsep.learn.logistic.conjugate import conjugate_path
from linsep.learn.logistic.fit import fit_logistic
from linsep.learn.logistic.objective import Target
from linsep.learn.logistic.settings import LogisticSettings
from tests.logistic_oracle import gap


def counts(seed, rows=400, columns=250):
    random = np.random.default_rng(seed)
    X = random.poisson(1 / (np.arange(columns) + 3), (rows, columns)).astype(float)
    scores = X @ random.normal(size=columns) + random.logistic(size=rows)
    return X, (scores > np.quantile(scores, random.choice([0.5, 0.97]))).astype(np.int32)


@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize("weights", [None, np.arange(400.0) % 3])
@pytest.mark.parametrize("store", [sparse.csr_array, np.asarray, np.float32])
def test_it_reaches_each_optimum_of_a_path_by_itself(store, fit_intercept, weights):
    (X, y), Cs = counts(0), [1e-3, 1.0, 10.0]
    settings = LogisticSettings(fit_intercept=fit_intercept)
    outcomes, _ = conjugate_path(Block(store(X), y, weights), Target(1), settings, Cs, None)
    for C, (rule, *_) in zip(Cs, outcomes, strict=True):
        assert gap(X, y, rule[:, :-1], rule[:, -1], C, weights, fit_intercept) < 1e-9
        assert fit_intercept or rule[0, -1] == 0


@pytest.mark.parametrize("seed", range(12))
def test_what_it_cannot_finish_is_finished_for_it(seed):
    (X, y), random = counts(seed), np.random.default_rng(seed)
    C = 10 ** random.uniform(-3, 4)
    X *= 10 ** random.uniform(-1, 1, X.shape[1]) ** random.choice([0, 1, 3])
    X[:, 0] += random.choice([0, 0, 30, 1.7e9])
    X[:, 1] = X[:, 1] if seed % 3 else 2.0
    start = random.normal(size=(1, X.shape[1] + 1)) * 10.0 ** random.integers(-2, 4) if seed % 2 else None
    fit = fit_logistic(X if seed % 5 < 2 else sparse.csr_array(X), y, 2, LogisticSettings(C=C), start=start)
    assert fit.stop_reason == "converged"
    assert gap(X, y, fit.coef, fit.intercept, C) < 1e-7


def test_a_gap_in_a_row_of_no_weight_is_named():
    X, y = counts(0)
    X[3, 9] = np.nan
    with pytest.raises(LinsepError, match="NaN at row 3, column 9"):
        fit_logistic(sparse.csr_array(X), y, 2, LogisticSettings(), np.arange(400.0) % 3)
