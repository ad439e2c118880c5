"""Checks of the estimators' arguments, with short cuts where scikit-learn's would cost more than the work."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, csr_matrix
from sklearn.utils.validation import check_array

from linsep.base.arrays import Floats, Matrix
from linsep.base.errors import LinsepError

FLOATS = (np.dtype(np.float64), np.dtype(np.float32))
_FEW_ROWS = 1000  # so few that a conversion which proves useless costs nothing


def is_frame(X: Any) -> bool:
    """Of pandas or Polars, and not a lazy one."""
    return hasattr(X, "head") and hasattr(X, "shape") and hasattr(X, "columns")


def plain_matrix(X: Any, names: NDArray[Any] | None) -> Matrix | None:
    """X as floats, if it plainly holds numbers and has just these column names. Otherwise None."""
    if names is not None:
        if not (is_frame(X) and list(X.columns) == names.tolist()):
            return None
        if len(X) > _FEW_ROWS and (hasattr(X, "sparse") or np.asarray(X.head(1)).dtype not in FLOATS):
            return None
        X = np.asarray(X)
    elif type(X) is list and len(X) <= _FEW_ROWS:
        X = np.asarray(X)
    if type(X) not in (np.ndarray, csr_matrix, csr_array) or X.ndim != 2 or 0 in X.shape:
        return None
    return X if X.dtype in FLOATS else X.astype(np.float64) if X.dtype.kind in "biu" else None


def require_length(y: NDArray[Any], rows: int) -> NDArray[Any]:
    if len(y) != rows:
        raise LinsepError(
            f"X and y have inconsistent numbers of samples: {rows:,} rows and {len(y):,} labels."
        )
    return y


def without_repeats(X: Matrix) -> Matrix:
    """Columns out of order, as text vectorisers leave them, do no harm and are not worth a copy."""
    from linsep.kernels.rows import has_repeats, kernel_view

    if not has_repeats(kernel_view(X), np.full(X.shape[1], -1)):
        return X
    X = X.copy()
    X.sum_duplicates()
    return X


def sample_weights(sample_weight: Any, rows: int, some_positive: bool = True) -> Floats | None:
    if sample_weight is None:
        return None
    if isinstance(sample_weight, int | float | np.number):
        sample_weight = np.full(rows, sample_weight)
    weights = check_array(
        sample_weight, ensure_2d=False, dtype=np.float64, order="C", input_name="sample_weight"
    )
    if weights.shape != (rows,):
        raise LinsepError(
            f"sample_weight has shape {weights.shape}, but X has {rows:,} rows; give one per row."
        )
    if weights.min() < 0:
        raise LinsepError(f"Negative values in sample_weight, as at row {weights.argmin()}, have no meaning.")
    if some_positive and not weights.any():
        raise LinsepError("Every weight is zero; at least one row needs a positive sample_weight.")
    return weights
