"""Finding a NaN or an infinity in a design."""

from collections.abc import Sequence
from math import isfinite

import numpy as np

from linsep.base.arrays import Matrix, is_sparse
from linsep.base.errors import LinsepError
from linsep.base.threads import row_slices, thread_map


def all_finite(values: Matrix) -> bool:
    if values.size < 1 << 16:
        return isfinite(values.item()) if values.size == 1 else bool(np.isfinite(values).all())
    tasks = row_slices(len(values), values.size // len(values))
    return all(list(thread_map(lambda rows: np.isfinite(values[rows]).all(), tasks)))


def require_finite(X: Matrix, names: Sequence[str] | None = None) -> None:
    """Raise an error that names the first cell that is not a finite number, if there is one."""
    if all_finite(X.data if is_sparse(X) else X):
        return
    if is_sparse(X):
        at = np.isfinite(X.data).argmin()
        row, column = np.searchsorted(X.indptr, at, side="right") - 1, X.indices[at]
    else:
        row, column = divmod(np.isfinite(X).argmin(), X.shape[1])
    value = "NaN" if np.isnan(X[row, column]) else "infinity"
    name = "" if names is None else f" ({names[column]!r})"
    raise LinsepError(
        f"X has {value} at row {row}, column {column}{name}, counting from 0; fill it in or drop the row."
    )
