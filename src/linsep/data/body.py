"""Which cells under a header are data: not empty lines, a repeated header, or a margin of empty columns."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from linsep.base.arrays import Bools, Ints
from linsep.data.cells import counted, is_blank
from linsep.data.table import Table


def empty_rows(table: Table) -> Ints:
    """Numbers are looked at first: they know their count of gaps, so a clean file costs no pass."""
    if table.gapless or any(cells.dtype != pl.String and not cells.has_nulls() for cells in table.frame):
        return np.empty(0, dtype=np.int64)
    rows = np.arange(table.n_rows)
    for name in table.names:
        rows = rows[
            is_blank((table if len(rows) == table.n_rows else table.take(rows)).cells(name)).to_numpy()
        ]
        if not len(rows):
            break
    return rows


def _repeated_headers(table: Table, header: Sequence[str]) -> Bools:
    repeats = np.full(
        table.n_rows, any(header) and not table.places and set(table.frame.dtypes) == {pl.String}
    )
    for cells, name in zip(table.frame, header, strict=False):
        if not repeats.any():
            break
        repeats &= (cells.str.strip_chars(" \t\ufeff").fill_null("") == name).to_numpy()
    return repeats


def drop_non_data(table: Table, header: Sequence[str], short_lines: Sequence[int] | Ints = ()) -> Table:
    """Leave out empty lines, and the header where files were joined. Any batch of rows will do.

    A row with every cell present but empty stays, marked as a spacer: it may be a row to predict.
    """
    dropped = _repeated_headers(table, header)
    if dropped.any():
        table = table.noted(f"{table.source}: left out {counted(dropped.sum(), 'repeat')} of the header.")
    empty = empty_rows(table)
    bare = np.isin(table.lines[empty], short_lines)
    dropped[empty[bare]] = True
    table = replace(table, spacer_lines=tuple(table.lines[empty[~bare]].tolist()))
    return table.take(~dropped).compacted() if dropped.any() else table


def drop_margins(table: Table, header: Sequence[str]) -> Table:
    """Leave out the empty columns with no name that trailing separators make. `header` has "" for no name."""
    unnamed = [name for name, given in zip(table.names, header, strict=True) if not given]
    if not table.has_header:
        unnamed = unnamed[1:][-1:]  # the others hold their places for a model that reads by position
    top = table.take(np.arange(min(100, table.n_rows)))
    suspects = [name for name in unnamed if table.n_rows and is_blank(top.cells(name)).all()]
    empty = {name for name in suspects if is_blank(table.cells(name)).all()}
    if not empty:
        return table
    keys = {name: key for name, key in table.keys.items() if name not in empty}
    kept = set(keys.values())
    return replace(
        table, keys=keys, frame=pl.DataFrame([cells for cells in table.frame if cells.name in kept])
    )
