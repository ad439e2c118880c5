from itertools import combinations

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from linsep.studies.relevance import drawn_rows, pair_aucs, rows_per_class, telling_pair


def test_aucs_equal_scikit_learns_with_ties_and_gaps():
    rng = np.random.default_rng(0)
    y = rng.integers(0, 4, 300)
    values = np.where(rng.random(300) < 0.1, np.nan, rng.integers(0, 5, 300) - y)
    aucs = pair_aucs(values, y, 4)
    for first, second in combinations(range(4), 2):
        rows = np.isin(y, [first, second]) & ~np.isnan(values)
        expected = roc_auc_score(y[rows] == second, values[rows])
        assert aucs[first, second] == pytest.approx(max(expected, 1 - expected))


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
