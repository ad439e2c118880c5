"""Checking the arrays that a user passes to `separability` and `best_line`, without rounding them."""

from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from linsep.base.errors import LinsepError
from linsep.geometry.points import EXACT_INTEGERS, Points, typed_floats, typed_ratio
from linsep.geometry.problem import Problem
from linsep.learn.checks import require_finite


def two_class_problem(X: Any, y: Any) -> tuple[Problem, NDArray[Any]]:
    """The problem, and its two classes in sorted order."""
    points, labels = _points(X), np.asarray(y)
    X = points.X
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
    return Problem(points, (labels == classes[1]).astype(np.intp)), classes


def _points(X: Any) -> Points:
    """Frames are read column by column, since one type for all would round some of them."""
    try:
        if hasattr(X, "tocsr"):
            X = X.tocsr()
        elif hasattr(X, "iloc") and X.ndim == 2 and X.shape[1]:
            return _of_columns([column.to_numpy() for _, column in X.items()])
        elif hasattr(X, "get_columns") and X.width:
            return _of_columns([column.to_numpy() for column in X.get_columns()])
        elif np.ma.is_masked(X):
            raise TypeError("some cells are masked")
        else:
            given, X = X, np.asarray(X)
            if isinstance(given, list | tuple) and X.dtype == float and (abs(X) >= EXACT_INTEGERS).any():
                X = np.array(given, dtype=object)
        if X.ndim != 2 or not X.shape[1]:
            raise LinsepError(
                f"X must have rows and columns, not the shape {X.shape}; "
                "for one feature use X.reshape(-1, 1)."
            )
        if X.dtype.kind == "b":
            X = X.astype(np.int8)
        return Points(X) if X.dtype.kind in "iuf" and X.dtype.itemsize <= 8 else _of_columns(list(X.T))
    except LinsepError:
        raise
    except (TypeError, ValueError, OverflowError) as error:
        raise LinsepError(
            f"X must be a table of real numbers ({error}); encode other columns first."
        ) from error


def _of_columns(columns: list[NDArray[Any]]) -> Points:
    if {column.dtype for column in columns} == {np.dtype(np.float32)}:
        return Points(np.array(columns).T)
    for place, column in enumerate(columns):
        if column.dtype.kind in "cmM":
            raise TypeError(f"column {place} is {column.dtype}")
    X, precise = np.array([typed_floats(column) for column in columns]).T, {}
    require_finite(X)
    for place, column in enumerate(columns):
        is_long = column.dtype.kind in "iu" and (abs(X[:, place]) >= EXACT_INTEGERS).any()
        if is_long or column.dtype.kind not in "biuf" or column.itemsize > 8:
            precise[place] = np.array([Fraction(*typed_ratio(cell)) for cell in column], dtype=object)
            X[:, place] = precise[place]
    return Points(X, precise=precise)
