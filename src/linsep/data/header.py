"""Finds, in the first rows of a sheet or text file, which row names the columns and where the data starts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from linsep.base.errors import LinsepError
from linsep.data.cells import NO_NUMBER_WORDS, counted, fold, quoted, tidy
from linsep.data.dates import is_date
from linsep.data.numbers import decimal_mark, is_number, two_way_number
from linsep.data.table import ReadOptions

Rows = Sequence[Sequence[str]]

CLASS_NAMES = ("class", "label", "target", "classes", "labels")
HEAD_ROWS = 200
_MOST_ROWS_ABOVE = 100
_COLUMNS_LOOKED_AT = 40


@dataclass(frozen=True)
class Heading:
    """`names` has "" for a column that the header leaves unnamed. `start` is the first row of data."""

    names: tuple[str, ...]
    has_header: bool
    start: int
    notes: tuple[str, ...]


def column_names(header: Sequence[str]) -> list[str]:
    """Distinct names: column_3 for an unnamed third column, and x_2 for a second x."""
    names: dict[str, None] = {}
    taken = set(header)
    repeats: Counter[str] = Counter()
    for position, given in enumerate(header, 1):
        name = stem = given or f"column_{position}"
        while name in names or (name != given and name in taken):
            repeats[stem] += 1
            name = f"{stem}_{repeats[stem] + 1}"
        names[name] = None
    return list(names)


def _filled(row: Sequence[str]) -> int:
    return sum(map(bool, row))


def _is_value(cell: str) -> bool:
    return is_number(cell) or is_date(cell)


def _is_word(cell: str) -> bool:
    return cell.lower() not in NO_NUMBER_WORDS and not _is_value(cell)


class _Sample:
    """Rows cut to a few columns from each end, and what the later rows say that data looks like."""

    def __init__(self, rows: Rows) -> None:
        used = [row for row in rows if any(row)]
        body = used[len(used) // 2 :]
        self.width = max(Counter(map(len, body)).items(), key=lambda item: item[::-1])[0]
        half = _COLUMNS_LOOKED_AT // 2
        columns = [j for j in range(self.width) if j < half or j >= self.width - half]
        self.rows = [[row[j] if j < len(row) else "" for j in columns] for row in rows]
        self.lengths = [len(row) for row in rows]
        later = [row for row in self.rows if any(row)][len(used) // 2 :][-30:]
        self.filled = max(map(_filled, later), default=0)
        self.numeric = [
            j
            for j, cells in enumerate(zip(*later, strict=True))
            if (values := sum(map(_is_value, cells))) and values >= sum(map(_is_word, cells))
        ]
        self.textual = [j for j in range(len(columns)) if j not in self.numeric]

    def _words_over_values(self, i: int) -> int:
        cells = [self.rows[i][j] for j in self.numeric]
        return sum(map(_is_word, cells)) - sum(map(_is_value, cells))

    def recurring(self, i: int) -> int:
        """How many of a row's words come again further down their columns, a repeated header aside."""
        row = self.rows[i]
        below = [other for other in self.rows[i + 1 :] if other != row]
        return sum(_is_word(row[j]) and any(other[j] == row[j] for other in below) for j in self.textual)

    def is_title(self, i: int) -> bool:
        """A row too short to be the header, and too unlike the others to be data."""
        row, filled = self.rows[i], _filled(self.rows[i])
        if filled == 0 or (self.lengths[i] < self.width - 1 and filled < self.filled):
            return True
        if self.lengths[i] < self.width and filled == 1:
            return not _is_value(row[0]) and self.filled > 1
        return filled == 1 and self.filled > 2 and _is_word(row[0]) and not self.recurring(i)

    def is_names(self, i: int) -> bool:
        """Words where the rows below have numbers or, if they have none, words that they do not repeat."""
        row = self.rows[i]
        if not self.numeric:
            return 2 * self.recurring(i) < len(self.textual) and (
                self.recurring(i) == 0 or len(set(row)) == len(row)
            )
        balance = self._words_over_values(i)
        if balance > 0:
            return balance > 1 or not self.recurring(i)
        if self.recurring(i) or len(set(row)) < len(row):
            return False
        return any(fold(cell) in CLASS_NAMES for cell in row) or self._is_numbered(i)

    def _is_numbered(self, i: int) -> bool:
        """Names such as 0, 1, 2 or 2019, 2020, 2021, above columns that hold something else."""
        row, below = self.rows[i], [other for other in self.rows[i + 1 :] if any(other)]
        places = [j for j in self.numeric if row[j].isdecimal()]
        numbers = [int(row[j][:18]) for j in places]
        if not below or len(numbers) < 2 or any(a >= b for a, b in pairwise(numbers)):
            return False
        if any(_is_word(row[j]) for j in self.numeric) and 2 * self._words_over_values(i) > -len(row) * 2:
            named = sum(_is_word(row[j]) for j in self.numeric)
            if named + len(places) == len(self.numeric) and len({b - a for a, b in pairwise(numbers)}) == 1:
                return True
        if len(places) < len(self.numeric):
            return False
        odd_label = any(row[j] and 3 * len({other[j] for other in below}) <= len(below) for j in self.textual)
        counts_up = numbers[:3] == [0, 1, 2]
        unlike = any(not any(other[j].isdecimal() for other in below) for j in places)
        return odd_label or (counts_up and (len(numbers) > 5 or (unlike and len(below) > 2)))


def _locate(sample: _Sample, header: bool | None) -> tuple[int | None, int]:
    """The header's row, if there is one, and the first row of data."""
    rows = sample.rows
    first = next((i for i in range(len(rows)) if not sample.is_title(i)), 0)
    if header is False:
        return None, first
    above: list[int] = []  # rows that could be the header
    for i in range(first, min(len(rows), first + _MOST_ROWS_ABOVE)):
        if not any(rows[i]):
            continue
        best = max((_filled(rows[j]) for j in above), default=0)
        complete = best >= sample.filled - 1 and 2 * best > sample.filled
        if complete and not (sample.numeric and sample._words_over_values(i) > 0 and not sample.recurring(i)):
            break
        if sample.is_names(i):
            above.append(i)
        elif not (
            sample.is_title(i) or _filled(rows[i]) < min(3, sample.filled) or _names_follow_a_gap(sample, i)
        ):
            break
    if not above:
        return (first, first + 1) if header else (None, first)
    gaps = [i for i in range(above[0], above[-1]) if not any(rows[i])]
    chosen = max(above, key=lambda i: (len(set(rows[i]) - {""}), sum(gap < i for gap in gaps), -i))
    # The last row is data whatever it holds: there is nothing below it to give units for.
    units = [i for i in above if i > chosen and any(map(any, rows[i + 1 :]))]
    return chosen, max([chosen, *units]) + 1


def _names_follow_a_gap(sample: _Sample, i: int) -> bool:
    """Export notes such as "Rows,150" can pass for data in a narrow table, but for the header under them."""
    ahead = range(i + 1, min(i + 12, len(sample.rows) - 1))
    gap = next((j for j in ahead if not any(sample.rows[j]) and any(sample.rows[j + 1])), None)
    return gap is not None and bool(sample.numeric) and sample.is_names(gap + 1)


def find_heading(rows: Rows, lines: Sequence[int], options: ReadOptions, source: str) -> Heading:
    """`rows` are a table's first, after any that --skip names, and `lines` are where they are in the file."""
    rows = [[cell.strip() for cell in row] for row in rows]
    if not any(map(any, rows)):
        raise LinsepError(
            f"{source} has no rows{' after those that --skip leaves out' if options.skip else ''}."
        )
    sample = _Sample(rows)
    if options.skip is not None and options.header is not None:
        first = next(i for i, row in enumerate(rows) if any(row))
        header, start = (first, first + 1) if options.header else (None, first)
    else:
        header, start = _locate(sample, options.header)
    notes = []
    if titles := [i for i in range(start if header is None else header) if any(rows[i])]:
        first_words = quoted(" ".join(filter(None, rows[titles[0]])))
        notes.append(
            f"{source}: left out {counted(len(titles), 'line')} above the table, starting {first_words}."
        )
    if header is None:
        if options.header is None:
            notes.append(
                f"{source}: line {lines[start]} looks like data, so the columns are named by position, from "
                "column_1 (--header overrules this)."
            )
        return Heading(("",) * sample.width, False, start, tuple(notes))
    if units := [i for i in range(header + 1, start) if any(rows[i])]:
        notes.append(f"{source}: left out line {lines[units[0]]}, which looks like units under the header.")
    names = [" ".join(tidy(cell).split()) for cell in rows[header]]
    if len(names) == sample.width - 1 and all(row[-1] for row in rows[start:] if any(row)):
        body = [row[0] for row in rows[start:] if any(row)]
        if len(set(body)) == len(body):
            names.insert(0, "")  # R and pandas print row names under no heading
    return Heading((*names, *[""] * (sample.width - len(names))), True, start, tuple(notes))


def find_decimal(body: Rows, separator: str, source: str) -> str | None:
    """The decimal mark of these rows of data. None if they do not show it and it makes no difference."""
    cells = [cell for row in body for cell in row[:200]]
    mark = decimal_mark(cells)
    # A comma-separated file has decimal points; semicolons go with decimal commas often enough to ask.
    doubtful = {",": "", ";": ".,"}.get(separator, ",")
    if mark is None and (example := two_way_number(cells, doubtful)):
        raise LinsepError(
            f"{source}: {quoted(example.strip())} could have a decimal mark or a thousands mark; "
            "give --decimal . or --decimal , to say which mark the file uses for decimals."
        )
    return mark
