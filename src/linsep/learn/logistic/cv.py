"""A path of fits over C, and the choice of C by cross-validation."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from linsep.base.arrays import Floats, Ints, Matrix
from linsep.learn.fit import Fit
from linsep.learn.logistic.fit import fit_logistic
from linsep.learn.logistic.settings import LogisticCVSettings, LogisticSettings


def logistic_path(
    X: Matrix,
    y: Ints,
    n_classes: int,
    settings: LogisticSettings | LogisticCVSettings,
    Cs: Sequence[float],
    weights: Floats | None = None,
) -> list[Fit]:
    each = [
        settings.at(C) if isinstance(settings, LogisticCVSettings) else replace(settings, C=C) for C in Cs
    ]
    return [fit_logistic(X, y, n_classes, one, weights) for one in each]


def fit_logistic_cv(
    X: Matrix, y: Ints, n_classes: int, settings: LogisticCVSettings, weights: Floats | None = None
) -> Fit:
    from linsep.learn.folds import fold_numbers

    folds = fold_numbers(y, settings.cv, settings.seed)
    scores = np.zeros(len(settings.Cs))
    given = np.ones(len(y)) if weights is None else weights
    for fold in range(settings.cv):
        held = folds == fold
        for index, fit in enumerate(logistic_path(X, y, n_classes, settings, settings.Cs, given * ~held)):
            logs = fit.decision.log_probabilities(X[held] @ fit.coef.T + fit.intercept)
            scores[index] += given[held] @ logs[np.arange(len(logs)), y[held]]
    C = settings.Cs[scores.argmax()]
    return replace(fit_logistic(X, y, n_classes, settings.at(C), weights), chosen={"C": C})
