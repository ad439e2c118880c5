"""Separability as one linear program in SciPy: is there a w, b with t · (w·x + b) ≥ 1 on every row?"""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.optimize import linprog

from benchmarks import tasks
from benchmarks.datasets import Data
from benchmarks.tasks import Entrant

NAME, PACKAGE = "scipy.optimize.linprog", "scipy"
SOLVED, INFEASIBLE = 0, 2


def _solve(method: str, data: Data, _: float) -> bool | None:
    rows, columns = data.X.shape
    signed = (1 - 2 * data.y)[:, None] * np.column_stack([data.X, np.ones(rows)])
    found = linprog(np.zeros(columns + 1), signed, -np.ones(rows), bounds=(None, None), method=method)
    return {SOLVED: True, INFEASIBLE: False}.get(found.status)


def separability(task: tasks.Separability, data: Data) -> Iterator[Entrant]:
    for method in ("highs-ds", "highs-ipm"):
        yield Entrant(method, partial(_solve, method))
