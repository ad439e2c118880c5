"""Which of the rows under a header are data: not the empty ones, a repeated header, totals or a footnote."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from linsep.base.arrays import Bools
from linsep.data.cells import NO_NUMBER_WORDS, as_text, counted, fold, quoted
from linsep.data.numbers import is_number
from linsep.data.table import Table

_TOTAL = re.compile(
    r"((grand|sub|overall)[- ]?)?(totals?|sums?|averages?|avg|means?|summe|gesamt|totale|totaal)\b.*"
)
_MOST_FOOTER_ROWS = 12
_COLUMNS_LOOKED_AT = 40


def _blank(cells: pl.Series) -> pl.Series:
    return cells.str.strip_chars().fill_null("") == "" if cells.dtype == pl.String else cells.is_null()


def _empty_rows(frame: pl.DataFrame) -> Bools:
    """Numbers are looked at first: they know their count of gaps, so a clean file costs no pass."""
    empty = np.ones(frame.height, dtype=bool)
    for cells in sorted(frame, key=lambda cells: cells.dtype == pl.String):
        if cells.dtype != pl.String and not cells.has_nulls():
            return np.zeros(frame.height, dtype=bool)
        rows = np.flatnonzero(empty)
        empty[rows] = _blank(cells.gather(rows)).to_numpy()
        if not empty.any():
            break
    return empty


def _repeated_headers(frame: pl.DataFrame, header: Sequence[str]) -> Bools:
    repeats = np.full(frame.height, any(header) and all(dtype == pl.String for dtype in frame.dtypes))
    for cells, name in zip(frame, header, strict=True):
        if not repeats.any():
            break
        repeats &= (as_text(cells).str.strip_chars(" \t\ufeff") == name).to_numpy()
    return repeats


def drop_non_data(table: Table, header: Sequence[str]) -> Table:
    """Leave out empty rows, and the header where files were joined. Any batch of rows will do."""
    empty, repeats = _empty_rows(table.frame), _repeated_headers(table.frame, header)
    if repeats.any():
        table = table.noted(f"{table.source}: left out {counted(repeats.sum(), 'repeat')} of the header.")
    return table.take(~(empty | repeats)).compacted() if empty.any() or repeats.any() else table


def drop_unnamed_empty_columns(table: Table, header: Sequence[str]) -> Table:
    """Trailing separators and a sheet's margins make such columns."""
    unnamed = [name for name, given in zip(table.names, header, strict=True) if not given]
    if not table.has_header:
        unnamed = unnamed[-1:] if len(unnamed) > 1 else []  # the others hold their places for a model
    empty = {name for name in unnamed if table.n_rows and _blank(table.cells(name).head(100)).all()}
    empty = {name for name in empty if _blank(table.cells(name)).all()}
    if not empty:
        return table
    return replace(
        table,
        keys={name: key for name, key in table.keys.items() if name not in empty},
        frame=pl.DataFrame([cells for cells in table.frame if cells.name not in empty]),
    )


class _Footer:
    """Judges a table's last rows against those above them."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.names = table.names[:_COLUMNS_LOOKED_AT]
        self.first = max(0, table.n_rows - _MOST_FOOTER_ROWS - 20)
        ends = [as_text(table.cells(name).slice(self.first)).to_list() for name in self.names]
        self.rows = [[cell.strip() for cell in row] for row in zip(*ends, strict=True)]

    def _is_numeric(self, column: int, row: int) -> bool:
        above = [cells[column] for cells in self.rows[: row - self.first] if cells[column]]
        return 2 * sum(map(is_number, above)) > len(above)

    def _is_sum(self, row: int, columns: list[int], at_least: int) -> bool:
        """Whether the row's numbers are the sums of their columns, in at least this many."""
        matches = 0
        for misses, column in enumerate(columns):
            name = self.names[column]
            near = self.table.take(np.arange(self.first, row + 1)).numbers(name)
            # The nearby rows rule out an ordinary row without a pass over the table.
            if np.nanmin(near) < 0 or near[-1] >= 0.999 * np.nansum(near[:-1]):
                values = self.table.numbers(name)
                above = values[:row]
                tolerance = 1e-4 * abs(values[row])
                matches += (
                    np.count_nonzero(above) > 2
                    and abs(values[row]) > 0
                    and abs(np.nansum(above) - values[row]) <= tolerance
                )
            if misses + 1 - matches > min(2, len(columns) - at_least):
                return False
        return matches >= at_least

    def what(self, row: int) -> str | None:
        """ "totals" or "a note" if the row is not data."""
        cells = self.rows[row - self.first]
        filled = [column for column, cell in enumerate(cells) if cell]
        words = [
            column
            for column in filled
            if not is_number(cells[column]) and fold(cells[column]) not in NO_NUMBER_WORDS
        ]
        numbers = [column for column in filled if is_number(cells[column])]
        for column in words:
            if _TOTAL.fullmatch(fold(cells[column])):
                if self._is_numeric(column, row):
                    return "totals"
                once = (
                    as_text(self.table.cells(self.names[column])).str.strip_chars() == cells[column]
                ).sum() == 1
                bare = (
                    len(words) == 1
                    and len(cells[column].split()) <= 2
                    and _TOTAL.fullmatch(fold(cells[column]).split()[-1])
                )
                if once and (bare or self._is_sum(row, numbers, 1)):
                    return "totals"
        if words == [0] and len(filled) == 1 and len(cells) > 1:
            after_gap = (np.diff(self.table.lines[max(self.first, row - 3) : row + 1]) > 1).any()
            if after_gap or self._is_numeric(0, row) or re.search(r"^[#*(`]|:|\s.*\s", cells[0]):
                return "a note"
        enough = row >= 5 and len(numbers) >= 2 and len(words) <= 1
        return "totals" if enough and self._is_sum(row, numbers, max(2, len(numbers) - 2)) else None


def drop_footer(table: Table) -> Table:
    """Leave out totals and notes at the end. This is for a whole table, or its last batch."""
    footer = _Footer(table)
    end = table.n_rows
    notes = []
    while end > max(1, table.n_rows - _MOST_FOOTER_ROWS) and (what := footer.what(end - 1)):
        end -= 1
        start = quoted(next(filter(None, footer.rows[end - footer.first])))
        notes.append(
            f"{table.source}: left out line {table.lines[end]}, starting {start}, which looks like {what}."
        )
    return table.take(np.arange(end)).compacted().noted(*reversed(notes)) if notes else table


def data_rows(table: Table, header: Sequence[str]) -> Table:
    """The data in a whole table of cells. `header` has each column's name as given, or ""."""
    return drop_unnamed_empty_columns(drop_footer(drop_non_data(table, header)), header)
