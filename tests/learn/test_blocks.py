from typing import NamedTuple

import numpy as np
import pytest
from scipy import sparse

from linsep.learn.blocks import MemoryBlocks


class Sums(NamedTuple):
    rows: int
    columns: np.ndarray
    nothing: None


def _sums(block, factor):
    return Sums(len(block.y), factor * (block.weights @ block.X), None)


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
def test_blocks_are_views_that_cover_each_row_once(store):
    X, weights = store(np.random.default_rng(0).integers(1, 9, (140_001, 8))), np.arange(140_001) % 3
    blocks = MemoryBlocks(X, np.zeros(140_001, int), weights)

    total = blocks.total(_sums, 2)

    assert len(blocks.blocks) > 1
    assert (total.rows, total.nothing) == (140_001, None)
    assert np.array_equal(total.columns, 2 * (weights @ X))
    assert all(np.shares_memory(block.X.data, X.data) for block in blocks.blocks)


def test_sparse_blocks_share_the_stored_values_evenly():
    lengths = np.repeat([2, 200], 10_000)
    starts = np.append(0, lengths.cumsum())
    X = sparse.csr_array((np.ones(starts[-1]), np.arange(starts[-1]) % 200, starts))
    sizes = [block.X.nnz for block in MemoryBlocks(X, np.zeros(len(lengths), int)).blocks]
    assert len(sizes) > 1
    assert max(sizes) < 1.2 * min(sizes)
