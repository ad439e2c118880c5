"""glum. It minimises mean loss + alpha · penalty, so alpha is 1 / (C · rows)."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from benchmarks import tasks
from benchmarks.datasets import Data
from benchmarks.peers.common import MAX_ITER, class_codes, hessian_too_large, require_two_classes
from benchmarks.tasks import Entrant, Fitted, fitted

NAME = PACKAGE = "glum"
OPTIONS = {"family": "binomial", "max_iter": MAX_ITER}


def logistic(task: tasks.Logistic, data: Data) -> Iterator[Entrant]:
    require_two_classes(data)

    def run(solver: str, data: Data, tolerance: float) -> Any:
        from glum import GeneralizedLinearRegressor

        penalty = {"alpha": 1 / (task.C * len(data.y)), "l1_ratio": float(task.l1)}
        model = GeneralizedLinearRegressor(solver=solver, gradient_tol=tolerance, **penalty, **OPTIONS)
        return model.fit(data.X, class_codes(data.y))

    for solver in ("irls-cd",) if task.l1 else ("irls-ls", "lbfgs"):
        unable = hessian_too_large(data) if solver != "lbfgs" else None
        yield Entrant(solver, partial(run, solver), fitted, has_tolerance=True, unable=unable)


def logistic_cv(task: tasks.LogisticCV, data: Data) -> Iterator[Entrant]:
    require_two_classes(data)

    def run(data: Data, tolerance: float) -> Any:
        from glum import GeneralizedLinearRegressorCV

        alphas = 1 / (np.array(task.Cs) * len(next(task.folds.split(data.X))[0]))  # as in a fold
        model = GeneralizedLinearRegressorCV(alphas=alphas, cv=task.folds, gradient_tol=tolerance, **OPTIONS)
        return model.fit(data.X, class_codes(data.y))

    def read(model: Any) -> Fitted:
        path = np.column_stack([model.coef_path_[-1, 0], model.intercept_path_[-1, 0]])
        return fitted(model)._replace(C=1 / (model.alpha_ * len(data.y)), path=path)

    yield Entrant("", run, read, has_tolerance=True, unable=hessian_too_large(data))
