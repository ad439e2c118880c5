"""The vector operations of `nearest_steps`, in NumPy. `nearest` gives Numba a loop for each."""

from typing import Any

import numpy as np


def dot(left: Any, right: Any) -> Any:
    return left.dot(right)


def copy(values: Any, out: Any) -> None:
    out[...] = values


def scale(values: Any, factor: float, out: Any) -> None:
    np.multiply(values, factor, out)


def clear(values: Any, places: Any) -> None:
    values[places] = 0


def products(M: Any, vector: Any, out: Any) -> None:
    """Of the vector with the start of each of M's first rows."""
    np.matmul(M[: len(out), : len(vector)], vector, out)


def mix(shares: Any, M: Any, first: int, out: Any) -> None:
    """A weighted sum of M's first rows, from the column `first` on."""
    np.matmul(shares, M[: len(shares), first : first + len(out)], out)


def subtract(values: Any, out: Any) -> None:
    out -= values


def subtract_outer(shares: Any, row: Any, M: Any) -> None:
    for start in range(0, len(shares), 32):  # by strips that stay in the cache
        some = shares[start : start + 32, None]
        M[start : start + len(some), : len(row)] -= some * row
