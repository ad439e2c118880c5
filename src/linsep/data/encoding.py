"""From a table's columns to the numbers that a model multiplies: fills, logs, one-hot levels, products."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations_with_replacement
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from linsep.base.arrays import Floats, Ints, Matrix, is_sparse
from linsep.base.errors import LinsepError, check_choice, check_limit
from linsep.base.progress import note
from linsep.data.categories import CategoryColumn, fit_category
from linsep.data.cells import Kind, counted, listed
from linsep.data.matrices import column_sums, column_totals
from linsep.data.table import SPARSE_PREFIX, Table
from linsep.data.values import Reading, read_values

if TYPE_CHECKING:
    from linsep.data.dataset import Dataset

MAX_DESIGN_COLUMNS = 2_000_000
MAX_PRODUCTS = 20_000
MAX_PRODUCT_CELLS = 1_000_000_000
_MOST_COLUMNS_FOR_LEVEL_PRODUCTS = 30


class NumberColumn(NamedTuple):
    """One design column: x is the cell's value, or `fill` if it has none; then ln(max(x, log_floor)) if set.

    A boolean's value is 1 for cells.TRUE_WORDS and 0 for cells.FALSE_WORDS, in any case. A date's value is
    days since 1970-01-01, with the time as a fraction; `day_first` says how 01/02/2024 was read.
    """

    name: str
    kind: Kind
    fill: float
    log_floor: float | None = None
    day_first: bool | None = None

    @property
    def names(self) -> tuple[str, ...]:
        return (self.name if self.log_floor is None else f"ln({self.name})",)


class Product(NamedTuple):
    """The design column (x[left] - left_centre) * (x[right] - right_centre), where x is those before it.

    A centre is 0 unless the column lies far from 0, where its square would be almost a copy of it.
    """

    left: int
    right: int
    left_centre: float = 0.0
    right_centre: float = 0.0


@dataclass(frozen=True)
class Encoding:
    """The design has the `names` of each of `columns` in turn, then one column for each of `products`."""

    columns: tuple[NumberColumn | CategoryColumn, ...]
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
            return (
                f"({plain[place]} {'-' if centre > 0 else '+'} {abs(centre):.15g})"
                if centre
                else plain[place]
            )

        factors = [(factor(p.left, p.left_centre), factor(p.right, p.right_centre)) for p in self.products]
        return (*plain, *(f"{left}²" if left == right else f"{left} × {right}" for left, right in factors))

    @cached_property
    def _numbers(self) -> list[NumberColumn]:
        return [column for column in self.columns if isinstance(column, NumberColumn)]

    def align(self, table: Table) -> Table:
        """The table under the model's names, by position if it or the training file had no header."""
        needed = [column.name for column in self.columns]
        if table.stored_patterns is not None and len(table.names) != len(self.table_names):
            raise LinsepError(
                f"{table.source} has {len(table.names) - 1:,} inputs in each record, but the model "
                "was trained on "
                f"{len(self.table_names or needed) - bool(self.table_names):,}; give a file of the same size."
            )
        if table.sparse and all(name.startswith(SPARSE_PREFIX) for name in needed):
            return table
        if table.has_header and all(name in table.keys for name in needed):
            return table
        if table.has_header and (self.had_header or any(map(table.match, needed))):
            if absent := [name for name in needed if table.match(name) is None]:
                raise LinsepError(
                    f"{table.source} lacks the column{'s' * (len(absent) > 1)} {listed(absent)}, "
                    "which the model "
                    f"needs; it has {listed(table.names)}."
                )
            return table
        unlabelled = [name for name in self.table_names if name != self.target]
        labelled = (
            [name for name in self.table_names if name in {*needed, self.target}]
            if len(needed) < 1000
            else []
        )
        for names in (self.table_names, unlabelled, needed, labelled):
            if len(names) == len(table.names):
                return table.renamed(names)
        raise LinsepError(
            f"{table.source} has {counted(len(table.names), 'column')} to match by position, but "
            "the model reads "
            f"{len(needed):,} of the {len(self.table_names):,} that its training file had; give the "
            "same columns, "
            f"or a header that names {listed(needed)}."
        )

    def _number_values(self, table: Table) -> Matrix:
        readings = {table.match(c.name) or c.name: Reading(c.kind, c.day_first) for c in self._numbers}
        values, notes = read_values(table, readings)
        for text in notes:
            note(text)
        if is_sparse(values):
            return values
        gappy = np.flatnonzero(np.isnan(column_sums(values)))
        logged = [place for place, column in enumerate(self._numbers) if column.log_floor is not None]
        if not values.flags.writeable and (len(gappy) or logged):
            values = values.copy()
        if len(gappy):
            np.copyto(values, [column.fill for column in self._numbers], where=np.isnan(values))
        if logged:
            floors = [self._numbers[place].log_floor for place in logged]
            values[:, logged] = np.log(np.maximum(values[:, logged], np.array(floors)))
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
        mostly_zeros = width > 4 * len(self.columns) and (width > 500 or n_rows * width > 50_000_000)
        if self.products or not mostly_zeros:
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
        plain = design.toarray() if is_sparse(design) else design
        design = np.empty((len(plain), plain.shape[1] + len(self.products)))
        design[:, : plain.shape[1]] = plain
        left, right, left_centre, right_centre = map(np.array, zip(*self.products, strict=True))
        step = 1 + 100_000 // len(left)
        for start in range(0, len(plain), step):
            x = plain[start : start + step]
            design[start : start + step, plain.shape[1] :] = (x[:, left] - left_centre) * (
                x[:, right] - right_centre
            )
        return design

    def to_json(self) -> dict[str, Any]:
        def record(column: NumberColumn | CategoryColumn) -> dict[str, Any]:
            fields = (
                column._asdict()
                if isinstance(column, NumberColumn)
                else {"kind": column.kind, **vars(column)}
            )
            return {
                key: list(value) if isinstance(value, tuple) else value
                for key, value in fields.items()
                if value is not None
            }

        return {
            "columns": [record(column) for column in self.columns],
            "degree": self.degree,
            "products": [list(product) for product in self.products],
            "table_names": list(self.table_names),
            "target": self.target,
            "had_header": self.had_header,
        }

    @staticmethod
    def from_json(value: Any) -> Encoding:
        """The inverse of `to_json`. Anything else is a LinsepError."""
        try:
            columns = tuple(map(_parse_column, value["columns"]))
            products = tuple(Product(*product) for product in value["products"])
            names, target = tuple(value["table_names"]), value["target"]
            encoding = Encoding(columns, products, value["degree"], names, target, value["had_header"])
            width = sum(len(column.names) for column in columns)
            _require(0 < len({column.name for column in columns}) == len(columns))
            _require(
                all(
                    _is_place(p.left, width) and _is_place(p.right, width) and _are_finite(*p)
                    for p in products
                )
            )
            _require(
                encoding.degree in (1, 2)
                and _are_text(*names, target or "")
                and len(set(names)) == len(names)
            )
        except (TypeError, KeyError, ValueError, OverflowError) as error:
            raise LinsepError("The model's column encoding is damaged; train the model again.") from error
        return encoding


def _require(condition: bool) -> None:
    if not condition:
        raise ValueError


def _are_text(*values: Any) -> bool:
    return all(isinstance(value, str) and value.encode() is not None for value in values)


def _are_finite(*values: Any) -> bool:
    return all(type(value) in (int, float) and math.isfinite(value) for value in values)


def _is_place(value: Any, size: int) -> bool:
    return type(value) is int and 0 <= value < size


def _parse_column(record: Any) -> NumberColumn | CategoryColumn:
    _require(_are_text(record["name"]) and record["name"] != "")
    if record["kind"] == "category":
        levels, slots, other = tuple(record["levels"]), dict(record["slots"]), record.get("other")
        _require(_are_text(*levels, *slots))
        _require(
            all(_is_place(slot, len(levels)) for slot in (*slots.values(), 0 if other is None else other))
        )
        return CategoryColumn(record["name"], levels, slots, other, bool(record["case_sensitive"]))
    column = NumberColumn(**record)
    floor = 1 if column.log_floor is None else column.log_floor
    _require(column.kind in ("number", "boolean", "date") and _are_finite(column.fill, floor) and floor > 0)
    return column._replace(fill=float(column.fill))


def _log_floors(values: Floats) -> list[float | None]:
    """Half the smallest positive value of each column that has no negative one and is more than a flag."""
    smallest = np.min(values, axis=0, where=values > 0, initial=np.inf)
    suited = ~(values < 0).any(axis=0) & (values > smallest).any(axis=0)
    return [
        floor / 2 or floor if suits else None for floor, suits in zip(smallest.tolist(), suited, strict=True)
    ]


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
        "cells of squares and products",
        count * table.n_rows,
        MAX_PRODUCT_CELLS,
        "pick fewer columns with --features",
    )
    design = encoding.apply(table)
    centres = {
        place: 0.0
        if is_sparse(design) or owners[place].kind in ("category", "boolean")
        else _centre(design[:, place])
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
    check_choice("--degree", degree, [1, 2])
    table = dataset.table if rows is None else dataset.table.take(rows)
    numeric = dataset.numeric_readings
    values = read_values(table, numeric).matrix
    sums, counts = column_totals(values)
    fills = np.nan_to_num(sums / np.maximum(counts, 1)).tolist()
    # Logarithms would fill in the zeros of a sparse file.
    floors = _log_floors(values) if log and not table.sparse else [None] * len(numeric)
    numbers = {
        name: NumberColumn(name, kind, fill, floor if kind == "number" else None, day_first)
        for (name, (kind, day_first)), fill, floor in zip(numeric.items(), fills, floors, strict=True)
    }
    columns = tuple(
        numbers.get(name) or fit_category(name, table.coded(name).counts()) for name in dataset.readings
    )
    encoding = Encoding(
        columns, (), degree, () if table.sparse else table.names, dataset.target, table.has_header
    )
    check_limit(
        "columns after encoding", len(encoding.names), MAX_DESIGN_COLUMNS, "pick fewer with --features"
    )
    return encoding if degree == 1 else replace(encoding, products=_products(encoding, table))
