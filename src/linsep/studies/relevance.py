"""Which features tell classes apart: each by itself, and as a pair to plot."""

from collections.abc import Sequence

import numpy as np

from linsep.base.arrays import Floats, Ints, Matrix, is_sparse
from linsep.base.threads import thread_map

_COUNTS_AT_ONCE = 1 << 17
_FEW_VALUES = 10
_FEWEST_DRAWN = 10


def rows_per_class(y: Ints, most: int, seed: int = 0) -> Ints:
    """Up to `most` seeded rows of each class, in file order."""
    if len(y) <= most:
        return np.arange(len(y))
    shuffled = np.random.default_rng(seed).permutation(len(y))
    by_class = shuffled[np.argsort(y[shuffled], kind="stable")]
    ordered = y[by_class]
    return np.sort(by_class[np.arange(len(y)) - np.searchsorted(ordered, ordered) < most])


def drawn_rows(y: Ints, most: int) -> Ints:
    """About `most` rows taken at random, with a few of even the rarest class. Codes start from -1."""
    if len(y) <= most:
        return np.arange(len(y))
    drawn = np.random.default_rng(0).choice(len(y), most, replace=False)
    scarce = np.flatnonzero(np.bincount(y[drawn] + 1, minlength=y.max() + 2)[y + 1] < _FEWEST_DRAWN)
    return np.union1d(drawn, scarce[rows_per_class(y[scarce], _FEWEST_DRAWN)])


def pair_aucs(values: Floats, y: Ints, n_classes: int, weights: Floats | None = None) -> Floats:
    """(columns, classes, classes): how well each column orders two classes, from 0.5 to 1 (no overlap).

    This is the ROC AUC, in whichever direction is the better. `values` is (columns, rows), and missing ones
    are passed over. `y` and the rows' `weights` may differ from column to column.
    """
    order = values.argsort(axis=1)
    ordered, own = (np.take_along_axis(np.broadcast_to(one, values.shape), order, 1) for one in (values, y))
    known = ~np.isnan(ordered)
    ranks = np.zeros(values.shape, np.intp)
    ((ordered[:, 1:] != ordered[:, :-1]) & known[:, 1:]).cumsum(axis=1, out=ranks[:, 1:])
    shape = len(values), n_classes, ranks[:, -1].max() + 1
    places = (np.arange(len(values))[:, None] * n_classes + own) * shape[2] + ranks
    shares = known if weights is None else known * np.take_along_axis(weights, order, 1)
    counts = np.bincount(places.ravel(), shares.ravel(), np.prod(shape)).reshape(shape)
    wins = counts @ (counts.cumsum(axis=2) - counts / 2).mT
    meetings = wins + wins.mT
    return np.divide(np.maximum(wins, wins.mT), meetings, out=np.full(wins.shape, 0.5), where=meetings > 0)


def relevances(X: Matrix, y: Ints, n_classes: int) -> Floats:
    """Each column's AUC, averaged over the pairs of classes."""
    first, second = np.triu_indices(n_classes, 1)
    X = X.tocsc() if is_sparse(X) else X
    lengths = np.diff(X.indptr) if is_sparse(X) else np.full(X.shape[1], len(y))
    # Columns of like length go together, and few enough to stay in the cache.
    order, groups = np.argsort(-lengths, kind="stable"), []
    while len(order):
        size = 1 + _COUNTS_AT_ONCE // ((lengths[order[0]] + n_classes) * n_classes)
        groups.append(order[:size])
        order = order[size:]

    def of_group(columns: Ints) -> Floats:
        values, own, weights = _stored(X, columns, y, n_classes) if is_sparse(X) else (X.T[columns], y, None)
        return np.ascontiguousarray(pair_aucs(values, own, n_classes, weights)[:, first, second]).mean(axis=1)

    scores = np.empty(X.shape[1])
    for columns, found in zip(groups, thread_map(of_group, groups), strict=True):
        scores[columns] = found
    return scores


def _stored(X: Matrix, columns: Ints, y: Ints, n_classes: int) -> tuple[Floats, Ints, Floats]:
    """Values, classes and weights of CSC columns: their stored rows, and one for each class's zeros."""
    starts, stops = X.indptr[columns, None], X.indptr[columns + 1, None]
    places = starts + np.arange((stops - starts).max())
    stored = places < stops
    values, own = np.zeros(places.shape), np.zeros(places.shape, np.intp)
    values[stored], own[stored] = X.data[places[stored]], y[X.indices[places[stored]]]
    zeros = np.tile(np.bincount(y, minlength=n_classes), (len(columns), 1))
    np.subtract.at(zeros, (stored.nonzero()[0], own[stored]), 1)
    codes = np.broadcast_to(np.arange(n_classes), zeros.shape)
    return np.hstack([values, np.zeros(zeros.shape)]), np.hstack([own, codes]), np.hstack([stored, zeros])


def telling_pair(columns: Sequence[Floats], y: Ints) -> tuple[int, int]:
    """The two columns on which the classes lie furthest apart for their spread (the least Wilks' lambda).

    One of the two has many values if any column has, or the rows would fall on a few spots.
    """
    X = np.column_stack([_ranks(column) for column in columns])
    codes, y = np.unique(y, return_inverse=True)
    members = (y == np.arange(len(codes))[:, None]).astype(float)
    residuals = X - (members @ X / members.sum(axis=1, keepdims=True))[y]

    def areas(centred: Floats) -> Floats:
        # The small ridge keeps a constant or a repeated column from looking perfect.
        scatter = centred.T @ centred / len(X) + 1e-3 * np.eye(X.shape[1])
        return np.outer(scatter.diagonal(), scatter.diagonal()) - scatter**2

    first, second = np.triu_indices(X.shape[1], 1)
    lambdas = areas(residuals)[first, second] / areas(X)[first, second]
    few = np.array([len(np.unique(column)) <= min(_FEW_VALUES, len(X) / 4) for column in X.T])
    best = int(np.argmin(lambdas + (few[first] & few[second])))
    return int(first[best]), int(second[best])


def _ranks(values: Floats) -> Floats:
    """Mid-ranks from -0.5 to 0.5, and 0 where missing: free of units and of outliers."""
    ordered = np.sort(values[~np.isnan(values)])
    below, not_above = np.searchsorted(ordered, values), np.searchsorted(ordered, values, "right")
    return np.where(np.isnan(values), 0.0, (below + not_above) / (2 * max(len(ordered), 1)) - 0.5)
