"""Logistic regression: from settings and data to a fit."""

import numpy as np

from linsep.base.arrays import Floats, Ints, Matrix, is_sparse
from linsep.learn.fit import Fit
from linsep.learn.logistic.settings import LogisticSettings


def fit_logistic(
    X: Matrix, y: Ints, n_classes: int, settings: LogisticSettings, weights: Floats | None = None
) -> Fit:
    X = np.asarray(X.toarray() if is_sparse(X) else X, dtype=float)
    weights = np.ones(len(y)) if weights is None else weights
    mean, std = X.mean(axis=0), X.std(axis=0)
    std[std == 0] = 1
    Z = np.column_stack([(X - mean) / std, np.ones(len(y))])
    ridge = np.append(1 / settings.C / (np.ones_like(std) if settings.standardize else std**2), 0) + 1e-9
    if n_classes > 2 and settings.multiclass == "ovr":
        W = np.vstack([_newton(Z, (y == k).astype(int), 2, ridge, weights) for k in range(n_classes)])
    else:
        W = _newton(Z, y, n_classes, ridge, weights)
    coef = W[:, :-1] / std
    return Fit(coef, W[:, -1] - coef @ mean, settings.decision, 1, "converged")


def _newton(Z: Floats, y: Ints, n_classes: int, ridge: Floats, weights: Floats) -> Floats:
    outputs = 1 if n_classes == 2 else n_classes
    targets = np.eye(n_classes)[y][:, -outputs:]

    def measure(W: Floats) -> tuple[float, Floats]:
        logs = LogisticSettings().decision.log_probabilities(Z @ W.T)
        return -weights @ logs[np.arange(len(y)), y] + (ridge * W * W).sum() / 2, np.exp(logs[:, -outputs:])

    W = np.zeros((outputs, Z.shape[1]))
    value, P = measure(W)
    for _ in range(100):
        gradient = ((P - targets).T * weights) @ Z + ridge * W
        A = (P[:, :, None] * Z[:, None, :]).reshape(len(y), -1)
        H = np.diag(np.tile(ridge, outputs)) - (A.T * weights) @ A
        for k in range(outputs):
            part = slice(k * Z.shape[1], (k + 1) * Z.shape[1])
            H[part, part] += (Z.T * (weights * P[:, k])) @ Z
        step = np.linalg.solve(H, gradient.ravel()).reshape(W.shape)
        if (step * gradient).sum() < 1e-10 * value:
            break
        while (trial := measure(W - step))[0] > value:
            step /= 2
        W, (value, P) = W - step, trial
    return W
