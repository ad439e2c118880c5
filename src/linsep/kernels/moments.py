"""Weighted sums per column, taken about a value of that column so that a large offset cancels nothing.

`sums` is (FIELDS, columns) and starts at zero. `settle` turns the two sums into a mean and a spread.
"""

from math import inf, sqrt
from typing import Any

from linsep.kernels.compiler import kernel

FIELDS = 7
FIRST, SECOND, LOW, HIGH, WEIGHT, ORIGIN, SHRINK = range(FIELDS)  # steps are multiplied by SHRINK
# Past this distance from 1, a square leaves the range of a float.
SAFE_SCALE = 1e120


@kernel
def dense_sums(X: Any, weights: Any, sums: Any) -> float:
    """Returns the weight of all rows."""
    first, second, low, high = sums[FIRST], sums[SECOND], sums[LOW], sums[HIGH]
    origin, shrink = sums[ORIGIN], sums[SHRINK]
    total = 0.0
    for i in range(X.shape[0]):
        weight = weights[i] if len(weights) else 1.0
        if weight == 0:
            continue
        if total == 0:
            for j in range(X.shape[1]):
                origin[j] = low[j] = high[j] = X[i, j]
        total += weight
        for j in range(X.shape[1]):
            value = X[i, j]
            low[j] = value if value < low[j] else low[j]
            high[j] = value if value > high[j] else high[j]
        for j in range(X.shape[1]):
            step = (X[i, j] - origin[j]) * shrink[j]
            first[j] += weight * step
            second[j] += weight * step * step
    for j in range(X.shape[1]):
        sums[WEIGHT, j] = total
    return total


@kernel
def stored_sums(X: Any, weights: Any, sums: Any) -> float:
    """The same for the stored values of a CSR matrix. A full column's WEIGHT equals the total exactly."""
    total = 0.0
    for i in range(len(X.indptr) - 1):
        weight = weights[i] if len(weights) else 1.0
        if weight == 0:
            continue
        total += weight
        for at in range(X.indptr[i], X.indptr[i + 1]):
            j, value = X.indices[at], X.data[at]
            if sums[WEIGHT, j] == 0:
                sums[ORIGIN, j] = sums[LOW, j] = sums[HIGH, j] = value
            sums[LOW, j] = value if value < sums[LOW, j] else sums[LOW, j]
            sums[HIGH, j] = value if value > sums[HIGH, j] else sums[HIGH, j]
            step = (value - sums[ORIGIN, j]) * sums[SHRINK, j]
            sums[WEIGHT, j] += weight
            sums[FIRST, j] += weight * step
            sums[SECOND, j] += weight * step * step
    return total


@kernel
def settle(sums: Any) -> bool:
    """Returns False if some squares were out of range: SHRINK is then set for another pass."""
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
    return safe
