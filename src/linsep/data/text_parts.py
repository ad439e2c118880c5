"""Cuts a text table between rows, and reads any span of it under the layout of its head."""

import gzip
import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from linsep.base.arrays import Floats
from linsep.base.errors import check_limit
from linsep.base.spill import Spill, Spilled
from linsep.data.body import drop_margins
from linsep.data.content import (
    MAX_LINE_BYTES,
    Content,
    decoding,
    encoding_of,
    gzip_faults,
    head_of,
    is_plain_utf8,
)
from linsep.data.delimited import Layout, find_layout, read_rows
from linsep.data.read import reading
from linsep.data.table import ReadOptions, Table

START_BYTES = 1 << 16


@contextmanager
def unpacked(path: Path) -> Iterator[Any]:
    with reading(path), gzip_faults(str(path)), path.open("rb") as stream:
        yield gzip.open(stream) if stream.peek(2)[:2] == b"\x1f\x8b" else stream  # noqa: SIM115


class _Recoded(NamedTuple):
    text: io.TextIOWrapper

    def read(self, size: int) -> bytes:
        return self.text.read(size).encode(errors="replace")

    def readline(self, size: int = -1) -> bytes:
        return self.text.readline(size).encode(errors="replace")


@contextmanager
def _as_utf8(path: Path, encoding: str | None) -> Iterator[Any]:
    with unpacked(path) as stream:
        start = stream.read(START_BYTES)
        stream.seek(0)
        lines = start if start.startswith((b"\xff\xfe", b"\xfe\xff")) else start.rpartition(b"\n")[0] or start
        if encoding is None and is_plain_utf8(lines.rstrip(b"\r")):
            yield stream
            return
        encoding = encoding or encoding_of(lines, str(path))
        with decoding(str(path), encoding):
            yield _Recoded(io.TextIOWrapper(stream, encoding))


def text_head(path: Path, options: ReadOptions) -> str:
    with _as_utf8(path, options.encoding) as stream:
        return head_of(stream, options.skip or 0).decode(errors="ignore").removeprefix("\ufeff")


def _row_end(text: bytes, size: int, quote: bytes) -> int:
    """Where the last whole row within `size` ends. The text starts with a row, and no row ends in quotes."""
    end = last = text.rfind(b"\n", 0, size) + 1
    quotes = text.count(quote, 0, end) if quote in text else 0
    while quotes % 2:
        before = text.rfind(b"\n", 0, text.rfind(quote, 0, end)) + 1
        quotes, end = quotes - text.count(quote, before, end), before
    # A quote in the first line that nothing closes is a stray one, as in 5" nail.
    return end or last


class Span(NamedTuple):
    """Whole rows. They are put aside if the file is packed, or is not in UTF-8."""

    where: Path | Spilled
    start: int
    size: int
    lines_before: int
    lines: int

    def text(self, size: int) -> bytes:
        if isinstance(self.where, Spilled):
            return self.where.get()[:size]
        with self.where.open("rb") as stream:
            stream.seek(self.start)
            return stream.read(size)


@dataclass(frozen=True)
class TextFile:
    name: str
    layout: Layout
    day_first: bool | None
    row_size: int  # in bytes, about

    @staticmethod
    def of(path: Path, options: ReadOptions) -> "TextFile":
        head = text_head(path, options)
        row_size = len(head) // max(head.count("\n"), 1) + 1
        return TextFile(str(path), find_layout(head, options, str(path)), options.day_first, row_size)

    def spans(self, encoding: str | None, rows: int) -> Iterator[Span]:
        """Of about so many rows each. This reads the file once, and parses nothing."""
        path, size, quote = Path(self.name), rows * self.row_size, self.layout.dialect.quote.encode()
        spill, before, text = Spill(), self.layout.lines_above, b""
        with _as_utf8(path, encoding) as stream:
            in_place = isinstance(stream, io.BufferedReader)
            start = sum(len(stream.readline()) for _ in range(before))
            while True:
                # Reading past the cut shows whether the rest is too short to stand alone.
                wanted = max(size + size // 4 - len(text), 1)
                more = stream.read(wanted)
                text, is_last = text + more if text else more, len(more) < wanted
                end = len(text) if is_last else _row_end(text, size, quote)
                if not (end or is_last):
                    check_limit(
                        f"characters in a line of {path}", size, MAX_LINE_BYTES, "check that it is a table"
                    )
                    size *= 2
                    continue
                lines = int(np.count_nonzero(np.frombuffer(text, np.uint8, end) == ord("\n")))
                yield Span(path.absolute() if in_place else spill.put(text[:end]), start, end, before, lines)
                if is_last:
                    return
                start, before, text = start + end, before + lines, b"" if in_place else text[end:]
                if in_place:
                    stream.seek(start)

    def first_rows(self, span: Span, rows: int) -> Table:
        with reading(self.name):
            text = span.text(min(span.size, rows * self.row_size))
        end = _row_end(text, len(text), self.layout.dialect.quote.encode())
        # The span may be the last, so a footer is looked for.
        table = self._rows(text[:end] if len(text) < span.size else text, span, last=len(text) == span.size)
        return drop_margins(table, self.layout.heading.names)

    def read(self, span: Span, earlier: Sequence[Span] | None = None) -> Table:
        """Give the last span the `earlier` ones: it may end in totals of them all."""

        @cache
        def totals_above() -> dict[str, Floats]:
            totals: dict[str, Any] = {}
            for table in map(self.read, earlier or ()):
                for name in table.names:
                    values = table.numbers(name)
                    values = values[np.isfinite(values)]
                    totals[name] = totals.get(name, 0) + np.array([values.sum(), len(values)])
            return totals

        with reading(self.name):
            text = span.text(span.size)
        return self._rows(
            text, span, last=earlier is not None, totals_above=totals_above if earlier else None
        )

    def _rows(self, text: bytes, span: Span, **footer: Any) -> Table:
        layout = replace(self.layout, lines_above=0, lines_before=span.lines_before)
        return replace(read_rows(Content(self.name, text), layout, **footer), day_first=self.day_first)
