"""The choice of C by cross-validation, on stored blocks. Each block deals its own rows to the folds."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from linsep.base.arrays import Bools, Floats
from linsep.base.progress import progress
from linsep.learn.blocks import Block, take_block
from linsep.learn.folds import fold_numbers
from linsep.learn.logistic.cv import Search, fold_settings, refit_best, rising_path, rules_of
from linsep.learn.logistic.fit import fit_logistic_blocks
from linsep.learn.logistic.merits import mean_merits, merit_totals
from linsep.learn.logistic.settings import LogisticCVSettings
from linsep.learn.stored import StoredBlocks


def search_blocks(
    blocks: StoredBlocks, n_classes: int, settings: LogisticCVSettings, l1_ratios: Sequence[float]
) -> Search:
    """As `search`."""
    results: list[tuple[Floats, Floats]] = []
    with progress("Cross-validating", settings.cv * len(l1_ratios)) as advance:
        for fold in range(settings.cv):
            training, held_out = (
                blocks.through(step, settings, fold) for step in (_without_fold, _only_fold)
            )
            for ratio in l1_ratios:
                own = fold_settings(replace(settings, l1_ratio=ratio))
                fits = rising_path(training, n_classes, own, settings.Cs)
                totals = held_out.total(merit_totals, settings.scoring, fits)
                results.append((mean_merits(settings.scoring, totals), rules_of(fits)))
                advance(1)
    return refit_best(results, settings, l1_ratios, partial(fit_logistic_blocks, blocks, n_classes))


def _in_fold(settings: LogisticCVSettings, fold: int, number: int, block: Block) -> Bools:
    # Each block starts its deal at another fold, so that a class with few rows in each is still spread.
    return fold_numbers(block.y, settings.cv, settings.seed + number) == (fold + number) % settings.cv


def _without_fold(settings: LogisticCVSettings, fold: int, number: int, block: Block) -> Block:
    weights = 1.0 if block.weights is None else block.weights
    return block._replace(weights=np.where(_in_fold(settings, fold, number, block), 0.0, weights))


def _only_fold(settings: LogisticCVSettings, fold: int, number: int, block: Block) -> Block:
    return take_block(block, np.flatnonzero(_in_fold(settings, fold, number, block)))
