"""The linear discriminant: Bayes's rule for normal classes that share one covariance."""

import numpy as np

from linsep.base.arrays import Floats, Ints, Matrix
from linsep.base.errors import check_limit
from linsep.base.threads import serial_blas
from linsep.learn.blocks import Blocks, MemoryBlocks
from linsep.learn.decision import Decision
from linsep.learn.discriminant.scatter import Scaling, Within, within_by_columns, within_by_rows
from linsep.learn.discriminant.settings import DiscriminantSettings
from linsep.learn.fit import Fit
from linsep.learn.moments import column_moments

MAX_ORDER = 6_000  # of the matrix that is factorised: the fewer of rows and columns
_LEAST_SHRINKAGE = 1e-10  # keeps a singular covariance invertible
_CANDIDATES = 1 / (1 + np.exp(np.linspace(-6, 16, 89)))


def fit_discriminant(
    X: Matrix, y: Ints, n_classes: int, settings: DiscriminantSettings, weights: Floats | None = None
) -> Fit:
    blocks = MemoryBlocks(X, y, weights)
    if blocks.n_rows >= blocks.n_columns:
        return fit_discriminant_blocks(blocks, n_classes, settings)
    check_limit("rows of a discriminant with more columns still", len(y), MAX_ORDER, "use a logistic model")
    scaling = Scaling.of(column_moments(blocks), blocks.sparse)
    with serial_blas:
        return _rule(within_by_rows(blocks.whole, scaling, n_classes), scaling, settings)


def fit_discriminant_blocks(blocks: Blocks, n_classes: int, settings: DiscriminantSettings) -> Fit:
    """Two passes over the blocks, whatever the data."""
    check_limit("columns of a discriminant", blocks.n_columns, MAX_ORDER, "use a logistic model")
    scaling = Scaling.of(column_moments(blocks), blocks.sparse)
    with serial_blas:
        return _rule(within_by_columns(blocks, scaling, n_classes), scaling, settings)


def _rule(within: Within, scaling: Scaling, settings: DiscriminantSettings) -> Fit:
    auto = settings.shrinkage == "auto"
    shrinkage = _best_shrinkage(within, scaling) if auto else float(settings.shrinkage or 0)
    priors = within.counts / within.counts.sum()
    middle = priors @ within.means
    offsets = (within.means - middle) / within.spread * (priors > 0)[:, None]
    directions = within.solve(offsets, max(shrinkage, _LEAST_SHRINKAGE))
    # A class with no rows is never predicted, and its score stays finite.
    intercept = np.log(np.maximum(priors, 1e-300)) - np.einsum("kj,kj->k", directions, offsets) / 2
    directions /= within.spread
    coef = directions * scaling.factor
    intercept -= directions @ middle + coef @ scaling.centre
    if len(coef) == 2:
        coef, intercept = coef[1:] - coef[:1], intercept[1:] - intercept[:1]
    return Fit(coef, intercept, Decision("joint"), 1, "converged", chosen={"shrinkage": shrinkage})


def _best_shrinkage(within: Within, scaling: Scaling) -> float:
    """The shrinkage under which a row that is left out is likeliest, by generalised cross-validation.

    A rule that minimises the covariance's own error, as Ledoit and Wolf's does, blurs the narrow
    directions of strongly correlated columns, and those are often the ones that tell classes apart.
    """
    freedom = within.size - np.count_nonzero(within.counts)
    spectrum = within.spectrum[within.spectrum > 1e-9 * max(within.spectrum.max(), 1)]
    if freedom < 2 or not len(spectrum):
        return 1.0
    # With rows to spare, an empty direction is a copy among the columns, and no new row will leave it either.
    empty = 0 if len(spectrum) < freedom else max(np.count_nonzero(scaling.factor) - len(spectrum), 0)
    kept = 1 - _CANDIDATES
    variances = kept[:, None] * spectrum + _CANDIDATES[:, None]
    distance = (spectrum / variances).sum(axis=1)  # a row's mean squared Mahalanobis distance
    left_out = distance / np.maximum(1 - kept * distance / freedom, 1e-12)  # by Sherman and Morrison
    loss = np.log(variances).sum(axis=1) + empty * np.log(_CANDIDATES) + left_out * within.size / freedom
    return float(_CANDIDATES[loss.argmin()])
