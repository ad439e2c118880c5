"""The rows that a perceptron is shown: one data set, or a stack of small ones of the same shape."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from linsep.base.arrays import Array, Floats, Ints, Matrix, is_sparse
from linsep.base.errors import LinsepError, check_limit
from linsep.kernels.perceptron_state import Data
from linsep.kernels.rows import kernel_view, read_only
from linsep.learn.blocks import MemoryBlocks
from linsep.learn.checks import require_finite
from linsep.learn.lazy_rows import LazyRows, row_chunks
from linsep.learn.moments import Moments, column_moments
from linsep.learn.scores import linear_scores

MAX_ROWS = 2**32 - 1
_SAMPLE_ROWS, _FEW_RULES = 256, 4
_EVERY_ROW = read_only(np.empty(0, np.uint32))
_UNWEIGHTED = read_only(np.empty(0))


@dataclass(frozen=True)
class Examples:
    X: Matrix  # (sets · rows, columns)
    targets: Ints  # (sets · rows, 1) class codes, or (rows, outputs) of ±1
    is_matrix: bool
    weights: Floats | None = None  # 0 for a row that is not trained on
    sets: int = 1
    validation: tuple[Ints, Floats] | None = None  # held-out rows, and every row's weight before that

    @staticmethod
    def of(X: Matrix, y: Ints, weights: Floats | None = None) -> "Examples":
        check_limit("rows", X.shape[0], MAX_ROWS, "train on blocks of rows")
        if y.ndim == 2 and y.shape[1] == 1:
            y = (y[:, 0] > 0).astype(np.int32)
        return Examples(X, np.asarray(y, np.int32).reshape(len(y), -1), y.ndim == 2, weights)

    def holding_out(self, fraction: float, seed: int) -> "Examples":
        """Set a share of each class aside, to be scored after each epoch. Each class keeps a training row."""
        weights = np.ones(self.n_rows) if self.weights is None else self.weights
        shuffled = np.random.default_rng(seed).permutation(np.flatnonzero(weights))
        classes = (self.targets.argmax(axis=1) if self.is_matrix else self.targets[:, 0])[shuffled]
        by_class = np.split(shuffled[np.argsort(classes, kind="stable")], np.bincount(classes).cumsum()[:-1])
        held = np.sort(np.concatenate([rows[1:][: round(fraction * len(rows))] for rows in by_class]))
        if not len(held):
            raise LinsepError("validation_fraction leaves no row to validate on; raise it, or add rows.")
        training = weights.copy()
        training[held] = 0.0
        return replace(self, weights=training, validation=(held, weights))

    @property
    def n_rows(self) -> int:
        return self.X.shape[0] // self.sets

    @cached_property
    def data(self) -> Data:
        """As the kernel takes it. Rows of weight 0 are left out of the order, so they act as if absent."""
        X, targets = self.X if isinstance(self.X, LazyRows) else kernel_view(self.X), read_only(self.targets)
        if self.weights is None:
            return Data(
                X, targets, _UNWEIGHTED, _EVERY_ROW, self.n_rows, float(self.n_rows), 0.0, self.is_matrix
            )
        held, weights = self.validation or (_EVERY_ROW, self.weights)
        count, rows = int(np.count_nonzero(self.weights)), _EVERY_ROW
        if count < self.n_rows:
            require_finite(self.X)  # the kernel notices a NaN only in the rows that it trains on
            rows = read_only(np.concatenate([np.flatnonzero(self.weights), held]).astype(np.uint32))
        totals = float(self.weights.sum()), float(weights[held].sum())
        return Data(X, targets, read_only(weights), rows, count, *totals, self.is_matrix)

    def moments(self) -> Moments:
        """Of the first set's columns, then the second's, and so on."""
        side_by_side = self.X if self.sets == 1 else self._stack.swapaxes(0, 1).reshape(self.n_rows, -1)
        return column_moments(MemoryBlocks(side_by_side, self.targets[: self.n_rows, 0], self.weights))

    def row_length(self) -> Floats:
        """Per set, the root mean square length of a row with its constant 1, from a sample."""
        with np.errstate(over="ignore", invalid="ignore"):
            return np.sqrt(1 + self._row_mean(_squared_length))

    def density(self) -> Floats:
        """Per set, the share of values that are not zero, from a sample."""
        return self._row_mean(lambda values: np.count_nonzero(values, axis=-1)) / self.X.shape[1]

    def scores(self, weights: Floats) -> Floats:
        """(fits, rows, rules) from (fits, rules, columns + 1). With one set, every fit meets that set."""
        if len(weights) == 1:
            return linear_scores(self.X, weights[0, :, :-1], weights[0, :, -1])[None]
        scores = self._stack @ weights[..., :-1].swapaxes(1, 2)
        if weights.shape[1] > _FEW_RULES:
            return scores + weights[:, None, :, -1]
        for rule in range(weights.shape[1]):  # NumPy is slow where its inner loop is this short
            scores[..., rule] += weights[:, rule, -1:]
        return scores

    def _row_mean(self, measure: Callable[[Array], Array]) -> Floats:
        """Per set, the mean over sampled rows. `measure` sums an array along its last axis."""
        picked = slice(0, self.data.n_training, 1 + self.data.n_training // _SAMPLE_ROWS)
        rows = self.data.rows[picked] if len(self.data.rows) else picked
        sample: Matrix = self.X[rows] if self.sets == 1 else self._stack[:, rows]
        if self.sets > 1:
            return measure(sample).mean(axis=1)
        parts = [sample.data[None]] if is_sparse(sample) else (part for _, part in row_chunks(sample))
        return np.concatenate([measure(part) for part in parts]).sum(keepdims=True) / sample.shape[0]

    @property
    def _stack(self) -> NDArray[Any]:
        return self.X.reshape(self.sets, self.n_rows, -1)


def _squared_length(values: Array) -> Floats:
    return np.einsum("...j,...j->...", values, values, dtype=np.float64)
