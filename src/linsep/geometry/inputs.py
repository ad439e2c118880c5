"""Checking the arrays that a user passes to `separability` and `best_line`, without rounding them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from linsep.base.arrays import Matrix
from linsep.base.errors import LinsepError
from linsep.geometry.points import Points, typed_floats
from linsep.geometry.problem import Problem
from linsep.learn.checks import require_finite


def two_class_problem(X: Any, y: Any) -> tuple[Problem, NDArray[Any]]:
    """The problem, and its two classes in sorted order."""
    X, labels = _numbers(X), np.asarray(y)
    if X.ndim != 2 or not X.shape[1]:
        raise LinsepError(
            f"X must have rows and columns, not the shape {X.shape}; for one feature use X.reshape(-1, 1)."
        )
    if labels.shape not in ((X.shape[0],), (X.shape[0], 1)):
        raise LinsepError(
            f"X has {X.shape[0]:,} rows but y has shape {labels.shape}; give one label per row."
        )
    require_finite(X)
    labels = labels.ravel()
    try:
        classes = np.unique(labels)
    except TypeError as error:
        raise LinsepError("y has missing labels or labels of mixed types; give each row a class.") from error
    if (classes != classes).any():
        raise LinsepError(f"y has no label in row {(labels != labels).argmax()}; leave that row out.")
    if len(classes) != 2:
        raise LinsepError(
            f"y must hold exactly two classes, not {len(classes):,}; "
            "pass the rows of two classes, or y == label for one class against the rest."
        )
    return Problem(Points(X), (labels == classes[1]).astype(np.intp)), classes


def _numbers(X: Any) -> Matrix:
    try:
        if hasattr(X, "tocsr"):
            X = X.tocsr()
        elif hasattr(X, "iloc") and X.ndim == 2 and len(set(X.dtypes)) > 1:
            # Column by column, or float32 columns would be widened to their binary values.
            X = np.column_stack([typed_floats(column.to_numpy()) for _, column in X.items()])
        elif hasattr(X, "get_columns") and len(set(X.dtypes)) > 1:
            X = np.column_stack([typed_floats(column.to_numpy()) for column in X.get_columns()])
        else:
            X = np.asarray(X)
        if X.dtype.kind == "c":
            raise TypeError("it is complex")
        return X if X.dtype.kind in "iuf" and X.dtype.itemsize <= 8 else X.astype(np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise LinsepError(
            f"X must be a table of real numbers ({error}); encode other columns first."
        ) from error
