"""Large frames and arrays that a fit can read where they lie, though they are not rows of floats."""

from collections.abc import Callable
from itertools import accumulate, pairwise
from math import prod
from typing import Any

import numpy as np

from linsep.base.arrays import Array
from linsep.estimators.inputs import is_frame
from linsep.learn.lazy_rows import MAX_ROWS, LazyRows

MOST_VALUES_COPIED = 1 << 22  # so small a copy is quicker, and no larger than a solver's own buffers
_LEAST_PIECE_ROWS = 1000  # to find a shorter piece of a column takes far longer than to copy it
_POLARS_TYPES = {"Float64", "Float32", "Boolean", *(f"{u}Int{8 << n}" for u in ("", "U") for n in range(4))}


def lazy_rows(X: Any, most_copied: Callable[[int], int]) -> LazyRows | None:
    """None if X needs no copy, has at most `most_copied(rows)` values, or does not plainly hold numbers."""
    if type(X) is not np.ndarray and not is_frame(X):
        return None
    if len(X.shape) != 2 or prod(X.shape) <= most_copied(X.shape[0]) or len(X) > MAX_ROWS:
        return None
    if hasattr(type(X), "iter_columns"):
        return _of_polars(X)
    if hasattr(type(X), "iloc") and not hasattr(X, "sparse"):
        return _of_pandas(X)
    return _of_array(X) if type(X) is np.ndarray else None


def _holds_numbers(values: Array) -> bool:
    return values.dtype.isnative and (values.dtype.kind in "biu" or values.dtype.char in "fd")


def _of_array(X: Array, owner: object = None) -> LazyRows | None:
    is_ready = X.flags.c_contiguous and X.dtype.kind == "f"
    return LazyRows.of_array(X, owner) if _holds_numbers(X) and not is_ready else None


def _of_pandas(frame: Any) -> LazyRows | None:
    # While this view lives, pandas copies the values before it changes them.
    view = frame.copy(deep=False)
    top = frame.iloc[:2] if len(set(frame.dtypes)) == 1 else None
    if top is not None and np.may_share_memory(np.asarray(top), np.asarray(top)):  # it is one array
        return _of_array(np.asarray(view), view)
    if len(frame) < _LEAST_PIECE_ROWS:
        return None
    return _of_pieces([[np.asarray(column) for _, column in view.items()]], view)


def _of_polars(frame: Any) -> LazyRows | None:
    cuts = sorted({0}.union(*(accumulate(column.chunk_lengths()) for column in frame.iter_columns())))
    if len(frame) < _LEAST_PIECE_ROWS * (len(cuts) - 1) or not set(map(str, frame.dtypes)) <= _POLARS_TYPES:
        return None
    return _of_pieces(
        [[column.to_numpy() for column in frame[a:b].iter_columns()] for a, b in pairwise(cuts)]
    )


def _of_pieces(pieces: list[list[Array]], owner: object = None) -> LazyRows | None:
    if all(column.ndim == 1 and _holds_numbers(column) for piece in pieces for column in piece):
        return LazyRows.of_columns(pieces, owner)
    return None
