"""dask-ml. It penalises the intercept, and by default rescales the columns, which changes the objective."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from benchmarks import tasks
from benchmarks.cluster import on_cluster
from benchmarks.datasets import Data
from benchmarks.peers.common import MAX_ITER, require_two_classes, with_intercept_mended
from benchmarks.tasks import Entrant

NAME = PACKAGE = "dask-ml"


def cluster_logistic(task: tasks.ClusterLogistic, data: Data) -> Iterator[Entrant]:
    require_two_classes(data)

    def fit(solver: str, X: Any, y: Any, tolerance: float) -> Any:
        from dask_ml.linear_model import LogisticRegression

        tolerances = {"abstol": tolerance, "reltol": tolerance} if solver == "admm" else {}
        options = {"normalize": False, **tolerances}
        return LogisticRegression(
            C=task.C, solver=solver, tol=tolerance, max_iter=MAX_ITER, solver_kwargs=options
        ).fit(X, y)

    # Its Newton solver ignores the penalty, which on many rows is within the tolerance.
    for solver in ("newton", "lbfgs", "admm", "proximal_grad"):
        yield Entrant(
            solver,
            on_cluster(data, partial(fit, solver)),
            partial(with_intercept_mended, data),
            has_tolerance=True,
        )
