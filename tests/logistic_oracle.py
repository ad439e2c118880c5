"""Slow, plain answers to check logistic regression against. They share no code with linsep."""

import numpy as np
from scipy import optimize, sparse, special


def objective(X, y, coef, intercept, C=1.0, l1_ratio=0.0, weights=None):
    """scikit-learn's objective divided by C, in extended precision where the machine has it."""
    X = X.toarray() if sparse.issparse(X) else X
    scores = (X.astype(np.longdouble) @ coef.T + intercept).astype(float)
    if len(coef) == 1:
        scores = np.hstack([np.zeros_like(scores), scores])
    losses = special.logsumexp(scores - scores[np.arange(len(y)), y, None], axis=1)
    loss = losses.sum() if weights is None else weights @ losses
    return (
        loss
        if np.isinf(C)
        else loss + ((1 - l1_ratio) * (coef**2).sum() / 2 + l1_ratio * abs(coef).sum()) / C
    )


def optimum(X, y, C=1.0, weights=None, fit_intercept=True):
    """(coef, intercept) under a ridge, by damped Newton steps on a design with orthonormal columns."""
    X = (X.toarray() if sparse.issparse(X) else X).astype(float)
    weights = np.ones(len(y)) if weights is None else weights
    centre = np.median(X, axis=0) * fit_intercept
    design = np.column_stack([X - centre, np.ones(len(y))])[:, : X.shape[1] + fit_intercept]
    rows, size = design.shape
    ridge = np.eye(size)[: X.shape[1]] / np.sqrt(C)
    Q, R = np.linalg.qr(np.vstack([design, ridge]))
    Z, ridge = Q[:rows], Q[rows:].T @ Q[rows:]
    classes = y.max() + 1
    outputs = 1 if classes == 2 else classes
    targets = np.eye(classes)[y][:, -outputs:]

    def at(W):
        scores = np.hstack([np.zeros((rows, classes - outputs)), Z @ W.T])
        losses = special.logsumexp(scores - scores[np.arange(rows), y, None], axis=1)
        return weights @ losses + np.sum(W @ ridge * W) / 2, special.softmax(scores, axis=1)[:, -outputs:]

    W = np.zeros((outputs, size))
    value, P = at(W)
    for _ in range(200):
        gradient = ((P - targets).T * weights) @ Z + W @ ridge
        hessian = np.kron(np.eye(outputs), ridge) + np.block(
            [
                [(Z.T * (weights * P[:, k] * ((k == m) - P[:, m]))) @ Z for m in range(outputs)]
                for k in range(outputs)
            ]
        )
        step = np.linalg.lstsq(hessian, gradient.ravel(), rcond=1e-15)[0].reshape(W.shape)
        done = np.sum(step * gradient) < 1e-17 * value
        while (trial := at(W - step))[0] > value * (1 + 1e-14):
            step /= 2
        W, (value, P) = W - step, trial
        if done:
            break
    W = np.linalg.solve(R, (W - W.mean(axis=0) * (outputs > 1)).T).T
    coef = W[:, : X.shape[1]]
    intercept = W[:, -1] - coef @ centre if fit_intercept else np.zeros(outputs)
    return coef, intercept


def gap(X, y, coef, intercept, C=1.0, weights=None, fit_intercept=True):
    """How far the objective is above the optimum, relative to it."""
    best = objective(X, y, *optimum(X, y, C, weights, fit_intercept), C, weights=weights)
    return objective(X, y, coef, intercept, C, weights=weights) / best - 1


def l1_violation(X, y, coef, intercept, C, l1_ratio):
    """The largest breach of the conditions for an optimum, relative to the weight of the L1 term."""
    scores = X @ coef.T + intercept
    P = special.expit(scores) if len(coef) == 1 else special.softmax(scores, axis=1)
    residuals = P - np.eye(y.max() + 1)[y][:, -len(coef) :]
    gradient = C * (X.T @ residuals).T + (1 - l1_ratio) * coef
    breach = np.where(coef == 0, abs(gradient) - l1_ratio, abs(gradient + l1_ratio * np.sign(coef)))
    return max(breach.max(), C * abs(residuals.sum(axis=0)).max()) / l1_ratio


def is_separated(X, y):
    """Whether some direction lowers no margin and raises one, by a linear program on small whole numbers."""
    Z, classes = np.column_stack([X, np.ones(len(y))]), np.eye(y.max() + 1)
    margins = np.array(
        [np.kron(classes[own] - other, z) for z, own in zip(Z, y, strict=True) for other in classes]
    )
    return (
        -optimize.linprog(-margins.sum(axis=0), -margins, np.zeros(len(margins)), bounds=(-1, 1)).fun > 1e-6
    )


def overlapping(rows, columns, classes=2, seed=0, strength=2.0):
    """Synthetic correlated columns, with labels drawn from a softmax model."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, columns)) + rng.normal(size=(rows, 2)) @ rng.normal(size=(2, columns))
    scores = X @ rng.normal(size=(columns, classes))
    y = (strength * scores / scores.std() + rng.gumbel(size=scores.shape)).argmax(axis=1)
    y[:classes] = range(classes)
    return X, y
