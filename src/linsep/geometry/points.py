"""Rows of numbers as they were typed: each float stands for its shortest decimal."""

import math
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from linsep.base.arrays import Floats, Ints, Matrix, is_sparse
from linsep.geometry.budget import Budget

# An array of Python integers, which never overflow.
Exact: TypeAlias = NDArray[np.object_]

EPSILON = float(np.finfo(np.float64).eps)
TINY = float(np.finfo(np.float64).tiny)


def typed_floats(values: NDArray[Any]) -> Floats:
    """The float64 nearest to each typed value: float32's 0.1 becomes 0.1, not 0.10000000149."""
    if values.dtype.kind != "f" or values.itemsize == 8:
        return values.astype(np.float64, copy=False)
    distinct, places = np.unique(values, return_inverse=True)
    return distinct.astype(str).astype(np.float64)[places]


def typed_integers(values: NDArray[Any]) -> tuple[Exact, Exact]:
    """A table's typed values exactly, as numerators over one denominator for each column."""
    distinct, places = np.unique(values, return_inverse=True)
    numbers = typed_floats(distinct) if values.dtype.kind == "f" else distinct
    ratios = np.array([Decimal(repr(number)).as_integer_ratio() for number in numbers.tolist()], dtype=object)
    numerators, denominators = ratios[places, 0], ratios[places, 1]
    common = np.array([math.lcm(*set(column)) for column in denominators.T.tolist()], dtype=object)
    return numerators * (common // denominators), common


def as_dense(X: Matrix) -> NDArray[Any]:
    return X.toarray() if is_sparse(X) else X


class Products(NamedTuple):
    """Column j of a design is (base[:, left] - left centre)·(base[:, right] - right centre), rounded."""

    base: Floats  # its last column is all ones, so that a plain column is a product too
    factors: Ints  # (columns, 2)
    centres: Floats  # (columns, 2)


@dataclass(frozen=True)
class Points:
    """A design, dense or CSR, of any float or integer type.

    The typed value of a product is the exact product of typed values, and not its rounding in X.
    """

    X: Matrix
    products: Products | None = None

    @property
    def n_rows(self) -> int:
        return int(self.X.shape[0])

    @property
    def n_columns(self) -> int:
        return int(self.X.shape[1])

    @cached_property
    def values(self) -> Matrix:
        """X in float64, for passes over every row."""
        return self.X.astype(np.float64, copy=False)

    @cached_property
    def largest(self) -> Floats:
        """Each column's largest magnitude."""
        if is_sparse(self.X):
            return abs(self.values).max(axis=0).toarray().ravel()
        X, whole = self.values, self.n_rows // 64 * 64
        if whole > 1024 and self.n_columns and X.flags.c_contiguous:  # NumPy is slow to reduce short rows
            folded = X[:whole].reshape(whole // 64, -1)
            X = np.vstack([folded.max(axis=0).reshape(64, -1), folded.min(axis=0).reshape(64, -1), X[whole:]])
        return np.maximum(X.max(axis=0), -X.min(axis=0))

    @cached_property
    def error(self) -> tuple[float, Floats]:
        """Each of `values` is within relative·|value| + absolute[column] of the typed value."""
        if self.products is None:
            kind = np.finfo(self.X.dtype if self.X.dtype.kind == "f" else np.float64)
            return float(kind.eps), np.full(self.n_columns, float(kind.tiny))
        base, factors, centres = self.products
        sizes = np.abs(base).max(axis=0)[factors] + np.abs(centres)
        cancelled = np.where(centres.any(axis=1), 4 * EPSILON * sizes.prod(axis=1), 0)
        return 3 * EPSILON, cancelled + TINY * (1 + sizes.sum(axis=1))

    def dense(self, rows: Ints) -> Floats:
        """A few rows, within 3·EPSILON·|value| + the absolute error of their typed values."""
        return typed_floats(as_dense(self.X[rows]))

    def exact(self, rows: Ints, budget: Budget) -> tuple[Exact, Exact]:
        """A few rows as numerators, and each column's denominator."""
        budget.spend(calls=30, integers=12 * len(rows) * self.n_columns)
        if self.products is None:
            return typed_integers(as_dense(self.X[rows]))
        base, factors, centres = self.products
        cells = np.vstack([base[rows][:, factors.ravel()], centres.ravel()])
        numerators, denominators = typed_integers(cells)
        centred = numerators[:-1] - numerators[-1]
        return centred[:, ::2] * centred[:, 1::2], denominators[::2] * denominators[1::2]

    def take(self, rows: Ints) -> "Points":
        return Points(self.X[rows], self.products and self.products._replace(base=self.products.base[rows]))

    def select(self, columns: Ints) -> "Points":
        if self.products is None:
            return Points(self.X[:, columns])
        base, factors, centres = self.products
        return Points(self.X[:, columns], Products(base, factors[columns], centres[columns]))
