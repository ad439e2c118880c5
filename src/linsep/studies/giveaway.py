"""Finds columns that give the class away by themselves, such as one filled in once the class is known."""

from dataclasses import dataclass

import numpy as np

from linsep.base.arrays import Floats, Ints, Matrix, as_dense, is_sparse
from linsep.data.dataset import Dataset
from linsep.data.values import read_values
from linsep.studies.copies import distinct_rows
from linsep.studies.search_plan import sample_rows

# A give-away alone avoids this share of the mistakes of always naming the commonest class.
_MISTAKES_AVOIDED = 0.95
# With fewer such mistakes to avoid, some column may avoid them all by luck.
_MIN_MISTAKES = 10
_MOST_ROWS = 20_000
_MOST_CELLS = 10_000_000
_MOST_COLUMNS = 200
_NEIGHBOURS = np.array([-1, 1, -2, 2])


@dataclass(frozen=True)
class Giveaway:
    column: str
    accuracy: float  # of that column alone, each row predicted from other rows


def find_giveaways(dataset: Dataset, seed: int = 0) -> tuple[Giveaway, ...]:
    """The most telling first. The pattern need not be linear, and may lie in which cells are empty.

    >>> from linsep.data.dataset import load_dataset
    >>> table = {"age": [30, 41, 52] * 10, "refund": [0, 9.5] * 15, "label": ["kept", "returned"] * 15}
    >>> find_giveaways(load_dataset(table, target="label"))
    (Giveaway(column='refund', accuracy=1.0),)
    """
    dataset = dataset.take(distinct_rows(dataset)[0])  # next to its copy, a row is right by any column
    size = _MOST_ROWS if dataset.table.sparse else min(_MOST_ROWS, _MOST_CELLS // len(dataset.readings))
    # Shuffled, or rows with equal values would find their own class next to them in a sorted file.
    sample = dataset.take(np.random.default_rng(seed).permutation(sample_rows(dataset.y, size, seed)))
    mistakes = sample.n_rows - np.bincount(sample.y).max()
    if mistakes < _MIN_MISTAKES:
        return ()
    numeric = list(sample.numeric_readings)
    places, values = _strongest_columns(
        read_values(sample.table, sample.numeric_readings).matrix, sample.y, _MOST_COLUMNS
    )
    columns = {numeric[place]: column for place, column in zip(places, values.T, strict=True)}
    for name in (name for name in sample.readings if sample.readings[name].kind == "category"):
        columns[name] = sample.table.coded(name).codes.astype(float)
    wrong = {name: _neighbour_mistakes(column, sample.y) for name, column in columns.items()}
    return tuple(
        Giveaway(name, 1 - count / sample.n_rows)
        for name, count in sorted(wrong.items(), key=lambda item: item[1])
        if count <= (1 - _MISTAKES_AVOIDED) * mistakes
    )


def _strongest_columns(X: Matrix, y: Ints, most: int) -> tuple[Ints, Floats]:
    """The places and dense values of the `most` columns whose variance the classes explain best."""
    places = np.arange(X.shape[1])
    if len(places) > most:
        from scipy.sparse import csr_array

        centred = X if is_sparse(X) else np.nan_to_num(X - np.nan_to_num(X).mean(axis=0))
        members = csr_array((1 / np.sqrt(np.bincount(y)[y]), (y, np.arange(len(y)))))
        sums, squared_mean = members @ centred, centred.sum(axis=0) ** 2 / len(y)
        between = (sums * sums).sum(axis=0) - squared_mean
        total = (centred * centred).sum(axis=0) - squared_mean
        places = np.sort(np.argsort(-between / np.where(total > 0, total, np.inf), kind="stable")[:most])
    return places, as_dense(X[:, places])


def _neighbour_mistakes(values: Floats, y: Ints) -> int:
    """Each row is given the class that its neighbours by value vote for. Empty cells are one value."""
    order = np.argsort(values, kind="stable")
    values, y = values[order], y[order]
    places = np.arange(len(y)) + _NEIGHBOURS[:, None]
    exists = (places >= 0) & (places < len(y))
    places = np.clip(places, 0, len(y) - 1)
    with np.errstate(over="ignore"):
        gaps = np.nan_to_num(np.abs(values[places] - values), nan=np.inf)
    gaps[np.isnan(values) & np.isnan(values[places])] = 0
    # Rows of the very same value outvote all others, and the nearest row settles a tie.
    votes = exists * (1 + 4 * (gaps == 0) + 0.5 * (gaps == np.where(exists, gaps, np.inf).min(axis=0)))
    classes = y[places]
    support = ((classes[:, None] == classes) * votes).sum(axis=1)
    return int((np.take_along_axis(classes, support.argmax(axis=0)[None], 0) != y).sum())
