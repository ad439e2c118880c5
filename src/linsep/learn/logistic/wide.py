"""Two ways to make a problem with many columns narrow, for data in memory.

With a ridge, the optimum lies in the span of the rows. With an L1 term, most weights stay zero.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from linsep.base.arrays import Floats
from linsep.base.threads import row_slices, thread_map
from linsep.kernels.quadratic import factorise, substitute
from linsep.learn.blocks import Block, Blocks, MemoryBlocks, add_up
from linsep.learn.logistic.objective import Objective, Outcome
from linsep.learn.logistic.settings import LogisticSettings

Path = Callable[[MemoryBlocks, LogisticSettings, Sequence[float], Floats | None], list[Outcome]]

_MAX_SPAN_ROWS = 2000
_FIRST_COLUMNS = 100
_ROUGH_TOL = 1e-3


def suits_row_span(blocks: Blocks) -> bool:
    return not blocks.sparse and blocks.n_rows <= min(_MAX_SPAN_ROWS, blocks.n_columns // 2)


def row_span_starts(
    data: Block, objective: Objective, settings: LogisticSettings, Cs: Sequence[float], solve: Path
) -> Iterator[tuple[Floats, int]]:
    """For each C, the optimum up to rounding, and the steps that it took.

    Let Z be the design in units where the penalty is ½·|v|², and Z·Zᵀ = L·Lᵀ. A fit `a` to the square
    design L has the same scores and penalty as v = Zᵀ·L⁻ᵀ·a.
    """
    (centre, units, sizes, _), (rows, columns) = objective.frame, data.X.shape
    stretch = np.divide(1, sizes, out=np.zeros(len(sizes)), where=sizes > 0)
    scale = units * stretch
    scale /= (largest := scale.max() or 1.0)
    chunks = row_slices(columns, rows, max(1 << 19, rows * rows // 2))

    def part(chunk: slice) -> Floats:
        Z = data.X[:, chunk] - centre[chunk]
        Z *= scale[chunk]
        return Z

    L = add_up(thread_map(lambda chunk: (Z := part(chunk)) @ Z.T, chunks))
    if not np.isfinite(L).all():
        return
    L.flat[:: rows + 1] += 1e-12 * L.trace() / rows + 1e-100
    factorise(L, rows)
    L = np.tril(L)
    tight = replace(settings, standardize=False, tol=settings.tol / 1000)
    outcomes = solve(MemoryBlocks(L * largest, data.y, data.weights), tight, Cs, None)
    rules = np.concatenate([outcome.weights for outcome in outcomes])
    shares = rules[:, :-1] @ L.T
    for share in shares:
        substitute(L, share)
    w = np.hstack([*thread_map(lambda chunk: shares @ part(chunk) * stretch[chunk], chunks), rules[:, -1:]])
    yield from zip(w.reshape(len(Cs), -1), (outcome.n_iter for outcome in outcomes), strict=True)


def suits_working_set(objective: Objective) -> bool:
    """In a sparse matrix the columns in use tend to hold most of the values, so little is saved."""
    return not objective.blocks.sparse and objective.blocks.n_columns >= 8 * _FIRST_COLUMNS


def working_set_fit(
    data: Block, objective: Objective, l1: Floats, settings: LogisticSettings, w: Floats, solve: Path
) -> Outcome:
    """Fit the columns in use and those that most want to be, until no other does.

    Ends with "max_iter" once those are over a quarter of the columns: a copy no longer pays.
    """
    frame, size, steps = objective.frame, len(objective.frame.units), 0
    tol, wanted = max(settings.tol, _ROUGH_TOL), _FIRST_COLUMNS
    chosen = np.zeros(size - 1, bool)
    while steps < settings.max_iter:
        pull = (abs(objective.measure(w).gradient) - l1).reshape(-1, size).max(axis=0)[:-1]
        used = np.count_nonzero(w.reshape(-1, size)[:, :-1], axis=0) > 0
        missed = np.count_nonzero((pull > 0) & ~chosen)
        if steps and not missed and tol == settings.tol:
            return Outcome(w, steps, "converged")
        if missed < used.sum() / 4:
            tol = settings.tol
        # Once the fits are tight the set keeps its members, so the search cannot go round in circles.
        pull[used | (chosen if tol == settings.tol else False)] = np.inf
        wanted = min(max(wanted, 2 * used.sum(), np.isinf(pull).sum() + min(missed, wanted)), size - 1)
        columns = np.sort(np.argpartition(-pull, wanted - 1)[:wanted])
        chosen[:] = False
        chosen[columns] = True
        if wanted > size / 4:
            break
        X = data.X.take(columns, axis=1)
        rule, kept = frame.to_rule(w), np.append(chosen, True)
        start = rule[:, kept] if used.any() else None
        found = solve(MemoryBlocks(X, *data[1:]), replace(settings, tol=tol), [settings.C], start)[0]
        rule[:, kept] = found.weights
        w, steps = frame.from_rule(rule), steps + max(found.n_iter, 1)
        if found.stop_reason != "converged":
            break
    return Outcome(w, steps, "max_iter")
