import numpy as np
import pytest
from scipy import sparse

from linsep.learn import blocks as blocks_module
from linsep.learn.blocks import MemoryBlocks
from linsep.learn.moments import column_moments


@pytest.mark.parametrize("store", [np.asarray, np.asfortranarray, sparse.csr_array])
@pytest.mark.parametrize("block_values", [64, 1 << 30])
def test_moments_hold_at_any_scale_and_offset(store, block_values, monkeypatch):
    monkeypatch.setattr(blocks_module, "MIN_BLOCK_VALUES", block_values)
    rng = np.random.default_rng(0)
    base = rng.integers(0, 3, (500, 5)).astype(float)
    scales, offsets = np.array([1, 5e-170, 1e200, 1, 0]), np.array([0, 0, 0, 1.7e12, 0.1])
    weights = rng.uniform(size=500) * (np.arange(500) > 100)
    X = base * scales + offsets
    X[:100] = 7  # rows of weight 0

    moments = column_moments(MemoryBlocks(store(X), np.zeros(500, int), weights))

    mean = np.average(base, axis=0, weights=weights)
    std = np.sqrt(np.average((base - mean) ** 2, axis=0, weights=weights))
    np.testing.assert_allclose(moments.mean, mean * scales + offsets, rtol=1e-12)
    np.testing.assert_allclose(moments.std, std * scales, rtol=1e-4)
    assert moments.constant.tolist() == [False, False, False, False, True]
    assert moments.mean[-1] == 0.1
    assert (moments.low == X[101:].min(axis=0)).all() and (moments.high == X[101:].max(axis=0)).all()
