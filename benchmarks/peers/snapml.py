"""IBM's Snap ML. Its primal solver returns an intercept of 0, so the best one is supplied, untimed."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from benchmarks import tasks
from benchmarks.datasets import Data
from benchmarks.peers.common import CORES, MAX_ITER, class_codes, require_two_classes, with_intercept_mended
from benchmarks.tasks import Entrant

NAME, PACKAGE = "Snap ML", "snapml"


def logistic(task: tasks.Logistic, data: Data) -> Iterator[Entrant]:
    require_two_classes(data)

    def run(dual: bool, data: Data, tolerance: float) -> Any:
        from snapml import LogisticRegression

        model = LogisticRegression(
            regularizer=1 / task.C,
            penalty="l1" if task.l1 else "l2",
            dual=dual,
            tol=tolerance,
            max_iter=MAX_ITER,
            fit_intercept=True,
            n_jobs=CORES,
        )
        return model.fit(data.X if sparse.issparse(data.X) else np.asarray(data.X), class_codes(data.y))

    read = partial(with_intercept_mended, data)
    for dual in (False,) if task.l1 else (False, True):
        yield Entrant("dual" if dual else "primal", partial(run, dual), read, has_tolerance=True)
