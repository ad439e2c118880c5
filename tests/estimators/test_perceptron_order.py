"""The order of a shuffled epoch, read from a trace."""

import numpy as np
import pytest

from linsep import Perceptron
from linsep.learn.perceptron.settings import PerceptronSettings
from linsep.learn.perceptron.trace import trace_perceptron


def orders(rows, epochs, seed=0):
    settings = PerceptronSettings(max_iter=epochs, tol=None, seed=seed, keep="last", standardize=False)
    return trace_perceptron(np.zeros((rows, 1)), np.arange(rows) % 2, 2, settings, rows * epochs).row.reshape(
        epochs, rows
    )


@pytest.mark.parametrize("rows", [2, 17, 1024, 2**15 - 1, 2**15, 40_003])
def test_every_row_comes_once_in_each_epoch(rows):
    assert (np.sort(orders(rows, 3), axis=1) == np.arange(rows)).all()


def test_every_order_of_four_rows_is_about_as_likely():
    counts = np.unique(orders(4, 4800), axis=0, return_counts=True)[1]
    assert len(counts) == 24
    assert 140 < counts.min() <= counts.max() < 260


@pytest.mark.parametrize("period", [2, 16, 40_000])
def test_large_data_is_mixed_whatever_its_pattern(period):
    first, second = orders(40_000, 2)
    side = first % period < period // 2
    assert 0.45 < np.mean(side[1:] == side[:-1]) < 0.55
    assert np.mean(first == second) < 0.001


def test_a_large_file_sorted_by_class_trains_as_well_as_a_mixed_one():
    rng = np.random.default_rng(0)
    y = rng.integers(0, 5, 50_000)
    X, by_class = rng.normal(size=(5, 8))[y] + rng.normal(size=(len(y), 8)), np.argsort(y)
    assert Perceptron().fit(X[by_class], y[by_class]).score(X, y) > Perceptron().fit(X, y).score(X, y) - 0.003
