from itertools import pairwise

import numpy as np
import pytest
from scipy import sparse

from linsep.base.store import DiskStore
from linsep.base.threads import limit_threads
from linsep.learn.blocks import Block
from linsep.learn.perceptron.settings import PerceptronSettings
from linsep.learn.stored import Source, StoredBlocks
from linsep.learn.train import train
from linsep.learn.train_stored import train_stored
from tests.streams import classified


def stored(X, y, cuts):
    sources = [Source(Block(X[a:b], y[a:b], None), b - a) for a, b in pairwise([0, *cuts, len(y)])]
    return StoredBlocks(DiskStore(), sources, X.shape[1], sparse.issparse(X))


@pytest.mark.parametrize("cuts", [[1, 2, 5000], range(70, 9000, 70)], ids=["uneven", "many"])
def test_dealing_keeps_each_row_once_and_mixes_sorted_classes(cuts):
    X, y = np.arange(9000.0)[:, None], np.repeat([0, 1, 2], 3000)
    dealt = stored(X, y, cuts).dealt(seed=0)
    blocks = list(dealt.map(lambda block: block))
    assert [len(block.y) for block in blocks] == [source.n_rows for source in dealt.sources]
    assert sorted(np.concatenate([block.X[:, 0] for block in blocks])) == X[:, 0].tolist()
    for block in blocks:
        assert np.array_equal(block.y, block.X[:, 0] // 3000)
        assert np.bincount(block.y, minlength=3).min() > len(block.y) / 6


@pytest.mark.parametrize(
    "options",
    [
        {"keep": "last"},
        {"keep": "average", "multiclass": "ovr", "rule": "sign"},
        {"keep": "best", "rule": "batch"},
        {"keep": "average", "rule": "batch", "penalty": "elasticnet", "alpha": 0.01},
        {"keep": "pocket", "max_iter": 1000},
        {"keep": "last", "min_change": 1e9},
    ],
    ids=str,
)
@pytest.mark.parametrize("storage", [np.asarray, sparse.csr_array])
def test_in_row_order_a_perceptron_takes_the_steps_that_it_does_in_memory(options, storage):
    X, y = classified(4000, 4, 3)
    X, settings = storage(X), PerceptronSettings(**{"shuffle": False, "max_iter": 5} | options)
    whole, parted = train(X, y, 3, settings), train_stored(stored(X, y, [7, 900, 2500]), 3, settings)
    assert (parted.n_iter, parted.stop_reason) == (whole.n_iter, whole.stop_reason)
    np.testing.assert_allclose(parted.coef, whole.coef, rtol=1e-7)
    for name, values in whole.history.items():
        np.testing.assert_allclose(parted.history[name], values, rtol=1e-7)


def test_any_number_of_threads_gives_the_same_perceptron():
    X, y = classified(60_000, 12, 3)
    fits = []
    for threads in (1, 2):
        with limit_threads(threads):
            fits.append(train_stored(stored(X, y, [20_000, 40_000]), 3, PerceptronSettings(multiclass="ovr")))
    assert np.array_equal(fits[0].coef, fits[1].coef)
