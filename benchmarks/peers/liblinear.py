"""Multi-core LIBLINEAR, with the intercept left unpenalised (-R)."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from benchmarks import tasks
from benchmarks.datasets import Data
from benchmarks.objective import Weights
from benchmarks.peers.common import CORES, class_codes, is_small, require_two_classes
from benchmarks.tasks import Entrant, Fitted

NAME = PACKAGE = "liblinear-multicore"


def _read(model: Any) -> Fitted:
    coef, intercept = model.get_decfun(model.get_labels().index(1))
    return Fitted(Weights(np.array([coef]), np.array([intercept])))


def logistic(task: tasks.Logistic, data: Data) -> Iterator[Entrant]:
    require_two_classes(data)

    def run(threads: int, data: Data, tolerance: float) -> Any:
        from liblinear.liblinearutil import train

        options = f"-s {6 if task.l1 else 0} -c {task.C} -e {tolerance} -B 1 -R -m {threads} -q"
        # It would convert a dense array row by row, in Python.
        return train(class_codes(data.y), sparse.csr_matrix(data.X), options)

    yield Entrant("", partial(run, CORES), _read, has_tolerance=True)
    if is_small(data):
        yield Entrant("one thread", partial(run, 1), _read, has_tolerance=True)
