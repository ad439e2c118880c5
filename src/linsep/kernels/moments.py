"""Weighted sums per column, taken about a value of that column so that a large offset cancels nothing.

`sums` is (FIELDS, columns in whole quads) and starts at zero.
`settle` turns the two sums into a mean and a spread.
"""

from math import inf, sqrt
from typing import Any

from linsep.kernels.compiler import inlined, kernel, unreordered
from linsep.kernels.quads import (
    add_product,
    greater_quad,
    lesser_quad,
    load_part,
    load_quad,
    multiply_quad,
    repeat_quad,
    store_quad,
    subtract_quad,
)
from linsep.kernels.rows import AHEAD, U, prefetch

FIELDS = 8  # one is spare: a column's fields fill a cache line
FIRST, SECOND, LOW, HIGH, WEIGHT, ORIGIN, SHRINK = range(7)  # steps are multiplied by SHRINK
# Past this distance from 1, a square leaves the range of a float.
SAFE_SCALE = 1e120


@inlined
def _counted(weights: Any, row: int, rows: int, stand_in: int) -> tuple[int, float]:
    """A row and its weight. One that counts for nothing is not read: a row that does count stands in."""
    weight = 0.0 if row >= rows else weights[row] if len(weights) else 1.0
    return row if weight else stand_in, weight


@kernel
def dense_sums(X: Any, weights: Any, sums: Any) -> float:
    """Add rows, and return the weight of all so far. Four at a time share each load and store of the sums."""
    (rows, columns), start, total = X.shape, 0, sums[WEIGHT, 0] if X.shape[1] else 0.0
    while start < len(weights) and weights[start] == 0:
        start += 1
    for j in range(columns if start < rows and total == 0 else 0):
        sums[ORIGIN, j] = sums[LOW, j] = sums[HIGH, j] = X[start, j]
    width = sums.shape[1]
    for i in range(start, rows, 4):
        four = (
            _counted(weights, i, rows, start), _counted(weights, i + 1, rows, start),
            _counted(weights, i + 2, rows, start), _counted(weights, i + 3, rows, start),
        )  # fmt: skip
        for _, weight in four:
            total += weight
        for j in range(0, columns, 4):
            prefetch(X, (i * columns + 4 * j + 4 * AHEAD) * X.itemsize)
            prefetch(X, (i * columns + 4 * j + 4 * AHEAD + 8) * X.itemsize)
            first, second = load_quad(sums, FIRST * width + j), load_quad(sums, SECOND * width + j)
            low, high = load_quad(sums, LOW * width + j), load_quad(sums, HIGH * width + j)
            origin, shrink = load_quad(sums, ORIGIN * width + j), load_quad(sums, SHRINK * width + j)
            for row, weight in four:
                at = row * columns + j
                values = load_quad(X, at) if j + 4 <= columns else load_part(X, at, columns - j)
                low, high = lesser_quad(values, low), greater_quad(values, high)
                step = multiply_quad(subtract_quad(values, origin), shrink)
                first = add_product(first, repeat_quad(weight), step)
                second = add_product(second, multiply_quad(repeat_quad(weight), step), step)
            for field, quad in ((FIRST, first), (SECOND, second), (LOW, low), (HIGH, high)):
                store_quad(sums, field * width + j, quad)
    for j in range(columns):
        sums[WEIGHT, j] = total
    return total


@inlined
def _lesser(a: float, b: float) -> float:
    return a if a < b else b


@kernel
def stored_sums(X: Any, weights: Any, sums: Any) -> float:
    """The same for the stored values of a CSR matrix. A full column's WEIGHT equals the total exactly."""
    total, last = 0.0, U(len(X.data) - 1)
    for i in range(len(X.indptr) - 1):
        weight = weights[i] if len(weights) else 1.0
        if weight == 0:
            continue
        total += weight
        for at in range(U(X.indptr[i]), U(X.indptr[i + 1])):
            prefetch(sums, X.indices[min(at + U(24), last)] * U(8 * FIELDS))
            own, value = sums.T[X.indices[at]], X.data[at]
            if own[WEIGHT] == 0:
                own[ORIGIN] = own[LOW] = own[HIGH] = value
            own[LOW], own[HIGH] = _lesser(value, own[LOW]), value if value > own[HIGH] else own[HIGH]
            step = (value - own[ORIGIN]) * own[SHRINK]
            own[WEIGHT] += weight
            own[FIRST] += weight * step
            own[SECOND] += weight * step * step
    return total


@kernel
def settle(sums: Any, total: float) -> bool:
    """The weight that a column lacks is that of its unstored zeros.

    Returns False if some squares were out of range: SHRINK is then set for another pass.
    """
    safe = True
    for j in range(sums.shape[1]):
        shrink = sums[SHRINK, j]
        reach = sums[HIGH, j] - sums[LOW, j]
        if shrink == 1 and (SAFE_SCALE < reach < inf or 1e-300 < reach < 1 / SAFE_SCALE):
            sums[SHRINK, j], safe = 1 / reach, False
        weight = sums[WEIGHT, j] if sums[WEIGHT, j] > 0 else 1.0
        step = sums[FIRST, j] / weight
        sums[FIRST, j] = sums[ORIGIN, j] + step / shrink
        sums[SECOND, j] = sqrt(abs(sums[SECOND, j] / weight - step * step)) / shrink
        zeros = 1 - sums[WEIGHT, j] / total
        if zeros > 0:
            sums[FIRST, j], sums[SECOND, j] = _pool(sums[FIRST, j], sums[SECOND, j], 0.0, 0.0, zeros)
            sums[LOW, j], sums[HIGH, j] = _lesser(0.0, sums[LOW, j]), -_lesser(-0.0, -sums[HIGH, j])
    return safe


@unreordered
def _pool(mean: float, std: float, other_mean: float, other_std: float, share: float) -> tuple[float, float]:
    """The mean and spread of two groups together. The other group holds `share` of the weight."""
    gap = other_mean - mean
    unit = max(std, other_std, abs(gap), 1e-300)
    own, other, apart = std / unit, other_std / unit, gap / unit
    return mean + share * gap, unit * sqrt(
        (1 - share) * (own * own + share * apart * apart) + share * other * other
    )


@kernel
def pool_columns(means: Any, stds: Any, other_means: Any, other_stds: Any, share: float) -> None:
    """`_pool` for each column, in place."""
    for j in range(len(means)):
        means[j], stds[j] = _pool(means[j], stds[j], other_means[j], other_stds[j], share)
