"""What several adapters share."""

import os
from typing import Any

import numpy as np
from scipy import sparse

from benchmarks.datasets import Data
from benchmarks.objective import with_best_intercept
from benchmarks.tasks import Fitted, Unable, fitted

CORES = len(os.sched_getaffinity(0))
MAX_ITER = 100_000  # so that only the tolerance stops a solver
MAX_HESSIAN_SIDE = 5000


def is_small(data: Data) -> bool:
    """So small that threads may cost more than they give, and one thread is worth a try."""
    return data.X.size < 5_000_000


def require_two_classes(data: Data) -> None:
    if data.n_classes > 2:
        raise Unable("has no softmax")


def require_dense(data: Data) -> None:
    if sparse.issparse(data.X):
        raise Unable("has no sparse solver of its own")


def hessian_too_large(data: Data) -> str | None:
    side = data.X.shape[1] * (data.n_classes if data.n_classes > 2 else 1)
    return f"not run: it would form a {side:,} × {side:,} Hessian" if side > MAX_HESSIAN_SIDE else None


def with_intercept_mended(data: Data, estimator: Any) -> Fitted:
    """For a solver that penalises or drops the intercept: it is given the best one, untimed."""
    return Fitted(with_best_intercept(data.X, data.y, fitted(estimator).weights))


def class_codes(y: np.ndarray) -> np.ndarray:
    """For a library that takes only classes 0, 1, 2…; labels that are numbers are already so."""
    return y if y.dtype.kind == "i" else np.unique(y, return_inverse=True)[1]
