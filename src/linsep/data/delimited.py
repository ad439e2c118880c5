"""CSV, TSV and aligned text. A file's head fixes its `Layout`, which then reads any batch of its rows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np
import polars as pl

from linsep.base.errors import LinsepError, check_limit
from linsep.data.body import data_rows
from linsep.data.cells import counted
from linsep.data.content import Content, decoded, is_plain_utf8
from linsep.data.dialect import SPACED_CELL, Dialect, find_dialect, named_separator
from linsep.data.header import HEAD_ROWS, Heading, Rows, column_names, find_decimal, find_heading
from linsep.data.numbers import is_plain_number
from linsep.data.table import ReadOptions, Table

MAX_COLUMNS = 200_000
_BATCH_CELLS = 1 << 20


@dataclass(frozen=True)
class Layout:
    dialect: Dialect
    heading: Heading
    lines_above: int  # before the first row of data
    decimal: str | None
    floats: frozenset[int]  # the columns to parse while reading; the others are kept as text
    day_first: bool | None = None

    @property
    def names(self) -> list[str]:
        return column_names(self.heading.names)


def _float_columns(body: Rows, decimal: str | None) -> frozenset[int]:
    """Columns of plain numbers. Whole numbers at either end stay text: they are mostly IDs and labels."""
    if decimal == "," or not body:
        return frozenset()
    width = max(map(len, body))
    columns = list(zip(*(row for row in body if len(row) == width), strict=True))
    plain = {
        j for j, cells in enumerate(columns) if any(cells) and all(map(is_plain_number, filter(None, cells)))
    }
    return frozenset(
        plain
        - {j for j in (0, width - 1) if all(cell.endswith(".0") or "." not in cell for cell in columns[j])}
    )


def find_layout(head: str, options: ReadOptions, source: str) -> Layout:
    """The layout of a text table, from its first whole lines."""
    skip = options.skip or 0
    lines = head.removeprefix("\ufeff").split("\n")[skip:]
    separator = None if options.separator is None else named_separator(options.separator)
    if lines and (stated := re.fullmatch(r'"?sep=(.)"?\r?', lines[0], re.IGNORECASE)):
        separator, lines, skip = separator or named_separator(stated[1]), lines[1:], skip + 1
    text = "\n".join(lines)
    dialect = find_dialect(text) if separator is None else Dialect(separator)
    records = list(islice(dialect.split(text), HEAD_ROWS))
    starts, rows = [skip + before for before, _ in records], [row for _, row in records]
    check_limit(
        f"columns in {source}", max(map(len, rows), default=0), MAX_COLUMNS, "save it in LIBSVM format"
    )
    heading = find_heading(rows, [start + 1 for start in starts], options, source)
    body = [row for row in rows[heading.start :] if any(row)]
    decimal = options.decimal or find_decimal(body, dialect.separator, source)
    above = starts[heading.start] if heading.start < len(rows) else skip + len(lines)
    return Layout(dialect, heading, above, decimal, _float_columns(body, decimal), options.day_first)


def scan_cells(data: Path | bytes, layout: Layout, *, parse_floats: bool) -> pl.LazyFrame:
    """The rows under the heading, empty ones too. Collecting irregular text raises a PolarsError."""
    floats = layout.floats if parse_floats else frozenset()
    return pl.scan_csv(
        data,
        has_header=False,
        separator=layout.dialect.separator,
        quote_char=layout.dialect.quote,
        skip_lines=layout.lines_above,
        schema={name: pl.Float64 if j in floats else pl.String for j, name in enumerate(layout.names)},
        missing_columns="insert",
        raise_if_empty=False,
        glob=False,
    )


def _table(source: str, frame: pl.DataFrame, layout: Layout) -> Table:
    return Table.of(
        source,
        frame,
        layout.lines_above + 1,
        notes=layout.heading.notes,
        has_header=layout.heading.has_header,
        decimal=layout.decimal,
        day_first=layout.day_first,
    )


def _read_regular(content: Content, layout: Layout) -> Table | None:
    """The quick way, with Polars. A late cell that is no plain number costs a second reading, as text."""
    if layout.dialect.separator in SPACED_CELL or layout.dialect.escape:
        return None
    for parse_floats in (True, False) if layout.floats else (False,):
        try:
            frame = scan_cells(content.data, layout, parse_floats=parse_floats).collect()
        except pl.exceptions.PolarsError as error:
            if "utf-8" in str(error).lower():
                return None
            continue
        table = _table(content.name, frame, layout)
        texts = [cells for cells in frame if cells.dtype == pl.String]
        for cells in texts:
            if cells.str.contains(f"[\n\r]|^ +{layout.dialect.quote}").any():
                if cells.str.contains(f"\r[^\n]|^ +{layout.dialect.quote}").any():
                    return None  # a stray line end, or a quote after a space, which Polars takes for text
                breaks = cells.str.count_matches("\n", literal=True).fill_null(0).to_numpy()
                table.stored_lines[1:] += np.cumsum(breaks, dtype=np.int64)[:-1]
        return (
            replace(table, typed=scan_cells(content.data, layout, parse_floats=False))
            if parse_floats
            else table
        )
    return None


def _even_rows(text: str, layout: Layout, source: str) -> Iterator[tuple[int, list[str]]]:
    """Each row's line and its cells, as many as there are columns."""
    width = len(layout.heading.names)
    spaced = layout.dialect.separator in SPACED_CELL
    for before, row in layout.dialect.split(text):
        line = layout.lines_above + before + 1
        if len(row) > width and "".join(row[width:]).strip():
            remedy = "put quotes round a cell that holds " + ("a space" if spaced else "the separator")
            raise LinsepError(
                f"{source}, line {line}: {counted(len(row), 'cell')}, where the table has {width}; "
                f"{remedy}, or give --separator or --skip."
            )
        if row and row[-1].endswith("\n") and row[-1].count("\n") > 1 and text.endswith(row[-1][-20:]):
            raise LinsepError(f"{source}, line {line}: a quote opens and never closes; close or remove it.")
        yield line, row[:width] + [""] * (width - len(row))


def _read_irregular(content: Content, layout: Layout) -> Table:
    """The slow way, which copes with stray quotes and ragged rows, and can name the line of a fault."""
    text = "".join(
        content.whole().decode().removeprefix("\ufeff").split("\n", layout.lines_above)[layout.lines_above :]
    )
    schema = dict.fromkeys(layout.names, pl.String)
    records = _even_rows(text, layout, content.name)
    frames, lines = [pl.DataFrame(schema=schema)], []
    while batch := list(islice(records, _BATCH_CELLS // len(schema) + 1)):
        lines += [line for line, _ in batch]
        frames.append(pl.DataFrame([row for _, row in batch], schema, orient="row"))
    return replace(
        _table(content.name, pl.concat(frames), layout), stored_lines=np.array(lines, dtype=np.int64)
    )


def read_cells(content: Content, layout: Layout) -> Table:
    """Every row under the heading. The content's head is UTF-8, but the rest may turn out not to be."""
    table = _read_regular(content, layout)
    if table is None and not is_plain_utf8(content.whole()):
        content = decoded(content, None)
        table = _read_regular(content, layout)
    return table or _read_irregular(content, layout)


def read_delimited(content: Content, head: str, options: ReadOptions) -> Table:
    layout = find_layout(head, options, content.name)
    return data_rows(read_cells(content, layout), layout.heading.names)
