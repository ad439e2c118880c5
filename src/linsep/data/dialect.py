"""How a text table's lines split into cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from linsep.base.errors import LinsepError
from linsep.data.numbers import is_number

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


def _evenness(text: str, separator: str) -> float:
    """The share of rows that have the usual count of cells, if that is more than one."""
    widths = [len(row) for _, row in Dialect(separator).split(text) if len(row) > 1 or "".join(row).strip()]
    usual = Counter(width for width in widths if width > 1).most_common(1)
    return usual[0][1] / len(widths) if usual else 0.0


def _sample(head: str) -> str:
    """Lines from below any title, unless that could start inside quotes."""
    lines = head.split("\n")[: 2 * _LINES_LOOKED_AT]
    return "\n".join(lines if '"' in head else lines[-_LINES_LOOKED_AT:]).replace("\0", "")


def find_dialect(head: str) -> Dialect:
    """A separator that alone splits the lines evenly is taken at once; CleverCSV settles the rest."""
    text = _sample(head)
    marks = {mark: _evenness(text, mark) for mark in _SEPARATORS if mark in text}
    spaced = {gap: _evenness(text, gap) for gap in SPACED_CELL if " " in text}
    best = max([*marks.values(), *spaced.values(), 0.0])
    # Spaces round the cells split lines as evenly as the separator does, or more so under a title.
    rivals = [mark for mark, evenness in marks.items() if evenness > max(best / 2, 0.25)]
    if best > 0.25 and best in spaced.values():
        words = [word.strip('"') for word in text.split()]
        if all(is_number(word) for word in words if "," in word):
            rivals = [mark for mark in rivals if mark != ","]
        if not rivals and (best == 1 or any(map(is_number, words))):
            return Dialect(max(spaced, key=spaced.__getitem__))
    if not rivals:
        return Dialect(",")  # a single column
    if len(rivals) == 1 and not ("'" in text and re.search(f"(^|[{rivals[0]}]) *'", text, re.MULTILINE)):
        return Dialect(rivals[0])
    import clevercsv

    found = clevercsv.Detector().detect(
        "\n".join(line[:2000] for line in text.split("\n")), delimiters=rivals
    )
    if found is None or found.delimiter not in rivals:
        return Dialect(max(reversed(rivals), key=marks.__getitem__))
    return Dialect(found.delimiter, "'" if found.quotechar == "'" else '"')
