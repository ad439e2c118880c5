"""Totals, notes and empty rows at the end of a table."""

import re
from collections.abc import Callable, Mapping
from itertools import islice

import numpy as np
import polars as pl

from linsep.base.arrays import Floats
from linsep.data.body import empty_rows
from linsep.data.cells import as_text, fold, is_total, quoted
from linsep.data.numbers import is_number, is_word, parse_numbers
from linsep.data.table import Table

# These can also be ordinary cells, so the row's numbers must bear them out.
_SUMMARY = re.compile(r".*\b((sub)?totals?|sums?|all|overall|averages?|avg|means?)\b.*")
# These can be cells too (Max, SD), but not two rows running.
_STATISTIC = re.compile(
    r"(mean|average|avg|sum|median|mode|min(imum)?|max(imum)?|range|count|n|var(iance)?|s\.?[de]|sem"
    r"|std|(st|std|standard)\.? ?(dev(iation)?|error))[:.]?"
)
_MOST_FOOTER_ROWS = 12
_ROWS_LOOKED_AT = 40
_COLUMNS_LOOKED_AT = 40

# For the last part of a file: each column's sum and count in the other parts. It costs a pass over them.
TotalsAbove = Callable[[], Mapping[str, Floats]]


class _Tail:
    """A table's last rows, as text, to be judged against those above them."""

    def __init__(self, table: Table, totals_above: TotalsAbove | None) -> None:
        self.table, self.totals_above = table, totals_above
        self.names = table.names[:_COLUMNS_LOOKED_AT]
        self.first = max(0, table.n_rows - _ROWS_LOOKED_AT)
        tail = table.take(np.arange(self.first, table.n_rows))
        columns = [tail.cells(name).to_list() for name in self.names]
        self.rows = [
            ["" if cell is None else str(cell).strip() for cell in row] for row in zip(*columns, strict=True)
        ]

    def _above(self, row: int, column: int) -> list[str]:
        return [cells[column] for cells in self.rows[:row] if cells[column]]

    def _among_numbers(self, row: int, column: int) -> bool:
        above = self._above(row, column)
        return 2 * sum(map(is_number, above)) > len(above)

    def _places(self, row: int, test: Callable[[str], bool]) -> list[int]:
        return [column for column, cell in enumerate(self.rows[row]) if test(cell)]

    def _repeats_a_word(self, row: int) -> bool:
        """Whether a row has a class or a category of the rows above, as data does."""
        return any(
            self.rows[row][column] in self._above(row, column) for column in self._places(row, is_word)
        )

    def _is_statistic(self, row: int) -> bool:
        """Whether a row's only word is one such as Mean or Total, which the rows above do not have."""
        words = [fold(cell) for cell in self.rows[row] if is_word(cell)]
        named = len(words) == 1 and (_STATISTIC.fullmatch(words[0]) or is_total(words[0]))
        return bool(named) and not self._repeats_a_word(row)

    def _is_titled(self, row: int) -> bool:
        return self._is_statistic(row) or any(_SUMMARY.fullmatch(fold(cell)) for cell in self.rows[row])

    def _sums_up(self, row: int, column: int, *, or_mean: bool = False, roughly: bool = False) -> bool:
        """Whether a cell is the sum of its column, above any other summary rows; `roughly`, if it may be."""
        end = row
        while end > 0 and (self._is_titled(end - 1) or (or_mean and self._adds_up(end - 1))):
            end -= 1
        cells = pl.Series([cells[column] for cells in (*self.rows[:end], self.rows[row])])
        near = parse_numbers(cells, self.table.decimal).to_numpy()
        # The nearby rows rule out an ordinary cell without a pass over the table.
        if not or_mean and not abs(near[-1]) > np.nanmax(np.abs(near[:-1]), initial=0):
            return False
        above = self.table.numbers(self.names[column])[: self.first + end]
        above = above[np.isfinite(above)]
        if roughly:
            return bool(abs(near[-1]) > np.abs(above).max(initial=0))
        total, count = self.totals_above()[self.names[column]] if self.totals_above else (0.0, 0)
        if np.count_nonzero(above) + count * bool(total) < 3:
            return False
        total, count = total + above.sum(), count + len(above)
        is_mean = or_mean and np.isclose(near[-1], total / count, rtol=5e-3, atol=0)
        return bool(is_mean or np.isclose(near[-1], total, rtol=1e-4, atol=0))

    def _is_totals(self, row: int) -> bool:
        cells = self.rows[row]
        if self._is_statistic(row) and any(map(self._is_statistic, {row - 1, row + 1} - {len(self.rows)})):
            return True
        numbers = self._places(row, is_number)
        for column in self._places(row, is_word):
            plain = is_total(cells[column])
            if not plain and not _SUMMARY.fullmatch(fold(cells[column])):
                continue
            if (plain or len(cells[column].split()) == 1) and self._among_numbers(row, column):
                return True
            if (as_text(self.table.cells(self.names[column])).str.strip_chars() == cells[column]).sum() > 1:
                continue  # a class or a category of that name
            borne_out = sum(self._sums_up(row, number, or_mean=True) for number in numbers)
            if 2 * borne_out >= max(len(numbers), 1):
                return True
            # A firm named Total has a class like the other rows, and numbers of their size.
            large = (self._sums_up(row, number, roughly=True) for number in numbers)
            if plain and (not self._repeats_a_word(row) or any(large)):
                return True
        return self._adds_up(row)

    def _adds_up(self, row: int) -> bool:
        """With no telling word, the numbers must be sums, but for an ID or a class."""
        if self.first + row < 5 or len(self._places(row, is_word)) > 1 or self._repeats_a_word(row):
            return False
        numbers = self._places(row, is_number)
        allowed = min(2, len(numbers) - 2)

        def few_miss(roughly: bool) -> bool:
            misses = (column for column in numbers if not self._sums_up(row, column, roughly=roughly))
            return len(list(islice(misses, allowed + 1))) <= allowed

        return allowed >= 0 and (self.totals_above is None or few_miss(True)) and few_miss(False)

    def _is_note(self, row: int) -> bool:
        """Words in the first cell alone, set apart from the data or unlike it."""
        first, *others = self.rows[row]
        if not others or any(others) or not is_word(first):
            return False
        lines = self.table.lines[self.first :]
        set_apart = not all(map(any, self.rows[max(0, row - 4) : row])) or lines[row] > lines[row - 1] + 1
        above = self._above(row, 0)
        # In a column of names, three words are only a longer name.
        of_names = len(set(above)) == len(above) and first.istitle()
        is_prose = re.compile(r"^[#*(`]|:" if of_names else r"^[#*(`]|:|\s.*\s").search
        unlike = is_prose(first) and not any(map(is_prose, above[:3]))
        return bool((set_apart and first not in above) or unlike or self._among_numbers(row, 0))

    def what(self, row: int) -> str | None:
        """What a row of the tail is, if it is not data."""
        return "a note" if self._is_note(row) else "totals" if self._is_totals(row) else None


def _head(table: Table, n_rows: int) -> Table:
    return table if n_rows == table.n_rows else table.take(np.arange(n_rows)).compacted()


def _without_empty_end(table: Table) -> Table:
    if not table.n_rows or not len(empty_rows(table.take([table.n_rows - 1]))):
        return table
    empty = empty_rows(table)
    at_the_end = empty == np.arange(table.n_rows - len(empty), table.n_rows)
    return _head(table, table.n_rows - int(at_the_end.sum()))


def drop_footer(table: Table, totals_above: TotalsAbove | None = None) -> Table:
    """Leave out what follows the data. This is for a whole table of cells, or its last batch."""
    table = _without_empty_end(table)
    tail = _Tail(table, totals_above)
    end, notes = table.n_rows, []
    for row in reversed(range(max(1, len(tail.rows) - _MOST_FOOTER_ROWS), len(tail.rows))):
        start = next(filter(None, tail.rows[row]), None)
        if start is None:
            continue
        if (what := tail.what(row)) is None:
            break
        end = tail.first + row
        notes.append(
            f"{table.source}: left out line {table.lines[end]}, starting {quoted(start)}, which "
            f"looks like {what}."
        )
    return _without_empty_end(_head(table, end)).noted(*reversed(notes)) if notes else table
