"""Sums over rescaled rows, z = (x - centre)·units, from which a Hessian or its diagonal is made.

A CSR row is z₀ = -centre·units but for its stored values, so the sums of squares here leave out z₀².
"""

from typing import Any

import numpy as np

from linsep.kernels.compiler import kernel
from linsep.kernels.rows import by_storage

_GOLDEN_RATIO = 0.6180339887498949


def _dense_square(X: Any, row: int, centre: Any, units: Any) -> float:
    total = 0.0
    for j in range(X.shape[1]):
        z = (X[row, j] - centre[j]) * units[j]
        total += z * z
    return total


def _sparse_square(X: Any, row: int, centre: Any, units: Any) -> float:
    total = 0.0
    for at in range(np.uintp(X.indptr[row]), np.uintp(X.indptr[row + 1])):
        j = X.indices[at]
        z, empty = (X.data[at] - centre[j]) * units[j], centre[j] * units[j]
        total += z * z - empty * empty
    return total


def _dense_add_squares(X: Any, row: int, centre: Any, units: Any, amount: float, sums: Any) -> None:
    for j in range(X.shape[1]):
        z = (X[row, j] - centre[j]) * units[j]
        sums[j] += amount * z * z


def _sparse_add_squares(X: Any, row: int, centre: Any, units: Any, amount: float, sums: Any) -> None:
    for at in range(np.uintp(X.indptr[row]), np.uintp(X.indptr[row + 1])):
        j = X.indices[at]
        z, empty = (X.data[at] - centre[j]) * units[j], centre[j] * units[j]
        sums[j] += amount * (z * z - empty * empty)


def _dense_rescale(X: Any, row: int, centre: Any, units: Any, z: Any) -> None:
    for j in range(X.shape[1]):
        z[j] = (X[row, j] - centre[j]) * units[j]


def _sparse_rescale(X: Any, row: int, centre: Any, units: Any, z: Any) -> None:
    for j in range(len(z) - 1):
        z[j] = -centre[j] * units[j]
    for at in range(np.uintp(X.indptr[row]), np.uintp(X.indptr[row + 1])):
        j = X.indices[at]
        z[j] = (X.data[at] - centre[j]) * units[j]


_square = by_storage(_dense_square, _sparse_square)
_add_squares = by_storage(_dense_add_squares, _sparse_add_squares)
_rescale = by_storage(_dense_rescale, _sparse_rescale)


@kernel
def row_squares(X: Any, centre: Any, units: Any, squares: Any) -> None:
    """squares[i] += |zᵢ|²"""
    for row in range(len(squares)):
        squares[row] += _square(X, row, centre, units)


@kernel
def column_squares(X: Any, centre: Any, units: Any, amounts: Any, sums: Any) -> None:
    """sums[j] += Σ amounts[i]·zᵢⱼ²"""
    for row in range(len(amounts)):
        _add_squares(X, row, centre, units, amounts[row], sums)


@kernel
def expand_rows(X: Any, rows: Any, centre: Any, units: Any, amounts: Any, z: Any, out: Any) -> None:
    """out[r] = amounts[r] ⊗ z of rows[r]. The last entry of z is the constant units[-1]."""
    z[-1] = units[-1]
    for r in range(len(rows)):
        _rescale(X, rows[r], centre, units, z)
        for k in range(out.shape[1]):
            amount = amounts[r, k]
            for j in range(len(z)):
                out[r, k, j] = amount * z[j]


@kernel
def draw_rows(importance: Any, wanted: float, rows: Any, chances: Any) -> int:
    """Draw about `wanted` rows, each with a chance in proportion to its importance, but at most 1.

    Fills the start of `rows` and `chances`, and returns the count. The draw is even and always the same.
    """
    rate = 0.0
    for _ in range(3):
        certain = rest = 0.0
        for i in range(len(importance)):
            certain += 1.0 if rate * importance[i] >= 1 else 0.0
            rest += 0.0 if rate * importance[i] >= 1 else importance[i]
        rate = max(rate, (wanted - certain) / (rest + 1e-300))
    count = 0
    for i in range(len(importance)):
        chance, draw = rate * importance[i], (i + 1) * _GOLDEN_RATIO
        rows[count], chances[count] = i, 1.0 if chance > 1 else chance
        count += chance > draw - np.int64(draw)
    return count
