import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.special import expit, softmax

from linsep.learn.decision import Decision
from linsep.learn.scores import linear_scores


def test_probabilities_equal_scipys():
    scores = np.random.default_rng(0).normal(0, 5, (50, 4))
    assert_allclose(Decision("joint").probabilities(scores), softmax(scores, axis=1))
    assert_allclose(
        Decision("ovr").probabilities(scores), expit(scores) / expit(scores).sum(1, keepdims=True)
    )
    assert_allclose(Decision("joint").probabilities(scores[:, :1])[:, 1], expit(scores[:, 0]))


@pytest.mark.parametrize("link", ["joint", "ovr"])
def test_extreme_scores(link):
    assert_allclose(Decision(link).probabilities(np.array([[-900.0, -800, -850]])), [[0, 1, 0]], atol=1e-20)
    assert_allclose(Decision(link).log_probabilities(np.array([[50.0]])), [[-50, -np.exp(-50)]])


@pytest.mark.parametrize("storage", [np.asarray, np.asfortranarray, np.float32, sparse.csr_array])
def test_threaded_scores_equal_one_product_and_keep_a_nan(storage):
    rng = np.random.default_rng(0)
    X, coef, intercept = (
        rng.integers(1, 9, (30_001, 40)).astype(float),
        rng.normal(size=(3, 40)),
        np.arange(3.0),
    )
    X[20_000, 7], coef[:, 7] = np.nan, 0
    scores = linear_scores(storage(X), coef, intercept)
    assert_allclose(scores, np.einsum("ij,kj->ik", X, coef) + intercept, atol=1e-10)
    assert np.isnan(scores[20_000]).all()
