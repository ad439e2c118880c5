"""Finds, in the first rows of a sheet or text file, which row names the columns and where the data starts."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from linsep.base.errors import LinsepError
from linsep.data.cells import counted, fold, quoted, tidy
from linsep.data.numbers import is_value, is_word
from linsep.data.table import ReadOptions

Rows = Sequence[Sequence[str]]

CLASS_NAMES = ("class", "label", "target", "classes", "labels")
HEAD_ROWS = 200
_MOST_ROWS_ABOVE = 100
_COLUMNS_AT_EACH_END = 20
_PLAIN = re.compile(r"[0-9]+(\.[0-9]+)?")
_YEAR = re.compile(r"(19|20)[0-9]{2}")


@dataclass(frozen=True)
class Heading:
    """`names` has "" for a column that the header leaves unnamed. `start` is the first row of data."""

    names: tuple[str, ...]
    has_header: bool
    start: int
    notes: tuple[str, ...]


def _filled(row: Sequence[str]) -> int:
    return sum(map(bool, row))


class _Head:
    """The first rows, cut to a few columns from each end. The later half of them shows what data is like."""

    def __init__(self, rows: Rows) -> None:
        used = [i for i, row in enumerate(rows) if _filled(row) > 1] or [
            i for i, row in enumerate(rows) if any(row)
        ]
        later = used[len(used) // 2 :]
        self.lengths = [len(row) for row in rows]
        self.width = max(Counter(self.lengths[i] for i in later).items(), key=lambda item: item[::-1])[0]
        columns = [j for j in range(self.width) if min(j, self.width - 1 - j) < _COLUMNS_AT_EACH_END]
        self.rows = [[row[j] if j < len(row) else "" for j in columns] for row in rows]
        data = [self.rows[i] for i in later[-20:]]
        self.filled = max(map(_filled, data))
        self.numeric = [
            j
            for j, cells in enumerate(zip(*data, strict=True))
            if sum(map(is_value, cells)) >= max(1, sum(map(is_word, cells)))
        ]
        self.textual = [j for j in range(len(columns)) if j not in self.numeric]

    def _below(self, i: int) -> list[list[str]]:
        return [other for other in self.rows[i + 1 :] if any(other) and other != self.rows[i]]

    def _recurring(self, i: int) -> int:
        """How many of a row's words come again further down their columns."""
        row, below = self.rows[i], self._below(i)
        return sum(is_word(row[j]) and any(other[j] == row[j] for other in below) for j in self.textual)

    def _words_over_values(self, i: int) -> int:
        return sum(is_word(self.rows[i][j]) - is_value(self.rows[i][j]) for j in self.numeric)

    def is_title(self, i: int) -> bool:
        """A row too short to be the header, and too unlike the others to be data."""
        row, filled = self.rows[i], _filled(self.rows[i])
        if filled == 0 or (2 * self.lengths[i] <= self.width and filled < self.filled):
            return True
        return filled == 1 and self.filled > 2 and is_word(row[0]) and not self._recurring(i)

    def is_units(self, i: int) -> bool:
        """Words, or dashes for no unit, that the columns do not hold again."""
        row, below = self.rows[i], self._below(i)
        if self._words_over_values(i) <= 0 and set(row) - {""} != {"-"}:
            return False
        words = [j for j, cell in enumerate(row) if is_word(cell)] or self.numeric
        return not any(row[j] and other[j] == row[j] for j in words for other in below)

    def is_names(self, i: int) -> bool:
        """Words where the rows below have numbers or, if they have none, words that they do not repeat."""
        row, recurring = self.rows[i], self._recurring(i)
        distinct = len(set(row)) == len(row)
        if not self.numeric:
            return recurring == 0 or (distinct and 2 * recurring < len(self.textual))
        if self._words_over_values(i) > bool(recurring):
            return True
        return (
            distinct
            and not recurring
            and (any(fold(cell) in CLASS_NAMES for cell in row) or self._is_numbered(i) or self._is_scale(i))
        )

    def _has_odd_word(self, i: int) -> bool:
        """A word among numbers, or over a column of few values."""
        row, below = self.rows[i], self._below(i)
        return any(
            is_word(row[j]) and (j in self.numeric or 3 * len({other[j] for other in below}) <= len(below))
            for j in range(len(row))
        )

    def _is_scale(self, i: int) -> bool:
        """Rising names such as years or wavelengths, each unlike the numbers below it."""
        row, below = self.rows[i], self._below(i)
        places = [j for j in self.numeric if _PLAIN.fullmatch(row[j])]

        def is_unlike(j: int) -> bool:
            cells = [other[j] for other in below if is_value(other[j])]
            if _YEAR.fullmatch(row[j]):
                return 2 * sum(bool(_YEAR.fullmatch(cell)) for cell in cells) < len(cells)
            values = [float(cell) for cell in cells if _PLAIN.fullmatch(cell)]
            return bool(values) and float(row[j]) > 10 * max(values)

        rising = len(places) > 1 and all(float(row[a]) < float(row[b]) for a, b in pairwise(places))
        return rising and self._has_odd_word(i) and all(map(is_unlike, places))

    def _is_numbered(self, i: int) -> bool:
        """Names in even steps, such as 0, 1, 2 or 400, 410, 420, with other signs that they are no data."""
        row, below = self.rows[i], self._below(i)
        places = [j for j in self.numeric if not is_word(row[j])][: _COLUMNS_AT_EACH_END - 1]
        if len(places) < 2 or not below or not all(row[j].isdecimal() and len(row[j]) < 10 for j in places):
            return False
        steps = {int(row[b]) - int(row[a]) for a, b in pairwise(places)}
        if len(steps) > 1 or min(steps) < 1:
            return False
        from_zero = row[places[0]] == "0" and steps == {1}
        over_fractions = len(below) > 2 and any(
            not any(other[j].isdecimal() for other in below) for j in places
        )
        odd_word = self._has_odd_word(i)
        if len(places) == 2:
            return from_zero and over_fractions and odd_word
        return odd_word or from_zero + over_fractions + (len(places) > 5) >= 2

    def is_preamble(self, i: int) -> bool:
        """Export notes such as "Rows,150" can pass for data, but for their length or a header below."""
        if self.is_title(i) or (_filled(self.rows[i]) <= 2 < self.filled):
            return True
        ahead = range(i + 1, min(i + 12, len(self.rows) - 1))
        names = next((j for j in ahead if all(self.rows[j]) and all(map(is_word, self.rows[j]))), None)
        return (
            names is not None
            and self.is_units(names)
            and (not any(self.rows[names - 1]) or not self._recurring(i))
        )

    def merit(self, i: int) -> tuple[int, ...]:
        """Ranks the rows that could be the header: above it are titles and groups, below it units."""
        row = self.rows[i]
        names_a_class = any(fold(cell) in CLASS_NAMES for cell in row)
        after_gap = i > 0 and not any(self.rows[i - 1])
        return len(set(row) - {""}), self.lengths[i] <= self.width, names_a_class, after_gap, -i


def _locate(head: _Head, header: bool | None) -> tuple[int | None, int]:
    """The header's row, if there is one, and the first row of data."""
    rows = head.rows
    first = next((i for i in range(len(rows)) if not head.is_title(i)), 0)
    if header is False:
        return None, first
    above: list[int] = []  # rows that could be the header
    for i in (i for i in range(first, min(len(rows), first + _MOST_ROWS_ABOVE)) if any(rows[i])):
        best = max((_filled(rows[j]) for j in above), default=0)
        has_names = best >= head.filled or (best == head.filled - 1 and best > 2)
        if head.is_units(i) if has_names else head.is_names(i):
            above.append(i)
        elif (has_names and best > 2) or not head.is_preamble(i):
            break
    if not above:
        return (first, first + 1) if header else (None, first)
    chosen = max(above, key=head.merit)
    # Units are never the last row: that would be a row of data with a fault.
    return chosen, 1 + max(i for i in above if i == chosen or (i > chosen and any(map(any, rows[i + 1 :]))))


def _names(header: Sequence[str], body: Rows, width: int, place: str) -> tuple[str, ...]:
    """A name or "" for each column, of which the rows mostly have `width`."""
    names = [" ".join(tidy(cell).split()) for cell in header]
    # NumPy writes its header as a comment.
    names = (
        names[1:]
        if names[0] == "#" and len(names) == width + 1
        else [names[0].removeprefix("# "), *names[1:]]
    )
    if body and 2 * sum(any(row[len(names) :]) for row in body) > len(body):
        if len(names) < width - 1 or len({row[0] for row in body}) < len(body):
            raise LinsepError(
                f"{place}: the header has {counted(len(names), 'name')}, but the rows have {width:,} cells; "
                "name every column, put quotes round cells that hold the separator, or give --skip."
            )
        names.insert(0, "")  # R and pandas print row names under no heading
    return (*names, *[""] * (width - len(names)))


def find_heading(rows: Rows, lines: Sequence[int], options: ReadOptions, source: str) -> Heading:
    """`rows` are a table's first, after any that --skip names, and `lines` are where they are in the file."""
    rows = [[cell.strip() for cell in row] for row in rows]
    first = next((i for i, row in enumerate(rows) if any(row)), None)
    if first is None:
        where = (
            " after the lines that --skip leaves out; give a smaller --skip"
            if options.skip
            else "; save it again"
        )
        raise LinsepError(f"{source} is empty{where}.")
    head = _Head(rows)
    if options.skip is not None and options.header is not None:
        header, start = (first, first + 1) if options.header else (None, first)
    else:
        header, start = _locate(head, options.header)
    notes = []
    if titles := [row for row in rows[: start if header is None else header] if any(row)]:
        opening = quoted(" ".join(filter(None, titles[0])))
        notes.append(
            f"{source}: left out {counted(len(titles), 'line')} above the table, starting {opening}."
        )
    if header is None:
        if options.header is None:
            notes.append(
                f"{source}: line {lines[start]} looks like data, so the columns are named by position, from "
                "column_1 (--header overrules this)."
            )
        return Heading(("",) * head.width, False, start, tuple(notes))
    if options.header is None and any(is_value(head.rows[header][j]) for j in head.numeric):
        notes.append(
            f"{source}: line {lines[header]} is taken as the header, though it holds numbers "
            "(--no-header overrules this)."
        )
    if units := [lines[i] for i in range(header + 1, start) if any(rows[i])]:
        notes.append(
            f"{source}: left out {counted(len(units), 'line')} of units under the header, from line "
            f"{units[0]}."
        )
    body = [row for row in rows[start:] if any(row)]
    return Heading(
        _names(rows[header], body, head.width, f"{source}, line {lines[header]}"), True, start, tuple(notes)
    )
