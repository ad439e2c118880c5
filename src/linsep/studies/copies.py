"""Finds rows that were copied. Split between training and test, they let a rule be scored on its own rows."""

import numpy as np

from linsep.base.arrays import Floats, Ints, as_dense
from linsep.data.dataset import Dataset
from linsep.data.split import holdout
from linsep.data.values import read_values

# Past these a linear rule can seldom learn single rows by heart, and the search would slow a fit.
_MOST_ROWS = 10_000
_MOST_CELLS = 10_000_000
_HARMLESS_GAIN = 0.01  # in accuracy
_MANY_COPIES = 0.4  # so large a share of the rows makes an interval too narrow, whatever the gain
_LARGEST_GROUP = 0.1  # a row commoner than this is a real kind of case, such as a customer with all zeros
_CHANCE = 0.01


def _cells(dataset: Dataset) -> Floats:
    numbers = read_values(dataset.table, dataset.numeric_readings).matrix
    words = [name for name in dataset.readings if name not in dataset.numeric_readings]
    codes = [dataset.table.coded(name).codes for name in words]
    return np.column_stack([as_dense(numbers), *codes]) if codes else as_dense(numbers)


def _could_recur(distinct: Floats) -> bool:
    """Whether a new row may well equal one of these, as with a few yes/no answers. Repeats are then real."""
    chance = float(len(distinct))
    for column in distinct.T:
        chance *= np.square(np.unique(column, return_counts=True)[1] / len(column)).sum()
        if chance < _CHANCE:
            return False
    return True


def distinct_rows(dataset: Dataset) -> tuple[Ints, Ints]:
    """The rows that are no copies, and for every row the place of its original among them.

    >>> from linsep.data.dataset import load_dataset
    >>> sizes = [*np.sqrt(range(20))] * 2
    >>> table = {"a": sizes, "b": sizes, "c": sizes, "label": ["x", "y"] * 20}
    >>> distinct_rows(load_dataset(table, target="label"))[1][18:22].tolist()
    [18, 19, 0, 1]
    """
    rows = np.arange(dataset.n_rows)
    if len(rows) > _MOST_ROWS or len(rows) * len(dataset.readings) > _MOST_CELLS:
        return rows, rows
    cells = _cells(dataset)
    if len(np.unique(cells.view(np.uint64).sum(axis=1))) == len(rows):
        return rows, rows
    seen: dict[bytes, int] = {}
    first = np.array([seen.setdefault(row.tobytes(), place) for place, row in enumerate(cells)])
    # Equal rows of different classes are different cases.
    disputed = np.isin(first, first[dataset.y != dataset.y[first]])
    common = np.bincount(first)[first] > _LARGEST_GROUP * len(rows)
    first = np.where(disputed | common, rows, first)
    share = np.mean(first != rows)
    # A linear rule does better on its own rows than on new ones by about features / rows.
    gain = share * min(1, len(dataset.readings) / len(seen))
    if (gain < _HARMLESS_GAIN and share < _MANY_COPIES) or _could_recur(cells[list(seen.values())]):
        return rows, rows
    return np.unique(first, return_inverse=True)


def holdout_with_copies(dataset: Dataset, test_size: float, seed: int) -> tuple[Ints, Ints]:
    """Stratified (training rows, test rows), with each copy on the side of its original."""
    distinct, original = distinct_rows(dataset)
    if len(distinct) == dataset.n_rows:
        return holdout(dataset.y, test_size, seed)
    held_out = np.isin(original, holdout(dataset.y[distinct], test_size, seed)[1])
    return np.flatnonzero(~held_out), np.flatnonzero(held_out)
