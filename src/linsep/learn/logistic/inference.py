"""Standard errors, intervals and p-values of a logistic regression, where they mean what they say."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from linsep.base.arrays import Floats, Ints, Matrix
from linsep.base.threads import row_slices
from linsep.learn.blocks import add_up
from linsep.learn.decision import Decision
from linsep.learn.logistic.firth import PenalisedLikelihood
from linsep.learn.logistic.orthonormal import Orthonormal, counted_rows, orthonormal
from linsep.learn.logistic.settings import LogisticSettings
from linsep.learn.scores import linear_scores

MAX_PROFILE_WORK = 2e9  # rows × coefficients³; past it Firth's intervals are Wald's
_MOST_POLISHES = 8


class NotAtOptimum(Exception):
    """The parameters are more than a standard error from the best for this data."""


class Inference(NamedTuple):
    """Each array is (outputs, columns + 1), intercept last; NaN marks a parameter that is not identified."""

    estimate: Floats
    std_error: Floats
    p_value: Floats
    low: Floats
    high: Floats
    profiled: bool  # whether the last three come from the likelihood ratio, not from Wald's test


def against_first(parameters: Floats, settings: LogisticSettings) -> Floats:
    """Softmax scores matter only up to a shift, so each class is compared with the first."""
    return (
        parameters[1:] - parameters[0]
        if len(parameters) > 1 and settings.multiclass == "joint"
        else parameters
    )


def infer(
    X: Matrix,
    y: Ints,
    weights: Floats | None,
    parameters: Floats,
    settings: LogisticSettings,
    confidence: float,
) -> Inference:
    """`parameters` is an unpenalised or Firth fit, as `against_first` gives it. Weights are counts."""
    X, y, weights = counted_rows(X, y, weights)
    joint = len(parameters) == 1 or settings.multiclass == "joint"
    design = orthonormal(X, weights, settings.fit_intercept, len(parameters) if joint else 1)
    scores = linear_scores(X, parameters[:, :-1], parameters[:, -1])
    theta = (scores.T * (weights / weights.sum())) @ design.Z
    theta = np.linalg.solve((design.Z.T * (weights / weights.sum())) @ design.Z, theta.T).T
    quantile = NormalDist().inv_cdf((1 + confidence) / 2)
    one = _firth if settings.firth else _maximum_likelihood
    try:
        parts = (
            [one(design, y, weights, theta, quantile)]
            if joint
            else [
                one(design, (y == k).astype(int), weights, row[None], quantile) for k, row in enumerate(theta)
            ]
        )
    except np.linalg.LinAlgError as error:
        raise NotAtOptimum from error
    estimate, *rest = (np.vstack([part[field] for part in parts]) for field in range(5))
    std_error, p_value, low, high = (np.where(design.identified, field, np.nan) for field in rest)
    estimate = np.where(design.identified, estimate, parameters)
    return Inference(estimate, std_error, p_value, low, high, parts[0].profiled)


def _wald(design: Orthonormal, theta: Floats, information: Floats, quantile: float) -> Inference:
    outputs, rank = theta.shape
    covariance = np.linalg.inv(information).reshape(outputs, rank, outputs, rank)
    # Scaled to length 1 first, or the variance of a coefficient near 1e170 would overflow.
    sizes = np.abs(design.to_user).max(axis=1, initial=1e-300)
    U = design.to_user / sizes[:, None]
    std_error = np.sqrt([(U @ covariance[k, :, k] * U).sum(axis=1) for k in range(outputs)]) * sizes
    estimate = theta @ design.to_user.T
    p_value = _two_sided(estimate / np.where(std_error > 0, std_error, np.nan))
    reach = quantile * std_error
    return Inference(estimate, std_error, p_value, estimate - reach, estimate + reach, False)


def _two_sided(z: Floats) -> Floats:
    return np.reshape([math.erfc(abs(value) / math.sqrt(2)) for value in z.ravel()], z.shape)


def _derivatives(Z: Floats, y: Ints, weights: Floats, theta: Floats) -> tuple[Floats, Floats]:
    """The log likelihood's gradient and the information, with the first class's score held at 0."""
    outputs, rank = theta.shape
    P = Decision("joint").probabilities(np.column_stack([np.zeros(len(y)), Z @ theta.T]))
    gradient = (((y[:, None] == np.arange(1, outputs + 1)) - P[:, 1:]).T * weights) @ Z
    information = np.zeros((outputs * rank, outputs * rank))
    if outputs > 1:
        spread = ((P[:, 1:] * np.sqrt(weights)[:, None])[:, :, None] * Z[:, None]).reshape(len(y), -1)
        information -= spread.T @ spread
    for k in range(outputs):
        others = np.delete(P, k + 1, axis=1).sum(axis=1)  # 1 - p, with no cancellation
        rooted = Z * np.sqrt(weights * P[:, k + 1] * others)[:, None]
        information[k * rank : (k + 1) * rank, k * rank : (k + 1) * rank] = rooted.T @ rooted
    return gradient.ravel(), information


def _maximum_likelihood(
    design: Orthonormal, y: Ints, weights: Floats, theta: Floats, quantile: float
) -> Inference:
    """Newton's method first takes the fit from its tolerance to the last digits."""
    chunks = row_slices(len(y), min(theta.size, 256), 1 << 19)
    for _ in range(_MOST_POLISHES):
        gradient, information = add_up(
            _derivatives(design.Z[rows], y[rows], weights[rows], theta) for rows in chunks
        )
        step = np.linalg.solve(information, gradient)
        if not 0 <= step @ gradient < 1:
            break
        theta = theta + step.reshape(theta.shape)
        if np.abs(step).max(initial=0) < 1e-8 * (1 + np.abs(theta).max(initial=0)):
            return _wald(design, theta, information, quantile)
    raise NotAtOptimum


def _firth(design: Orthonormal, y: Ints, weights: Floats, theta: Floats, quantile: float) -> Inference:
    """Near separation the likelihood is lopsided, so tests and intervals follow its profile."""
    likelihood = PenalisedLikelihood(design.Z, y, weights)
    start = likelihood.at(theta[0])
    peak = likelihood.maximise(start)
    if not peak.converged or peak.value > start.value + 0.5:
        raise NotAtOptimum
    wald = _wald(design, peak.theta[None], peak.curvature, quantile)
    if len(y) * theta.size**3 > MAX_PROFILE_WORK:
        return wald
    for place in np.flatnonzero(design.identified):
        size = np.abs(design.to_user[place]).max()
        contrast = design.to_user[place] / size
        drop = peak.value - likelihood.profile(peak, contrast, 0.0, peak).value
        wald.p_value[0, place] = math.erfc(math.sqrt(max(drop, 0)))
        wald.low[0, place] = size * likelihood.profile_limit(peak, contrast, -quantile)
        wald.high[0, place] = size * likelihood.profile_limit(peak, contrast, quantile)
    return wald._replace(profiled=True)
