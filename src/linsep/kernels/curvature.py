"""Drawing rows and rescaling them, z = (x - centre)·units, for BLAS to make a Hessian of."""

from typing import Any

import numpy as np

from linsep.kernels.compiler import kernel
from linsep.kernels.rows import U, by_storage, prefetch_row

_GOLDEN_RATIO = 0.6180339887498949


def _dense_rescale(X: Any, row: int, centre: Any, units: Any, z: Any) -> None:
    for j in range(X.shape[1]):
        z[j] = (X[row, j] - centre[j]) * units[j]


def _sparse_rescale(X: Any, row: int, centre: Any, units: Any, z: Any) -> None:
    for j in range(len(z) - 1):
        z[j] = -centre[j] * units[j]
    for at in range(U(X.indptr[row]), U(X.indptr[row + 1])):
        j = X.indices[at]
        z[j] = (X.data[at] - centre[j]) * units[j]


_rescale = by_storage(_dense_rescale, _sparse_rescale)


@kernel
def expand_rows(X: Any, rows: Any, centre: Any, units: Any, amounts: Any, z: Any, out: Any) -> None:
    """out[r] = amounts[r] ⊗ z of rows[r]. The last entry of z is the constant units[-1]."""
    z[-1] = units[-1]
    for r in range(len(rows)):
        prefetch_row(X, rows[min(r + 4, len(rows) - 1)])
        _rescale(X, rows[r], centre, units, z)
        for k in range(out.shape[1]):
            amount = amounts[r, k]
            for j in range(len(z)):
                out[r, k, j] = amount * z[j]


@kernel
def half_gram(X: Any, rows: Any, amounts: Any, shifts: Any, units: Any, v: Any, half: Any) -> None:
    """half + halfᵀ = Σ amount²·vvᵀ over CSR rows, with v = ((x - shifts)·units where stored, then 1)."""
    last = len(half) - 1
    for r in range(len(rows)):
        start, stop = np.intp(X.indptr[rows[r]]), np.intp(X.indptr[rows[r] + 1])
        columns, values, weight = X.indices[start:stop], X.data[start:stop], amounts[r] * amounts[r]
        for a in range(len(columns)):
            j = columns[a]
            v[a] = (values[a] - shifts[j]) * units[j]
            weighted = weight * v[a]
            for b in range(a):
                half[j, columns[b]] += weighted * v[b]
            half[j, j] += weighted * v[a] / 2
            half[j, last] += weighted
        half[last, last] += weight / 2


@kernel
def rate_for(importance: Any, wanted: float) -> float:
    """The factor by which chances of min(1, factor·importance) add up to nearly `wanted`."""
    rate = 0.0
    for _ in range(3):
        certain = rest = 0.0
        for i in range(len(importance)):
            certain += 1.0 if rate * importance[i] >= 1 else 0.0
            rest += 0.0 if rate * importance[i] >= 1 else importance[i]
        rate = max(rate, (wanted - certain) / rest) if rest > 1e-200 else rate
    return rate


@kernel
def draw_rows(chances: Any, rows: Any) -> int:
    """Put the rows drawn, and their chances, first; return their count. The draw is even, and repeats."""
    count = 0
    for i in range(len(chances)):
        draw = (i + 1) * _GOLDEN_RATIO
        chance = chances[i]
        rows[U(count)], chances[U(count)] = i, min(chance, 1.0)  # kept only if drawn, with no branch to miss
        count += chance > draw - np.int64(draw)
    return count
