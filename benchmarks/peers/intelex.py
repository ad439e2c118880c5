"""Intel's extension for scikit-learn. Where it would only call scikit-learn, it is marked so."""

import os
from collections.abc import Iterator
from functools import partial
from typing import Any

from benchmarks import tasks
from benchmarks.datasets import Data
from benchmarks.peers.common import MAX_ITER, require_dense
from benchmarks.tasks import Entrant, Unable, fitted

NAME = PACKAGE = "scikit-learn-intelex"


def _estimator(**options: Any) -> Any:
    os.environ["SKLEARNEX_PREVIEW"] = "1"  # turns on its own newton-cg
    from sklearnex.linear_model import LogisticRegression

    return LogisticRegression(max_iter=MAX_ITER, **options)


def logistic(task: tasks.Logistic, data: Data) -> Iterator[Entrant]:
    require_dense(data)
    if task.l1:
        raise Unable("has no L1 solver of its own")

    def run(solver: str, data: Data, tolerance: float) -> Any:
        return _estimator(C=task.C, solver=solver, tol=tolerance).fit(data.X, data.y)

    for solver in ("lbfgs", "newton-cg"):
        yield Entrant(solver, partial(run, solver), fitted, has_tolerance=True)


def predict(task: tasks.Predict, data: Data) -> Iterator[Entrant]:
    yield task.entrant("", _estimator, data)
