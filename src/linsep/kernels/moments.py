"""Weighted sums per column, taken about a value of that column so that a large offset cancels nothing.

`sums` has a column per column of the data. Its rows are the fields below, and start at zero.
"""

from typing import Any

from linsep.kernels.compiler import kernel

WEIGHT, ORIGIN, SUM, SQUARES, REACH = range(5)  # REACH is the largest distance from ORIGIN


@kernel
def dense_sums(X: Any, weights: Any, units: Any, sums: Any) -> None:
    origin, first, second, reach = sums[ORIGIN], sums[SUM], sums[SQUARES], sums[REACH]
    total = 0.0
    for i in range(X.shape[0]):
        weight = weights[i]
        if weight == 0:
            continue
        if total == 0:
            for j in range(X.shape[1]):
                origin[j] = X[i, j]
        total += weight
        for j in range(X.shape[1]):
            step = X[i, j] - origin[j]
            reach[j] = abs(step) if abs(step) > reach[j] else reach[j]
            step *= units[j]
            first[j] += weight * step
            second[j] += weight * step * step
    for j in range(X.shape[1]):
        sums[WEIGHT, j] = total


@kernel
def stored_sums(data: Any, indices: Any, indptr: Any, weights: Any, units: Any, sums: Any) -> float:
    """The sums of a CSR matrix's stored values. Returns the weight of all rows, added in the same order."""
    total = 0.0
    for i in range(len(weights)):
        weight = weights[i]
        if weight == 0:
            continue
        total += weight
        for at in range(indptr[i], indptr[i + 1]):
            j = indices[at]
            if sums[WEIGHT, j] == 0:
                sums[ORIGIN, j] = data[at]
            step = data[at] - sums[ORIGIN, j]
            sums[REACH, j] = abs(step) if abs(step) > sums[REACH, j] else sums[REACH, j]
            step *= units[j]
            sums[WEIGHT, j] += weight
            sums[SUM, j] += weight * step
            sums[SQUARES, j] += weight * step * step
    return total
