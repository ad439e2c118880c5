"""The scores of one output where BLAS has no quick product: CSR rows, and float32 rows in float64."""

from typing import Any

import numpy as np

from linsep.base.arrays import Floats, Matrix
from linsep.kernels.compiler import kernel
from linsep.kernels.products import dot_rows
from linsep.kernels.quads import whole_quads
from linsep.kernels.rows import U, by_storage, kernel_view, ordered_dot

_TILE = 64


def _sparse_rows(X: Any, start: int, stop: int, centre: Any, w: Any, scores: Any) -> None:
    for i in range(stop - start):
        scores[0, i] = ordered_dot(X, start + i, w.flat, U(1))


_tile_scores = by_storage(dot_rows, _sparse_rows)


@kernel
def _score_tiles(X: Any, rows: int, centre: Any, w: Any, scores: Any) -> None:
    for tile in range(len(scores)):
        _tile_scores(X, tile * _TILE, min((tile + 1) * _TILE, rows), centre, w, scores[tile])


def compiled_product(X: Matrix, column: Floats) -> Floats:
    """X @ column, which is (columns, 1)."""
    rows, columns = X.shape
    w, scores = np.zeros((1, 1, whole_quads(columns))), np.empty((-(-rows // _TILE), 1, _TILE))
    w[0, 0, :columns] = column[:, 0]
    _score_tiles(kernel_view(X), rows, np.zeros(columns), w, scores)
    return scores.reshape(-1, 1)[:rows]
