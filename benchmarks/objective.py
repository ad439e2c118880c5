"""The logistic objective, and a proof of how low it can go, in NumPy alone: it shares nothing with linsep."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg
from scipy.special import entr, logsumexp, softmax


class Weights(NamedTuple):
    """A linear model: coef is (outputs, columns), and two classes have one output."""

    coef: np.ndarray
    intercept: np.ndarray


def in_float64(X: Any) -> Any:
    return X.astype(np.float64, copy=False) if sparse.issparse(X) else np.asarray(X, np.float64)


def class_scores(X: Any, weights: Weights) -> np.ndarray:
    """(rows, classes). Of two classes, the first scores 0."""
    scores = in_float64(X) @ in_float64(weights.coef).T + in_float64(weights.intercept)
    return np.hstack([np.zeros_like(scores), scores]) if scores.shape[1] == 1 else scores


def _memberships(y: np.ndarray) -> np.ndarray:
    return y[:, None] == np.unique(y)


def objective(X: Any, y: np.ndarray, weights: Weights, C: float, l1: bool) -> float:
    """C · Σ loss + ‖w‖₁, or C · Σ loss + ½‖w‖². The intercept is free."""
    scores, coef = class_scores(X, weights), in_float64(weights.coef)
    loss = (logsumexp(scores, axis=1) - scores[_memberships(y)]).sum()
    return float(C * loss + (np.abs(coef).sum() if l1 else (coef**2).sum() / 2))


def newton_gap(X: np.ndarray, y: np.ndarray, weights: Weights, C: float) -> float:
    """How far a dense two-class ridge fit is above its optimum, relatively. ½·gᵀH⁻¹g is exact near it."""
    A, p = np.column_stack([X, np.ones(len(y))]), softmax(class_scores(X, weights), axis=1)[:, 1]
    gradient = C * (p - _memberships(y)[:, 1]) @ A + np.append(weights.coef[0], 0)
    hessian = C * (A.T * (p * (1 - p))) @ A + np.diag(np.append(np.ones(X.shape[1]), 0))
    return float(gradient @ np.linalg.solve(hessian, gradient) / 2 / objective(X, y, weights, C, False))


def with_best_intercept(X: Any, y: np.ndarray, weights: Weights) -> Weights:
    """The same coefficients, with the intercept at which predicted and true class totals are equal."""
    scores, totals = class_scores(X, weights), _memberships(y).sum(axis=0)
    shift = np.zeros(len(totals))
    for _ in range(100):
        Q = softmax(scores + shift, axis=1)
        curvature = np.diag(Q.sum(axis=0)) - Q.T @ Q
        step = np.linalg.solve(curvature[1:, 1:], (totals - Q.sum(axis=0))[1:])
        shift[1:] += step / max(1.0, np.abs(step).max())
        if np.abs(step).max() < 1e-8:
            break
    return Weights(weights.coef, weights.intercept + shift[-len(weights.coef) :])


def _polished(X: Any, y: np.ndarray, weights: Weights, C: float) -> Weights:
    """One Newton step on the nonzero weights of a two-class L1 model, whose bound feels their last digits."""
    used = np.flatnonzero(weights.coef[0])
    A = sparse.hstack([sparse.csr_matrix(in_float64(X)[:, used]), np.ones((len(y), 1))], format="csr")
    p = softmax(class_scores(X, weights), axis=1)[:, 1]
    gradient = C * (A.T @ (p - _memberships(y)[:, 1])) + np.append(np.sign(weights.coef[0, used]), 0)
    curvature = C * p * (1 - p)
    hessian = LinearOperator((A.shape[1],) * 2, lambda v: A.T @ (curvature * (A @ v)), dtype=float)
    step, _ = cg(hessian, gradient, rtol=1e-3, maxiter=100, M=sparse.diags(1 / (A.power(2).T @ curvature)))
    coef = weights.coef.copy()
    coef[0, used] -= step[:-1]
    return Weights(coef, weights.intercept - step[-1])


def lower_bound(X: Any, y: np.ndarray, weights: Weights, C: float, l1: bool) -> float:
    """No weights have a lower objective than this. It is tight when the given weights are optimal.

    By Fenchel duality, any probabilities Q whose class totals equal those of the labels Y give the
    bound C · entropy(Q) − penalty*(C · Xᵀ(Y − Q)). We take the model's own, with its intercept refitted.
    """
    if l1 and len(weights.coef) == 1:
        weights = _polished(X, y, weights, C)
    Q, Y = softmax(class_scores(X, with_best_intercept(X, y, weights)), axis=1), _memberships(y)
    pull = C * (in_float64(X).T @ (Y - Q)[:, -len(weights.coef) :])
    if l1:
        # The conjugate of ‖w‖₁ is 0 while no pull exceeds 1: move Q towards Y until that holds.
        return float(C * entr(Y + (Q - Y) / max(1.0, np.abs(pull).max())).sum())
    return float(C * entr(Q).sum() - (pull**2).sum() / 2)
