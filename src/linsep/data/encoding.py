"""From a table's columns to the numbers that a model multiplies: fills, logs, one-hot levels, products."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import combinations_with_replacement
from typing import TYPE_CHECKING, Any

import numpy as np

from linsep.base.arrays import Floats, Ints, Matrix, as_dense, is_sparse
from linsep.base.errors import LinsepError, check_choice, check_limit
from linsep.base.progress import note
from linsep.data.alignment import Trained, align
from linsep.data.categories import CategoryColumn, fit_category
from linsep.data.columns import (
    EncodedColumn,
    NumberColumn,
    Product,
    are_text,
    column_from_json,
    column_to_json,
    product_from_json,
    require,
)
from linsep.data.matrices import column_sums, fill_blocks
from linsep.data.statistics import Statistics
from linsep.data.table import SPARSE_PREFIX, Table
from linsep.data.values import Reading, read_values

if TYPE_CHECKING:
    from linsep.data.dataset import Dataset

MAX_DESIGN_COLUMNS = 2_000_000
MAX_PRODUCTS = 20_000
MAX_DEGREE_2_CELLS = 500_000_000
_MOST_COLUMNS_FOR_LEVEL_PRODUCTS = 30
_MOST_DENSE_CELLS = 10_000_000  # below this, the zeros cost less than the import of SciPy


@dataclass(frozen=True)
class Encoding:
    """The design has the `names` of each of `columns` in turn, then one column for each of `products`."""

    columns: tuple[EncodedColumn, ...]
    products: tuple[Product, ...] = ()
    degree: int = 1
    # The training table's columns, to name those of a file with no header.
    table_names: tuple[str, ...] = ()
    target: str | None = None
    had_header: bool = True

    @cached_property
    def names(self) -> tuple[str, ...]:
        plain = [name for column in self.columns for name in column.names]

        def factor(place: int, centre: float) -> str:
            sign = "-" if centre > 0 else "+"
            return f"({plain[place]} {sign} {abs(centre):.15g})" if centre else plain[place]

        factors = [(factor(p.left, p.left_centre), factor(p.right, p.right_centre)) for p in self.products]
        return (*plain, *(f"{left}²" if left == right else f"{left} × {right}" for left, right in factors))

    @cached_property
    def _numbers(self) -> list[NumberColumn]:
        return [column for column in self.columns if isinstance(column, NumberColumn)]

    @cached_property
    def _readings(self) -> dict[str, Reading]:
        shared = cache(Reading)
        return {column.name: shared(column.kind, column.day_first) for column in self._numbers}

    @cached_property
    def _has_logs(self) -> bool:
        return any(column.log_floor is not None for column in self._numbers)

    def align(self, table: Table) -> Table:
        """The table under the model's names: by position, if it or the training file had no header."""
        return align(table, self._trained)

    @cached_property
    def _trained(self) -> Trained:
        features = [column.name for column in self.columns]
        indexed = all(name.startswith(SPARSE_PREFIX) for name in features)
        return Trained(features, self.table_names, self.target, self.had_header, indexed)

    def _mostly_zeros(self, n_rows: int) -> bool:
        width = sum(1 if isinstance(column, NumberColumn) else len(column.levels) for column in self.columns)
        return width > 4 * len(self.columns) and (width > 500 or n_rows * width > _MOST_DENSE_CELLS)

    def is_sparse(self, n_rows: int) -> bool:
        """Whether the design of a dense table of so many rows is CSR."""
        return not self.products and self._mostly_zeros(n_rows)

    def row_values(self, n_rows: int) -> int:
        """About how many floats' room a row of that design takes."""
        return 2 * len(self.columns) if self.is_sparse(n_rows) else len(self.names)

    def _readings_in(self, table: Table) -> dict[str, Reading]:
        if table.sparse or self._readings.keys() <= table.keys.keys():
            return self._readings
        return {table.find(name): reading for name, reading in self._readings.items()}

    def parsed(self, table: Table) -> Table:
        """An aligned table with its numbers read, and with what `apply` would say of them among its notes."""
        table, readings = table.compacted(), self._readings_in(table)
        values, notes = read_values(table, readings)
        return table.with_numbers(list(readings), values).noted(*notes)

    def _number_values(self, table: Table) -> Matrix:
        values, notes = read_values(table, self._readings_in(table))
        for text in notes:
            note(text)
        logged = self._has_logs
        if is_sparse(values):
            if not logged and len(self._numbers) == len(self.columns):
                return values
            values = values.toarray()
        has_gaps = not (table.gapless and values is table.matrix) and np.isnan(column_sums(values)).any()
        if not values.flags.writeable and (has_gaps or logged):
            values = values.copy()
        if has_gaps:
            np.copyto(values, [column.fill for column in self._numbers], where=np.isnan(values))
        if logged:
            floors = np.array([column.log_floor or -np.inf for column in self._numbers])
            np.log(np.maximum(values, floors, out=values), out=values, where=floors > 0)
        return values

    def _with_levels(self, table: Table, values: Floats) -> Matrix:
        """Spread the numbers and each category's 1 over the design; as CSR when that is nearly all zeros."""
        starts = np.cumsum([0, *(len(column.names) for column in self.columns)])
        n_rows, width = table.n_rows, int(starts[-1])
        is_number = np.array([isinstance(column, NumberColumn) for column in self.columns])
        slots = {
            j: c.slot_of_rows(table.coded(c.name))
            for j, c in enumerate(self.columns)
            if isinstance(c, CategoryColumn)
        }
        if not self._mostly_zeros(table.rows_in_all or n_rows):
            design = np.zeros((n_rows, width))
            design[:, starts[:-1][is_number]] = values
            for j, slot in slots.items():
                design[np.arange(n_rows), starts[j] + np.maximum(slot, 0)] = slot >= 0
            return design
        from scipy.sparse import csr_array

        data = np.empty((n_rows, len(self.columns)))
        data[:, is_number] = values
        indices = np.tile(starts[:-1].astype(np.int32), (n_rows, 1))
        for j, slot in slots.items():
            data[:, j] = slot >= 0
            indices[:, j] += np.maximum(slot, 0)
        row_starts = np.arange(
            0, data.size + 1, len(self.columns), dtype=np.int32 if data.size < 2**31 else np.int64
        )
        sparse = csr_array((data.ravel(), indices.ravel(), row_starts), shape=(n_rows, width))
        sparse.eliminate_zeros()
        return sparse

    def apply(self, table: Table) -> Matrix:
        """The design of a table's rows: C-order float64, or CSR. It may be read-only, to spare a copy."""
        table = self.align(table)
        design = self._number_values(table)
        if len(self._numbers) < len(self.columns):
            design = self._with_levels(table, design)
        if not self.products:
            return design
        plain = as_dense(design)
        left, right, left_centre, right_centre = map(np.array, zip(*self.products, strict=True))

        def write(block: slice, out: Floats) -> None:
            x = out[:, : plain.shape[1]] = plain[block]
            np.multiply(x[:, left] - left_centre, x[:, right] - right_centre, out=out[:, plain.shape[1] :])

        return fill_blocks((len(plain), plain.shape[1] + len(left)), write)

    def to_json(self) -> dict[str, Any]:
        return {
            "columns": list(map(column_to_json, self.columns)),
            "degree": self.degree,
            "products": list(map(list, self.products)),
            "table_names": list(self.table_names),
            "target": self.target,
            "had_header": self.had_header,
        }

    @staticmethod
    def from_json(value: Any) -> Encoding:
        """The inverse of `to_json`. Anything else is a LinsepError."""
        try:
            columns = tuple(map(column_from_json, value["columns"]))
            width = sum(len(column.names) for column in columns)
            products = tuple(product_from_json(record, width) for record in value["products"])
            names, target, degree = tuple(value["table_names"]), value["target"], value["degree"]
            features = {column.name for column in columns}
            require(0 < len(features) == len(columns), "" not in features, degree in (1, 2))
            require(are_text("".join([*features, *names]), "" if target is None else target))
            require(len(set(names)) == len(names), not names or features <= set(names))
            return Encoding(columns, products, int(degree), names, target, bool(value["had_header"]))
        except (TypeError, KeyError, ValueError, OverflowError) as error:
            raise LinsepError("The model's column encoding is damaged; train the model again.") from error


def _centre(values: Floats) -> float:
    mean, spread = float(values.mean()), float(values.std())
    return float(round(mean, -int(np.floor(np.log10(spread))))) if 0 < spread < abs(mean) / 2 else 0.0


def _products(encoding: Encoding, table: Table) -> tuple[Product, ...]:
    """Every square and product of the numbers; of the levels too, while they are few."""
    owners = [column for column in encoding.columns for _ in column.names]
    few = len(owners) <= _MOST_COLUMNS_FOR_LEVEL_PRODUCTS
    places = [place for place, owner in enumerate(owners) if few or owner.kind != "category"]
    count = len(places) * (len(places) + 1) // 2
    check_limit("squares and products", count, MAX_PRODUCTS, "pick fewer columns with --features")
    check_limit(
        "cells with --degree 2",
        (count + len(owners)) * table.n_rows,
        MAX_DEGREE_2_CELLS,
        "pick fewer columns with --features",
    )
    design = encoding.apply(table)
    centres = {
        place: 0.0
        if table.sparse or owners[place].kind in ("category", "boolean")
        else _centre(as_dense(design[:, [place]])[:, 0])
        for place in places
    }
    # The square of a 0/1 column is itself, and two levels of one category are never both 1.
    return tuple(
        Product(left, right, centres[left], centres[right])
        for left, right in combinations_with_replacement(places, 2)
        if owners[left] is not owners[right] or owners[left].kind in ("number", "date")
    )


def fit_encoding(
    dataset: Dataset, rows: Ints | None = None, *, log: bool = False, degree: int = 1
) -> Encoding:
    """Learn the fills, levels and logarithms from these rows only.

    >>> from linsep.data.dataset import load_dataset
    >>> dataset = load_dataset({"size": [1, None, 5], "site": ["a", "b", "a"], "label": [0, 1, 1]})
    >>> encoding = fit_encoding(dataset)
    >>> encoding.names
    ('size', 'site=a', 'site=b')
    >>> encoding.apply(dataset.table)[1].tolist()
    [3.0, 0.0, 1.0]
    """
    dataset = dataset if rows is None else replace(dataset, table=dataset.table.take(rows))
    if not dataset.table.sparse:
        statistics = Statistics.of(dataset.table, dataset.readings, log=True) if log else dataset.statistics
        return encoding_from(statistics, dataset, log=log, degree=degree)
    # What a sparse file leaves out is 0, and logarithms would fill in those zeros. So nothing is learned
    # from its rows, and every fold can share one encoding of its many columns.
    readings, target, encoding = dataset.shared.get("encoding", (None, None, None))
    if encoding is None or readings is not dataset.readings or target != dataset.target or degree != 1:
        encoding = encoding_from(None, dataset, log=log, degree=degree)
        if degree == 1:
            dataset.shared["encoding"] = dataset.readings, dataset.target, encoding
    return encoding


def encoding_from(statistics: Statistics | None, dataset: Dataset, *, log: bool, degree: int) -> Encoding:
    """`dataset` may be a sample of the rows that `statistics` are of: it only centres the products."""
    check_choice("--degree", degree, [1, 2])
    table, numeric = dataset.table, dataset.numeric_readings
    fills = statistics.means if statistics else [0.0] * len(numeric)
    floors: Sequence[float | None] = statistics.log_floors if statistics and log else [None] * len(numeric)
    spellings = statistics.spellings if statistics else {}
    numbers = {
        name: NumberColumn(name, kind, fill, floor if kind == "number" else None, day_first)
        for (name, (kind, day_first)), fill, floor in zip(numeric.items(), fills, floors, strict=True)
    }
    columns = tuple(numbers.get(name) or fit_category(name, spellings[name]) for name in dataset.readings)
    encoding = Encoding(
        columns, (), degree, () if table.sparse else table.names, dataset.target, table.has_header
    )
    width = len(numbers) + sum(len(column.names) for column in columns if column.kind == "category")
    check_limit("columns after encoding", width, MAX_DESIGN_COLUMNS, "pick fewer with --features")
    return encoding if degree == 1 else replace(encoding, products=_products(encoding, table))
