"""A sample of a stream's rows that leads to the decisions that all of them would."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from math import ceil
from typing import NamedTuple

import numpy as np
import polars as pl

from linsep.base.arrays import Ints
from linsep.data.joining import join_tables
from linsep.data.labels import MAX_CLASSES
from linsep.data.table import Coded, Table, storage_keys

SAMPLE_CELLS = 2_000_000
FEWEST_SAMPLE_ROWS, MOST_SAMPLE_ROWS = 200, 100_000
MAX_SPELLINGS = 20 * MAX_CLASSES  # of a class column
_ROWS_OF_A_LABEL = 10
_CELLS_OF_A_COLUMN = 40


def sample_share(rows: int, cells: int) -> float:
    wanted = min(max(SAMPLE_CELLS * rows // max(cells, 1), FEWEST_SAMPLE_ROWS), MOST_SAMPLE_ROWS)
    return min(1.0, wanted / max(rows, 1))


class Drawn(NamedTuple):
    """A part's rows for the sample. Some are drawn, and the others are on offer, for a cell of theirs."""

    table: Table
    positions: Ints  # in the part
    drawn: Ints
    labels: dict[str, Ints]
    cells: dict[tuple[str, str], int]


def first_rows(coded: Coded, most: int) -> dict[str, Ints]:
    """The first few rows of each spelling, in the order in which the spellings first appear."""
    groups = np.split(_grouped(coded), np.bincount(coded.codes).cumsum()[:-1])
    found = [(coded.spellings[code], rows[:most].copy()) for code, rows in enumerate(groups) if len(rows)]
    return dict(sorted(found, key=lambda item: item[1][0]))


def _grouped(coded: Coded) -> Ints:
    return np.argsort(coded.codes.astype(np.min_scalar_type(len(coded.spellings))), kind="stable")


def draw(table: Table, target: str | None, doubtful: Iterable[str], share: float, seed: int) -> Drawn:
    """One random row of each 1 / `share`, class by class."""
    order = np.arange(table.n_rows) if target is None else _grouped(table.coded(target))
    runs = ceil(table.n_rows * share)
    ranks = np.unique(((np.arange(runs) + np.random.default_rng(seed).random(runs)) / share).astype(np.int64))
    drawn = order[ranks[ranks < table.n_rows]]
    labels = {} if target is None else first_rows(table.coded(target), _ROWS_OF_A_LABEL)
    cells = {}
    for name in doubtful:
        column = table.cells(name)
        for row in column.is_first_distinct().arg_true().head(_CELLS_OF_A_COLUMN):
            cells[name, str(column[row])] = row
    positions = np.unique(np.concatenate([drawn, *labels.values(), list(cells.values())]).astype(np.int64))
    return Drawn(_copied(table.take(positions), target), positions, drawn, labels, cells)


def _copied(rows: Table, target: str | None) -> Table:
    """Polars keeps all of a column's text alive for any cell of it, so the cells are made anew."""
    columns = {name: rows.cells(name) for name in rows.names}
    if target is not None and rows.typed is not None:
        codes, spellings = rows.coded(target)
        columns[target] = pl.Series(spellings, dtype=pl.String).gather(codes)
    fresh = [
        pl.Series(one.to_list(), dtype=pl.String) if one.dtype == pl.String else one
        for one in columns.values()
    ]
    keys = storage_keys(len(fresh))
    frame = pl.DataFrame(list(map(pl.Series.alias, fresh, keys)))
    named = dict(zip(rows.names, keys, strict=True))
    return replace(
        rows, keys=named, frame=frame, stored_lines=rows.lines, typed=None, rows=None, notes=(), _coded={}
    )


class Sample:
    """Takes the parts' draws in turn. Each label, and each doubtful column, gets only a few further rows."""

    def __init__(self) -> None:
        self.positions: list[Ints] = []
        self._tables: list[Table] = []
        self._labels: Counter[str] = Counter()
        self._cells: dict[str, set[str]] = {}

    def add(self, part: Drawn) -> None:
        chosen = [part.drawn]
        for label, rows in part.labels.items():
            chosen.append(rows[: _ROWS_OF_A_LABEL - self._labels[label]])
            self._labels[label] += len(chosen[-1])
        for (name, cell), row in part.cells.items():
            known = self._cells.setdefault(name, set())
            if cell not in known and len(known) < _CELLS_OF_A_COLUMN:
                known.add(cell)
                chosen.append(np.array([row]))
        self.positions.append(np.unique(np.concatenate(chosen)))
        self._tables.append(part.table.take(np.searchsorted(part.positions, self.positions[-1])).compacted())

    def table(self, source: str, rows_in_all: int) -> Table:
        joined = join_tables(source, self._tables)
        return replace(joined, frame=joined.frame.rechunk(), rows_in_all=rows_in_all)
