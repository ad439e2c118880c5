"""A table as it was read. Its cells keep their typed text, and are read as numbers or dates on request."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import polars as pl

from linsep.base.arrays import Floats, Ints, Matrix, is_sparse
from linsep.base.errors import LinsepError, check_choice, check_number
from linsep.data.cells import as_text, fold, is_blank, listed, quoted
from linsep.data.matrices import take_rows
from linsep.data.numbers import parse_numbers

if TYPE_CHECKING:
    from linsep.data.patterns import Patterns

SPARSE_PREFIX = "feature_"  # and the index, as the name of a sparse file's column
_FEW_ROWS = 1000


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


def storage_keys(count: int) -> list[str]:
    """Columns are not stored under users' names: Polars would take * or ^a$ for a pattern."""
    return [f"c{position}" for position in range(count)]


def _name_key(name: str) -> str:
    return fold(name).replace(" ", "").replace("_", "")


@dataclass(frozen=True)
class ReadOptions:
    """What the user says about a file. None means that linsep finds it out."""

    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header: bool | None = None
    skip: int | None = None
    sheet: str | None = None
    day_first: bool | None = None
    partitioned: bool = False  # a Parquet file is one of many, and a folder named key=value gives it a column

    def check(self) -> None:
        if self.decimal is not None:
            check_choice("--decimal", self.decimal, [".", ","])
        if self.skip is not None:
            check_number("--skip", self.skip, whole=True)


class Coded(NamedTuple):
    """A column as each row's position in the list of its distinct cells."""

    codes: Ints
    spellings: list[str]

    def counts(self) -> dict[str, int]:
        """How often each spelling occurs. Counts add up over batches of rows."""
        counts = np.bincount(self.codes, minlength=len(self.spellings)).tolist()
        return {spelling: count for spelling, count in zip(self.spellings, counts, strict=True) if count}


def _code(cells: pl.Series) -> Coded:
    if len(cells) > _FEW_ROWS:
        distinct = cells.unique().sort()
        return Coded(cells.cast(pl.Enum(distinct)).to_physical().to_numpy(), distinct.to_list())
    # For a short column, the fixed cost of those calls is more than the work.
    places: dict[str, int] = {}
    codes = [places.setdefault(cell, len(places)) for cell in cells.to_list()]
    return Coded(np.array(codes, dtype=np.int32), list(places))


@dataclass(frozen=True, eq=False)
class Table:
    """Rows and named columns. `take` and `renamed` give views, which copy no cells.

    A column is stored under its key, either in `frame` or, once it is known to hold numbers, in `matrix`.
    """

    source: str
    keys: Mapping[str, str]  # from each name, in column order
    frame: pl.DataFrame
    stored_lines: Ints
    notes: tuple[str, ...] = ()
    has_header: bool = True
    decimal: str | None = None
    day_first: bool | None = None
    stated_target: str | None = None  # the class column, in a format that has one
    spacer_lines: tuple[int, ...] = ()  # of the rows whose cells are all empty
    stored_patterns: Patterns | None = None
    matrix: Matrix = None
    places: Mapping[str, int] = field(default_factory=dict)  # each key's column of `matrix`
    gapless: bool = False  # `matrix` is known to hold no NaN
    parsed: bool = False  # `matrix` holds what `with_numbers` was given, and not just the file's floats
    typed: pl.LazyFrame | None = None  # the cells before any was parsed, read again only on request
    rows: Ints | None = None  # of the stored ones; None is all
    rows_in_all: int | None = None  # about, where this is a part or a sample of a table too large to hold
    _coded: dict[str, Coded] = field(default_factory=dict)
    _located: list[Any] = field(default_factory=lambda: [(None,) * 4])  # the last answer of `places_of`

    @classmethod
    def of(
        cls, source: str, header: Sequence[str], frame: pl.DataFrame, first_line: int = 1, **details: Any
    ) -> Table:
        """A table of the frame's columns under these names, of which "" is none."""
        keys = storage_keys(frame.width)
        frame = frame.clone()
        frame.columns = keys
        lines = np.arange(first_line, first_line + frame.height)
        return cls(source, dict(zip(column_names(header), keys, strict=True)), frame, lines, **details)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(self.keys)

    @property
    def n_rows(self) -> int:
        return len(self.stored_lines if self.rows is None else self.rows)

    @cached_property
    def lines(self) -> Ints:
        """Each row's line in the file, from 1."""
        return self._viewed(self.stored_lines)

    @property
    def sparse(self) -> bool:
        """Whether the file lists only the cells that are not 0, so that it may lack a column of zeros."""
        return self.matrix is not None and is_sparse(self.matrix)

    @cached_property
    def patterns(self) -> Patterns | None:
        whole = self.stored_patterns
        if whole is None or self.rows is None:
            return whole
        by_row = {
            name: np.asarray(getattr(whole, name))[self.rows] for name in ("inputs", "targets", "lines", "y")
        }
        return replace(whole, labels=tuple(whole.labels[row] for row in self.rows), **by_row)  # type: ignore[arg-type]

    def _viewed(self, stored: Any) -> Any:
        return stored if self.rows is None else stored[self.rows]

    def take(self, rows: Any) -> Table:
        """The rows at these positions, or under this mask."""
        rows = np.asarray(rows)
        rows = np.flatnonzero(rows) if rows.dtype == bool else rows.astype(np.int64, copy=False)
        if self.rows is None and len(rows) and not 0 <= rows.min() <= rows.max() < self.n_rows:
            rows = np.arange(self.n_rows)[rows]
        return replace(self, rows=rows if self.rows is None else self.rows[rows])

    def without_spacers(self) -> Table:
        if not self.spacer_lines:
            return self
        rows = np.flatnonzero(np.isin(self.lines, self.spacer_lines))
        # In a table of several files, rows of data may have the same lines.
        for name in self.names if len(rows) > len(self.spacer_lines) else ():
            rows = rows[is_blank(self.take(rows).cells(name)).to_numpy()]
        return replace(self.take(np.delete(np.arange(self.n_rows), rows)), spacer_lines=())

    def sample(self, size: int) -> Table:
        """At most `size` rows from all through the table, the same each time."""
        if self.n_rows <= size:
            return self
        # Steps of the golden ratio do not fall in with rows that repeat in a cycle.
        return self.take(np.unique((np.arange(size) * 0.6180339887498949 % 1 * self.n_rows).astype(np.int64)))

    def compacted(self) -> Table:
        """The same rows, stored without the others."""
        rows = self.rows
        if rows is None:
            return self
        from_the_top = bool((rows == np.arange(len(rows))).all())

        def cut(cells: Any) -> Any:
            return cells.head(len(rows)) if from_the_top else cells.select(pl.all().gather(rows))

        matrix = self.matrix
        if self.parsed or self.sparse:
            matrix = take_rows(matrix, rows)
        elif matrix is not None:
            matrix = matrix[: len(rows)] if from_the_top else take_rows(matrix, rows)
            matrix.flags.writeable = False
        return replace(
            self,
            frame=cut(self.frame),
            typed=None if self.typed is None else cut(self.typed),
            matrix=matrix,
            stored_lines=self.lines,
            stored_patterns=self.patterns,
            rows=None,
            _coded={},
        )

    def with_numbers(self, names: Sequence[str], matrix: Floats) -> Table:
        """This compacted table with these columns held as numbers, so that no study parses them again."""
        places = {self.keys[name]: place for place, name in enumerate(names)}
        matrix.flags.writeable = False
        unused = [self._from_matrix(key) for key in self.places if key not in places and not self.parsed]
        rest = pl.DataFrame([column for column in self.frame if column.name not in places] + unused)
        typed = self.frame.lazy() if self.typed is None else self.typed
        gapless = self.gapless and matrix is self.matrix
        held = replace(self, frame=rest, matrix=matrix, places=places, typed=typed)
        return replace(held, gapless=gapless, parsed=True)

    def renamed(self, names: Sequence[str]) -> Table:
        return replace(self, keys=dict(zip(names, self.keys.values(), strict=True)), has_header=True)

    def noted(self, *notes: str) -> Table:
        return replace(self, notes=(*self.notes, *notes))

    @cached_property
    def _by_folded_name(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for name in self.keys:
            names.setdefault(_name_key(name), []).append(name)
        return names

    def match(self, name: str) -> str | None:
        """The column of this name, in any letter case and spacing unless that would leave a choice."""
        if name in self.keys:
            return name
        matches = self._by_folded_name.get(_name_key(name), [])
        return matches[0] if len(matches) == 1 else None

    def find(self, wanted: str | int) -> str:
        """The name of the column that a user means: a name in any letter case, or a position from 1 or -1."""
        wanted = str(wanted)
        if name := self.match(wanted):
            return name
        if (
            wanted.removeprefix("-").isdecimal()
            and len(wanted) < 10
            and 1 <= abs(int(wanted)) <= len(self.keys)
        ):
            return self.names[int(wanted) - (int(wanted) > 0)]
        raise LinsepError(
            f"{self.source} has no column {quoted(wanted)}; name one of {listed(self.names, 20)}, "
            f"or give a position from 1 to {len(self.keys)}."
        )

    def _key(self, name: str) -> str:
        return self.keys.get(name) or self.keys[self.find(name)]

    def places_of(self, names: Iterable[str]) -> list[int]:
        """Each name's column of `matrix`, or -1. Views share the work, which every fold would repeat."""
        names, (keys, places, known, found) = list(names), self._located[0]
        if keys is not self.keys or places is not self.places or known != names:
            found = [self.places.get(self.keys.get(name, ""), -1) for name in names]
            self._located[0] = self.keys, self.places, names, found
        return found

    def cells(self, name: str) -> pl.Series:
        """A column as it is stored: text, or the type that the file or an earlier reading gave it."""
        key = self._key(name)
        return self._from_matrix(key) if key in self.places else self._viewed(self.frame.get_column(key))

    def _from_matrix(self, key: str) -> pl.Series:
        place = self.places[key]
        column = self.matrix[:, [place]].toarray()[:, 0] if self.sparse else self.matrix[:, place]
        return pl.Series(key, self._viewed(column), nan_to_null=True)

    @cached_property
    def _typed_rows(self) -> pl.DataFrame:
        """Every column at once: showing a few rows of a large file must not read it once for each column."""
        assert self.typed is not None
        rows = self._viewed(np.arange(len(self.stored_lines)))
        wanted = self.typed.head(int(rows.max(initial=0)) + 1).filter(pl.row_index().is_in(rows.tolist()))
        return wanted.collect()[np.searchsorted(np.unique(rows), rows)]

    def strings(self, name: str) -> pl.Series:
        """A column as it was typed, with "" for an empty cell."""
        key = self._key(name)
        if self.typed is None or (key not in self.places and self.frame.get_column(key).dtype == pl.String):
            return as_text(self.cells(name))
        if self.n_rows <= _FEW_ROWS:
            return as_text(self._typed_rows.get_column(key))
        return as_text(self._viewed(self.typed.select(key).collect().to_series()))

    def text(self, name: str) -> list[str]:
        """A column's cells as they were typed, without surrounding spaces."""
        return self.strings(name).str.strip_chars().to_list()

    def numbers(self, name: str) -> Floats:
        """A column as floats, with NaN where a cell is not a number."""
        cells = self.cells(name)
        if not cells.dtype.is_numeric() and cells.dtype != pl.Boolean:
            cells = parse_numbers(as_text(cells), self.decimal)
        return cells.cast(pl.Float64).to_numpy()

    def coded(self, name: str) -> Coded:
        """A column's distinct cells as typed, and each row's place among them. Views share the work."""
        key = self._key(name)
        if key not in self._coded:
            self._coded[key] = _code((self if self.rows is None else replace(self, rows=None)).strings(name))
        codes, spellings = self._coded[key]
        return Coded(self._viewed(codes), spellings)

    def digest(self) -> str:
        """A SHA-256 of the names and values."""
        import hashlib

        whole = self.compacted()
        digest = hashlib.sha256(repr(self.names).encode())
        if whole.matrix is not None:
            stored = whole.matrix
            for part in (stored.data, stored.indices, stored.indptr) if self.sparse else (stored,):
                digest.update(np.ascontiguousarray(part).data)
        for name in (name for name, key in self.keys.items() if key not in self.places):
            digest.update(as_text(whole.cells(name)).str.strip_chars().str.join("\n").item().encode())
        return digest.hexdigest()
