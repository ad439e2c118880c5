"""A table as points, and which of its rows the encoding had to guess at."""

from dataclasses import dataclass

import numpy as np

from linsep.base.arrays import Bools, Ints, Matrix, as_dense
from linsep.data.categories import CategoryColumn
from linsep.data.dataset import Dataset
from linsep.data.encoding import Encoding, fit_encoding
from linsep.data.table import Table
from linsep.data.typed import long_integers, with_short_decimals
from linsep.data.values import read_values
from linsep.geometry.points import EXACT_INTEGERS, Exact, Points, Products


@dataclass(frozen=True)
class Design:
    encoding: Encoding
    points: Points
    owners: Ints  # (columns, 2): the features that each column is made from
    filled: Bools  # rows with a missing number, which the column's mean stands in for
    pooled: Bools  # rows with a rare category, which shares its column with others


def _points(encoding: Encoding, X: Matrix, precise: dict[int, Exact]) -> Points:
    if not encoding.products:
        return Points(X, precise=precise)
    plain = [(place, -1, 0.0, 0.0) for place in range(X.shape[1] - len(encoding.products))]
    terms = np.array([*plain, *encoding.products])
    base = Points(np.column_stack([X[:, : len(plain)], np.ones(len(X))]), precise=precise)
    return Points(X, Products(base, terms[:, :2].astype(np.intp), terms[:, 2:]), precise)


def table_points(encoding: Encoding, table: Table) -> Points:
    """A table's design, with every number as it was typed."""
    points = _points(encoding, encoding.apply(with_short_decimals(table)), {})
    names = [column.name for column in encoding.columns for _ in column.names]
    precise = {
        place: exact
        for place in np.flatnonzero(points.largest[: len(names)] >= EXACT_INTEGERS).tolist()
        if (exact := long_integers(table, names[place], as_dense(points.X[:, [place]])[:, 0])) is not None
    }
    return _points(encoding, points.X, precise) if precise else points


def design_of(dataset: Dataset, degree: int) -> Design:
    encoding = fit_encoding(dataset, degree=degree)
    points = table_points(encoding, dataset.table)
    owner = np.array([place for place, column in enumerate(encoding.columns) for _ in column.names])
    factors = np.array([product[:2] for product in encoding.products], np.intp).reshape(-1, 2)
    owners = np.vstack([np.column_stack([owner, owner]), owner[factors]])

    filled, pooled = np.zeros((2, dataset.n_rows), dtype=bool)
    gappy = [column.name for column in dataset.features if column.missing and column.kind != "category"]
    if gappy:
        values = read_values(dataset.table, {name: dataset.readings[name] for name in gappy}).matrix
        filled = np.isnan(values).any(axis=1)
    for column in encoding.columns:
        if isinstance(column, CategoryColumn) and column.other is not None:
            coded = dataset.table.coded(column.name)
            rare = column.slot_of_rows(coded) == column.other
            pooled |= rare & (len(np.unique(coded.codes[rare])) > 1)
    return Design(encoding, points, owners, filled, pooled)
