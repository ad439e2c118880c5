import math

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn import metrics

from linsep.studies.metrics import roc_auc, score_predictions, wilson_interval


@pytest.mark.parametrize("seed", range(3))
def test_scores_equal_scikit_learns(seed):
    y, predicted = np.random.default_rng(seed).integers(20, size=(2, 500), dtype=np.int8)
    scores = score_predictions(y, predicted, 20)
    assert np.array_equal(scores.confusion, metrics.confusion_matrix(y, predicted))
    assert scores.accuracy == metrics.accuracy_score(y, predicted)
    assert scores.balanced_accuracy == pytest.approx(metrics.balanced_accuracy_score(y, predicted))
    assert scores.recall == pytest.approx(metrics.recall_score(y, predicted, average=None))
    assert scores.baseline == np.bincount(y).max() / 500


def test_the_scores_of_blocks_add_up():
    y, predicted = np.array([0, 1, -2, 1, -2, 0]), np.array([0, 0, 1, 1, 0, 0])
    total = score_predictions(y[:3], predicted[:3], 2) + score_predictions(y[3:], predicted[3:], 2)
    assert (total.correct, total.rows, total.unknown) == (3, 6, 2)
    assert total.confusion.tolist() == [[2, 0], [1, 1]]


def test_a_class_with_no_rows_has_no_recall():
    scores = score_predictions(np.array([0, 0, 2]), np.array([0, 1, 2]), 3)
    assert math.isnan(scores.recall[1])
    assert scores.balanced_accuracy == 0.75


@pytest.mark.parametrize(("correct", "rows"), [(0, 7), (28, 30), (30, 30), (8500, 10_000)])
def test_wilson_interval_equals_scipys(correct, rows):
    assert wilson_interval(correct, rows) == pytest.approx(
        binomtest(correct, rows).proportion_ci(0.95, "wilson")
    )


def test_roc_auc_equals_scikit_learns_with_ties():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=300)
    scores = (y + rng.normal(size=300)).round()
    assert roc_auc(y, scores) == pytest.approx(metrics.roc_auc_score(y, scores))
    assert math.isnan(roc_auc(np.zeros(3, int), scores[:3]))
