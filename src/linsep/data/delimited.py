"""CSV, TSV and aligned text. A file's head fixes its `Layout`, which then reads any batch of its rows."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import compress, islice
from pathlib import Path

import numpy as np
import polars as pl

from linsep.base.arrays import Ints
from linsep.base.errors import LinsepError, check_limit
from linsep.base.threads import thread_map
from linsep.data.body import drop_margins, drop_non_data
from linsep.data.cells import counted
from linsep.data.content import MAX_LINE_BYTES, Content, decoded, is_plain_utf8
from linsep.data.dialect import SPACED_CELL, SPACES, Dialect, find_dialect, named_separator
from linsep.data.float_rows import collect_floats
from linsep.data.footer import TotalsAbove, drop_footer
from linsep.data.header import HEAD_ROWS, Heading, Rows, find_heading
from linsep.data.numbers import are_plain_numbers, find_decimal
from linsep.data.table import ReadOptions, Table, column_names, storage_keys

MAX_COLUMNS = 200_000
_BATCH_CELLS = 1 << 20
_FEW_TEXTS = 16  # one column in so many


@dataclass(frozen=True)
class Layout:
    dialect: Dialect
    heading: Heading
    lines_above: int  # before the first row of data
    decimal: str | None
    floats: frozenset[int]  # the columns to parse while reading; the others are kept as text
    lines_before: int = 0  # of the file, where the content is only a later part of it
    rows: int | None = None  # about; given, the floats are held as a matrix and not as columns

    @property
    def keys(self) -> list[str]:
        return storage_keys(len(self.heading.names))


def _float_columns(body: Rows, decimal: str | None) -> frozenset[int]:
    """Columns of plain numbers. Whole numbers at either end stay text: they are mostly IDs and labels."""
    if decimal == "," or not body:
        return frozenset()
    width = max(map(len, body))
    columns = list(zip(*(row for row in body if len(row) == width), strict=True))
    plain = {j for j, cells in enumerate(columns) if are_plain_numbers(cells)}
    return frozenset(
        plain
        - {j for j in (0, width - 1) if all(cell.endswith(".0") or "." not in cell for cell in columns[j])}
    )


def find_layout(head: str, options: ReadOptions, source: str) -> Layout:
    """The layout of a text table, from its first whole lines."""
    skip = options.skip or 0
    lines = head.removeprefix("\ufeff").split("\n")[skip:]
    check_limit(
        f"characters in a line of {source}",
        max(map(len, lines), default=0),
        MAX_LINE_BYTES,
        "check that it is a table",
    )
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
    return Layout(dialect, heading, above, decimal, _float_columns(body, decimal))


def scan_cells(data: Path | bytes, layout: Layout, *, parse_floats: bool) -> pl.LazyFrame:
    """The rows under the heading, empty ones too. Collecting irregular text raises a PolarsError."""
    floats = layout.floats if parse_floats else frozenset()
    return pl.scan_csv(
        data,
        has_header=False,
        separator=layout.dialect.separator,
        quote_char=layout.dialect.quote,
        skip_lines=layout.lines_above,
        schema={key: pl.Float64 if j in floats else pl.String for j, key in enumerate(layout.keys)},
        missing_columns="insert",
        raise_if_empty=False,
        glob=False,
    )


def _table(content: Content, frame: pl.DataFrame, layout: Layout, n_rows: int = 0) -> Table:
    heading = layout.heading
    keys = dict(zip(column_names(heading.names), layout.keys, strict=True))
    first = layout.lines_before + layout.lines_above + 1
    lines = np.arange(first, first + (n_rows or frame.height))
    notes = content.notes + heading.notes
    return Table(content.name, keys, frame, lines, notes, heading.has_header, layout.decimal)


def _with_floats(content: Content, layout: Layout) -> Table:
    cells, keys = scan_cells(content.data, layout, parse_floats=True), layout.keys
    if layout.rows is None:
        return _table(content, cells.collect(), layout)
    floats = [key for j, key in enumerate(keys) if j in layout.floats]
    others = [key for j, key in enumerate(keys) if j not in layout.floats]
    frame, matrix, places, gapless = collect_floats(cells, floats, others, layout.rows)
    return replace(_table(content, frame, layout, len(matrix)), matrix=matrix, places=places, gapless=gapless)


def _collect(content: Content, layout: Layout) -> Table:
    """A late odd cell among the floats costs a second reading."""
    typed = scan_cells(content.data, layout, parse_floats=False)
    if layout.floats:
        with suppress(pl.exceptions.PolarsError):
            return replace(_with_floats(content, layout), typed=typed)
    return _table(content, typed.collect(), layout)


def _read_regular(content: Content, layout: Layout) -> Table | None:
    """The quick way, with Polars. None if the text is not UTF-8, or has stray quotes or extra cells."""
    if layout.dialect.separator == SPACES and not content.contains(layout.dialect.quote):
        data = b"\n".join([b"\t".join(line.split()) for line in content.whole().split(b"\n")])
        content, layout = replace(content, data=data), replace(layout, dialect=Dialect("\t"))
    if layout.dialect.separator in SPACED_CELL or layout.dialect.escape:
        return None
    if content.end(2) in (
        f"{start}{layout.dialect.quote}".encode() for start in ("\n", layout.dialect.separator)
    ):
        return None  # Polars panics on a file that is cut off after an opening quote
    try:
        table = _collect(content, layout)
    except pl.exceptions.PolarsError:
        return None
    spaced_quote = f" {layout.dialect.quote}"
    texts = [cells for cells in table.frame if cells.dtype == pl.String]
    # A few columns are searched sooner than the whole file.
    if _FEW_TEXTS * len(texts) > len(table.keys) and not content.contains(layout.dialect.quote):
        return table
    odd = list(thread_map(lambda cells: cells.str.contains_any(["\n", spaced_quote]).any(), texts))
    for cells in compress(texts, odd):
        if cells.str.contains(f"^ *{spaced_quote}").any():
            return None  # Polars takes a quote after a space for text
        breaks = cells.str.count_matches("\n", literal=True).fill_null(0).to_numpy()
        table.stored_lines[1:] += np.cumsum(breaks, dtype=np.int64)[:-1]
    return table


def _wrong_width(source: str, line: int, cells: int, width: int) -> str:
    return f"{source}, line {line}: {counted(cells, 'cell')}, where the table has {width:,}"


def _even_rows(text: str, layout: Layout, source: str) -> Iterator[tuple[int, list[str]]]:
    """Each row's line and its cells, as many as there are columns."""
    width, quote = len(layout.heading.names), layout.dialect.quote
    spaced = layout.dialect.separator in SPACED_CELL
    for before, row in layout.dialect.split(text):
        line = layout.lines_before + layout.lines_above + before + 1
        if len(row) > width and "".join(row[width:]).strip():
            remedy = "put quotes round a cell that holds " + ("a space" if spaced else "the separator")
            raise LinsepError(
                f"{_wrong_width(source, line, len(row), width)}; {remedy}, or give --separator or --skip."
            )
        if row and not spaced and text.endswith(quote + row[-1]) and row[-1] not in ("", quote):
            raise LinsepError(f"{source}, line {line}: a quote opens and never closes; close or remove it.")
        yield line, row[:width] + [""] * (width - len(row))


def _read_irregular(content: Content, layout: Layout) -> Table:
    """The slow way, which copes with stray quotes and ragged rows, and can name the line of a fault."""
    text = "".join(
        content.whole()
        .decode()
        .removeprefix("\ufeff")
        .replace("\r\n", "\n")
        .split("\n", layout.lines_above)[layout.lines_above :]
    )
    schema = dict.fromkeys(layout.keys, pl.String)
    records = _even_rows(text, layout, content.name)
    frames, lines = [pl.DataFrame(schema=schema)], []
    while batch := list(islice(records, _BATCH_CELLS // len(schema) + 1)):
        lines += [line for line, _ in batch]
        frames.append(pl.DataFrame([row for _, row in batch], schema, orient="row"))
    return replace(_table(content, pl.concat(frames), layout), stored_lines=np.array(lines, dtype=np.int64))


def _short_lines(table: Table, content: Content, layout: Layout) -> tuple[Ints, Ints]:
    """The lines of the rows with too few cells, and their counts of cells. The parsers pad such rows."""
    named = [name for name, given in zip(table.names, layout.heading.names, strict=True) if given]
    last = (named or table.names)[-1]
    cells = table.cells(last)
    if len(table.names) == 1 or not (cells.has_nulls() or (cells.dtype == pl.String and (cells == "").any())):
        return np.empty(0, np.int64), np.empty(0, np.int64)
    separator, line = layout.dialect.separator, pl.col("line")
    spaced = SPACED_CELL.get(separator)
    count = line.str.count_matches(spaced) if spaced else line.str.count_matches(separator, literal=True) + 1
    # An odd count of quotes is a cell that goes on in the next line.
    whole = line.str.count_matches(layout.dialect.quote, literal=True) % 2 == 0
    text = pl.scan_lines(content.data, glob=False).with_row_index("number", 1).slice(layout.lines_above)
    short = text.filter(whole & (count <= table.names.index(last))).select("number", count).collect()
    lines, counts = short.to_numpy().astype(np.int64).T
    lines += layout.lines_before
    starts_a_row = np.isin(lines, table.lines)
    return lines[starts_a_row], counts[starts_a_row]


def _check_short_rows(table: Table, lines: Ints, counts: Ints, layout: Layout) -> Table:
    """A lost cell shifts the others. But some programs leave out the empty last cells of many rows."""
    kept = np.isin(lines, table.lines) if len(lines) else np.zeros(0, dtype=bool)
    if not kept.any():
        return table
    fault = _wrong_width(table.source, lines[kept][0], counts[kept][0], len(table.names))
    if layout.dialect.separator in SPACED_CELL:
        raise LinsepError(f"{fault}; write NA for each missing cell, or give --separator.")
    if kept.sum() < table.n_rows and kept.sum() <= max(2, table.n_rows // 50):
        raise LinsepError(f"{fault}; add a separator for each missing cell, or remove the line.")
    return table.noted(
        f"{fault}; in all {counted(kept.sum(), 'row')} like it, the last cells count as missing."
    )


def read_rows(
    content: Content, layout: Layout, *, last: bool = True, totals_above: TotalsAbove | None = None
) -> Table:
    """The rows of data under the heading. Only the `last` part of a file can end in totals."""
    table = _read_regular(content, layout)
    # The head was plain UTF-8, but the rest need not be.
    if table is None and not is_plain_utf8(content.whole()):
        content = decoded(content, None)
        table = _read_regular(content, layout)
    table = table or _read_irregular(content, layout)
    if last:
        table = drop_footer(table, totals_above)
    lines, counts = _short_lines(table, content, layout)
    return _check_short_rows(drop_non_data(table, layout.heading.names, lines), lines, counts, layout)


def read_delimited(content: Content, head: str, options: ReadOptions) -> Table:
    layout = find_layout(head, options, content.name)
    if not options.partitioned:  # several files are joined column by column
        row_size = max(len(head) // (head.count("\n") + 1), len(layout.heading.names))
        layout = replace(layout, rows=content.size // row_size)
    return drop_margins(read_rows(content, layout), layout.heading.names)
