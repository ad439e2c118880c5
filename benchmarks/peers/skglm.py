"""skglm's proximal Newton solver. It minimises mean loss + alpha · penalty."""

from collections.abc import Iterator
from typing import Any

from benchmarks import tasks
from benchmarks.datasets import Data
from benchmarks.peers.common import MAX_ITER, require_two_classes
from benchmarks.tasks import Entrant, fitted

NAME = PACKAGE = "skglm"


def logistic(task: tasks.Logistic, data: Data) -> Iterator[Entrant]:
    require_two_classes(data)

    def run(data: Data, tolerance: float) -> Any:
        from skglm import SparseLogisticRegression

        alpha = 1 / (task.C * len(data.y))
        model = SparseLogisticRegression(alpha, l1_ratio=float(task.l1), tol=tolerance, max_iter=MAX_ITER)
        return model.fit(data.X, data.y)

    yield Entrant("", run, fitted, has_tolerance=True, compiles=True)
