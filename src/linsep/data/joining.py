"""Several files, or several parts of one, as one table."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from linsep.base.errors import LinsepError
from linsep.data.cells import as_text, is_blank, listed
from linsep.data.table import ReadOptions, Table

_MOST_NOTES = 40


class Shape(NamedTuple):
    """What the first file sets for all the others."""

    source: str
    names: tuple[str, ...]
    has_header: bool
    decimal: str | None

    @staticmethod
    def of(table: Table) -> "Shape":
        if table.sparse or table.stored_patterns is not None:
            raise LinsepError(
                f"{table.source} is a LIBSVM or pattern file, which cannot be one of several; join them."
            )
        return Shape(table.source, table.names, table.has_header, table.decimal)

    def options(self, given: ReadOptions) -> ReadOptions:
        """For the later files: if the first has no header, nor have they."""
        return given if self.has_header else replace(given, header=False)

    def conform(self, table: Table) -> Table:
        """The table with these columns, in this order. A file with no header has them by position."""
        if table.names != self.names or table.has_header != self.has_header:
            found = {name: table.match(name) for name in self.names}
            if not table.has_header and len(table.names) >= len(self.names):
                found = dict(zip(self.names, table.names, strict=False))
            lacking = [name for name, own in found.items() if own is None]
            taken = set(found.values())
            extra = [
                name for name in table.names if name not in taken and not is_blank(table.cells(name)).all()
            ]
            if lacking or extra:
                faults = [
                    f"{verb} {listed(names, 6)}"
                    for verb, names in (("lacks", lacking), ("adds", extra))
                    if names
                ]
                raise LinsepError(
                    f"{table.source} has other columns than {self.source}: it {' and '.join(faults)}; "
                    "give every file the same columns, or leave this one out."
                )
            keys = {name: table.keys[own] for name, own in found.items() if own}
            table = replace(table, keys=keys, has_header=self.has_header)
        if self.decimal and table.decimal not in (None, self.decimal):
            raise LinsepError(f"{table.source} has another decimal mark than {self.source}; save them alike.")
        return table if table.decimal else replace(table, decimal=self.decimal)


def first_of_each_kind(notes: Iterable[str]) -> tuple[str, ...]:
    """Each file or part may have its own note on the same thing, with other lines, counts and cells."""
    kinds: dict[str, list[str]] = {}
    for note in notes:
        column = re.search(r"column '.*?':", note)
        kind = re.sub(r"'.*'|[\d,]+|, like .*", "", note.partition(": ")[2] or note).rstrip(".")
        alike = kinds.setdefault(f"{column and column[0]}{kind}", [])
        if len(alike) < 2 and note not in alike:
            alike.append(note)
    firsts = [alike[0] + " There are more further on." * (len(alike) > 1) for alike in kinds.values()]
    return tuple(firsts[:_MOST_NOTES])


def _joined_column(columns: list[pl.Series]) -> pl.Series:
    kinds = {column.dtype for column in columns if column.null_count() < len(column)} or {columns[0].dtype}
    if len(kinds) > 1 and not all(kind.is_numeric() for kind in kinds):
        return pl.concat(map(as_text, columns))
    kind = kinds.pop() if len(kinds) == 1 else pl.Float64
    return pl.concat([column.cast(kind, strict=False) for column in columns])


def _typed_cells(table: Table) -> pl.LazyFrame:
    cells = table.frame.lazy() if table.typed is None else table.typed
    return cells.select(
        pl.col(key).map_batches(as_text, pl.String).alias(f"c{place}")
        for place, key in enumerate(table.keys.values())
    )


def join_tables(source: str, tables: Sequence[Table]) -> Table:
    """The rows of compacted tables of one `Shape`, in turn. Each row keeps its line in its own file."""
    first = tables[0]
    columns = [_joined_column([table.cells(name) for table in tables]) for name in first.names]
    frame = pl.DataFrame([column.alias(str(place)) for place, column in enumerate(columns)])
    lines = np.concatenate([table.lines for table in tables])
    parsed = any(table.typed is not None for table in tables)
    return replace(
        Table.of(source, first.names, frame),
        stored_lines=lines,
        notes=first_of_each_kind(note for table in tables for note in table.notes),
        has_header=first.has_header,
        decimal=next((table.decimal for table in tables if table.decimal), None),
        day_first=first.day_first,
        spacer_lines=tuple(line for table in tables for line in table.spacer_lines),
        stated_target=first.stated_target,
        typed=pl.concat(map(_typed_cells, tables)) if parsed else None,
    )
