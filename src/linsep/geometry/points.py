"""Rows of numbers as they were typed: each float stands for its shortest decimal."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from linsep.base.arrays import Floats, Ints, Matrix, as_dense, is_sparse
from linsep.geometry.budget import Budget

# An array of Python integers or Fractions, which never overflow or round.
Exact: TypeAlias = NDArray[np.object_]

EPSILON = float(np.finfo(np.float64).eps)
TINY = float(np.finfo(np.float64).tiny)
EXACT_INTEGERS = 2**53  # from here on, two integers may round to one float


def typed_floats(values: NDArray[Any]) -> Floats:
    """The float64 nearest to each typed value: float32's 0.1 becomes 0.1, not 0.10000000149."""
    if values.dtype.kind != "f" or values.itemsize >= 8:
        return values.astype(np.float64, copy=False)
    distinct, places = np.unique(values, return_inverse=True)
    return distinct.astype(str).astype(np.float64)[places]


def typed_ratio(number: Any) -> tuple[int, int]:
    """The typed value of a float, an integer, a Decimal or a Fraction, as a numerator and a denominator."""
    if isinstance(number, float | np.floating | str):
        number = Decimal(str(number))
    return (number.item() if isinstance(number, np.generic) else number).as_integer_ratio()


def typed_integers(values: NDArray[Any]) -> tuple[Exact, Exact]:
    """A table's typed values exactly, as numerators over one denominator for each column."""
    if values.dtype == object:
        distinct, places = values.ravel(), np.arange(values.size).reshape(values.shape)
    else:
        distinct, places = np.unique(values, return_inverse=True)
    numbers = typed_floats(distinct) if values.dtype.kind == "f" else distinct
    ratios = np.array(list(map(typed_ratio, numbers.tolist())), dtype=object)
    numerators, denominators = ratios[places, 0], ratios[places, 1]
    common = np.array([math.lcm(*set(column)) for column in denominators.T.tolist()], dtype=object)
    return numerators * (common // denominators), common


class Products(NamedTuple):
    """Column j of a design is (base[:, left] - left centre)·(base[:, right] - right centre), rounded."""

    base: "Points"  # its last column is all ones, so that a plain column is a product too
    factors: Ints  # (columns, 2)
    centres: Floats  # (columns, 2)


@dataclass(frozen=True)
class Points:
    """A design, dense or CSR, of any float or integer type.

    The typed value of a product is the exact product of typed values, and not its rounding in X.
    """

    X: Matrix
    products: Products | None = None
    # The typed values of the columns that a float64 X holds only rounded, such as nanosecond timestamps.
    precise: Mapping[int, Exact] = field(default_factory=dict)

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
            sizes, largest = abs(self.values).tocsr(), np.zeros(self.n_columns)
            np.maximum.at(largest, sizes.indices, sizes.data)
            return largest
        X, whole = self.values, self.n_rows // 64 * 64
        if whole > 256 and self.n_columns and X.flags.c_contiguous:  # NumPy is slow to reduce short rows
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
        sizes = base.largest[factors] + np.abs(centres)
        cancelled = np.where(centres.any(axis=1), 4 * EPSILON * sizes.prod(axis=1), 0)
        return 3 * EPSILON, cancelled + TINY * (1 + sizes.sum(axis=1))

    def dense(self, rows: Ints) -> Floats:
        """A few rows, within 3·EPSILON·|value| + the absolute error of their typed values."""
        return typed_floats(as_dense(self._at(rows)))

    def _at(self, rows: Ints) -> Matrix:
        quick = not is_sparse(self.X) and self.X.flags.c_contiguous  # `take` would copy any other array whole
        return self.X.take(rows, axis=0) if quick else self.X[rows]

    def cells(self, rows: Ints | slice = slice(None)) -> NDArray[Any]:
        """Rows that, products aside, compare within each column as their typed values do."""
        cells = as_dense(self.X[rows]).astype(object if self.precise else self.X.dtype, copy=False)
        for column, values in self.precise.items():
            cells[:, column] = values[rows]
        return cells

    def exact(self, rows: Ints, budget: Budget) -> tuple[Exact, Exact]:
        """A few rows as numerators, and each column's denominator."""
        budget.spend(calls=30, integers=12 * len(rows) * self.n_columns)
        if self.products is None:
            return typed_integers(self.cells(rows))
        base, factors, centres = self.products
        cells = np.vstack([base.cells(rows)[:, factors.ravel()], centres.ravel()])
        numerators, denominators = typed_integers(cells)
        centred = numerators[:-1] - numerators[-1]
        return centred[:, ::2] * centred[:, 1::2], denominators[::2] * denominators[1::2]

    def take(self, rows: Ints) -> "Points":
        products = self.products and self.products._replace(base=self.products.base.take(rows))
        return Points(
            self._at(rows), products, {column: values[rows] for column, values in self.precise.items()}
        )

    def select(self, columns: Ints) -> "Points":
        products = self.products
        if products is not None:
            products = Products(products.base, products.factors[columns], products.centres[columns])
        kept = np.flatnonzero(np.isin(columns, list(self.precise))).tolist() if self.precise else []
        return Points(self.X[:, columns], products, {place: self.precise[columns[place]] for place in kept})
