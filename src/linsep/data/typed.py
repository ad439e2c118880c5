"""What reading a column as float64 would change, given back for the proofs."""

import re
from dataclasses import replace
from fractions import Fraction

import numpy as np
import polars as pl

from linsep.base.arrays import Floats
from linsep.data.table import Table
from linsep.geometry.points import EXACT_INTEGERS, Exact

_INTEGER = re.compile(r"[+-]?[0-9]{1,400}")


def with_short_decimals(table: Table) -> Table:
    """The table with its float32 columns read as their shortest decimals: 0.1, and not 0.10000000149."""

    def widened(cells: pl.Series) -> pl.Series:
        return cells.cast(pl.Float32).cast(pl.String).cast(pl.Float64)

    matrix, types = table.matrix, {} if table.typed is None else table.typed.collect_schema()
    if places := [place for key, place in table.places.items() if types.get(key) == pl.Float32]:
        matrix = matrix.copy()
        for place in places:
            matrix[:, place] = widened(pl.Series(matrix[:, place])).to_numpy()
        matrix.flags.writeable = False
    frame = table.frame.with_columns(widened(cells) for cells in table.frame if cells.dtype == pl.Float32)
    return replace(table, matrix=matrix, frame=frame)


def long_integers(table: Table, name: str, values: Floats) -> Exact | None:
    """A column exactly, if it holds integers that its floats, `values`, may have rounded. A gap is 0."""
    if table.sparse or not (np.abs(values) >= EXACT_INTEGERS).any():
        return None
    cells = zip(table.text(name), np.nan_to_num(values).tolist(), strict=True)
    return np.array(
        [int(cell) if _INTEGER.fullmatch(cell) else Fraction(repr(value)) for cell, value in cells], object
    )
