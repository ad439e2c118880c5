"""Passes over a table's numbers, in fixed blocks of rows: threaded, yet the same for any thread count."""

from collections.abc import Callable

import numpy as np
import polars as pl

from linsep.base.arrays import Floats, Ints, Matrix, is_sparse
from linsep.base.threads import row_slices, thread_map

_BLOCK_CELLS = 1 << 17  # a block of floats fits in the cache
_MIN_BLOCK_ROWS = 512


def _blocks(n_rows: int, n_columns: int) -> list[slice]:
    return row_slices(n_rows, min(n_columns, _BLOCK_CELLS // _MIN_BLOCK_ROWS), _BLOCK_CELLS)


def fill_blocks(shape: tuple[int, int], write: Callable[[slice, Floats], object]) -> Floats:
    """A new matrix, each of whose blocks `write` fills, given its rows and the block."""
    matrix = np.empty(shape)
    if matrix.size:
        list(thread_map(lambda block: write(block, matrix[block]), _blocks(*shape)))
    return matrix


def frame_to_matrix(frame: pl.DataFrame) -> Floats:
    """Numeric columns as a new C-order matrix, with NaN for null."""
    return np.ascontiguousarray(frame.to_numpy(order="c", writable=True), dtype=np.float64)


def take_rows(matrix: Matrix, rows: Ints) -> Matrix:
    if is_sparse(matrix):
        return matrix[rows]
    # The rows are known to be in range, and mode="raise" would write through a buffer.
    return fill_blocks(
        (len(rows), matrix.shape[1]), lambda block, out: matrix.take(rows[block], 0, out, "clip")
    )


@np.errstate(over="ignore", invalid="ignore")
def column_sums(matrix: Floats) -> Floats:
    """NaN for a column with a gap."""
    sums = thread_map(lambda block: np.einsum("ij->j", matrix[block]), _blocks(*matrix.shape))
    return sum(sums, np.zeros(matrix.shape[1]))


@np.errstate(over="ignore", invalid="ignore")
def column_totals(matrix: Matrix) -> tuple[Floats, Ints]:
    """Each column's sum and its count of values, gaps left out. Both add up over batches of rows."""
    counts = np.full(matrix.shape[1], matrix.shape[0])
    if is_sparse(matrix):
        return np.asarray(matrix.sum(axis=0)).ravel(), counts
    sums = column_sums(matrix)
    gappy = np.flatnonzero(np.isnan(sums))

    def known(block: slice) -> Floats:
        values = matrix[block][:, gappy]
        return np.array([np.nansum(values, axis=0), np.count_nonzero(values == values, axis=0)])

    if len(gappy):
        sums[gappy], counts[gappy] = sum(thread_map(known, _blocks(*matrix.shape)), np.zeros((2, 1)))
    return sums, counts
