"""Cuts files of any size into parts, which any machine that has the files can read one at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from gzip import GzipFile
from pathlib import Path
from typing import NamedTuple

from linsep.base.errors import LinsepError
from linsep.base.memory import ALWAYS_FITS, size_text
from linsep.data.content import Content
from linsep.data.joining import Shape
from linsep.data.read import (
    is_delimited,
    is_parquet,
    may_be_text,
    parquet_size,
    read_file,
    read_parquet,
    reading,
)
from linsep.data.sources import files_of, is_collection
from linsep.data.table import ReadOptions, Table
from linsep.data.text_parts import START_BYTES, TextFile, text_head, unpacked

# A table that is read whole, with its design and its training rows, takes about so many bytes a cell.
BYTES_PER_CELL = 32
_BYTES_OF_A_CELL = 12  # a longer text counts as several cells
_PACKING = 5  # about what gzip saves on a table
_FEWEST_ROWS = 200  # in a part, so that the last one shows what the rows above a footer are like
_PROBE_ROWS = 1000


class Part(NamedTuple):
    read: Callable[[], Table]
    probe: Callable[[], Table]  # its first rows, quickly
    rows: int  # about
    portable: bool = True  # another process can read it


@dataclass(frozen=True)
class Parts:
    source: str
    parts: Sequence[Part]
    first_rows: Table

    @property
    def rows(self) -> int:
        return sum(part.rows for part in self.parts)

    def readers(self) -> list[Callable[[], Table]]:
        """A function for each part, which gives its rows under the first file's columns."""
        shape, rows = Shape.of(self.first_rows), self.rows
        return [partial(_conformed, part.read, shape, rows) for part in self.parts]

    def probes(self) -> list[Table]:
        """Some rows from the start, the middle and the end."""
        shape, places = Shape.of(self.first_rows), {len(self.parts) // 2, len(self.parts) - 1} - {0}
        return [self.first_rows, *(shape.conform(self.parts[place].probe()) for place in sorted(places))]

    @property
    def portable(self) -> bool:
        return all(part.portable for part in self.parts)

    def require_portable(self) -> None:
        if not self.portable:
            raise LinsepError(
                f"Workers cannot read their own parts of {self.source}, as it is packed or is not in UTF-8; "
                "save it as plain UTF-8, as Parquet or as many small files, or leave out --cluster."
            )


def _conformed(read: Callable[[], Table], shape: Shape, rows: int) -> Table:
    return replace(shape.conform(read()), rows_in_all=rows)


def _start(path: Path) -> tuple[bytes, bool]:
    with unpacked(path) as stream:
        return stream.read(START_BYTES), isinstance(stream, GzipFile)


def _size(path: Path) -> tuple[int, int]:
    """About how many rows and cells a file has, from its start."""
    (start, packed), size = _start(path), path.stat().st_size
    if is_parquet(start) and not packed:
        rows, columns = parquet_size(Content(str(path), path.absolute()))
        return rows, max(rows * columns, size // _BYTES_OF_A_CELL)
    times = size * (_PACKING if packed else 1) / START_BYTES if len(start) == START_BYTES else 1
    lines = max(start.count(b"\n"), start.count(b"\r"), 1)
    cells = max(lines + max(map(start.count, b",;\t| ")), len(start) // _BYTES_OF_A_CELL)
    return int(times * lines), int(times * cells)


def memory_to_load(source: str) -> int:
    """About how many bytes it takes to work on a source whole; 0 for what is not a file."""
    return BYTES_PER_CELL * sum(_size(file)[1] for file in files_of(source) if file.is_file())


def cut(source: str, options: ReadOptions, memory: int, cells: int, more_columns: int = 0) -> Parts | None:
    """Parts of about so many `cells`, where each row counts `more_columns` beside its own.

    None for a single file of a format that cannot be cut, if it is small enough to be read whole.
    """
    options.check()
    first, *others = files_of(source)
    options = replace(options, partitioned=is_collection(source))
    parts = _cut_file(first, options, memory, cells, more_columns)
    if not others and not _can_be_cut(first, options):
        return None
    table = parts[0].probe()
    options = Shape.of(table).options(options)
    for file in others:
        parts += _cut_file(file, options, memory, cells, more_columns)
    return Parts(source, parts, table)


def _can_be_cut(path: Path, options: ReadOptions) -> bool:
    start, packed = _start(path)
    if is_parquet(start):
        return not packed and options.sheet is None
    return may_be_text(start, options) and is_delimited(text_head(path, options), options)


def _cut_file(path: Path, options: ReadOptions, memory: int, cells: int, more_columns: int) -> list[Part]:
    rows, size = _size(path)
    step = max(_FEWEST_ROWS, cells // (size // max(rows, 1) + more_columns + 1))
    if (rows > step or size > cells) and _can_be_cut(path, options):
        if is_parquet(_start(path)[0]):
            read = partial(_read_parquet, Content(str(path), path.absolute()), options)
            return [
                Part(partial(read, first, step), partial(read, first, _PROBE_ROWS), min(step, rows - first))
                for first in range(0, max(rows, 1), step)
            ]
        # While it is parsed, text takes about twice the room that numbers do.
        return _cut_text(path, options, max(_FEWEST_ROWS, step // 2))
    if BYTES_PER_CELL * size > max(memory, ALWAYS_FITS):
        raise LinsepError(
            f"{path} needs about {size_text(BYTES_PER_CELL * size)} of memory, and only CSV and Parquet "
            f"can be read in parts; save it as one of those, or give a --memory above {size_text(memory)}."
        )
    whole = partial(read_file, str(path), options, path.absolute())
    return [Part(whole, whole, rows)]


def _read_parquet(content: Content, options: ReadOptions, first: int, count: int) -> Table:
    with reading(content.name):
        content.start(0)  # a missing file is an OSError here, and would be a parse error below
        return replace(read_parquet(content, options, (first, count)), day_first=options.day_first)


def _cut_text(path: Path, options: ReadOptions, rows: int) -> list[Part]:
    file = TextFile.of(path, options)
    spans = list(file.spans(options.encoding, rows))
    return [
        Part(
            partial(file.read, span, spans[:-1] if span is spans[-1] else None),
            partial(file.first_rows, span, _PROBE_ROWS),
            span.lines,
            isinstance(span.where, Path),
        )
        for span in spans
    ]
