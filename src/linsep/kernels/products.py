"""Products of a few rows of a dense X with a few vectors, where BLAS would spend its time on packing.

Four rows meet two vectors at a time, so that each value loaded is used several times. X is read as
X - centre. Only the first X.shape[1] entries of a vector take part. `small` needs room for a multiple of
four rows: the last row of X stands in for those past its end.
"""

from typing import Any

from linsep.kernels.compiler import inlined
from linsep.kernels.rows import prefetch


@inlined
def _fetch_two_rows(X: Any, row: int) -> None:
    """Between them, the two products fetch the rows that come next. The processor sees long rows coming."""
    width = X.shape[1] * X.itemsize
    for byte in range(0, 2 * width if width <= 1536 else 0, 64):
        prefetch(X, row * width + byte)


def dot_rows(X: Any, start: int, stop: int, centre: Any, vectors: Any, small: Any) -> None:
    """small[k, i] = vectors[k]·X[start + i]"""
    for a in range(start, stop, 4):
        b, c, d = min(a + 1, stop - 1), min(a + 2, stop - 1), min(a + 3, stop - 1)
        i = a - start
        _fetch_two_rows(X, stop + i // 2)
        for k in range(0, len(vectors), 2):
            u0 = u1 = u2 = u3 = v0 = v1 = v2 = v3 = 0.0
            if k + 1 == len(vectors):
                for j in range(X.shape[1]):
                    u, mid = vectors[k, j], centre[j]
                    u0, u1 = u0 + u * (X[a, j] - mid), u1 + u * (X[b, j] - mid)
                    u2, u3 = u2 + u * (X[c, j] - mid), u3 + u * (X[d, j] - mid)
            else:
                for j in range(X.shape[1]):
                    u, v, mid = vectors[k, j], vectors[k + 1, j], centre[j]
                    x0, x1, x2, x3 = X[a, j] - mid, X[b, j] - mid, X[c, j] - mid, X[d, j] - mid
                    u0, u1, u2, u3 = u0 + u * x0, u1 + u * x1, u2 + u * x2, u3 + u * x3
                    v0, v1, v2, v3 = v0 + v * x0, v1 + v * x1, v2 + v * x2, v3 + v * x3
                small[k + 1, i], small[k + 1, i + 1], small[k + 1, i + 2], small[k + 1, i + 3] = (
                    v0,
                    v1,
                    v2,
                    v3,
                )
            small[k, i], small[k, i + 1], small[k, i + 2], small[k, i + 3] = u0, u1, u2, u3


def add_rows(X: Any, start: int, stop: int, centre: Any, small: Any, vectors: Any) -> None:
    """vectors[k] += Σ small[k, i]·X[start + i]. The spare entries of `small` must be 0."""
    for a in range(start, stop, 4):
        b, c, d = min(a + 1, stop - 1), min(a + 2, stop - 1), min(a + 3, stop - 1)
        i = a - start
        _fetch_two_rows(X, stop + (stop - start + i) // 2)
        for k in range(0, len(vectors), 2):
            u0, u1, u2, u3 = small[k, i], small[k, i + 1], small[k, i + 2], small[k, i + 3]
            if k + 1 == len(vectors):
                for j in range(X.shape[1]):
                    mid = centre[j]
                    x0, x1, x2, x3 = X[a, j] - mid, X[b, j] - mid, X[c, j] - mid, X[d, j] - mid
                    vectors[k, j] += u0 * x0 + u1 * x1 + u2 * x2 + u3 * x3
            else:
                v0, v1, v2, v3 = (
                    small[k + 1, i],
                    small[k + 1, i + 1],
                    small[k + 1, i + 2],
                    small[k + 1, i + 3],
                )
                for j in range(X.shape[1]):
                    mid = centre[j]
                    x0, x1, x2, x3 = X[a, j] - mid, X[b, j] - mid, X[c, j] - mid, X[d, j] - mid
                    vectors[k, j] += u0 * x0 + u1 * x1 + u2 * x2 + u3 * x3
                    vectors[k + 1, j] += v0 * x0 + v1 * x1 + v2 * x2 + v3 * x3
