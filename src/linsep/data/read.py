"""The one way in: a file of any format, or a frame in memory, becomes a `Table`."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from linsep.base.errors import LinsepError
from linsep.data.bundled import BUNDLED, bundled_text
from linsep.data.cells import as_text, tidy
from linsep.data.content import Content, decoded, is_plain_utf8, open_content
from linsep.data.delimited import read_delimited
from linsep.data.joining import Shape, join_tables
from linsep.data.patterns import looks_like_patterns, parse_patterns
from linsep.data.sources import files_of, is_bundled, is_collection
from linsep.data.table import ReadOptions, Table, storage_keys

_LIBSVM_ROW = re.compile(r"\s*(?:[-+\w.]+(?:\s+|$))?(?:qid:\d+\s*)?((?:\d+:[^\s:,;]+(?:\s+|$))*+)")
_JSON_REMARK = r"^[ \t]*(?:```|//|#).*\n?"
_JSON = re.compile(rf'(?:{_JSON_REMARK}|\s)*+(\[\s*)?\{{\s*"', re.MULTILINE)
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_COLUMN_GROUPS = 6
_CONTROL = re.compile(rb"[\0-\x08\x0e-\x1a]")
_ARFF = re.compile(r"(?:\s*%.*\n)*+\s*@relation\b", re.IGNORECASE)


class NoSuchFile(LinsepError):
    path: Path


def _named(source: str, frame: pl.DataFrame, **details: Any) -> Table:
    """A frame whose columns have types of their own, so that every row is data."""
    return Table.of(source, [tidy(name) for name in frame.columns], frame, **details)


def _read_patterns(content: Content) -> Table:
    patterns = parse_patterns(content.whole().decode().removeprefix("\ufeff"), content.name)
    names = [*(f"x{position}" for position in range(1, patterns.inputs.shape[1] + 1)), "label"]
    frame = pl.DataFrame(patterns.inputs, orient="row").with_columns(label=pl.Series(patterns.labels))
    table = Table.of(
        content.name, names, frame, notes=patterns.notes, stored_patterns=patterns, stated_target="label"
    )
    return replace(table, stored_lines=np.asarray(patterns.lines))


@contextmanager
def _parsing(source: str, form: str) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        reason = str(error).partition("\n")[0][:200]
        raise LinsepError(f"{source} is not valid {form} ({reason}); export it again.") from error


def is_parquet(start: bytes) -> bool:
    return start.startswith(b"PAR1") and b"\0" in start[:64]


def parquet_size(content: Content) -> tuple[int, int]:
    """Its rows and columns, from its footer."""
    with _parsing(content.name, "Parquet"):
        cells = pl.scan_parquet(content.data, glob=False, hive_partitioning=False)
        return cells.select(pl.len()).collect().item(), len(cells.collect_schema())


def read_parquet(content: Content, options: ReadOptions, rows: tuple[int, int] | None = None) -> Table:
    """`rows` is the first row and the count of rows of a part."""
    with _parsing(content.name, "Parquet"):
        by_folder = options.partitioned and isinstance(content.data, Path)
        cells = pl.scan_parquet(content.data, glob=False, hive_partitioning=by_folder)
        if rows is None:
            frame = cells.collect()
        else:
            cells, width = cells.slice(*rows), len(cells.collect_schema())
            # Polars holds all of a row group for any slice of it, so it gets a few columns at a time.
            groups = np.array_split(np.arange(width), min(width, _COLUMN_GROUPS))
            frame = pl.DataFrame(
                [one for group in groups for one in cells.select(pl.nth(group.tolist())).collect()]
            )
    typed = cells.select(pl.nth(place).alias(key) for place, key in enumerate(storage_keys(frame.width)))
    if rows is None:
        return _named(content.name, frame, typed=typed)
    return _named(content.name, frame, first_line=rows[0] + 1)


def _read_json(content: Content) -> Table:
    """An object on each line, or one array of them. The fields of a nested object become outer.inner."""
    data = content.whole().removeprefix(b"\xef\xbb\xbf")
    if data[:1] not in b"[{":
        data = re.sub(_JSON_REMARK.encode(), b"", data, flags=re.MULTILINE)
    read = pl.read_json if data.lstrip()[:1] == b"[" else pl.read_ndjson
    with _parsing(content.name, "JSON"):
        frame = read(data, infer_schema_length=None)
        while pl.Struct in frame.dtypes:
            frame = frame.unnest(pl.selectors.struct(), separator=".")
    return _named(content.name, frame)


def _is_binary(start: bytes) -> bool:
    """UTF-16 has as many control bytes, but starts with its mark."""
    return len(_CONTROL.findall(start)) > len(start) / 16 and not start.startswith((b"\xff\xfe", b"\xfe\xff"))


def _looks_like_libsvm(head: str) -> bool:
    """The first line and nearly all others are a label and index:value pairs. A row of zeros has none."""
    lines = [line.partition("#")[0] for line in head.split("\n", 200)[:200]]
    rows = [_LIBSVM_ROW.fullmatch(line) for line in lines if line.strip()]
    return any(row and row[1] for row in rows) and rows[0] is not None and 4 * rows.count(None) <= len(rows)


def _read_text(content: Content, options: ReadOptions) -> Table:
    skip = options.skip or 0
    if not may_be_text(content.start(1024), options):
        raise LinsepError(
            f"{content.name} is not a table in a format that linsep reads; save it as CSV or, if it "
            "is text, give --encoding."
        )
    if options.encoding or not is_plain_utf8(content.head(skip)):
        content = decoded(content, options.encoding)
    head = content.head(skip).decode(errors="ignore").removeprefix("\ufeff")
    if is_delimited(head, options):
        return read_delimited(content, head, options)
    if _JSON.match(head):
        return _read_json(content)
    if _ARFF.match(head):
        from linsep.data.arff import read_arff

        return read_arff(content)
    if _looks_like_libsvm(head):
        from linsep.data.libsvm import read_libsvm

        return read_libsvm(content)
    return _read_patterns(content)


def is_delimited(head: str, options: ReadOptions) -> bool:
    others = (_JSON.match, _ARFF.match, _looks_like_libsvm, looks_like_patterns)
    return options.separator is not None or not any(is_other(head) for is_other in others)


def may_be_text(start: bytes, options: ReadOptions) -> bool:
    binary = options.encoding is None and _is_binary(start[:1024])
    return not (binary or start.startswith(_WORKBOOKS)) and options.sheet is None


def _read_content(content: Content, options: ReadOptions) -> Table:
    """The format is told by what the file holds, never by its name."""
    start = content.start(64)
    if start.startswith(_WORKBOOKS):
        from linsep.data.workbook import read_workbook

        return read_workbook(content, options)
    if options.sheet is not None:
        raise LinsepError(f"{content.name} is not a workbook, so it has no sheets; leave out --sheet.")
    if is_parquet(start):
        return read_parquet(content, options)
    return _read_text(content, options)


@contextmanager
def reading(source: str | Path) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        missing = NoSuchFile(
            f"There is no file {source}; give the path of a table, or one of {', '.join(BUNDLED)}."
        )
        missing.path = Path(error.filename or source)
        raise missing from error
    except OSError as error:
        raise LinsepError(f"Cannot read {source}: {error.strerror or error}.") from error


def read_file(source: str | Path, options: ReadOptions, path: Path | None = None) -> Table:
    with reading(source):
        return replace(_read_content(open_content(source, path), options), day_first=options.day_first)


def read_table(source: str | Path, options: ReadOptions = ReadOptions()) -> Table:  # noqa: B008
    """Read a path, a folder or glob of like files, a bundled name, or "-" for standard input.

    >>> table = read_table("iris")
    >>> table.n_rows, len(table.names)
    (150, 5)
    """
    options.check()
    if is_bundled(source):
        content = Content(str(source), bundled_text(str(source).lower()).encode())
        return replace(_read_content(content, options), day_first=options.day_first)
    if not is_collection(source):
        return read_file(source, options)
    first, *others = files_of(source)
    options = replace(options, partitioned=True)
    table = read_file(first, options)
    if not others:
        return table
    shape = Shape.of(table)
    tables = [table, *(shape.conform(read_file(file, shape.options(options))) for file in others)]
    return join_tables(str(source), [one.compacted() for one in tables])


def as_series(values: Any) -> pl.Series:
    """A column of any container, pandas ones too, with no need of PyArrow."""
    if isinstance(values, pl.Series):
        return values
    if hasattr(values, "cat"):
        return as_text(as_series(values.astype(object))).cast(pl.Categorical)
    if hasattr(values, "isna"):
        native = isinstance(values.dtype, np.dtype) and values.dtype != object
        values = values.to_numpy() if native else values.to_numpy(dtype=object, na_value=None)
    if isinstance(values, np.ndarray) and values.dtype.kind in "biufUM":
        return pl.Series(values.astype("datetime64[us]") if values.dtype.kind == "M" else values)
    cells: list[Any] = [values] if isinstance(values, str) or not np.iterable(values) else list(values)
    types = set(map(type, cells)) - {type(None)}
    if len(types) > 1:
        cells = [None if cell is None else str(cell) for cell in cells]
    elif any(issubclass(kind, np.generic) for kind in types):
        cells = [None if cell is None else cell.item() for cell in cells]
    return pl.Series(cells, strict=False)


def as_table(data: Any) -> Table:
    """A pandas or Polars frame, a dict of columns, a list of dicts, an array of rows or a path, as a table.

    >>> as_table([{"length": 5.1, "site": "north"}, {"length": 4.9}]).text("site")
    ['north', '']
    """
    source = "the data"
    if isinstance(data, Table):
        return data
    if isinstance(data, str | os.PathLike):
        return read_table(data if isinstance(data, str) else Path(data))
    if isinstance(data, pl.DataFrame | pl.LazyFrame):
        return _named(source, data.lazy().collect())
    if hasattr(data, "tocsr"):
        from linsep.data.libsvm import sparse_table

        return sparse_table(source, data, first_index=1)
    if isinstance(data, list | tuple) and data and all(isinstance(row, Mapping) for row in data):
        data = {
            name: [row.get(name) for row in data]
            for name in dict.fromkeys(name for row in data for name in row)
        }
    if hasattr(data, "items"):
        given, columns = [name for name, _ in data.items()], [as_series(values) for _, values in data.items()]
    else:
        rows = np.atleast_2d(data if isinstance(data, np.ndarray) else np.array(data, dtype=object))
        if rows.ndim != 2 or not np.iterable(data):
            raise LinsepError(
                "The data must be a frame, a dict of columns, a list of dicts, rows of values or a path."
            )
        given, columns = list(range(rows.shape[1])), [as_series(values) for values in rows.T]
    if len({len(column) for column in columns}) > 1:
        raise LinsepError("The columns of the data differ in length; give each a value for every row.")
    has_header = given != list(range(len(given)))
    names = [tidy(str(name)) if has_header else "" for name in given]
    return Table.of(
        source,
        names,
        pl.DataFrame(list(map(pl.Series.alias, columns, storage_keys(len(names))))),
        has_header=has_header,
    )
