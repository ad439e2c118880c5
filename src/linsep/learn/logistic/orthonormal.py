"""A design in orthonormal coordinates, where offsets, units and copied columns cost no precision."""

from typing import NamedTuple

import numpy as np

from linsep.base.arrays import Bools, Floats, Matrix, as_dense
from linsep.base.errors import check_limit

MAX_COEFFICIENTS = 2_000
MAX_CELLS = 250_000_000
_COLLINEAR = 1e-13  # an eigenvalue of the correlations this far below the largest is rounding error


class Orthonormal(NamedTuple):
    """Z·θ are the scores of the parameters `to_user`·θ: the coefficients, then the intercept."""

    Z: Floats  # (rows, rank); its columns are orthonormal under the rows' shares of the weight
    to_user: Floats  # (columns + 1, rank)
    identified: Bools  # the parameters that the scores determine


def orthonormal(X: Matrix, weights: Floats, fit_intercept: bool, outputs: int = 1) -> Orthonormal:
    """Every weight must be above 0."""
    rows, columns = X.shape
    check_limit("coefficients", outputs * (columns + 1), MAX_COEFFICIENTS, "use fewer columns or classes")
    check_limit(
        "cells", rows * columns, MAX_CELLS, "use a sample of the rows, or merge equal rows into counts"
    )
    X, shares = as_dense(X), weights / weights.sum()
    Z = np.empty((rows, columns + 1))
    Z[:, :-1], Z[:, -1] = X, fit_intercept
    centre = np.zeros(columns + 1)
    if fit_intercept:
        # Measured from the first row, a constant column is exactly 0.
        first = np.append(Z[0, :-1], 0)
        Z -= first
        mean = np.append((shares @ Z)[:-1], 0)
        Z -= mean
        centre = first + mean
    largest = np.maximum(Z.max(axis=0), -Z.min(axis=0))
    varies = largest > 0
    Z /= np.where(varies, largest, 1)
    rooted = Z if weights.min() == weights.max() else Z * np.sqrt(shares * rows)[:, None]
    gram = (rooted.T @ rooted)[np.ix_(varies, varies)] / rows
    spread = np.sqrt(gram.diagonal())
    spectrum, vectors = np.linalg.eigh(gram / spread / spread[:, None])
    kept = spectrum > _COLLINEAR * spectrum.max(initial=0)
    turn = np.zeros((columns + 1, kept.sum()))
    turn[varies] = vectors[:, kept] / np.sqrt(spectrum[kept]) / spread[:, None]
    to_user = turn / np.where(varies, largest, 1)[:, None]
    to_user[-1] -= centre @ to_user

    # A parameter is determined if no change that leaves the scores alone moves it.
    idle, identified = vectors[:, ~kept], varies.copy()
    identified[varies] = np.abs(idle).max(axis=1, initial=0) < 1e-6
    if fit_intercept:
        offsets = (centre[varies] / largest[varies]) / spread
        identified[-1] = np.abs(offsets @ idle).max(initial=0) <= 1e-6 * (
            1 + np.abs(offsets) @ ~identified[varies]
        )
    return Orthonormal(Z @ turn, to_user, identified)


def counted_rows(X: Matrix, y: Matrix, weights: Floats | None) -> tuple[Matrix, Matrix, Floats]:
    """The rows whose weight is above 0, with explicit weights."""
    if weights is None:
        return X, y, np.ones(len(y))
    rows = np.flatnonzero(weights)
    return (X, y, weights) if len(rows) == len(y) else (X[rows], y[rows], weights[rows])
