"""Logistic regression: from data and settings to a fit, or to a path of fits over C."""

from collections.abc import Sequence

import numpy as np

from linsep.base.arrays import Floats, Ints, Matrix
from linsep.base.errors import LinsepError
from linsep.learn.blocks import Blocks, MemoryBlocks
from linsep.learn.checks import require_finite
from linsep.learn.fit import Fit
from linsep.learn.logistic.objective import NotFinite, Outcome, Target
from linsep.learn.logistic.paths import solve_path
from linsep.learn.logistic.settings import LogisticSettings

_BEST_TO_WORST = ("converged", "max_iter", "no_finite_optimum")
_MAX_DENSIFIED_VALUES = 1 << 20


def fit_logistic(
    X: Matrix,
    y: Ints,
    n_classes: int,
    settings: LogisticSettings,
    weights: Floats | None = None,
    start: Floats | None = None,
) -> Fit:
    """`start` is a rule to begin from: (outputs, columns + 1), the intercept last."""
    return fit_logistic_blocks(MemoryBlocks(X, y, weights), n_classes, settings, start)


def fit_logistic_blocks(
    blocks: Blocks, n_classes: int, settings: LogisticSettings, start: Floats | None = None
) -> Fit:
    """Nothing is kept for a row between passes, so memory does not grow with the rows."""
    return fit_path(blocks, n_classes, settings, [settings.C], start)[0]


def fit_path(
    blocks: Blocks,
    n_classes: int,
    settings: LogisticSettings,
    Cs: Sequence[float],
    start: Floats | None = None,
) -> list[Fit]:
    """A fit for each C, in the order given, each starting from the one before."""
    if isinstance(blocks, MemoryBlocks) and blocks.sparse and _quicker_dense(blocks.whole.X):
        blocks = MemoryBlocks(blocks.whole.X.toarray(), *blocks.whole[1:])
    if n_classes <= 2 or settings.multiclass == "joint":
        targets = [Target(n_classes if n_classes > 2 else 1)]
    else:
        targets = [Target(1, positive) for positive in range(n_classes)]
    starts = [None] * len(targets) if start is None else np.split(start, len(targets))
    try:
        paths = [
            [_firth(blocks, target, settings)] * len(Cs)
            if settings.firth
            else solve_path(target, blocks, settings, Cs, rule)
            for target, rule in zip(targets, starts, strict=True)
        ]
    except NotFinite:
        if isinstance(blocks, MemoryBlocks):
            require_finite(blocks.whole.X)
        raise LinsepError(
            "X holds NaN, infinity or values too large to add up; fill in or rescale them."
        ) from None
    return [_combine(outcomes, settings, C) for C, *outcomes in zip(Cs, *paths, strict=True)]


def _quicker_dense(X: Matrix) -> bool:
    """A stored value costs a pass as much as four dense ones, and a sparse row as much as twenty."""
    rows, columns = X.shape
    return rows * columns <= min(4 * X.size + 20 * rows, _MAX_DENSIFIED_VALUES)


def _firth(blocks: Blocks, target: Target, settings: LogisticSettings) -> Outcome:
    from linsep.learn.logistic.firth import fit_firth

    if not isinstance(blocks, MemoryBlocks):
        raise LinsepError("Firth's method needs all the rows in memory; use a penalty (C) instead.")
    if target.outputs > 1:
        raise LinsepError("Firth's method takes two classes; for more, set multiclass to 'ovr'.")
    X, y, weights = blocks.whole
    require_finite(X)
    fit = fit_firth(X, target.classes(y).astype(np.int32), settings, weights)
    return Outcome(np.column_stack([fit.coef, fit.intercept]), fit.n_iter, fit.stop_reason)


def _combine(outcomes: list[Outcome], settings: LogisticSettings, C: float) -> Fit:
    """One fit from one outcome, or from those of each class against the rest."""
    if len(outcomes) == 1:
        rule, n_iter, stop_reason, _ = outcomes[0]
        if len(rule) > 1:
            # Adding the same to every class changes no probability. Only an L1 term prefers a sum but 0.
            shiftable = rule[:, -1:] if settings.l1_ratio / C else rule
            shiftable -= shiftable.sum(axis=0) / len(rule)
    else:
        rule = np.concatenate([outcome.weights for outcome in outcomes])
        n_iter = max(outcome.n_iter for outcome in outcomes)
        stop_reason = max((outcome.stop_reason for outcome in outcomes), key=_BEST_TO_WORST.index)
    history = {}
    for name in outcomes[0].history or ():
        series = [outcome.history[name] for outcome in outcomes if outcome.history]
        history[name] = np.column_stack([np.pad(one, (0, n_iter - len(one)), "edge") for one in series])
    return Fit(rule[:, :-1].copy(), rule[:, -1].copy(), settings.decision, n_iter, stop_reason, history)
