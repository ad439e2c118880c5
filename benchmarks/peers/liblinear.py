"""Multi-core LIBLINEAR, with the intercept left unpenalised (-R)."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

from benchmarks import tasks
from benchmarks.datasets import Data
from benchmarks.objective import Weights
from benchmarks.peers.common import CORES, class_codes, require_two_classes
from benchmarks.tasks import Entrant, Fitted

NAME = PACKAGE = "liblinear-multicore"


def _read(model: Any) -> Fitted:
    coef, intercept = model.get_decfun(model.get_labels().index(1))
    return Fitted(Weights(np.array([coef]), np.array([intercept])))


def logistic(task: tasks.Logistic, data: Data) -> Iterator[Entrant]:
    require_two_classes(data)

    def run(data: Data, tolerance: float) -> Any:
        from liblinear.liblinearutil import train

        options = f"-s {6 if task.l1 else 0} -c {task.C} -e {tolerance} -B 1 -R -m {CORES} -q"
        # It would convert a dense array row by row, in Python.
        return train(class_codes(data.y), sparse.csr_matrix(data.X), options)

    yield Entrant("", run, _read, has_tolerance=True)
