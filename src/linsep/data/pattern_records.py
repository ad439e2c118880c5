"""Cuts a pattern file into its header and its records. Nothing is judged here."""

import math
import re
from functools import lru_cache
from typing import NamedTuple

_NUMBER = re.compile(r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_COUNTS = re.compile(r"((?:[1-9][0-9]{0,8}\s+)*[1-9][0-9]{0,8})(?:\s*(?=[(/#%;])|\s+(?![-+.0-9\s])|$)(.*)")


class Line(NamedTuple):
    number: int
    text: str
    values: tuple[float, ...]  # a word that is no finite number is NaN
    is_text: bool  # it cannot be a row of numbers, not even one with a typing slip
    after_blank: bool


class Record(NamedTuple):
    rows: list[Line]  # the pixel rows, then the target line
    label: Line | None  # None where the file ends too early


class Header(NamedTuple):
    title: str
    counts: list[int]
    form: str
    size: int  # in lines that are not blank


@lru_cache(maxsize=1024)
def _value(word: str) -> float:
    value = float(word) if _NUMBER.fullmatch(word) else math.nan
    return value if math.isfinite(value) else math.nan


def _read_words(text: str) -> tuple[tuple[float, ...], bool]:
    values = tuple(map(_value, text.replace("−", "-").split()))
    numbers = len(values) - values.count(math.nan)  # by identity: `_value` gives that very object
    return values, numbers < len(values) and (numbers < 2 or 2 * numbers <= len(values))


def read_lines(text: str) -> list[Line]:
    """The lines that are not blank."""
    lines = []
    seen: dict[str, tuple[tuple[float, ...], bool]] = {}  # pixel rows repeat a lot
    last = -1
    for number, raw in enumerate(re.split(r"\r\n|\r|\n", text), 1):
        if line := raw.strip():
            if line not in seen:
                seen[line] = _read_words(line)
            lines.append(Line(number, line, *seen[line], number > last + 1))
            last = number
    return lines


def read_header(lines: list[Line]) -> Header:
    """A title, then three counts (inputs, outputs, records) or four (rows, columns, outputs, records)."""
    titles: list[str] = []
    counts: list[int] = []
    count_lines = size = 0
    commented = False
    for line in lines:
        match = _COUNTS.fullmatch(line.text)
        found = [int(word) for word in match[1].split()] if match else []
        if match and not match[2]:
            is_pixel_row = len(found) > 1 and max(found) == 1
            if is_pixel_row or len(counts) + len(found) > 4 or (len(counts) > 2 and line.after_blank):
                break
        elif match and (line.is_text or match[2][0] in "(/#%;"):
            commented = True
        elif line.is_text:
            titles.append(line.text)
        else:
            break
        counts += found
        count_lines += bool(found)
        size += 1
    if not counts:
        form = "none"
    elif len(counts) > 3:
        form = "grid"
    else:
        form = "line" if count_lines == 1 else "titled" if commented else "bare"
    return Header(titles[0] if titles else "", counts[-4:], form, size)


def _is_number_label(line: Line, rows: list[Line], following: Line | None) -> bool:
    """A digit can be a label too: it stands alone, right below the target line."""
    if len(line.values) > 1 or len(rows) < 2 or line.after_blank:
        return False
    return (rows[-1].after_blank or len(rows[-1].values) > 1) and not (following and following.is_text)


def read_records(lines: list[Line]) -> list[Record]:
    """Each label line ends a record. Text between records comes out as a record with no rows."""
    records = []
    rows: list[Line] = []
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        if line.is_text or _is_number_label(line, rows, following):
            records.append(Record(rows, line))
            rows = []
        else:
            rows.append(line)
    return [*records, Record(rows, None)] if rows else records
