"""Fetches chosen rows of a stream, to join its sample."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from linsep.base.arrays import Floats, Ints
from linsep.data.dataset import Dataset
from linsep.data.labels import row_codes
from linsep.data.statistics import numeric_readings
from linsep.data.table import Table
from linsep.data.typed import with_short_decimals
from linsep.data.values import Reading, read_values
from linsep.geometry.points import EXACT_INTEGERS


class BareRows(NamedTuple):
    y: Ints
    lines: Ints
    numbers: Floats
    categories: dict[str, list[str]]
    long_numbers: dict[str, list[str]]  # as typed, for the columns that a float may have rounded


def _long_columns(names: Sequence[str], values: Floats) -> list[str]:
    return [names[place] for place in np.flatnonzero((np.abs(values) >= EXACT_INTEGERS).any(axis=0)).tolist()]


def as_typed(table: Table, names: Sequence[str], values: Floats) -> pl.LazyFrame:
    """All that `data.typed` asks of these columns: which were float32, and the text of very long numbers."""
    single = {
        table.keys[name]: pl.lit(None, pl.Float32) for name in names if table.cells(name).dtype == pl.Float32
    }
    texts = {table.keys[name]: table.strings(name) for name in _long_columns(names, values)}
    return (
        pl.DataFrame(texts).lazy().with_columns(**{key: single[key] for key in single.keys() - texts.keys()})
    )


def _bare(table: Table, y: Ints, readings: Mapping[str, Reading]) -> BareRows:
    coded = {name: table.coded(name) for name, reading in readings.items() if reading.kind == "category"}
    categories = {name: [spellings[code] for code in codes] for name, (codes, spellings) in coded.items()}
    numeric = numeric_readings(readings)
    values = read_values(with_short_decimals(table), numeric).matrix
    long_numbers = {name: table.text(name) for name in _long_columns(list(numeric), values)}
    return BareRows(y, table.lines, values, categories, long_numbers)


def bare_rows(
    target: str, codes: Mapping[str, int], readings: Mapping[str, Reading], rows: Ints, piece: Table
) -> BareRows:
    table = piece.take(rows)
    return _bare(table, row_codes(table.coded(target), codes), readings)


def with_rows(dataset: Dataset, more: Sequence[BareRows]) -> Dataset:
    """The dataset's rows and then these, with cells for the features alone."""
    parts, keys = [_bare(dataset.table, dataset.y, dataset.readings), *more], dataset.table.keys
    y, lines, numbers = (np.concatenate([part[field] for part in parts]) for field in range(3))
    frame = pl.DataFrame(
        {
            keys[name]: [cell for part in parts for cell in part.categories[name]]
            for name in parts[0].categories
        }
    )
    names, long_names = list(dataset.numeric_readings), {name for part in parts for name in part.long_numbers}
    typed = {
        keys[name]: [cell for part in parts for cell in part.long_numbers.get(name, [""] * len(part.y))]
        for name in long_names
    }
    table = replace(
        dataset.table, frame=frame, stored_lines=lines, rows=None, _coded={}, typed=pl.LazyFrame(typed)
    )
    return replace(dataset, table=table.with_numbers(names, numbers), y=y)
