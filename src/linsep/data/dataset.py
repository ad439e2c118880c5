"""A table with its class column and its features decided."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from linsep.base.arrays import Ints
from linsep.base.errors import LinsepError
from linsep.data.categories import MISSING_LEVEL, fit_category, missing_count
from linsep.data.cells import Kind, counted, listed, quoted
from linsep.data.features import Survey, obvious_target, survey_columns, usable_features
from linsep.data.labels import NO_LABEL, continuous_target, find_classes, match_classes
from linsep.data.matrices import column_totals
from linsep.data.read import as_table, read_table
from linsep.data.table import ReadOptions, Table
from linsep.data.values import Reading, date_order, read_values

_MOST_FRACTIONS_AS_CLASSES = 100


class Column(NamedTuple):
    """A feature. `mean` is None for a category, and in days since 1970 for a date."""

    name: str
    kind: Kind
    missing: int
    mean: float | None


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

    @property
    def n_rows(self) -> int:
        return len(self.y)

    @cached_property
    def numeric_readings(self) -> dict[str, Reading]:
        return {name: reading for name, reading in self.readings.items() if reading.kind != "category"}

    @cached_property
    def features(self) -> tuple[Column, ...]:
        numeric = self.numeric_readings
        sums, counts = column_totals(read_values(self.table, numeric).matrix)
        columns = {
            name: Column(name, reading.kind, self.n_rows - count, total / count if count else None)
            for (name, reading), total, count in zip(
                numeric.items(), sums.tolist(), counts.tolist(), strict=True
            )
        }
        return tuple(
            columns.get(name)
            or Column(name, "category", missing_count(self.table.coded(name).counts()), None)
            for name in self.readings
        )

    def take(self, rows: Any) -> Dataset:
        """The rows at these positions, or under this mask, with the same classes."""
        rows = np.asarray(rows) if len(rows) else np.empty(0, dtype=np.int64)
        targets = None if self.targets is None else self.targets[rows]
        return replace(self, table=self.table.take(rows), y=self.y[rows], targets=targets)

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


def _labelled(table: Table, target: str, survey: Survey, wanted: Sequence[str]) -> Dataset:
    """The rows that have a class, with no features yet."""
    if (patterns := table.patterns) is not None and target == table.stated_target:
        return Dataset(
            table, target, tuple(patterns.classes), np.asarray(patterns.y, np.int32), {}, patterns.targets
        )
    place = f"{table.source}, column {quoted(target)}"
    if survey.kind == "number" and not survey.whole and survey.distinct > _MOST_FRACTIONS_AS_CLASSES:
        raise continuous_target(place, table.cells(target).n_unique(), table.n_rows)
    coded = table.coded(target)
    classes = find_classes(coded.counts(), place, wanted)
    y = np.array([classes.codes.get(spelling, NO_LABEL) for spelling in coded.spellings], np.int32)[
        coded.codes
    ]
    dataset = Dataset(table, target, classes.names, y, {}, notes=tuple(classes.notes))
    unlabelled = np.flatnonzero(y == NO_LABEL)
    if not len(unlabelled):
        return dataset
    note = (
        f"Left out {counted(len(unlabelled), 'row')} with no label, the first on line "
        f"{table.lines[unlabelled[0]]}."
    )
    return replace(dataset.take(y >= 0), notes=(*dataset.notes, note))


def _with_chosen_classes(dataset: Dataset, classes: Sequence[str] | None, positive: str | None) -> Dataset:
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


def _feature_notes(dataset: Dataset) -> list[str]:
    def named(kind: Kind) -> list[str]:
        return [name for name, reading in dataset.readings.items() if reading.kind == kind]

    categories = [fit_category(name, dataset.table.coded(name).counts()) for name in named("category")]
    gappy = {c.name: c.missing for c in dataset.features if c.missing and c.kind != "category"}
    decisions = {
        "Read as true (1) or false (0)": named("boolean"),
        "Read as dates, in days since 1970": named("date"),
        "Read as categories, with a column of 0 or 1 for each value": named("category"),
        "Rare values are pooled into one": [column.name for column in categories if column.other is not None],
        "Missing cells count as a category": [
            column.name for column in categories if MISSING_LEVEL in column.levels
        ],
        f"The training rows' mean fills {counted(sum(gappy.values()), 'missing cell')}": list(gappy),
    }
    return [f"{decision}: {listed(names, 8)}." for decision, names in decisions.items() if names]


def _with_features(dataset: Dataset, surveys: Mapping[str, Survey]) -> Dataset:
    """The dataset with these columns as its features, parsed once and for all."""
    table = dataset.table.compacted()
    shared = cache(Reading)
    readings = {
        name: shared(survey.kind or "number", date_order(table, name) if survey.kind == "date" else None)
        for name, survey in surveys.items()
    }
    dataset = replace(dataset, table=table, readings=readings)
    if table.sparse:
        return dataset
    if table.matrix is None:
        values, notes = read_values(table, dataset.numeric_readings)
        dataset = replace(
            dataset,
            table=table.with_numbers(list(dataset.numeric_readings), values),
            notes=(*dataset.notes, *notes),
        )
    return replace(dataset, notes=(*dataset.notes, *_feature_notes(dataset)))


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
    if table.n_rows == 0:
        raise LinsepError(
            f"{table.source} has no rows of data; add some or, if its one line is data, give --no-header."
        )
    surveys = survey_columns(table)
    named = [table.find(name) for name in features or ()]
    notes = list(table.notes)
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
    labelled = _labelled(table, target, surveys.pop(target), [str(name) for name in classes or ()])
    dataset = _with_chosen_classes(labelled, classes, positive)
    names, left_out = (named, []) if named else usable_features(table, surveys)
    if not names:
        remedy = (
            f"name any of {listed(surveys)} with --features" if surveys else "if it has, give --separator"
        )
        raise LinsepError(
            f"{table.source} has no feature column beside the class {quoted(target)}; {remedy}."
        )
    dataset = replace(dataset, notes=(*notes, *dataset.notes, *left_out))
    return _with_features(dataset, {name: surveys[name] for name in names})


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
