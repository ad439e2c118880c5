"""Scoring all the fits of a path on held-out rows, which are read once."""

from collections.abc import Sequence

import numpy as np

from linsep.base.arrays import Floats, Ints
from linsep.base.threads import row_slices, thread_map
from linsep.kernels.logistic_loss import row_losses
from linsep.learn.blocks import Block, add_up, take_block
from linsep.learn.decision import Decision
from linsep.learn.fit import Fit
from linsep.learn.scores import linear_scores

_CHUNK_VALUES = 1 << 18


def merit_totals(data: Block, scoring: str, fits: Sequence[Fit], rows: Ints | None = None) -> Floats:
    """(fits + 1, classes): each fit's sum of merit, and last the weight. Those of several blocks add up."""
    rows = np.arange(len(data.y)) if rows is None else rows
    coef = np.asfortranarray(np.concatenate([fit.coef for fit in fits]))
    intercept, classes = np.concatenate([fit.intercept for fit in fits]), max(len(fits[0].coef), 2)

    def totals(chunk: slice) -> Floats:
        X, y, weights = take_block(data, rows[chunk])
        scores = linear_scores(X, coef, intercept).reshape(len(y), len(fits), -1)
        merits = np.vstack([_merits(scoring, fits[0].decision, scores, y).T, np.ones(len(y))])
        return merits @ ((y == np.arange(classes)[:, None]) * (1.0 if weights is None else weights)).T

    chunks = row_slices(len(rows), data.X.size // max(len(data.y), 1) + len(coef), _CHUNK_VALUES)
    return add_up([np.zeros((len(fits) + 1, classes)), *thread_map(totals, chunks)])


def _merits(scoring: str, decision: Decision, scores: Floats, y: Ints) -> Floats:
    """(rows, fits) from (rows, fits, outputs)."""
    rows, fits, outputs = scores.shape
    if scoring != "neg_log_loss":
        return decision.classes(scores.reshape(-1, outputs)).reshape(rows, fits) == y[:, None]
    if outputs > 1:
        return decision.log_probabilities(scores.reshape(-1, outputs)).reshape(scores.shape)[
            np.arange(rows), :, y
        ]
    row_losses(losses := (scores[..., 0] * (2.0 * y - 1)[:, None]).ravel())
    return -losses.reshape(rows, fits)


def mean_merits(scoring: str, totals: Floats) -> Floats:
    """The score of each fit. Higher is better."""
    present = totals[-1] > 0
    merits, weights = totals[:-1, present], totals[-1, present]
    if not len(weights):
        return np.zeros(len(merits))
    return (
        (merits / weights).mean(axis=1)
        if scoring == "balanced_accuracy"
        else merits.sum(axis=1) / weights.sum()
    )
