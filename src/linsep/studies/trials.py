"""One step of a cross-validation: train several recipes on some rows, and predict others."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from linsep.base.arrays import Ints, Matrix
from linsep.data.dataset import Dataset
from linsep.data.encoding import fit_encoding
from linsep.learn.fit import Fit
from linsep.learn.logistic.settings import LogisticSettings
from linsep.learn.scores import linear_scores
from linsep.learn.train import train
from linsep.learn.weights import row_weights
from linsep.studies.training import Recipe

# Closer to the optimum than this, the objective still falls but predictions no longer change.
_PATH_TOLERANCE = 1e-4


class Split(NamedTuple):
    train: Ints
    test: Ints


class Contest(NamedTuple):
    """What the trials of one search share. Recipes that prepare the columns alike come together."""

    dataset: Dataset
    recipes: tuple[Recipe, ...]


@dataclass(frozen=True)
class Trial:
    """What each recipe made of rows that it did not learn from. The arrays are (recipes, rows)."""

    rows: Ints
    predicted: Ints
    brier: NDArray[np.float32]  # the squared error of the probabilities; NaN for a perceptron
    score: NDArray[np.float64]  # with two classes, the second one's score

    def where(self, kept: NDArray[np.bool_]) -> "Trial":
        return Trial(self.rows[kept], self.predicted[:, kept], self.brier[:, kept], self.score[:, kept])

    def of(self, recipe: int) -> "Trial":
        return Trial(self.rows, self.predicted[[recipe]], self.brier[[recipe]], self.score[[recipe]])


def joined(trials: Sequence[Trial]) -> Trial:
    return Trial(*map(np.hstack, zip(*(vars(trial).values() for trial in trials), strict=True)))


def run_trial(contest: Contest, split: Split) -> Trial:
    """Fills, levels, logs and scales are learned from the training rows alone, once for each scaling."""
    learning, testing = contest.dataset.take(split.train).gathered(), contest.dataset.take(split.test)
    # A rare class may have no training row here. It is then never predicted.
    present, codes = np.unique(learning.y, return_inverse=True)
    shape = len(contest.recipes), len(split.test)
    trial = Trial(
        split.test, np.full(shape, present[0], np.int32), np.ones(shape, np.float32), np.zeros(shape)
    )
    if len(present) == 1:
        return trial
    truth = testing.y[:, None] == present
    position = 0
    for (log, degree), group in groupby(contest.recipes, lambda recipe: (recipe.log, recipe.degree)):
        encoding = fit_encoding(learning, log=log, degree=degree)
        X_test = encoding.apply(testing.table)
        for fit in _fits(encoding.apply(learning.table), codes, len(present), list(group)):
            scores = linear_scores(X_test, fit.coef, fit.intercept)
            trial.predicted[position] = present[fit.decision.classes(scores)]
            trial.score[position] = scores[:, 0]
            trial.brier[position] = (
                np.nan
                if fit.decision.link == "none"
                else np.square(fit.decision.probabilities(scores) - truth).sum(axis=1)
            )
            position += 1
    return trial


def _fits(X: Matrix, y: Ints, n_classes: int, recipes: list[Recipe]) -> Iterator[Fit]:
    """A fit for each recipe. Logistic neighbours differ in C alone, so each starts from the one before."""
    weights = row_weights(y, n_classes, recipes[0].class_weight)
    for _, group in groupby((recipe.settings for recipe in recipes), type):
        alike = list(group)
        path = [settings for settings in alike if isinstance(settings, LogisticSettings)]
        if len(path) > 1:
            from linsep.learn.logistic.cv import logistic_path

            rough = replace(path[0], tol=_PATH_TOLERANCE)
            yield from logistic_path(X, y, n_classes, rough, [settings.C for settings in path], weights)
        else:
            yield from (train(X, y, n_classes, settings, weights) for settings in alike)
