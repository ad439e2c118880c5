"""Finding a NaN or an infinity in a design."""

from collections.abc import Sequence
from math import isfinite

import numpy as np

from linsep.base.arrays import Matrix, is_sparse
from linsep.base.errors import LinsepError
from linsep.base.threads import row_slices, thread_map
from linsep.learn.lazy_rows import row_chunks


def all_finite(values: Matrix) -> bool:
    if values.size < 1 << 16:
        return isfinite(values.item()) if values.size == 1 else bool(np.isfinite(values).all())
    tasks = row_slices(len(values), values.size // len(values))
    return all(list(thread_map(lambda rows: _first_fault(values[rows]) is None, tasks)))


def _first_fault(values: Matrix) -> tuple[int, float] | None:
    """The place among all the values of the first that is not finite, and that value."""
    for chunk, part in row_chunks(values):
        if not (finite := np.isfinite(part)).all():
            at = int(finite.argmin())
            return chunk.start * (part.size // len(part)) + at, part.flat[at]
    return None


def require_finite(X: Matrix, names: Sequence[str] | None = None) -> None:
    """Raise an error that names the first cell that is not a finite number, if there is one."""
    values = X.data if is_sparse(X) else X
    if all_finite(values) or not (fault := _first_fault(values)):
        return
    at, value = fault[0], "NaN" if np.isnan(fault[1]) else "infinity"
    if is_sparse(X):
        row, column = np.searchsorted(X.indptr, at, side="right") - 1, X.indices[at]
    else:
        row, column = divmod(at, X.shape[1])
    name = "" if names is None else f" ({names[column]!r})"
    raise LinsepError(
        f"X has {value} at row {row}, column {column}{name}, counting from 0; fill it in or drop the row."
    )
