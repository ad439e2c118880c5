"""Firth's logistic regression: the likelihood times Jeffreys's prior, whose peak is finite on any data."""

import math
from typing import NamedTuple

import numpy as np

from linsep.base.arrays import Floats, Ints, Matrix
from linsep.base.threads import serial_blas
from linsep.learn.decision import Decision
from linsep.learn.fit import Fit
from linsep.learn.logistic.orthonormal import counted_rows, orthonormal
from linsep.learn.logistic.settings import LogisticSettings

_SETTLED = 1e-18  # the squared length of the last step, in standard errors
_MEMORY = 12
_MOST_STEPS = 1000


class Peak(NamedTuple):
    theta: Floats
    value: float  # log likelihood + ½·log det(information)
    gradient: Floats
    curvature: Floats  # the information, a first guess at minus the Hessian
    steps: int = 0
    converged: bool = False


class PenalisedLikelihood(NamedTuple):
    Z: Floats  # of full rank
    y: Ints
    weights: Floats

    def at(self, theta: Floats) -> Peak:
        """The value is -inf where the scores are so extreme that the information is singular."""
        scores = self.Z @ theta
        odds = np.exp(-np.abs(scores))  # of the less likely class
        unlikely = odds / (1 + odds)
        p = np.where(scores > 0, 1 - unlikely, unlikely)
        rooted = self.Z * np.sqrt(self.weights * unlikely * (1 - unlikely))[:, None]
        information = rooted.T @ rooted
        try:
            root = np.linalg.cholesky(information)
        except np.linalg.LinAlgError:
            return Peak(theta, -math.inf, np.zeros_like(theta), information)
        whitened = rooted @ np.linalg.inv(root).T
        leverage = np.einsum("ij,ij->i", whitened, whitened)
        losses = np.log1p(odds) + np.maximum(np.where(self.y, -scores, scores), 0)
        value = np.log(root.diagonal()).sum() - self.weights @ losses
        gradient = (self.weights * (self.y - p) + leverage * (0.5 - p)) @ self.Z
        return Peak(theta, value, gradient, information)

    def maximise(self, here: Peak, max_iter: int = _MOST_STEPS, free: Floats | None = None) -> Peak:
        """Fisher scoring, corrected by BFGS for the prior's curvature, along the columns of `free` only."""
        free = np.eye(len(here.theta)) if free is None else free
        pairs: list[tuple[Floats, Floats]] = []
        for steps in range(1, max_iter + 1):
            step = _direction(here, pairs, free)
            gain = step @ here.gradient
            if gain < _SETTLED * max(1, abs(here.value) * 1e-3):
                return here._replace(steps=steps, converged=True)
            # A change too small to show in the value is taken on trust.
            floor = here.value - 1e-13 * (1 + abs(here.value))
            step /= max(1, np.linalg.norm(step) / (5 + np.linalg.norm(here.theta)))
            while (there := self.at(here.theta + step)).value < floor:
                step /= 2
            change = here.gradient - there.gradient
            # Far from the peak the information itself changes fast, and old steps mislead.
            usable = gain < 1 and step @ change > 0
            pairs, here = [*pairs[-_MEMORY:], (step, change)] if usable else [], there
        return here._replace(steps=max_iter)

    def profile(self, peak: Peak, contrast: Floats, level: float, near: Peak) -> Peak:
        """The highest point with contrast·θ = level, starting from a point `near` it."""
        along = np.linalg.solve(peak.curvature, contrast)
        along /= contrast @ along
        reached = contrast @ near.theta
        # Under separation the ridge runs along θ itself, and a straight shift would fall off it.
        starts = [
            near.theta + (level - reached) * along,
            near.theta * level / reached if reached else level * along,
        ]
        start = max(map(self.at, starts), key=lambda start: start.value)
        free = np.linalg.svd(contrast[None])[2][1:].T
        return self.maximise(start, free=free) if math.isfinite(start.value) else start

    def profile_limit(self, peak: Peak, contrast: Floats, quantile: float) -> float:
        """Where the signed root of the likelihood ratio reaches `quantile`, by Newton's method."""
        along = np.linalg.solve(peak.curvature, contrast)
        variance, estimate = float(contrast @ along), float(contrast @ peak.theta)
        inside, outside, distance, near = 0.0, math.inf, abs(quantile) * math.sqrt(variance), peak
        for _ in range(60):
            near = self.profile(peak, contrast, estimate + math.copysign(distance, quantile), near)
            root = math.sqrt(max(2 * (peak.value - near.value), 0))
            if abs(root - abs(quantile)) < 1e-8:
                break
            inside, outside = (distance, outside) if root < abs(quantile) else (inside, distance)
            slope = abs(float(near.gradient @ along)) / variance + 1e-300
            distance = min(distance + (abs(quantile) - root) * root / slope, 3 * distance)
            if not inside < distance < outside:
                distance = min((inside + outside) / 2, 2 * inside or outside / 2)
        return estimate + math.copysign(distance, quantile)


def _direction(here: Peak, pairs: list[tuple[Floats, Floats]], free: Floats) -> Floats:
    """The two-loop recursion of L-BFGS, around the inverse of the information."""
    direction, shares = here.gradient.copy(), []
    for step, change in reversed(pairs):
        shares.append(step @ direction / (step @ change))
        direction -= shares[-1] * change
    direction = free @ np.linalg.solve(free.T @ here.curvature @ free, direction @ free)
    for step, change in pairs:
        direction += (shares.pop() - change @ direction / (step @ change)) * step
    return direction


def fit_firth(X: Matrix, y: Ints, settings: LogisticSettings, weights: Floats | None = None) -> Fit:
    """Two classes. Weights are counts."""
    X, y, weights = counted_rows(X, y, weights)
    with serial_blas:
        design = orthonormal(X, weights, settings.fit_intercept)
        likelihood = PenalisedLikelihood(design.Z, y, weights)
        peak = likelihood.maximise(likelihood.at(np.zeros(design.Z.shape[1])), settings.max_iter)
    parameters = design.to_user @ peak.theta
    stop_reason = "converged" if peak.converged else "max_iter"
    return Fit(parameters[None, :-1], parameters[-1:], Decision("joint"), peak.steps, stop_reason)
