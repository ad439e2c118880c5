"""Lets any layer report progress without printing. A library call is silent; the command sets a reporter."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import Protocol

Advance = Callable[[int], None]


class Reporter(Protocol):
    def note(self, text: str) -> None: ...

    def bar(self, label: str, total: int | None) -> AbstractContextManager[Advance]: ...


_reporter: Reporter | None = None
_inside_bar = ContextVar("inside_bar", default=False)


def set_reporter(reporter: Reporter | None) -> None:
    global _reporter
    _reporter = reporter


def note(text: str) -> None:
    """Tell the user something that is not a result."""
    if _reporter is not None:
        _reporter.note(text)


@contextmanager
def progress(label: str, total: int | None = None) -> Iterator[Advance]:
    """Yield a function that takes the number of steps just done. Only the outermost job is shown."""
    if _reporter is None or _inside_bar.get():
        yield lambda steps: None
        return
    token = _inside_bar.set(True)
    try:
        with _reporter.bar(label, total) as advance:
            yield advance
    finally:
        _inside_bar.reset(token)
