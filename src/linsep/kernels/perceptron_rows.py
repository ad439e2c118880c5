"""The perceptron's operations on a row, for dense and CSR storage."""

from math import isnan
from typing import Any

from linsep.kernels.compiler import helper, inlined, unreordered
from linsep.kernels.perceptron_state import AT_HAND, BIAS, CENTRE, DEBT, INVERSE, MEAN, OWED
from linsep.kernels.quads import add_products, load_quad, sum_quad, zero_quad
from linsep.kernels.rows import Csr, U, by_storage, prefetch, row_dot


def _dense_problem(X: Any, first: int, net: Any) -> Any:
    return X[first:], (net[0], net[1], net[2], net[3], net[-1])


def _sparse_problem(X: Any, first: int, net: Any) -> Any:
    # Stored by column, so that one stored value meets every output's weight in the same cache line.
    return Csr(X.data, X.indices, X.indptr[first:]), (net[0].T, net[1].T, net[2].T, net[3].T, net[-1].T)


@inlined
def _owed(X: Any, row: int, scaling: Any, kept: Any) -> float:
    if len(kept) and not isnan(kept[U(row)]):
        return kept[U(row)]
    owed = row_dot(X, row, scaling[OWED])
    if len(kept):
        kept[U(row)] = owed
    return owed


def _dense_offset(X: Any, row: int, W: Any, k: int, scaled: bool, scaling: Any, kept: Any) -> float:
    return W[k, U(X.shape[1] + BIAS)]


def _sparse_offset(X: Any, row: int, W: Any, k: int, scaled: bool, scaling: Any, kept: Any) -> float:
    columns = scaling.shape[1]
    bias = W[k, U(columns + BIAS)]
    return bias - W[k, columns + DEBT] * _owed(X, row, scaling, kept) if scaled else bias


@inlined
def _four_rows(order: Any, first: int) -> Any:
    return order[U(first)], order[U(first + 1)], order[U(first + 2)], order[U(first + 3)]


@helper
def _score_four_rows(X: Any, rows: Any, coming: Any, W: Any, scores: Any) -> None:
    """Four rows meet three outputs at a time, which fills the vector registers and spares most loads.

    The coming rows are prefetched little by little meanwhile: in a burst they would overlap with nothing.
    """
    columns, last, size = X.shape[1], len(W) - 1, X.strides[0]
    x0, x1, x2, x3 = X[rows[0]], X[rows[1]], X[rows[2]], X[rows[3]]
    byte, pace = 0, 4 * X.itemsize // (last // 3 + 1) + 1
    for first in range(0, len(W), 3):
        a, b, c = U(first), U(min(first + 1, last)), U(min(first + 2, last))
        sums_a = sums_b = sums_c = zero_quad(), zero_quad(), zero_quad(), zero_quad()
        for j in range(0, columns - 3, 4):
            for row in coming:
                prefetch(X, row * size + byte)
            byte += pace
            x = load_quad(x0, j), load_quad(x1, j), load_quad(x2, j), load_quad(x3, j)
            sums_a = add_products(sums_a, x, load_quad(W[a], j))
            sums_b = add_products(sums_b, x, load_quad(W[b], j))
            if c != b:
                sums_c = add_products(sums_c, x, load_quad(W[c], j))
        for lane in range(4):
            score_a, score_b, score_c = sum_quad(sums_a[lane]), sum_quad(sums_b[lane]), sum_quad(sums_c[lane])
            for rest in range(columns & 3):
                at = U(columns - 1 - rest)
                value = X[rows[lane], at]
                score_a, score_b, score_c = (
                    score_a + value * W[a, at],
                    score_b + value * W[b, at],
                    score_c + value * W[c, at],
                )
            # Past the last output, b and c repeat it: the true score is written last.
            scores[lane, c], scores[lane, b], scores[lane, a] = score_c, score_b, score_a


def _dense_scores(
    X: Any, position: int, count: int, W: Any, scaled: bool, scaling: Any, scratch: Any
) -> None:
    """Rows are scored ahead of their turn. An update voids those scores for its own output only."""
    order, scores, scored_until, _ = scratch
    lane = position & 3
    if lane == 0 and position + 4 <= count:
        _score_four_rows(
            X, _four_rows(order, position), _four_rows(order, min(position + 4, count - 4)), W, scores
        )
        for k in range(len(W)):
            scored_until[k] = position + 4
    for k in range(len(W)):
        product = scores[lane, k] if position < scored_until[k] else row_dot(X, order[U(position)], W[k])
        scores[AT_HAND, k] = product + W[k, U(X.shape[1] + BIAS)]


def _sparse_scores(
    X: Any, position: int, count: int, W: Any, scaled: bool, scaling: Any, scratch: Any
) -> None:
    row, scores, columns = scratch.order[position], scratch.scores[AT_HAND], scaling.shape[1]
    owed = _owed(X, row, scaling, scratch.owed) if scaled else 0.0
    for k in range(len(W)):
        scores[k] = W[k, columns + BIAS] - W[k, columns + DEBT] * owed
    for at in range(X.indptr[row], X.indptr[row + 1]):
        value, weights = X.data[U(at)], W.T[X.indices[U(at)]]
        for k in range(len(W)):
            scores[k] += value * weights[k]


@unreordered
def rescaled_step(value: float, centre: float, inverse: float) -> float:
    """In this order only: `inverse` squared may overflow."""
    return (value - centre) * inverse * inverse


def _dense_add_scaled(X: Any, row: int, amount: float, w: Any, scaling: Any) -> float:
    shift = 0.0
    for j in range(X.shape[1]):
        step = rescaled_step(X[row, j], scaling[MEAN, j], scaling[INVERSE, j])
        w[j] += amount * step
        shift += scaling[MEAN, j] * step
    return shift


def _sparse_add_scaled(X: Any, row: int, amount: float, w: Any, scaling: Any) -> float:
    shift = 0.0
    for at in range(X.indptr[row], X.indptr[row + 1]):
        j = X.indices[U(at)]
        step = rescaled_step(X.data[U(at)], scaling[CENTRE, j], scaling[INVERSE, j])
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
score_offset = by_storage(_dense_offset, _sparse_offset)  # an output's score, less x·w
score_outputs = by_storage(_dense_scores, _sparse_scores)  # into scratch.scores[AT_HAND]
# An update on the rescaled row, made in the user's units. Returns MEAN·step, which the bias must give back.
add_scaled = by_storage(_dense_add_scaled, _sparse_add_scaled)
prefetch_location = by_storage(_nothing, _sparse_locate)
