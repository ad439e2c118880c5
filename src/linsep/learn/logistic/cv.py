"""A warm-started path of fits over C, and the choice of C by cross-validation."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from linsep.base.arrays import Floats, Ints, Matrix
from linsep.base.errors import LinsepError
from linsep.base.progress import progress
from linsep.base.threads import serial_blas, thread_count, thread_map
from linsep.learn.blocks import Block, Blocks, MemoryBlocks, take_block
from linsep.learn.fit import Fit
from linsep.learn.folds import fold_numbers
from linsep.learn.logistic.fit import fit_logistic, fit_path
from linsep.learn.logistic.merits import mean_merits, merit_totals
from linsep.learn.logistic.settings import LogisticCVSettings, LogisticSettings

Split = tuple[Ints, Ints]  # the rows to train on, and to score on
Scorer = Callable[[Fit, Block], float]  # higher is better
_Task = tuple[Split, LogisticCVSettings]

# A fold's fits are only scored, and the noise of a score is far above this.
_FOLD_TOL = 1e-6


class Search(NamedTuple):
    fit: Fit  # `chosen` holds its C and l1_ratio
    scores: Floats  # (folds, l1 ratios, Cs)
    rules: Floats  # (folds, l1 ratios, Cs, outputs, columns + 1)


def logistic_path(
    X: Matrix,
    y: Ints,
    n_classes: int,
    settings: LogisticSettings,
    Cs: Sequence[float],
    weights: Floats | None = None,
) -> list[Fit]:
    return rising_path(MemoryBlocks(X, y, weights), n_classes, settings, Cs)


def rising_path(blocks: Blocks, n_classes: int, settings: LogisticSettings, Cs: Sequence[float]) -> list[Fit]:
    """A fit for each C. They are made from the strongest penalty to the weakest, each from the one before."""
    rising = sorted(set(Cs))
    fits = dict(zip(rising, fit_path(blocks, n_classes, settings, rising), strict=True))
    return [fits[C] for C in Cs]


def fit_logistic_cv(
    X: Matrix, y: Ints, n_classes: int, settings: LogisticCVSettings, weights: Floats | None = None
) -> Fit:
    fit = search(Block(X, y, weights), n_classes, settings, [settings.l1_ratio]).fit
    return replace(fit, chosen={"C": fit.chosen["C"]})


def search(
    data: Block,
    n_classes: int,
    settings: LogisticCVSettings,
    l1_ratios: Sequence[float],
    splits: Sequence[Split] | None = None,
    scorer: Scorer | None = None,
) -> Search:
    """Score each setting on each split, and fit all rows at the best. A tie goes to the stronger penalty."""
    X, y, weights = data
    splits = _stratified_splits(data, settings) if splits is None else splits
    if not splits:
        raise LinsepError(
            "Cross-validation needs a class of at least two rows; fit at one value of C instead."
        )
    tasks = [(split, replace(settings, l1_ratio=ratio)) for split in splits for ratio in l1_ratios]
    run, blocks = partial(_score_path, data, n_classes, scorer), len(MemoryBlocks(X, y).blocks)
    # Large data keeps every thread busy within one fold. Middling data does so less well, so only the
    # folds that would not fill a round run alone. No fold starts from another, which has seen its test rows.
    alone = len(tasks) if blocks > 4 else len(tasks) % thread_count() if blocks >= thread_count() else 0
    results = []
    with serial_blas, progress("Cross-validating", len(tasks)) as advance:
        for result in chain(map(run, tasks[:alone]), thread_map(run, tasks[alone:])):
            results.append(result)
            advance(1)
    scored = np.concatenate([y[test] for _, test in splits])
    return refit_best(
        results,
        settings,
        l1_ratios,
        lambda best, start: fit_logistic(X, y, n_classes, best, weights, start),
        one_class_scored=bool((scored == scored[:1]).all()),
    )


def refit_best(
    results: Sequence[tuple[Floats, Floats]],
    settings: LogisticCVSettings,
    l1_ratios: Sequence[float],
    refit: Callable[[LogisticSettings, Floats], Fit],
    one_class_scored: bool = False,
) -> Search:
    """`results` has the scores and the rules of a path, for each fold and then each l1 ratio."""
    scores, rules = (
        np.reshape(part, (-1, len(l1_ratios), *part[0].shape)) for part in zip(*results, strict=True)
    )
    means = np.nan_to_num(scores.mean(axis=0), nan=-np.inf)
    if one_class_scored:  # always guessing that class would win, so the C nearest 1 is taken
        means[:] = -abs(np.log(settings.Cs))
    ratio, at = max(np.ndindex(means.shape), key=lambda place: (means[place], -settings.Cs[place[1]]))
    best = replace(settings, l1_ratio=l1_ratios[ratio]).at(settings.Cs[at])
    fit = refit(best, rules[:, ratio, at].mean(axis=0))
    return Search(replace(fit, chosen={"C": best.C, "l1_ratio": best.l1_ratio}), scores, rules)


def _stratified_splits(data: Block, settings: LogisticCVSettings) -> list[Split]:
    rows = np.arange(len(data.y)) if data.weights is None else np.flatnonzero(data.weights)
    folds = fold_numbers(data.y[rows], settings.cv, settings.seed)
    return [(rows.compress(folds != fold), rows.compress(folds == fold)) for fold in range(folds.max() + 1)]


def _score_path(data: Block, n_classes: int, scorer: Scorer | None, task: _Task) -> tuple[Floats, Floats]:
    (X, y, weights), ((train, test), settings) = data, task
    # Rows are left out by a weight of 0, which copies nothing.
    training = np.bincount(train, minlength=len(y)) * (1.0 if weights is None else weights)
    if not training.any():
        raise LinsepError("A fold has no training row of positive weight; use other folds.")
    fits = logistic_path(
        X, y, n_classes, fold_settings(settings), settings.Cs, training.astype(np.float64, copy=False)
    )
    if scorer is None:
        return mean_merits(settings.scoring, merit_totals(data, settings.scoring, fits, test)), rules_of(fits)
    held_out = take_block(data, test)
    return np.array(list(thread_map(lambda fit: scorer(fit, held_out), fits))), rules_of(fits)


def fold_settings(settings: LogisticCVSettings) -> LogisticSettings:
    return replace(settings.at(1.0), tol=max(settings.tol, _FOLD_TOL))


def rules_of(fits: Sequence[Fit]) -> Floats:
    return np.array([np.column_stack([fit.coef, fit.intercept]) for fit in fits])
