"""A labelled source of any size: parsed once, a part at a time, and kept in a `Store`.

A few rows give a first guess at the class column and the features, by which the parts are parsed. That pass
counts every label and draws a sample, and those decide. Only if the guess was wrong is the pass repeated.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from linsep.base.arrays import Ints
from linsep.base.errors import LinsepError, check_limit
from linsep.base.progress import progress
from linsep.base.store import Store
from linsep.data.dataset import (
    Dataset,
    class_column,
    find_readings,
    find_roles,
    labelled_rows,
    unlabelled_note,
    with_chosen_classes,
    with_readings,
)
from linsep.data.features import survey_columns
from linsep.data.joining import first_of_each_kind, join_tables
from linsep.data.labels import NO_LABEL, find_classes
from linsep.data.parts import Parts
from linsep.data.statistics import numeric_readings
from linsep.data.stream_rows import as_typed
from linsep.data.stream_sample import MAX_SPELLINGS, Drawn, Sample, draw, sample_share
from linsep.data.table import Table
from linsep.data.values import Reading, read_values

_SURVEYED_ROWS = 1000
_MOST_PASSES = 4


@dataclass(frozen=True)
class Stream:
    """The pieces are tables of the class and the features, parsed. Each list has an entry for each."""

    store: Store
    pieces: Sequence[Any]
    counts: Sequence[Mapping[int, int]]  # of each class's rows, in the order in which the classes appear
    sampled: Sequence[Ints]  # the positions of the rows that were drawn, with a class or not
    codes: Mapping[str, int]  # each spelling's class, or NO_LABEL
    sample: Dataset  # with every column. Its notes are about all the rows, but for those on the features

    @property
    def sizes(self) -> Ints:
        sizes = np.zeros(len(self.sample.classes), np.int64)
        for counts in self.counts:
            sizes[list(counts)] += np.array(list(counts.values()), np.int64)
        return sizes

    @property
    def n_rows(self) -> int:
        return int(self.sizes.sum())


class _Plan(NamedTuple):
    target: str | None
    readings: Mapping[str, Reading]
    doubtful: frozenset[str]  # columns that a rare cell could give another kind
    proofs: bool = False


class _Summary(NamedTuple):
    rows: int
    labels: dict[str, tuple[int, int]]  # each spelling's count and first line, in order of appearance
    notes: tuple[str, ...]
    value_notes: list[str]


def _parse(
    plan: _Plan, share: float, number: int, read: Callable[[], Table]
) -> tuple[Table, tuple[_Summary, Drawn]]:
    table = read().without_spacers().compacted()
    if plan.target is not None:
        counts = table.coded(plan.target).counts()
        _check_spellings(len(counts), table, plan.target)
    drawn = draw(table, plan.target, sorted(plan.doubtful), share, number)
    labels = {label: (counts[label], int(table.lines[rows[0]])) for label, rows in drawn.labels.items()}
    numeric = numeric_readings(plan.readings)
    values, notes = read_values(table, numeric)
    coded = {
        table.keys[name]: table.coded(name)
        for name in (plan.target, *plan.readings)
        if name and name not in numeric
    }
    piece = replace(
        table.with_numbers(list(numeric), values),
        frame=pl.DataFrame(),
        typed=as_typed(table, list(numeric), values) if plan.proofs else None,
        notes=(),
        _coded=coded,
    )
    return piece, (_Summary(table.n_rows, labels, table.notes, notes), drawn)


def _check_spellings(count: int, table: Table, target: str) -> None:
    what = f"different labels in {class_column(table, target)}"
    check_limit(what, count, MAX_SPELLINGS, "give --target a column of classes")


def _doubtful(table: Table) -> frozenset[str]:
    few = table.sample(_SURVEYED_ROWS).compacted()
    surveys = survey_columns(few).items()
    return frozenset(name for name, one in surveys if one.kind == "boolean" or 10 * one.filled < few.n_rows)


def _guess(parts: Parts, target: str | int | None, features: Sequence[str] | None) -> _Plan:
    table = replace(
        join_tables(parts.source, parts.probes()).without_spacers().compacted(), rows_in_all=parts.rows
    )
    # A misspelt name need not wait for a pass.
    for name in features or ():
        table.find(name)
    plan = _Plan(None, {}, _doubtful(table))
    roles = None if target is None else find_roles(table, target, features)
    with suppress(LinsepError):
        roles = roles or find_roles(table, target, features)
        plan = plan._replace(target=roles.target)
        plan = plan._replace(readings=find_readings(table, roles)[0])
    return plan


def _read(parts: Parts, store: Store, plan: _Plan) -> tuple[list[Any], list[_Summary], Sample, Counter[str]]:
    share = sample_share(parts.rows, parts.rows * len(parts.first_rows.names))
    jobs = [(partial(_parse, plan, share, number), read) for number, read in enumerate(parts.readers())]
    pieces, summaries, sample, labels = [], [], Sample(), Counter[str]()
    with progress("Reading", len(jobs)) as advance:
        for piece, (summary, drawn) in store.keep(jobs):
            pieces.append(piece)
            summaries.append(summary)
            sample.add(drawn)
            labels.update({label: count for label, (count, _) in summary.labels.items()})
            _check_spellings(len(labels), parts.first_rows, plan.target or "")
            advance(1)
    return pieces, summaries, sample, labels


def open_stream(
    parts: Parts,
    store: Store,
    *,
    target: str | int | None = None,
    features: Sequence[str] | None = None,
    classes: Sequence[str] | None = None,
    positive: str | None = None,
    keep: bool = True,
    proofs: bool = False,
) -> Stream:
    """As `load_dataset`. Without `keep`, the pieces lack the features, and only the sample is of use.

    With `proofs`, they also keep what their floats have lost of the numbers as typed.
    """
    plan = _guess(parts, target, features)
    for _ in range(_MOST_PASSES):
        pieces, summaries, drawn, labels = _read(
            parts, store, plan._replace(readings=plan.readings if keep else {}, proofs=proofs)
        )
        table = drawn.table(parts.source, sum(summary.rows for summary in summaries))
        roles = find_roles(table, target, features)
        readings, left_out = find_readings(table, roles)
        doubtful = plan.doubtful | _doubtful(table)
        # A column may look empty only because the sample missed its few cells.
        unsure = any(roles.surveys[name].kind is None for name in doubtful - plan.doubtful - {roles.target})
        if (
            roles.target == plan.target
            and not unsure
            and (not keep or readings.items() <= plan.readings.items())
        ):
            break
        plan = _Plan(roles.target, readings, doubtful)
        pieces.clear()
    else:
        raise LinsepError(f"The rows of {parts.source} differ too much; give --target and --features.")

    found = find_classes(labels, class_column(table, roles.target), [str(name) for name in classes or ()])
    sample = labelled_rows(replace(table, rows_in_all=None), roles.target, found)
    sample = with_readings(with_chosen_classes(sample, classes, positive), readings)
    chosen = {name: code for code, name in enumerate(sample.classes)}
    codes = {
        label: chosen.get(found.names[code], NO_LABEL) if code >= 0 else NO_LABEL
        for label, code in found.codes.items()
    }
    gaps = [seen for one in summaries for label, seen in one.labels.items() if found.codes[label] == NO_LABEL]
    notes = (
        *first_of_each_kind(note for summary in summaries for note in summary.notes),
        *roles.notes,
        *found.notes,
        *([unlabelled_note(sum(count for count, _ in gaps), gaps[0][1])] if gaps else []),
        *left_out,
        *first_of_each_kind(note for summary in summaries for note in summary.value_notes),
    )
    counts = [_class_counts(summary, codes) for summary in summaries]
    return Stream(store, pieces, counts, drawn.positions, codes, replace(sample, notes=notes))


def _class_counts(summary: _Summary, codes: Mapping[str, int]) -> dict[int, int]:
    counts: Counter[int] = Counter()
    for label, (count, _) in summary.labels.items():
        counts[codes[label]] += count
    del counts[NO_LABEL]
    return counts
