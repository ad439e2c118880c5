"""A table as points, and which of its rows the encoding had to guess at."""

from dataclasses import dataclass

import numpy as np

from linsep.base.arrays import Bools, Ints, Matrix
from linsep.data.categories import CategoryColumn
from linsep.data.dataset import Dataset
from linsep.data.encoding import Encoding, fit_encoding
from linsep.data.values import read_values
from linsep.geometry.points import Points, Products


@dataclass(frozen=True)
class Design:
    encoding: Encoding
    points: Points
    owners: Ints  # (columns, 2): the features that each column is made from
    filled: Bools  # rows with a missing number, which the column's mean stands in for
    pooled: Bools  # rows with a rare category, which shares its column with others


def points_of(encoding: Encoding, X: Matrix) -> Points:
    if not encoding.products:
        return Points(X)
    plain = [(place, -1, 0.0, 0.0) for place in range(X.shape[1] - len(encoding.products))]
    terms = np.array([*plain, *encoding.products])
    base = np.column_stack([X[:, : len(plain)], np.ones(len(X))])
    return Points(X, Products(base, terms[:, :2].astype(np.intp), terms[:, 2:]))


def design_of(dataset: Dataset, degree: int) -> Design:
    encoding = fit_encoding(dataset, degree=degree)
    points = points_of(encoding, encoding.apply(dataset.table))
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
