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
from linsep.data.values import Reading, read_values


class BareRows(NamedTuple):
    y: Ints
    lines: Ints
    numbers: Floats
    categories: dict[str, list[str]]


def _bare(table: Table, y: Ints, readings: Mapping[str, Reading]) -> BareRows:
    coded = {name: table.coded(name) for name, reading in readings.items() if reading.kind == "category"}
    categories = {name: [spellings[code] for code in codes] for name, (codes, spellings) in coded.items()}
    return BareRows(y, table.lines, read_values(table, numeric_readings(readings)).matrix, categories)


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
    table = replace(dataset.table, frame=frame, stored_lines=lines, rows=None, _coded={})
    return replace(
        dataset, table=replace(table.with_numbers(list(dataset.numeric_readings), numbers), typed=None), y=y
    )
