"""From the spellings in a class column to classes: which are the same class, and which mean no label."""

import math
from collections.abc import Collection, Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from linsep.base.arrays import Ints
from linsep.base.errors import LinsepError, check_limit
from linsep.data.cells import (
    MISSING_WORDS,
    NO_NUMBER_WORDS,
    case_matters,
    fold,
    is_boolean,
    is_total,
    listed,
    na_is_a_code,
    quoted,
    tidy,
    word_identity,
)
from linsep.data.numbers import is_plain_number
from linsep.data.table import Coded

MAX_CLASSES = 1000
NO_LABEL = -1
UNKNOWN_CLASS = -2
_DOUBTFUL = ("na", "null")


class Classes(NamedTuple):
    names: tuple[str, ...]
    codes: dict[str, int]  # of each spelling
    notes: list[str]


def _value(label: str) -> Decimal | None:
    number = fold(label).replace("−", "-").replace(",", ".")
    return Decimal(number) if is_plain_number(number) and len(number.partition("e")[2]) < 6 else None


def _identity(label: str, keep_case: bool) -> Decimal | str:
    """The same for labels that differ by case, spaces, Unicode form, a final full stop, or 1 against 1.0."""
    value = _value(label)
    return word_identity(label, keep_case) if value is None else value


def _is_class(label: str, count: int, others: Mapping[str, int]) -> bool:
    """Whether a word that mostly means a gap is a class here: about as common as the others, or like them."""
    share = count * len(others) / max(sum(others.values()), 1)
    words = set(map(fold, others))
    if all(_value(word) is not None for word in words):
        return fold(label) == "none" and share >= 0.5
    if len(words) >= 10 and all(len(word) == 1 for word in words):
        return len(tidy(label)) == 1  # a character set
    if is_boolean(words) or {word[:1] for word in words} == {"m", "f"}:
        return False
    return fold(label) in _DOUBTFUL and share >= (0.1 if na_is_a_code(others) else 0.5)


def _gaps(counts: Mapping[str, int], wanted: Collection[str]) -> set[str]:
    """The spellings that mean no label."""
    words = [fold(label) for label in counts if _value(label) is None]
    numbered = len(counts) - len(words) > 1 and NO_NUMBER_WORDS.issuperset(words)
    suspects = {label for label in counts if fold(label) in (NO_NUMBER_WORDS if numbered else MISSING_WORDS)}
    others = {label: count for label, count in counts.items() if label not in suspects}
    return {
        label
        for label in suspects
        if tidy(label) not in wanted and not _is_class(label, counts[label], others)
    }


def _totals(counts: Mapping[str, int]) -> set[str]:
    """Labels of totals above or among the rows. Total can also be a class, but then it has several rows."""
    lone = {label for label, count in counts.items() if count == 1}
    parts = {label: label.strip().rpartition(" ") for label in lone}
    # Excel's Subtotal command and its pivot tables write "Pike Total" under the rows of Pike.
    of_a_class = {label for label, (name, _, word) in parts.items() if name in counts and is_total(word)}
    return of_a_class | {
        label for label in counts if is_total(label) and (fold(label).startswith("sub") or lone == {label})
    }


def _check_not_a_measurement(sizes: Mapping[Decimal | str, int], place: str) -> None:
    values = [value for value in sizes if isinstance(value, Decimal)]
    rows, lone = sum(sizes.values()), sum(size == 1 for size in sizes.values())
    fractions = any(value != value.to_integral_value() for value in values)
    # Numbered classes can be many, but then few of them have a single row.
    many = len(sizes) > 20 and (fractions or lone >= 0.1 * len(sizes))
    scattered = fractions and lone > 2 and lone >= len(sizes) / 3
    if len(values) >= 0.9 * len(sizes) and (many or scattered):
        raise continuous_target(place, len(sizes), rows)
    if len(sizes) > 100 and 2 * lone > rows:
        raise LinsepError(
            f"{place} has {len(sizes):,} different values in {rows:,} rows, like an ID; give "
            "--target a column of classes."
        )
    check_limit(f"classes in {place}", len(sizes), MAX_CLASSES, "group them, or give another --target")


def continuous_target(place: str, distinct: int, rows: int) -> LinsepError:
    return LinsepError(
        f"{place} looks continuous, with {distinct:,} different numbers in {rows:,} rows, and linsep "
        "predicts classes; give --target a column of classes, or cut this one into ranges."
    )


def find_classes(counts: Mapping[str, int], place: str, wanted: Collection[str] = ()) -> Classes:
    """Group spellings, given with their counts, into sorted classes. Each takes its commonest spelling.

    `place` names the column in messages. A label in `wanted` is a class even if it looks like a gap.
    """
    totals = _totals(counts) - set(wanted)
    gaps = _gaps(counts, wanted) | totals
    labels = sorted(
        (label for label in counts if label not in gaps),
        key=lambda label: (-counts[label], len(label), label),
    )
    keep_case = case_matters(labels)
    groups: dict[Decimal | str, list[str]] = {}
    for label in labels:
        groups.setdefault(_identity(label, keep_case), []).append(label)
    if not wanted:
        _check_not_a_measurement(
            {key: sum(counts[label] for label in group) for key, group in groups.items()}, place
        )
    order = sorted(
        groups, key=lambda key: (key, "") if isinstance(key, Decimal) else (math.inf, tidy(groups[key][0]))
    )
    names = tuple(tidy(groups[key][0]) for key in order)
    notes = [
        f"{place}: {listed(variants)} are read as one class, {quoted(name)}."
        for name, key in zip(names, order, strict=True)
        if len(variants := dict.fromkeys(groups[key])) > 1
    ]
    if totals:
        notes.append(
            f"{place}: rows labelled {listed(sorted(totals))} are taken for totals; --classes can keep them."
        )
    if doubtful := sorted(label for label in gaps if fold(label) in _DOUBTFUL):
        notes.append(
            f"{place}: {quoted(doubtful[0])} is read as no label; if it is a class, name it in --classes."
        )
    if keep_case:
        notes.append(
            f"{place}: labels of one or two letters that differ by case are kept as different classes."
        )
    notes += [
        f"{place}: {quoted(name)} is read as a class; if it means no label, name the others with --classes."
        for name in names
        if fold(name) in MISSING_WORDS and name not in wanted
    ]
    codes = {label: code for code, key in enumerate(order) for label in groups[key]}
    return Classes(names, codes | dict.fromkeys(gaps, NO_LABEL), notes)


def row_codes(coded: Coded, codes: Mapping[str, int]) -> Ints:
    """Each row's class, given each spelling's."""
    return np.array([codes.get(spelling, NO_LABEL) for spelling in coded.spellings], np.int32)[coded.codes]


def match_classes(labels: Sequence[str], classes: Sequence[str]) -> list[int]:
    """Each label's position in `classes`, or NO_LABEL, or UNKNOWN_CLASS."""
    keep_case = len({_identity(name, False) for name in classes}) < len(classes)
    exact = {name: code for code, name in enumerate(classes)}
    alike = {_identity(name, keep_case): code for name, code in exact.items()}
    gaps = NO_NUMBER_WORDS if all(isinstance(key, Decimal) for key in alike) else MISSING_WORDS
    return [
        exact.get(
            label, alike.get(_identity(label, keep_case), NO_LABEL if fold(label) in gaps else UNKNOWN_CLASS)
        )
        for label in labels
    ]
