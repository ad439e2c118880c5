"""Takes a parser's floats batch by batch into the matrix that a fit reads, so they are held only once."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
import polars as pl

from linsep.base.arrays import Floats


class Collected(NamedTuple):
    frame: pl.DataFrame  # the other columns
    matrix: Floats  # read-only, with NaN for an empty cell and for nothing else
    places: dict[str, int]
    gapless: bool


def collect_floats(cells: pl.LazyFrame, floats: Sequence[str], others: Sequence[str], rows: int) -> Collected:
    """`rows` is a guess. Room that is never written takes no memory."""
    matrix, filled, gapless = np.empty((rows + rows // 4, len(floats))), 0, True
    spelled_out = np.zeros(len(floats), dtype=bool)
    rest = [pl.DataFrame(schema=dict.fromkeys(others, pl.String))]
    for batch in cells.collect_batches():
        rest.append(pl.DataFrame([batch.drop_in_place(key) for key in others]))
        block = batch.to_numpy()
        if not (finite := np.isfinite(block)).all():
            gapless = False
            spelled_out |= finite.sum(axis=0) + batch.null_count().row(0) < len(block)
        end = filled + len(block)
        if end > len(matrix):
            full, matrix = matrix[:filled], np.empty((2 * end, len(floats)))
            matrix[:filled] = full
            del full
        matrix[filled:end], filled = block, end
    matrix, frame = matrix[:filled], pl.concat(rest)
    matrix.flags.writeable = False
    if spelled_out.any():
        # A cell such as inf gets a note, for which it must be told from an empty one.
        frame = pl.DataFrame([*frame, *cells.select(list(compress(floats, spelled_out))).collect()])
    places = {key: place for place, key in enumerate(floats) if not spelled_out[place]}
    return Collected(frame, matrix, places, gapless)
