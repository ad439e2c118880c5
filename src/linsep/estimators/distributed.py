"""Lets the estimators take Dask arrays and frames. Each partition is checked where it lies."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.validation import check_array

from linsep.base.arrays import Floats, Ints, c_order, is_sparse
from linsep.base.errors import LinsepError
from linsep.cluster.collections import keep_partitions, map_rows, row_partitions, sum_over
from linsep.data.cells import listed
from linsep.estimators.base import LinearClassifier
from linsep.estimators.inputs import FLOATS, require_length, sample_weights, without_repeats
from linsep.estimators.labels import as_labels, encode_labels
from linsep.learn.blocks import Block
from linsep.learn.checks import require_finite
from linsep.learn.stored import Source, StoredBlocks


class _Seen(NamedTuple):
    rows: int
    sparse: bool
    classes: NDArray[Any]
    weights: Floats  # of each of those


def _check(
    number: int, names: Sequence[Any] | None, width: int, finite: bool, part: Sequence[Any]
) -> tuple[Block | None, _Seen | None]:
    X, y, weights = part
    if not X.shape[0] and not len(y):
        return None, None
    try:
        if names is not None and list(X.columns) != list(names):
            raise LinsepError(
                f"its columns are {listed(map(str, X.columns))}, not {listed(map(str, names))}."
            )
        X = check_array(X, accept_sparse="csr", dtype=list(FLOATS), ensure_all_finite=False)
        if X.shape[1] != width:
            raise LinsepError(f"it has {X.shape[1]:,} columns, not {width:,}.")
        X = (X if X.has_canonical_format else without_repeats(X)) if is_sparse(X) else c_order(X)
        if finite:
            require_finite(X, names)
        classes, codes = encode_labels(require_length(as_labels(y), X.shape[0]))
        weights = sample_weights(weights, X.shape[0], some_positive=False)
    except ValueError as error:
        raise LinsepError(f"Partition {number}, counting from 0: {error}") from None
    totals = np.bincount(codes, weights, len(classes)).astype(float)
    return Block(X, codes, weights), _Seen(X.shape[0], is_sparse(X), classes, totals)


def _recoded(codes: Ints, block: Block) -> Block:
    return block._replace(y=codes.take(block.y))


def training_blocks(
    estimator: LinearClassifier, X: Any, y: Any, sample_weight: Any, check_finite: bool
) -> StoredBlocks:
    """As `_training_data`, which sets `classes_`, `n_features_in_` and `feature_names_in_`."""
    if y is None or X.ndim != 2 or np.isnan(X.shape[1]):
        raise LinsepError("A Dask X needs two dimensions, a known count of columns, and a y.")
    names, width = list(X.columns) if hasattr(X, "columns") else None, X.shape[1]
    parts = row_partitions(X, y, sample_weight)
    store, kept = keep_partitions(
        parts, [partial(_check, number, names, width, check_finite) for number in range(len(parts))]
    )
    filled = [(piece, seen) for piece, seen in kept if seen]
    if not filled:
        raise LinsepError("X has no rows.")
    if len({seen.sparse for _, seen in filled}) > 1:
        raise LinsepError("Some partitions of X are sparse and others dense; make them all alike.")
    # Each partition's classes stand in for its rows, under their total weights.
    labels, weights = (np.concatenate([seen[field] for _, seen in filled]) for field in (2, 3))
    if not weights.any():
        raise LinsepError("Every weight is zero; at least one row needs a positive sample_weight.")
    codes = estimator._targets(labels, len(labels), weights)
    weighted = estimator._with_class_weights(codes, weights)
    cuts = np.cumsum([len(seen.classes) for _, seen in filled])[:-1]
    sources = [
        Source(piece, seen.rows, (partial(_recoded, own.astype(np.int32)),))
        for (piece, seen), own in zip(filled, np.split(codes, cuts), strict=True)
    ]
    estimator.n_features_in_ = width
    estimator.__dict__.pop("feature_names_in_", None)
    if names and all(isinstance(name, str) for name in names):
        estimator.feature_names_in_ = np.array(names, dtype=object)
    totals = np.bincount(codes, weights)
    class_weights = None if weighted is weights else np.bincount(codes, weighted) / totals
    return StoredBlocks(store, sources, width, filled[0][1].sparse).weighted(class_weights)


def lazily(estimator: LinearClassifier, method: Callable[[Any], Any], X: Any) -> Any:
    """A Dask array of a method's results."""
    row: Any = np.zeros((1, estimator.n_features_in_))
    if hasattr(estimator, "feature_names_in_"):
        import pandas as pd

        row = pd.DataFrame(row, columns=estimator.feature_names_in_)
    return map_rows(method, X, method(row)[:0])


def _right_and_all(estimator: LinearClassifier, part: Sequence[Any]) -> Floats:
    X, y, weights = part
    if not X.shape[0]:
        return np.zeros(2)
    right = estimator.predict(X) == require_length(as_labels(y), X.shape[0])
    weights = np.ones(len(right)) if weights is None else np.asarray(weights, float)
    return np.array([weights @ right, weights.sum()])


def accuracy(estimator: LinearClassifier, X: Any, y: Any, sample_weight: Any) -> float:
    right, total = sum_over(partial(_right_and_all, estimator), row_partitions(X, y, sample_weight))
    return float(right / total)
