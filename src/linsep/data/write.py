"""Writes results as CSV that is safe to open in a spreadsheet."""

import io
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import polars as pl

from linsep.base.files import atomic_output
from linsep.data.read import as_series

_BATCH_ROWS = 1 << 18
# A spreadsheet runs a cell that starts like this. A number, or signs alone such as "-" and "++", it does not.
_FORMULA = r"^\s*[-+=@]|^[\t\r]"
_HARMLESS = r"^ *(?:[-+]+|[-+](?:[0-9][0-9.,]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?%?) *$"
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def _defused(cells: pl.Series) -> pl.Series:
    """Text with an apostrophe before each cell that would run as a formula, and null for an empty one."""
    if cells.dtype != pl.String:
        return cells
    cell = pl.first()
    is_formula = cell.str.contains(_FORMULA) & ~cell.str.contains(_HARMLESS)
    return (
        cells.to_frame().select(pl.when(is_formula).then("'" + cell).when(cell != "").then(cell)).to_series()
    )


def write_rows(stream: BinaryIO, columns: Mapping[str, Any], *, header: bool = True) -> None:
    """Write a batch of rows. Python does the writing, so a full disk or a closed pipe is an OSError."""
    if header:
        names = _defused(pl.Series(list(columns), dtype=pl.String))
        stream.write(pl.DataFrame([names.to_list()], orient="row").write_csv(include_header=False).encode())
    frame = pl.DataFrame(
        [_defused(as_series(values)).alias(str(j)) for j, values in enumerate(columns.values())]
    )
    for batch in frame.iter_slices(_BATCH_ROWS):
        stream.write(batch.write_csv(include_header=False).encode())


def csv_bytes(columns: Mapping[str, Any], header: bool) -> bytes:
    stream = io.BytesIO()
    write_rows(stream, columns, header=header)
    return stream.getvalue()


@contextmanager
def csv_output(path: str | Path | None) -> Iterator[BinaryIO]:
    """A file that is written whole or not at all, or standard output for None."""
    if path is None and sys.stdout.isatty():
        # A terminal would act on the control characters in a cell.
        yield (held := io.BytesIO())
        sys.stdout.write(_CONTROL.sub(lambda found: ascii(found[0])[1:-1], held.getvalue().decode()))
        return
    if path is None:
        sys.stdout.flush()
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    with atomic_output(path) as stream:
        yield stream


def write_csv(columns: Mapping[str, Any], path: str | Path | None) -> None:
    """Write columns, each an array or a list, as UTF-8 to `path`, or to standard output for None."""
    with csv_output(path) as stream:
        write_rows(stream, columns)
