"""Separation as a system of strict inequalities A·w > 0 (Kesler's construction).

Each row's own class must outscore each rival class. Class 0 always scores 0, so w holds a rule for each
other class, and two classes have the usual single rule. The inequality of a row against a rival has the
number row·n_classes + rival.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from linsep.base.arrays import Floats, Ints
from linsep.geometry.points import Points

_SAMPLE_CELLS = 200_000
_SAMPLE_ROWS = 256


@dataclass(frozen=True)
class Problem:
    points: Points
    y: Ints
    n_classes: int = 2

    @property
    def n_unknowns(self) -> int:
        return (self.n_classes - 1) * (self.points.n_columns + 1)

    @cached_property
    def members(self) -> list[Ints]:
        """The rows of each class."""
        return [np.flatnonzero(self.y == code) for code in range(self.n_classes)]

    @cached_property
    def mixing(self) -> Floats:
        """Maps coordinates that treat all classes alike to w, keeping `length`. For two classes it is 1."""
        return np.linalg.cholesky((np.eye(self.n_classes - 1) + 1) / 2).astype(np.float64)

    def length(self, weights: Floats) -> float:
        """√2 times the norm of every class's weights, less their mean. For two classes, the rule's norm."""
        even = weights if self.n_classes == 2 else np.linalg.solve(self.mixing, weights)
        return math.hypot(*even.ravel())

    def rows(self, numbers: Ints) -> Ints:
        """The row of each inequality."""
        return numbers // self.n_classes

    def inequalities(self, numbers: Ints, vectors: NDArray[Any]) -> NDArray[Any]:
        """Those rows of A. `vectors` holds each one's point and a constant, as floats or integers."""
        own = self.y[self.rows(numbers)]
        if self.n_classes == 2:
            return vectors * (2 * own[:, None] - 1).astype(vectors.dtype)
        blocks = np.zeros((len(numbers), self.n_classes, vectors.shape[1]), dtype=vectors.dtype)
        blocks[np.arange(len(numbers)), own] = vectors
        blocks[np.arange(len(numbers)), numbers % self.n_classes] = -vectors
        return blocks[:, 1:].reshape(len(numbers), -1)

    def leads(self, rows: Ints, scores: NDArray[Any]) -> tuple[NDArray[Any], Ints]:
        """By how much each row's class beats its best rival, and the number of that inequality."""
        own = self.y[rows]
        if self.n_classes == 2:
            return scores[:, 0] * (2 * own - 1), 2 * rows + 1 - own
        scores = np.column_stack([np.zeros(len(rows), dtype=scores.dtype), scores])
        places = np.arange(len(rows))
        own_scores = scores[places, own]
        scores[places, own] = -np.inf
        rivals = scores.argmax(axis=1)
        return own_scores - scores[places, rivals], rows * self.n_classes + rivals

    def float_leads(self, rule: Floats) -> tuple[Floats, Ints]:
        """`leads` of every row. A rule is (n_classes - 1, columns + 1), with the intercepts last."""
        scores = self.points.values @ rule[:, :-1].T
        scores += rule[:, -1]
        if self.n_classes > 2:
            return self.leads(np.arange(len(self.y)), scores)
        signs, numbers = self._unit_leads
        return scores[:, 0] * signs, numbers

    @cached_property
    def _unit_leads(self) -> tuple[Floats, Ints]:
        return self.leads(np.arange(len(self.y)), np.ones((len(self.y), 1)))

    def glimpse(self) -> Floats:
        """A few rows of every class, to judge the columns' sizes by."""
        size = min(64, _SAMPLE_CELLS // self.n_unknowns)
        return self.points.dense(self.rows(self.sample(max(size, 2))))

    def sample(self, size: int) -> Ints:
        """About `size` inequalities, spread evenly over the rows of every class."""
        rivals = self.n_classes - 1
        wanted = max(size // rivals, 1)
        if len(self.y) <= wanted:
            rows = np.arange(len(self.y))
        else:
            rows = np.concatenate([own[:: 1 + len(own) * self.n_classes // wanted] for own in self.members])
        others = (self.y[rows, None] + np.arange(1, self.n_classes)) % self.n_classes
        return (rows[:, None] * self.n_classes + others).ravel()


@dataclass(frozen=True)
class Frame:
    """Coordinates for a float search: a point x becomes ((x - centre) / scale, constant)."""

    centre: Floats
    scale: Floats
    constant: float = 1.0
    unit_rows: bool = False  # a row's length does not matter to A·w > 0, so outliers can be reined in

    def vectors(self, values: Floats) -> Floats:
        vectors = np.full((len(values), len(self.centre) + 1), self.constant)
        np.divide(values - self.centre, self.scale, out=vectors[:, :-1])
        if self.unit_rows:
            vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
        return vectors

    def rule(self, w: Floats) -> Floats:
        """The rule, in the points' own units, that scores as w does on `vectors`."""
        rule = w.reshape(-1, len(self.centre) + 1) / np.append(self.scale, 1 / self.constant)
        rule[:, -1] -= rule[:, :-1] @ self.centre
        return rule


def robust_frame(points: Points) -> Frame:
    """Each column less its median, over its median distance from that, so that no unit or outlier matters."""
    size = max(min(_SAMPLE_ROWS, _SAMPLE_CELLS // max(points.n_columns, 1)), 2)
    sample = np.sort(points.dense(np.arange(0, points.n_rows, 1 + points.n_rows // size)), axis=0)
    centre = sample[len(sample) // 2]
    distances = np.sort(np.abs(sample - centre), axis=0)
    middle = len(sample) - 1 - np.count_nonzero(distances, axis=0) // 2  # of those that are not 0
    scale = distances[middle, np.arange(points.n_columns)]
    scale = np.where(scale > 0, np.maximum(scale, 1e-100 * points.largest), points.largest)
    return Frame(centre, np.where(scale > 0, scale, 1.0), unit_rows=True)
