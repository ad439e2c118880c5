"""Cross-validation on data of several blocks. The data is synthetic."""

import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score, log_loss

from linsep.base.threads import limit_threads
from linsep.learn.blocks import Block
from linsep.learn.folds import fold_numbers
from linsep.learn.logistic.cv import search
from linsep.learn.logistic.settings import LogisticCVSettings
from tests.logistic_oracle import gap, l1_violation, overlapping

CS = (1.0, 1e-4, 1e-2)


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr("linsep.learn.blocks.MIN_BLOCK_VALUES", 1 << 14)
    monkeypatch.setattr("linsep.learn.logistic.small._MAX_VALUES", 0)


@pytest.mark.parametrize("classes", [2, 3])
def test_folds_reach_their_own_optima_and_are_scored_on_their_own_rows(classes):
    X, y = overlapping(9000, 8, classes)
    found = search(Block(X, y, None), classes, LogisticCVSettings(Cs=CS, cv=3), [0.0])
    held = fold_numbers(y, 3, 0) == 2
    for C, rule, score in zip(CS, found.rules[2, 0], found.scores[2, 0], strict=True):
        assert gap(X[~held], y[~held], rule[:, :-1], rule[:, -1], C) < 1e-6
        scores = np.pad(X[held] @ rule[:, :-1].T + rule[:, -1], [(0, 0), (int(classes == 2), 0)])
        assert score == pytest.approx(
            -log_loss(y[held], np.exp(scores) / np.exp(scores).sum(axis=1)[:, None])
        )


def test_each_l1_ratio_has_its_own_path_on_any_thread_count():
    X, y = overlapping(9000, 8, 2)
    settings, found = LogisticCVSettings(Cs=CS, cv=3, scoring="balanced_accuracy"), []
    for threads in (1, 2):
        with limit_threads(threads):
            found.append(search(Block(X, y, None), 2, settings, [0.0, 1.0]))
    assert np.array_equal(found[0].rules, found[1].rules)
    held, rule = fold_numbers(y, 3, 0) == 1, found[0].rules[1, 1, 2]
    assert l1_violation(X[~held], y[~held], rule[:, :-1], rule[:, -1], CS[2], 1.0) < 0.01
    predicted = X[held] @ rule[0, :-1] + rule[0, -1] > 0
    assert found[0].scores[1, 1, 2] == pytest.approx(balanced_accuracy_score(y[held], predicted))


def test_a_fold_that_stops_early_knows_nothing_of_its_test_rows():
    X, y = overlapping(9000, 8, 2)
    rows = np.arange(len(y))
    splits = [(rows[rows % 3 != fold], rows[rows % 3 == fold]) for fold in range(3)]
    settings = LogisticCVSettings(Cs=CS, max_iter=1)
    plain, flipped = (
        search(Block(X, labels, None), 2, settings, [0.0], splits).rules[2]
        for labels in (y, np.where(rows % 3 == 2, 1 - y, y))
    )
    assert np.array_equal(plain, flipped)
