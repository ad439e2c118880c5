"""Applies a saved model to a source of any size, a part at a time and in order."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

from linsep.base.progress import note, progress
from linsep.base.store import Store
from linsep.data.joining import first_of_each_kind
from linsep.data.parts import Parts
from linsep.data.table import Table
from linsep.model.model import Model

Result = TypeVar("Result")


def over_parts(
    model: Model, parts: Parts, store: Store, function: Callable[[Table, bool], Result]
) -> Iterator[Result]:
    """Yield `function(table, is_first)` for each part, aligned to the model. The notes come at the end."""
    names = model.encoding.align(parts.first_rows).names
    jobs = [
        (partial(_apply, model, names, function, not number), read)
        for number, read in enumerate(parts.readers())
    ]
    notes: list[str] = []
    with progress("Reading", len(jobs)) as advance:
        for result, more in store.run(jobs):
            notes += more
            yield result
            advance(1)
    for text in first_of_each_kind(notes):
        note(text)


def _apply(
    model: Model,
    names: Sequence[str],
    function: Callable[[Table, bool], Result],
    is_first: bool,
    read: Callable[[], Table],
) -> tuple[Result, tuple[str, ...]]:
    table = model.encoding.align(read().renamed(names))
    # A column with no readable cell at all is an error, which the first part is enough to show.
    table = model.encoding.parsed(replace(table, rows_in_all=None) if is_first else table)
    return function(table, is_first), table.notes
