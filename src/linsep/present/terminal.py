"""Results go to standard output; notes, progress and errors to standard error. Users' text stays text."""

import json
import math
import re
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from linsep.base.progress import Advance

_SECONDS_BEFORE_BAR = 0.7
# Control characters could move the cursor, and the bidirectional ones could reorder a line.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """One line of text, with control characters spelled out."""
    return _UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def print_line(text: str = "") -> None:
    print(printable(text))


def print_note(text: str) -> None:
    print(printable(text), file=sys.stderr)


def print_error(text: str) -> None:
    print_note(f"Error: {text}")


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def table_lines(header: Sequence[str], rows: Iterable[Sequence[object]], left: int = 1) -> list[str]:
    """Aligned columns, never cut or wrapped. The first `left` are aligned left, the others right."""
    cells = [[printable(str(cell)) for cell in row] for row in (header, *rows)]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])

    def pad(position: int, cell: str) -> str:
        gap = " " * (widths[position] - _width(cell))
        return cell + gap if position < left else gap + cell

    return ["  ".join(pad(*cell) for cell in enumerate(row)).rstrip() for row in cells]


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], left: int = 1) -> None:
    print("\n".join(table_lines(header, rows, left)))


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def print_json(value: Any) -> None:
    """Strict JSON: NumPy values become plain ones, and NaN or infinity becomes null."""
    print(json.dumps(_plain(value), indent=2))


class TerminalReporter:
    """Prints each note once, and shows a bar for work that turns out to be long."""

    def __init__(self) -> None:
        self._said: set[str] = set()

    def note(self, text: str) -> None:
        if text not in self._said:
            self._said.add(text)
            print_note(text)

    @contextmanager
    def bar(self, label: str, total: int | None) -> Iterator[Advance]:
        done = 0
        finished = threading.Event()

        def advance(steps: int) -> None:
            nonlocal done
            done += steps

        def draw() -> None:
            if finished.wait(_SECONDS_BEFORE_BAR):
                return
            from rich.console import Console
            from rich.markup import escape
            from rich.progress import Progress

            with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as display:
                task = display.add_task(escape(printable(label)), total=total, completed=done)
                while not finished.wait(0.1):
                    display.update(task, completed=done)

        if not sys.stderr.isatty():
            yield advance
            return
        painter = threading.Thread(target=draw, daemon=True)
        painter.start()
        try:
            yield advance
        finally:
            finished.set()
            painter.join()
