from itertools import combinations

import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import roc_auc_score

from linsep.studies.relevance import drawn_rows, pair_aucs, relevances, rows_per_class, telling_pair


def test_aucs_equal_scikit_learns_with_ties_and_gaps():
    rng = np.random.default_rng(0)
    y = rng.integers(0, 4, 300)
    values = np.where(rng.random(300) < 0.1, np.nan, rng.integers(0, 5, 300) - y)
    [aucs] = pair_aucs(values[None], y, 4)
    for first, second in combinations(range(4), 2):
        rows = np.isin(y, [first, second]) & ~np.isnan(values)
        expected = roc_auc_score(y[rows] == second, values[rows])
        assert aucs[first, second] == pytest.approx(max(expected, 1 - expected))


@pytest.mark.parametrize("storage", [np.asarray, sparse.csr_array])
def test_each_columns_relevance_is_its_mean_auc(storage, monkeypatch):
    monkeypatch.setattr("linsep.studies.relevance._COUNTS_AT_ONCE", 1000)
    rng = np.random.default_rng(0)
    y = rng.integers(0, 3, 120)
    X = (rng.integers(-3, 4, (120, 12)) + y[:, None]) * (rng.random((120, 12)) < rng.permutation(12) / 11)
    pairs = [(np.isin(y, pair), pair[1]) for pair in combinations(range(3), 2)]
    aucs = np.array([[roc_auc_score(y[rows] == one, column[rows]) for rows, one in pairs] for column in X.T])
    assert relevances(storage(X.astype(float)), y, 3) == pytest.approx(
        np.maximum(aucs, 1 - aucs).mean(axis=1)
    )


def test_the_telling_pair_is_the_one_that_separates_together():
    rng = np.random.default_rng(0)
    y, shared = np.arange(400) % 2, rng.normal(size=400)
    decoy = rng.normal(size=400) + y
    assert telling_pair([decoy, 1e-9 * shared, np.ones(400), shared + 0.3 * y, decoy], y) == (1, 3)


def test_samples_keep_a_rare_class():
    y = np.repeat([0, 1, 2], [50_000, 50_000, 3])
    assert np.bincount(y[rows_per_class(y, 10)]).tolist() == [10, 10, 3]
    drawn = drawn_rows(y, 500)
    assert len(drawn) <= 503
    assert (y[drawn] == 2).sum() == 3
