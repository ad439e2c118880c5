"""Reads a table's columns as the numbers that a model sees, and says which cells could not be read."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from linsep.base.arrays import Floats, Matrix
from linsep.base.errors import LinsepError
from linsep.data.cells import NO_NUMBER_WORDS, Kind, as_text, counted, lowered, parse_booleans, quoted
from linsep.data.dates import date_orders, days_since_1970, parse_dates
from linsep.data.matrices import column_sums, fill_blocks, frame_to_matrix, take_rows
from linsep.data.numbers import parse_number_columns, parse_numbers
from linsep.data.table import Table

_MOST_NOTES = 20


class Reading(NamedTuple):
    """How to read a column. `day_first` settles a date such as 01/02/2024 when the column does not."""

    kind: Kind
    day_first: bool | None = None


class Values(NamedTuple):
    matrix: Matrix  # NaN where a cell is missing or unreadable
    notes: list[str]


def date_order(table: Table, name: str, default: bool | None = None) -> bool | None:
    """Whether a column's dates put the day first. None if no cell raises the question."""
    cells = lowered(table.cells(name).unique(maintain_order=True))
    orders = date_orders(cells)
    if table.day_first is not None and orders:
        return table.day_first
    if len(orders) == 2 and default is None:
        example = cells.filter(cells.str.contains(r"^\d\d?[-/]"))[0]
        raise LinsepError(
            f"{table.source}, column {quoted(name)}: a date such as {quoted(example)} could have the day or "
            "the month first; give --day-first or --month-first."
        )
    return orders[0] if len(orders) == 1 else default


def _parse(table: Table, name: str, reading: Reading) -> pl.Series:
    cells = table.cells(name)
    if reading.kind == "date":
        if cells.dtype in (pl.Date, pl.Datetime):
            return days_since_1970(cells)
        text = as_text(cells)
        distinct = text.unique()
        days = parse_dates(lowered(distinct), bool(date_order(table, name, reading.day_first)))
        return text.replace_strict(distinct, days, return_dtype=pl.Float64)
    if cells.dtype.is_numeric() or cells.dtype in (pl.Boolean, pl.Null):
        return cells.cast(pl.Float64)
    if reading.kind == "boolean":
        return parse_booleans(cells)
    return parse_numbers(as_text(cells), table.decimal)


def _unreadable(table: Table, name: str, kind: Kind, values: Floats) -> str | None:
    """A note on the cells that hold something, but no value of this kind. Too many are an error."""
    gaps = np.flatnonzero(~np.isfinite(values))
    cells = table.cells(name).gather(gaps)
    if cells.null_count() == len(gaps):
        return None
    cells = as_text(cells)
    faults = [cell for cell in cells.unique().to_list() if cell.strip().lower() not in NO_NUMBER_WORDS]
    if not faults:
        return None
    bad = cells.is_in(faults).arg_true()
    what = {"number": "a finite number", "date": "a date", "boolean": "true or false"}[kind]
    place = f"{table.source}, line {table.lines[gaps[bad[0]]]}, column {quoted(name)}"
    fault = f"{place}: {quoted(cells[bad[0]].strip())} is not {what}"
    if len(gaps) == len(values) and kind != "boolean" and table.rows_in_all is None:
        raise LinsepError(
            f"{fault}, nor is any other cell there; correct the column, or leave its cells empty."
        )
    others = f", like {counted(len(bad) - 1, 'more cell')} there" if len(bad) > 1 else ""
    return f"{fault}, so it counts as missing{others}."


def _stored_values(table: Table, places: list[int]) -> Matrix:
    """Columns of the table's matrix. The place -1 is a column of zeros that a sparse file leaves out."""
    matrix = table.matrix
    whole = places == list(range(matrix.shape[1]))
    if table.sparse and not whole:
        from scipy.sparse import csr_array, hstack

        matrix = hstack([matrix, csr_array((matrix.shape[0], 1))], format="csr")[:, places].sorted_indices()
    elif not whole and table.rows is not None:
        return matrix[table.rows[:, None], places]
    elif not whole:
        columns = np.array(places)
        return fill_blocks((len(matrix), len(places)), lambda block, out: matrix[block].take(columns, 1, out))
    return matrix if table.rows is None else take_rows(matrix, table.rows)


def number_matrix(table: Table, names: Sequence[str], columns: Mapping[str, pl.Series]) -> Floats:
    """The named columns: these floats, and the table's matrix for the others. That may spare a copy."""
    held = [j for j, name in enumerate(names) if name not in columns]
    given = [j for j, name in enumerate(names) if name in columns]
    places = [table.places[table.keys[names[j]]] for j in held]
    if not given:
        return _stored_values(table, places)
    rest = frame_to_matrix(pl.DataFrame({names[j]: columns[names[j]] for j in given}))

    def write(block: slice, out: Floats) -> None:
        out[:, held] = table.matrix[block if table.rows is None else table.rows[block]][:, places]
        out[:, given] = rest[block]

    return fill_blocks((table.n_rows, len(names)), write) if held else rest


def read_values(table: Table, readings: Mapping[str, Reading]) -> Values:
    """These columns as a C-order matrix, or CSR from a sparse file. It is read-only if it is the table's."""
    if not readings:
        return Values(np.empty((table.n_rows, 0)), [])
    places = table.places_of(readings)
    if table.sparse or (table.parsed and -1 not in places):
        return Values(_stored_values(table, places), [])
    columns = {
        name: table.cells(name)
        for (name, reading), place in zip(readings.items(), places, strict=True)
        if place < 0 or (reading.kind == "date" and not table.parsed)
    }
    texts = {
        name: cells
        for name, cells in columns.items()
        if readings[name].kind == "number" and cells.dtype == pl.String
    }
    columns.update(zip(texts, parse_number_columns(list(texts.values()), table.decimal), strict=True))
    for name, cells in columns.items():
        if readings[name].kind == "date" or cells.dtype != pl.Float64:
            columns[name] = _parse(table, name, readings[name])
    names, notes = list(readings), []
    matrix = number_matrix(table, names, columns)
    for place in np.flatnonzero(~np.isfinite(column_sums(matrix))) if columns else ():
        values = matrix[:, place]
        notes.append(_unreadable(table, names[place], readings[names[place]].kind, values))
        values[np.isinf(values)] = np.nan
    faults = [note for note in notes if note]
    if len(faults) > _MOST_NOTES:
        faults[_MOST_NOTES:] = [
            f"{table.source}: cells in {counted(len(faults) - _MOST_NOTES, 'more column')} do too."
        ]
    return Values(matrix, faults)
