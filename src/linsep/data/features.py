"""What each column holds, which is the class, and which are no use as features."""

import re
from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
import polars as pl

from linsep.base.arrays import Floats
from linsep.base.errors import LinsepError
from linsep.data.cells import (
    MISSING_WORDS,
    NO_NUMBER_WORDS,
    Kind,
    as_text,
    fold,
    is_boolean,
    listed,
    lowered,
    quoted,
)
from linsep.data.dates import is_date, parse_dates
from linsep.data.header import CLASS_NAMES
from linsep.data.numbers import parse_number_columns
from linsep.data.table import Table
from linsep.data.values import number_matrix

_SAMPLE_ROWS = 1000
_WEAK_CLASS_NAMES = ("y", "outcome", "output")
_ID_NAME = re.compile(
    r"(?i:(.*[\W_])?(id|uuid|guid)|id[\W_].*|#|no\.?|nr\.?|idx|index|key|serial|obs"
    r"|unnamed: ?\d+|__index_level_\d+__"
    r"|(row|record|line|case|sample|serial|s)[\W_]*(no|nr|num|number|names?|index|id)\.?|row|record)"
    r"|.*[a-z](Id|ID)"
)
_CODE_NAME = re.compile(r"(?i).*(id|no|nr|num|number|code)\.?")
_MEASURE_NAME = re.compile(
    r"(?i)[^\W\dikn]\d*|(.*[\W_])?(feat(ure)?\d*|age|year|month|week|day|hour|time|dose)s?([\W_].*)?"
)


class Survey(NamedTuple):
    """What a sample of rows says of a column."""

    kind: Kind | None  # None if it is empty
    distinct: int
    filled: int
    whole: bool = False  # only whole numbers


def _survey_numbers(matrix: Floats) -> list[Survey]:
    ordered = np.sort(matrix, axis=0)
    filled = np.count_nonzero(~np.isnan(ordered), axis=0)
    distinct = np.count_nonzero(ordered[1:] > ordered[:-1], axis=0) + (filled > 0)
    whole = np.count_nonzero(ordered > np.floor(ordered), axis=0) == 0
    return [
        Survey("number" if facts[1] else None, *facts)
        for facts in zip(distinct.tolist(), filled.tolist(), whole.tolist(), strict=True)
    ]


def _survey_text(others: list[str], numbers: Survey) -> Survey:
    """`numbers` is the survey of a column's cells that are numbers, and `others` are the rest."""
    words = [word for word in (cell.strip().lower() for cell in others) if word not in MISSING_WORDS]
    odd = [word for word in words if word not in NO_NUMBER_WORDS]
    # A few bad cells, or a few stock words such as "<LOD" among many numbers, leave it a number column.
    few = (
        len(odd) <= max(min(2, numbers.filled // 2), numbers.filled // 50)
        and len(set(odd)) < numbers.distinct
    )
    if few or (numbers.distinct > 10 and (5 * len(odd) <= numbers.filled or len(set(odd)) <= 3)):
        return numbers
    distinct, filled = len(set(words)) + numbers.distinct, len(words) + numbers.filled
    # F alone is more likely female than false.
    if is_boolean(set(words)) and not numbers.filled and (distinct == 2 or len(words[0]) > 1):
        return Survey("boolean", distinct, filled)
    return Survey(
        None if not filled else "date" if _mostly_dates(odd, filled) else "category", distinct, filled
    )


def _mostly_dates(words: list[str], filled: int) -> bool:
    shaped = set(filter(is_date, set(words)))
    dates = [word for word in words if word in shaped]
    enough = max(1, 0.8 * filled)
    return len(dates) >= enough and any(
        parse_dates(pl.Series(dates), order).count() >= enough for order in (True, False)
    )


def _survey_sample(table: Table, names: Sequence[str]) -> dict[str, Survey]:
    columns = {name: table.cells(name) for name in names if table.keys[name] not in table.places}
    texts = {name: as_text(cells) for name, cells in columns.items() if not cells.dtype.is_numeric()}
    numbers = dict(zip(texts, parse_number_columns(list(texts.values()), table.decimal), strict=True))
    for name, cells in columns.items():
        if cells.dtype in (pl.Categorical, pl.Enum):
            numbers[name] = numbers[name].clear(len(cells))  # a declared category, even of digits
        elif name not in texts:
            numbers[name] = cells if cells.dtype == pl.Float64 else cells.cast(pl.Float64)
    matrix = number_matrix(table, names, numbers)
    return {
        name: _survey_text(list(compress(texts[name].to_list(), np.isnan(values))), survey)
        if name in texts
        else survey
        for name, values, survey in zip(names, matrix.T, _survey_numbers(matrix), strict=True)
    }


def survey_columns(table: Table) -> dict[str, Survey]:
    """Each column's kind, from a sample of rows; from all its filled cells where the sample could mislead."""
    if table.sparse:
        return dict.fromkeys(table.names, Survey("number", 0, table.n_rows))
    size = _SAMPLE_ROWS if len(table.names) < 2000 else _SAMPLE_ROWS // 10
    surveys = _survey_sample(table.sample(size).compacted(), table.names)
    for name, survey in surveys.items() if table.n_rows > size else ():
        if survey.filled < 20:
            filled = table.take((~lowered(table.cells(name)).is_in(MISSING_WORDS)).to_numpy())
            surveys[name] = survey = _survey_sample(filled.sample(size), [name])[name]
        if survey.kind == "boolean":
            words = {cell.strip().lower() for cell in as_text(table.cells(name).unique()).to_list()}
            surveys[name] = (
                survey if is_boolean(words - set(MISSING_WORDS)) else survey._replace(kind="category")
            )
    return surveys


def _could_be_classes(survey: Survey) -> bool:
    if survey.kind == "number":
        return survey.whole and 2 <= survey.distinct <= min(20, max(2, survey.filled // 3))
    return survey.kind != "date" and 2 <= survey.distinct <= max(2, survey.filled // 2)


def obvious_target(table: Table, surveys: dict[str, Survey]) -> str:
    """The one column that is named like a class column or, failing that, looks like one."""
    if table.stated_target is not None:
        return table.stated_target
    possible = [name for name, survey in surveys.items() if _could_be_classes(survey)]
    worded = [name for name in possible if surveys[name].kind != "number"]
    # Counts and grades are features beside a column of names, but a 0/1 column could well be the class.
    flags = [name for name in possible if surveys[name].kind == "number" and surveys[name].distinct == 2]
    at_an_end = worded if worded and worded[0] in (table.names[0], table.names[-1]) and not flags else []
    named = [name for name in surveys if fold(name) in CLASS_NAMES]
    hinted = [name for name in possible if fold(name) in _WEAK_CLASS_NAMES]
    for choices in (named, hinted, at_an_end, possible):
        if len(choices) == 1:
            return choices[0]
        if choices is named and choices:
            possible = named
            break
    if not possible:
        raise LinsepError(
            f"No column of {table.source} looks like a class column; give --target one of "
            f"{listed(surveys, 20)}."
        )
    raise LinsepError(
        f"Several columns of {table.source} could be the class: {listed(possible, 20)}; give "
        "--target to pick one."
    )


def _is_numeric_id(table: Table, name: str) -> bool:
    """Of nearly distinct whole numbers: a count of the rows, or codes in a column named so or not at all."""
    values = table.numbers(name)
    values = values[np.isfinite(values)]
    low, span = values.min(), np.ptp(values) + 1
    is_first = name == table.names[0]
    count = len(values) * (table.rows_in_all or table.n_rows) / table.n_rows
    if 0.9 * count <= span <= 1.1 * count and len(np.unique(values)) == len(values):
        return len(values) >= 20 or (is_first and low in (0, 1) and len(values) >= 6)
    if len(values) < 20 or low < 0:
        return False
    if not (is_first and re.fullmatch(r"column_\d+", name)):
        return _CODE_NAME.fullmatch(name) is not None
    is_timestamp = 1e9 <= low <= 2e9 and span < 1e9
    # pandas saves its index under no name, with gaps where rows were filtered out.
    return bool((np.median(values) >= 1e5 and not is_timestamp) or span <= 4 * count or table.has_header)


def _why_left_out(table: Table, name: str, survey: Survey, alone: bool) -> str | None:
    varied = survey.distinct / max(survey.filled, 1)
    if survey.kind is None:
        return "it is empty"
    if survey.kind == "number" and not survey.whole:
        return None
    suspect = survey.kind == "number" and varied > 0.85 and not alone and not _MEASURE_NAME.fullmatch(name)
    if (
        survey.kind in ("number", "category")
        and _ID_NAME.fullmatch(name)
        and (varied > 0.5 or survey.distinct > 20)
    ):
        return "it looks like an ID"
    if suspect and _is_numeric_id(table, name):
        return "it looks like an ID or a row number"
    if survey.kind == "category" and varied > 0.5 and (survey.distinct > 20 or (varied == 1 and not alone)):
        # In a large table a sample overstates the variety: a thousand towns can be a useful category.
        cells = table.sample(100 * _SAMPLE_ROWS).strings(name)
        if 2 * cells.n_unique() > (~lowered(cells).is_in(MISSING_WORDS)).sum():
            return "most of its values differ, as IDs and free text do"
    return None


def usable_features(table: Table, surveys: dict[str, Survey]) -> tuple[list[str], list[str]]:
    """The surveyed columns that can be features, and a note on each of the others."""
    if table.sparse or table.stored_patterns is not None:
        return [name for name in surveys if name != table.stated_target], []
    alone = sum(survey.kind is not None for survey in surveys.values()) == 1
    reasons = {name: _why_left_out(table, name, survey, alone) for name, survey in surveys.items()}
    left_out: dict[str, list[str]] = {}
    for name, reason in reasons.items():
        if reason:
            left_out.setdefault(reason, []).append(name)
    notes = [
        f"Left out the column {quoted(name)}: {reason}."
        for reason, names in left_out.items()
        if len(names) < 6
        for name in names
    ] + [
        f"Left out {listed(names)}, each because {reason}."
        for reason, names in left_out.items()
        if len(names) >= 6
    ]
    return [name for name, reason in reasons.items() if reason is None], notes
