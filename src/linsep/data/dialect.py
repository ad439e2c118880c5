"""How a text table's lines split into cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from linsep.base.errors import LinsepError

SPACES = " "  # any run of spaces and tabs
WIDE_SPACES = "  "  # two or more, where a cell may hold single spaces
SPACED_CELL = {SPACES: r'"[^"]*"|[^ \t\r]+', WIDE_SPACES: r"[^ \t\r]+(?: [^ \t\r]+)*"}
_SEPARATORS = ",;\t|"
_NAMED = {"tab": "\t", "\\t": "\t", "space": SPACES, "comma": ",", "semicolon": ";", "pipe": "|"}
_LINES_LOOKED_AT = 60


@dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str = '"'
    escape: str | None = None

    def split(self, text: str) -> Iterator[tuple[int, list[str]]]:
        """Each row, after the count of lines before it."""
        lines = io.StringIO(text, newline=None)
        if self.separator in SPACED_CELL:
            cell = re.compile(SPACED_CELL[self.separator])
            for before, line in enumerate(lines):
                yield before, [found.strip('"') for found in cell.findall(line.rstrip("\n"))]
            return
        csv.field_size_limit(max(csv.field_size_limit(), min(len(text), 2**31 - 1)))
        reader = csv.reader(
            lines,
            delimiter=self.separator,
            quotechar=self.quote,
            escapechar=self.escape,
            skipinitialspace=True,
        )
        before = 0
        for row in reader:
            yield before, row
            before = reader.line_num


def named_separator(given: str) -> str:
    separator = _NAMED.get(given.lower(), given)
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n':
        raise LinsepError(f"--separator must be one character, or tab or space, not {given!r}.")
    return separator


def _widths(text: str, separator: str) -> list[int]:
    return [len(row) for _, row in Dialect(separator).split(text) if "".join(row).strip() or len(row) > 1]


def _evenness(widths: list[int]) -> float:
    """The share of rows that have the usual count of cells, if that is more than one."""
    usual = Counter(width for width in widths if width > 1).most_common(1)
    return usual[0][1] / len(widths) if usual else 0.0


def find_dialect(head: str) -> Dialect:
    """A separator that alone splits every line alike is taken at once; CleverCSV settles the rest."""
    lines = head.split("\n")
    text = "\n".join(
        lines[:_LINES_LOOKED_AT] if head.count('"') else lines[: 2 * _LINES_LOOKED_AT][-_LINES_LOOKED_AT:]
    )
    marks = {mark: _evenness(_widths(text, mark)) for mark in _SEPARATORS if mark in text}
    spaced = {gap: _evenness(_widths(text, gap)) for gap in SPACED_CELL if " " in text}
    best = max([*marks.values(), *spaced.values(), 0.0])
    if best < 0.25:
        return Dialect(",")
    # Spaces round the cells split lines as evenly as the separator does, or more so under a title.
    rivals = [mark for mark, evenness in marks.items() if evenness > 0.5 * best]
    commas_in_numbers = rivals == [","] and best in spaced.values() and not re.search(r"[^\d\n],|,\D", text)
    if commas_in_numbers and (marks[","] < best or re.search(r"\d,\d+ +-?\d+,\d", text)):
        rivals = []
    if not rivals:
        return Dialect(max(spaced, key=spaced.__getitem__))
    if len(rivals) == 1 and not re.search(f"(^|[{rivals[0]}]) *'", text, re.MULTILINE):
        return Dialect(rivals[0])
    import clevercsv

    found = clevercsv.Detector().detect(
        "\n".join(line[:2000] for line in text.split("\n")), delimiters=rivals
    )
    if found is None or found.delimiter not in rivals:
        return Dialect(max(reversed(rivals), key=marks.__getitem__))
    return Dialect(found.delimiter, "'" if found.quotechar == "'" else '"')
