"""A table with its class column and its features decided."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from linsep.base.arrays import Ints
from linsep.base.errors import LinsepError
from linsep.data.cells import counted, listed, quoted
from linsep.data.features import Survey, obvious_target, survey_columns, usable_features
from linsep.data.labels import NO_LABEL, Classes, continuous_target, find_classes, match_classes, row_codes
from linsep.data.read import as_table, read_table
from linsep.data.statistics import Column, Statistics, numeric_readings
from linsep.data.table import ReadOptions, Table
from linsep.data.values import Reading, date_order, read_values

_MOST_FRACTIONS_AS_CLASSES = 100


@dataclass(frozen=True, eq=False)
class Dataset:
    """The labelled rows of a table. `y` holds each row's position in `classes`."""

    table: Table
    target: str
    classes: tuple[str, ...]
    y: Ints
    readings: Mapping[str, Reading]  # the features, in order
    targets: Any = None  # a pattern file's (rows, outputs) matrix of ±1
    notes: tuple[str, ...] = ()
    shared: dict[str, Any] = field(default_factory=dict)  # work that does not depend on the rows taken

    @property
    def n_rows(self) -> int:
        return len(self.y)

    @cached_property
    def numeric_readings(self) -> dict[str, Reading]:
        return numeric_readings(self.readings)

    @cached_property
    def statistics(self) -> Statistics:
        return Statistics.of(self.table, self.readings)

    @cached_property
    def features(self) -> tuple[Column, ...]:
        return self.statistics.features

    def take(self, rows: Any) -> Dataset:
        """The rows at these positions, or under this mask, with the same classes."""
        rows = np.asarray(rows) if len(rows) else np.empty(0, dtype=np.int64)
        targets = None if self.targets is None else self.targets[rows]
        return replace(self, table=self.table.take(rows), y=self.y[rows], targets=targets)

    def gathered(self) -> Dataset:
        """Its numbers copied once, to serve an encoding's statistics and its design.

        A table with categories stays a view, since views share the coding of those.
        """
        if self.table.sparse or len(self.numeric_readings) < len(self.readings):
            return self
        return replace(self, table=self.table.compacted())

    def with_features(self, names: Sequence[str]) -> Dataset:
        """Only these of the features, in this order."""
        found = [self.table.find(name) for name in names]
        for name in found:
            if name not in self.readings:
                raise LinsepError(f"{quoted(name)} is not a feature; name one of {listed(self.readings)}.")
        return replace(self, readings={name: self.readings[name] for name in found})

    def class_code(self, name: str) -> int:
        """The position of the class that a user names, in any spelling."""
        code = match_classes([str(name)], self.classes)[0]
        if code < 0:
            raise LinsepError(
                f"{self.table.source} has no class {quoted(str(name))} in the column {quoted(self.target)}; "
                f"name one of {listed(self.classes, 30)}."
            )
        return code

    def with_classes(self, names: Sequence[str]) -> Dataset:
        """Only the rows of these classes, which take the order given."""
        codes = list(dict.fromkeys(map(self.class_code, names)))
        if codes == list(range(len(self.classes))):
            return self
        recoded = np.full(len(self.classes), NO_LABEL, dtype=np.int32)
        recoded[codes] = np.arange(len(codes))
        y = recoded[self.y]
        targets = None
        if self.targets is not None and (patterns := self.table.stored_patterns) is not None:
            # A net's outputs follow its classes only where it has one for each.
            one_each = np.array_equal(patterns.codes > 0, np.eye(len(patterns.classes)))
            targets = np.ascontiguousarray(self.targets[:, codes]) if one_each else None
        chosen = replace(self, classes=tuple(self.classes[code] for code in codes), y=y, targets=targets)
        return chosen if len(codes) == len(self.classes) else chosen.take(y >= 0)


class Roles(NamedTuple):
    target: str
    surveys: dict[str, Survey]  # of the other columns
    named: list[str]  # the features that the user named
    notes: list[str]


def class_column(table: Table, target: str) -> str:
    return f"{table.source}, column {quoted(target)}"


def find_roles(table: Table, target: str | int | None, features: Sequence[str] | None) -> Roles:
    if table.n_rows == 0:
        raise LinsepError(
            f"{table.source} has no rows of data; add some or, if its one line is data, give --no-header."
        )
    surveys = survey_columns(table)
    named = [table.find(name) for name in features or ()]
    notes = []
    if target is None:
        target = obvious_target(
            table, {name: survey for name, survey in surveys.items() if name not in named}
        )
        if table.stored_patterns is None:
            notes.append(f"The class is taken from the column {quoted(target)} (--target picks another).")
    target = table.find(target)
    if target in named:
        raise LinsepError(
            f"{quoted(target)} is the class column, so it cannot be a feature; take it out of --features."
        )
    survey = surveys.pop(target)
    if survey.kind == "number" and not survey.whole and survey.distinct > _MOST_FRACTIONS_AS_CLASSES:
        raise continuous_target(class_column(table, target), table.cells(target).n_unique(), table.n_rows)
    return Roles(target, surveys, named, notes)


def find_readings(table: Table, roles: Roles) -> tuple[dict[str, Reading], list[str]]:
    """How to read each feature, and a note on each column that is left out."""
    names, left_out = (roles.named, []) if roles.named else usable_features(table, roles.surveys)
    if not names:
        remedy = (
            f"name any of {listed(roles.surveys)} with --features"
            if roles.surveys
            else "if it has, give --separator"
        )
        raise LinsepError(
            f"{table.source} has no feature column beside the class {quoted(roles.target)}; {remedy}."
        )
    shared, kinds = cache(Reading), {name: roles.surveys[name].kind or "number" for name in names}
    return {
        name: shared(kind, date_order(table, name) if kind == "date" else None)
        for name, kind in kinds.items()
    }, left_out


def unlabelled_note(count: int, first_line: int) -> str:
    return f"Left out {counted(count, 'row')} with no label, the first on line {first_line}."


def labelled_rows(table: Table, target: str, classes: Classes) -> Dataset:
    """The rows that have a class, with no features yet."""
    y = row_codes(table.coded(target), classes.codes)
    dataset = Dataset(table, target, classes.names, y, {}, notes=tuple(classes.notes))
    unlabelled = np.flatnonzero(y == NO_LABEL)
    if not len(unlabelled):
        return dataset
    note = unlabelled_note(len(unlabelled), table.lines[unlabelled[0]])
    return replace(dataset.take(y >= 0), notes=(*dataset.notes, note))


def _labelled(table: Table, target: str, wanted: Sequence[str]) -> Dataset:
    if (patterns := table.patterns) is not None and target == table.stated_target:
        return Dataset(
            table, target, tuple(patterns.classes), np.asarray(patterns.y, np.int32), {}, patterns.targets
        )
    return labelled_rows(
        table, target, find_classes(table.coded(target).counts(), class_column(table, target), wanted)
    )


def with_chosen_classes(dataset: Dataset, classes: Sequence[str] | None, positive: str | None) -> Dataset:
    if classes:
        dataset = dataset.with_classes(
            [dataset.classes[code] for code in sorted(map(dataset.class_code, classes))]
        )
    if len(dataset.classes) < 2:
        found = f"only one class, {quoted(dataset.classes[0])}," if dataset.classes else "no labels"
        remedy = (
            "name two or more with --classes"
            if classes
            else "add rows of another class, or give another --target"
        )
        raise LinsepError(
            f"{dataset.table.source} has {found} in the column {quoted(dataset.target)}, and a "
            f"classifier needs two; {remedy}."
        )
    if positive is None:
        return dataset
    last = dataset.classes[dataset.class_code(positive)]
    return dataset.with_classes([*(name for name in dataset.classes if name != last), last])


def with_readings(dataset: Dataset, readings: Mapping[str, Reading]) -> Dataset:
    """The dataset with these columns as its features, parsed once and for all."""
    table = dataset.table.compacted()
    dataset = replace(dataset, table=table, readings=readings)
    if table.sparse or table.parsed:
        return dataset
    values, notes = read_values(table, dataset.numeric_readings)
    table = table.with_numbers(list(dataset.numeric_readings), values)
    return replace(dataset, table=table, notes=(*dataset.notes, *notes))


def load_dataset(
    source: Any,
    options: ReadOptions = ReadOptions(),  # noqa: B008
    *,
    target: str | int | None = None,
    features: Sequence[str] | None = None,
    classes: Sequence[str] | None = None,
    positive: str | None = None,
) -> Dataset:
    """Read a file, or anything that `as_table` takes, and decide its class column and features.

    >>> dataset = load_dataset("iris")
    >>> dataset.n_rows, len(dataset.classes), len(dataset.features)
    (150, 3, 4)
    """
    table = read_table(source, options) if isinstance(source, str | Path) else as_table(source)
    table = table.without_spacers().compacted()
    roles = find_roles(table, target, features)
    labelled = _labelled(table, roles.target, [str(name) for name in classes or ()])
    dataset = with_chosen_classes(labelled, classes, positive)
    readings, left_out = find_readings(table, roles)
    dataset = with_readings(
        replace(dataset, notes=(*table.notes, *roles.notes, *dataset.notes, *left_out)), readings
    )
    if table.sparse:
        return dataset
    noted = replace(dataset, notes=(*dataset.notes, *dataset.statistics.notes()))
    vars(noted)["statistics"] = dataset.statistics  # `replace` forgets it, and it takes a pass over the rows
    return noted


def label_codes(table: Table, target: str, classes: Sequence[str]) -> Ints:
    """Each row's position in a model's `classes`: -1 with no label, -2 for a class that the model lacks.

    Pass a table that `Encoding.align` has named, as it may have had no header.
    """
    if (patterns := table.patterns) is not None:
        # A label line names a sample, such as A1, unless the file has too few records to show that.
        by_class = np.array(match_classes(patterns.classes, classes), np.int32)[patterns.y]
        return np.where(by_class >= 0, by_class, np.array(match_classes(patterns.labels, classes), np.int32))
    name = table.match(target) or table.stated_target
    if name is None:
        raise LinsepError(
            f"{table.source} has no column {quoted(target)} with the true classes; add it, or use "
            "linsep predict."
        )
    coded = table.coded(name)
    return np.array(match_classes(coded.spellings, classes), dtype=np.int32)[coded.codes]
