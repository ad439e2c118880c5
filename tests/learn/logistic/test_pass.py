"""The compiled pass against plain NumPy, at every remainder of its four-wide loops. The data is synthetic."""

import numpy as np
import pytest
from scipy import sparse
from scipy.special import log_softmax

from linsep.learn.blocks import Block
from linsep.learn.logistic.frame import Frame
from linsep.learn.logistic.objective import Target, measure_block


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
def test_loss_and_gradient_at_any_shape(store, dtype):
    rng = np.random.default_rng(0)
    for _ in range(150):
        rows, columns, outputs = (
            rng.choice([1, 2, 3, 7, 133]),
            rng.integers(1, 22),
            rng.choice([1, 3, 4, 5, 9]),
        )
        X = (rng.normal(size=(rows, columns)) * (rng.random((rows, columns)) < 0.8)).astype(dtype)
        y, weights = rng.integers(0, max(outputs, 2), rows), rng.random(rows)
        centre, units = np.append(rng.normal(size=columns), 0), np.append(rng.random(columns), 1)
        w = rng.normal(size=(outputs, columns + 1))

        found = measure_block(
            Block(store(X), y, weights), Frame(centre, units, units), Target(outputs), w, None
        )

        Z = (np.column_stack([X, np.ones(rows)]) - centre) * units
        logs = log_softmax(np.pad(Z @ w.T, [(0, 0), (int(outputs == 1), 0)]), axis=1)
        residuals = (np.exp(logs) - np.eye(logs.shape[1])[y])[:, -outputs:]
        assert found.loss == pytest.approx(-weights @ logs[np.arange(rows), y], rel=1e-11)
        assert found.gradient == pytest.approx(((residuals.T * weights) @ Z).ravel(), abs=1e-11)


def test_a_value_beside_the_block_is_not_read():
    whole = np.full((9, 5), np.nan)
    whole[1:8] = 1.0
    frame = Frame(np.zeros(6), np.ones(6), np.ones(6))
    found = measure_block(Block(whole[1:8], np.ones(7, int), None), frame, Target(1), np.zeros(6), None)
    assert found.gradient.tolist() == [-3.5] * 6
