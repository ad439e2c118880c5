"""Products of a few rows of a dense X with a few vectors, where BLAS would spend its time on packing.

Four rows meet two vectors at a time, so that each value loaded is used several times. X is read as
X - centre. The vectors are padded to whole quads, and so are the rows of `small`: the last row of X stands
in for those past its end. Between them, the two products fetch the rows that come next, little by little.
"""

from typing import Any

from linsep.kernels.compiler import inlined
from linsep.kernels.quads import (
    add_product,
    add_products,
    load_part,
    load_quad,
    repeat_quad,
    store_quad,
    subtract_quad,
    sum_each,
    zero_quad,
)
from linsep.kernels.rows import U, prefetch


@inlined
def _four_rows(X: Any, row: int, stop: int) -> Any:
    """Where they start in X.flat."""
    size, last = X.shape[1], stop - 1
    return row * size, min(row + 1, last) * size, min(row + 2, last) * size, min(row + 3, last) * size


@inlined
def _centred(X: Any, rows: Any, j: int, centre: Any) -> Any:
    """A quad from each of the rows, from column j on, with zeros past the last column."""
    (a, b, c, d), left = rows, X.shape[1] - j
    if left >= 4:
        mid = load_quad(centre, j)
        p, q, r, s = load_quad(X, a + j), load_quad(X, b + j), load_quad(X, c + j), load_quad(X, d + j)
    else:
        mid = load_part(centre, j, left)
        p, q = load_part(X, a + j, left), load_part(X, b + j, left)
        r, s = load_part(X, c + j, left), load_part(X, d + j, left)
    return subtract_quad(p, mid), subtract_quad(q, mid), subtract_quad(r, mid), subtract_quad(s, mid)


@inlined
def _pace(X: Any, vectors: Any) -> int:
    """The bytes to fetch at each step, so that a product fetches half as many rows as it reads."""
    return 8 * X.itemsize // ((len(vectors) + 1) // 2)


def dot_rows(X: Any, start: int, stop: int, centre: Any, sums: Any, small: Any) -> None:
    """small[k, i] = sums[0, k]·X[start + i]"""
    vectors, width = sums[0], sums.shape[2]
    byte, pace = stop * X.strides[0], _pace(X, vectors)
    for i in range(0, stop - start, 4):
        rows = _four_rows(X, start + i, stop)
        for k in range(0, len(vectors), 2):
            paired = k + 1 < len(vectors)
            first = second = zero_quad(), zero_quad(), zero_quad(), zero_quad()
            for j in range(0, X.shape[1], 4):
                prefetch(X, byte)
                byte += pace
                z = _centred(X, rows, j, centre)
                first = add_products(first, z, load_quad(vectors, k * width + j))
                if paired:
                    second = add_products(second, z, load_quad(vectors, (k + 1) * width + j))
            store_quad(small, k * small.shape[1] + i, sum_each(first))
            if paired:
                store_quad(small, (k + 1) * small.shape[1] + i, sum_each(second))


@inlined
def _repeat_four(amounts: Any, i: int) -> Any:
    a, b, c, d = amounts[U(i)], amounts[U(i + 1)], amounts[U(i + 2)], amounts[U(i + 3)]
    return repeat_quad(a), repeat_quad(b), repeat_quad(c), repeat_quad(d)


@inlined
def _add_mixture(vectors: Any, at: int, amounts: Any, z: Any) -> None:
    total = add_product(add_product(load_quad(vectors, at), amounts[0], z[0]), amounts[1], z[1])
    store_quad(vectors, at, add_product(add_product(total, amounts[2], z[2]), amounts[3], z[3]))


def add_rows(X: Any, start: int, stop: int, centre: Any, sums: Any, small: Any) -> None:
    """sums[1, k] += Σ small[k, i]·X[start + i]. The spare entries of `small` must be 0."""
    vectors, width = sums[1], sums.shape[2]
    byte, pace = (stop + (stop - start) // 2) * X.strides[0], _pace(X, vectors)
    for i in range(0, stop - start, 4):
        rows = _four_rows(X, start + i, stop)
        for k in range(0, len(vectors), 2):
            paired = k + 1 < len(vectors)
            first, second = _repeat_four(small[U(k)], i), _repeat_four(small[U(k + paired)], i)
            for j in range(0, X.shape[1], 4):
                prefetch(X, byte)
                byte += pace
                z = _centred(X, rows, j, centre)
                _add_mixture(vectors, k * width + j, first, z)
                if paired:
                    _add_mixture(vectors, (k + 1) * width + j, second, z)


def square_rows(X: Any, start: int, stop: int, centre: Any, units: Any, small: Any) -> None:
    """small[i] = |X[start + i]·units|²"""
    for i in range(0, stop - start, 4):
        rows, zero = _four_rows(X, start + i, stop), zero_quad()
        totals = zeros = zero, zero, zero, zero
        for j in range(0, X.shape[1], 4):
            a, b, c, d = add_products(
                zeros, _centred(X, rows, j, centre), load_part(units, j, X.shape[1] - j)
            )
            p, q, r, s = totals
            totals = add_product(p, a, a), add_product(q, b, b), add_product(r, c, c), add_product(s, d, d)
        store_quad(small, i, sum_each(totals))
