"""Which features tell classes apart: each by itself, and as a pair to plot."""

from collections.abc import Sequence

import numpy as np

from linsep.base.arrays import Floats, Ints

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


def pair_aucs(values: Floats, y: Ints, n_classes: int) -> Floats:
    """(classes, classes): how well one column orders two classes, from 0.5 (not at all) to 1 (no overlap).

    This is the ROC AUC, in whichever direction is the better. Missing values are passed over.
    """
    known = ~np.isnan(values)
    levels, ranks = np.unique(values[known], return_inverse=True)
    counts = np.bincount(y[known].astype(np.intp) * len(levels) + ranks, minlength=n_classes * len(levels))
    counts = counts.reshape(n_classes, len(levels)).astype(float)
    wins = counts @ (counts.cumsum(axis=1) - counts / 2).T
    meetings = wins + wins.T
    return np.divide(np.maximum(wins, wins.T), meetings, out=np.full(wins.shape, 0.5), where=meetings > 0)


def relevance(values: Floats, y: Ints, n_classes: int) -> float:
    """A column's AUC, averaged over the pairs of classes."""
    return float(pair_aucs(values, y, n_classes)[np.triu_indices(n_classes, 1)].mean())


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
