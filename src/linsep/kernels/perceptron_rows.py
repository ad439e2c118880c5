"""The perceptron's operations on a row, for dense and CSR storage."""

from typing import Any

import numpy as np
from numba import njit

from linsep.kernels.perceptron_state import AT_HAND, BIAS, CENTRE, DEBT, INVERSE, MEAN, OWED
from linsep.kernels.rows import Csr, by_storage, prefetch, row_dot


def _dense_problem(X: Any, first: int, net: Any) -> Any:
    return X[first:], (net[0], net[1], net[2], net[3], net[-1])


def _sparse_problem(X: Any, first: int, net: Any) -> Any:
    # Stored by column, so that one stored value meets every output's weight in the same cache line.
    return Csr(X.data, X.indices, X.indptr[first:]), (net[0].T, net[1].T, net[2].T, net[3].T, net[-1].T)


def _dense_score(X: Any, row: int, W: Any, k: int, scaled: bool, scaling: Any) -> float:
    return row_dot(X, row, W[k]) + W[k, X.shape[1] + BIAS]


def _sparse_score(X: Any, row: int, W: Any, k: int, scaled: bool, scaling: Any) -> float:
    columns = scaling.shape[1]
    score = row_dot(X, row, W[k]) + W[k, columns + BIAS]
    return score - W[k, columns + DEBT] * row_dot(X, row, scaling[OWED]) if scaled else score


def _dense_scores(
    X: Any, position: int, count: int, W: Any, scaled: bool, scaling: Any, scratch: Any
) -> None:
    """Four rows are scored for one reading of the weights. An update voids its own output's scores only."""
    order, scores, scored_until = scratch
    columns, lane = X.shape[1], position & 3
    if lane == 0 and position + 4 <= count:
        x0, x1, x2, x3 = (
            X[order[position]],
            X[order[position + 1]],
            X[order[position + 2]],
            X[order[position + 3]],
        )
        for k in range(len(W)):
            s0 = s1 = s2 = s3 = 0.0
            for j in range(columns):
                w = W[k, j]
                s0 += x0[j] * w
                s1 += x1[j] * w
                s2 += x2[j] * w
                s3 += x3[j] * w
            scores[0, k], scores[1, k], scores[2, k], scores[3, k] = s0, s1, s2, s3
            scored_until[k] = position + 4
    for k in range(len(W)):
        product = scores[lane, k] if position < scored_until[k] else row_dot(X, order[position], W[k])
        scores[AT_HAND, k] = product + W[k, columns + BIAS]


def _sparse_scores(
    X: Any, position: int, count: int, W: Any, scaled: bool, scaling: Any, scratch: Any
) -> None:
    row, scores, columns = scratch.order[position], scratch.scores[AT_HAND], scaling.shape[1]
    owed = row_dot(X, row, scaling[OWED]) if scaled else 0.0
    for k in range(len(W)):
        scores[k] = W[k, columns + BIAS] - W[k, columns + DEBT] * owed
    for at in range(X.indptr[row], X.indptr[row + 1]):
        value, weights = X.data[np.uintp(at)], W.T[X.indices[np.uintp(at)]]
        for k in range(len(W)):
            scores[k] += value * weights[k]


@njit(fastmath=False, no_cpython_wrapper=True, no_cfunc_wrapper=True)
def _rescaled_step(value: float, centre: float, inverse: float) -> float:
    """In this order only: `inverse` squared may overflow."""
    return (value - centre) * inverse * inverse


def _dense_add_scaled(X: Any, row: int, amount: float, w: Any, scaling: Any) -> float:
    shift = 0.0
    for j in range(X.shape[1]):
        step = _rescaled_step(X[row, j], scaling[MEAN, j], scaling[INVERSE, j])
        w[j] += amount * step
        shift += scaling[MEAN, j] * step
    return shift


def _sparse_add_scaled(X: Any, row: int, amount: float, w: Any, scaling: Any) -> float:
    shift = 0.0
    for at in range(X.indptr[row], X.indptr[row + 1]):
        j = X.indices[np.uintp(at)]
        step = _rescaled_step(X.data[np.uintp(at)], scaling[CENTRE, j], scaling[INVERSE, j])
        w[j] += amount * step
        shift += scaling[MEAN, j] * step
    w[scaling.shape[1] + DEBT] += amount
    return shift


def _nothing(X: Any, row: int) -> None:
    pass


def _sparse_locate(X: Any, row: int) -> None:
    prefetch(X.indptr, row * X.indptr.itemsize)


# A problem's rows, and the copies of its weights, each as (outputs, columns + 2).
problem_views = by_storage(_dense_problem, _sparse_problem)
score_output = by_storage(_dense_score, _sparse_score)
score_outputs = by_storage(_dense_scores, _sparse_scores)  # into scratch.scores[AT_HAND]
# An update on the rescaled row, made in the user's units. Returns MEAN·step, which the bias must give back.
add_scaled = by_storage(_dense_add_scaled, _sparse_add_scaled)
prefetch_location = by_storage(_nothing, _sparse_locate)
