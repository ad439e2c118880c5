"""How good a set of predictions is."""

import math
from dataclasses import dataclass

import numpy as np

from linsep.base.arrays import Floats, Ints

_Z_95 = 1.959963984540054


@dataclass(frozen=True)
class Scores:
    """Everything follows from the confusion counts, so the scores of two blocks of rows add with `+`."""

    confusion: Ints  # (actual, predicted)
    unknown: int = 0  # rows of a class that the model lacks: all wrong, and outside the matrix

    def __add__(self, other: "Scores") -> "Scores":
        return Scores(self.confusion + other.confusion, self.unknown + other.unknown)

    @property
    def support(self) -> Ints:
        """The number of rows of each class."""
        return self.confusion.sum(axis=1)

    @property
    def correct(self) -> int:
        return int(self.confusion.trace())

    @property
    def rows(self) -> int:
        return int(self.confusion.sum()) + self.unknown

    @property
    def accuracy(self) -> float:
        return self.correct / self.rows if self.rows else math.nan

    @property
    def baseline(self) -> float:
        """The accuracy of always naming the commonest class."""
        return int(self.support.max()) / self.rows if self.rows else math.nan

    @property
    def recall(self) -> Floats:
        """The share of each class that is found; NaN for a class with no rows."""
        with np.errstate(invalid="ignore"):
            return self.confusion.diagonal() / self.support

    @property
    def balanced_accuracy(self) -> float:
        """The mean recall of the classes that have rows."""
        recall = self.recall[self.support > 0]
        return float(recall.mean()) if len(recall) else math.nan


def score_predictions(y: Ints, predicted: Ints, n_classes: int) -> Scores:
    """Compare class codes. A negative code in `y` stands for a class that the model lacks.

    >>> scores = score_predictions(np.array([0, 0, 0, 1]), np.array([0, 0, 1, 1]), 2)
    >>> scores.correct, scores.baseline, scores.recall.round(2).tolist()
    (3, 0.75, [0.67, 1.0])
    """
    known = y >= 0
    cells = (y.astype(np.intp) * n_classes + predicted)[known]
    confusion = np.bincount(cells, minlength=n_classes**2).reshape(n_classes, n_classes)
    return Scores(confusion, len(y) - len(cells))


def wilson_interval(correct: float, rows: float) -> tuple[float, float]:
    """Wilson's 95% interval for an accuracy of `correct` in `rows`."""
    if rows == 0:
        return 0.0, 1.0
    centre = correct + _Z_95**2 / 2
    reach = _Z_95 * math.sqrt(correct * (rows - correct) / rows + _Z_95**2 / 4)
    low, high = (centre - reach) / (rows + _Z_95**2), (centre + reach) / (rows + _Z_95**2)
    return (low if correct > 0 else 0.0), (high if correct < rows else 1.0)


def roc_auc(y: Ints, scores: Floats) -> float:
    """The chance that a row of class 1 outscores a row of class 0, ties counting half; NaN with one class."""
    positive, negative = np.sort(scores[y == 1]), np.sort(scores[y == 0])
    if not len(positive) or not len(negative):
        return math.nan
    below = np.searchsorted(negative, positive, "left").sum()
    not_above = np.searchsorted(negative, positive, "right").sum()
    return float((below + not_above) / (2 * len(positive) * len(negative)))
