"""Data so small that a step's work in Python would cost more than its pass."""

from collections.abc import Sequence

import numpy as np

from linsep.base.arrays import Floats, Matrix, is_sparse
from linsep.base.threads import end_if_abandoned
from linsep.kernels.conjugate import COLUMN_VECTORS, ROW_VECTORS, conjugate_fit
from linsep.kernels.rows import kernel_view
from linsep.learn.blocks import Block, MemoryBlocks
from linsep.learn.logistic.objective import Outcome, Target
from linsep.learn.logistic.settings import LogisticSettings
from linsep.learn.logistic.wide import suits_row_span

_MAX_VALUES = 1 << 19
_THOROUGH_VALUES = 100_000  # up to here a few more passes cost next to nothing, and buy more digits
_FEWEST_STEPS, _MOST_STEPS = 15, 200


def suits_conjugate(blocks: MemoryBlocks, target: Target, settings: LogisticSettings) -> bool:
    plain = target.outputs == 1 and not (settings.l1_ratio or settings.standardize)
    X = blocks.whole.X
    quickest = X.size <= _MAX_VALUES and _newton_passes(X) >= _FEWEST_STEPS and not suits_row_span(blocks)
    return plain and quickest


def _pass_cost(X: Matrix) -> float:
    """In stored values of a sparse matrix."""
    return X.size if is_sparse(X) else X.size / 3


def _newton_passes(X: Matrix) -> float:
    """About what the steps on a whole Hessian would cost: in Python, and to form and factorise it."""
    return 10 + (1e6 + 60 * X.shape[1] ** 2) / (_pass_cost(X) + 8 * X.shape[0])


def conjugate_path(
    data: Block, target: Target, settings: LogisticSettings, Cs: Sequence[float], start: Floats | None
) -> tuple[list[Outcome], Floats | None]:
    """The rules for the first Cs, as far as this solver is the quicker one, and a start for the next."""
    (X, y, weights), outcomes = data, []
    signs = (2.0 * target.classes(y) - 1) * (1.0 if weights is None else weights)
    tol = max(settings.tol / (30 if _pass_cost(X) <= _THOROUGH_VALUES else 1), 1e-20)
    budget = int(min(_newton_passes(X), _MOST_STEPS, settings.max_iter))
    for C in Cs:
        end_if_abandoned()
        rows, columns = np.zeros((ROW_VECTORS, len(y))), np.zeros((COLUMN_VECTORS, X.shape[1] + 1))
        if start is not None:
            columns[0] = start[0]
            columns[0, -1] *= settings.fit_intercept
        steps = conjugate_fit(
            kernel_view(X), signs, float(C), bool(settings.fit_intercept), start is not None, float(tol),
            budget, rows, columns,
        )  # fmt: skip
        if steps and np.isfinite(columns[0]).all():
            start = columns[:1].copy()
        if steps <= 0 or start is None:
            break
        outcomes.append(Outcome(start, steps, "converged"))
    return outcomes, start
