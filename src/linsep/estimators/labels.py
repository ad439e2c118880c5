"""From a user's labels to class codes, without sorting every label."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.validation import column_or_1d

from linsep.base.arrays import Ints
from linsep.base.errors import LinsepError

_SAMPLE = 2048


def as_labels(y: Any) -> NDArray[Any]:
    return y if type(y) is np.ndarray and y.ndim == 1 else column_or_1d(y, warn=True)


def encode_labels(y: NDArray[Any]) -> tuple[NDArray[Any], Ints]:
    """The sorted classes, and each row's index among them."""
    if y.dtype.kind == "O":
        return _encode_objects(y)
    whole = _whole_numbers(y) if y.dtype.kind == "f" else y
    if whole.dtype.kind in "bi" or (whole.dtype.kind == "u" and whole.itemsize < 8):
        low, high = int(whole[whole.argmin()]), int(whole[whole.argmax()])  # quicker to call than min and max
        if high - low < 2:
            return np.array([low, high][: high - low + 1], y.dtype), (whole > low).astype(np.int32)
        if high - low < 1 << 16:
            offsets = np.subtract(whole, low, dtype=np.intp) if low else whole
            present = np.bincount(offsets) > 0
            codes = offsets if present.all() else (present.cumsum() - 1)[offsets]
            return (present.nonzero()[0] + low).astype(y.dtype), codes.astype(np.int32)
    # A sample nearly always holds every class; the rows that it fails to match give the others.
    classes = np.unique(y[:: 1 + len(y) // _SAMPLE])
    codes = np.searchsorted(classes[:-1], y)
    unmatched = classes[codes] != y
    if unmatched.any():
        classes = np.union1d(classes, y[unmatched])
        codes = np.searchsorted(classes, y)
    return classes, codes.astype(np.int32)


def _whole_numbers(y: NDArray[Any]) -> Ints:
    with np.errstate(invalid="ignore"):
        whole = y.astype(np.int64)
    different = whole != y
    if different.any():
        row = different.argmax()
        if not np.isfinite(y[row]):
            value = "NaN" if np.isnan(y[row]) else "infinity"
            raise LinsepError(f"Input y contains {value} at row {row}; label that row or drop it.")
        raise LinsepError(
            f"Unknown label type: y is continuous (row {row} holds {y[row]}), but classes are needed; "
            "cut it into ranges or use a regressor."
        )
    return whole


def _encode_objects(y: NDArray[Any]) -> tuple[NDArray[Any], Ints]:
    labels = y.tolist()
    distinct = set(labels)
    if not all(isinstance(label, str) for label in distinct):
        row = next(row for row, label in enumerate(labels) if not isinstance(label, str))
        raise LinsepError(
            f"Unknown label type: y is an array of objects, and row {row} holds {labels[row]!r}, not "
            "text; give every row a label, and make them all text or all integers."
        )
    code_of = {label: code for code, label in enumerate(sorted(distinct))}
    codes = np.fromiter(map(code_of.__getitem__, labels), np.int32, len(labels))
    return np.array(list(code_of), dtype=object), codes
