"""The logistic loss, its gradient and its curvature, as sums over blocks of rows."""

from copy import copy
from typing import NamedTuple

import numpy as np

from linsep.base.arrays import Floats, Ints, is_sparse
from linsep.kernels.frame import fill_cold_start
from linsep.kernels.logistic_loss import margin_changes
from linsep.kernels.logistic_pass import logistic_pass, pass_room
from linsep.kernels.rows import kernel_view, read_only
from linsep.learn.blocks import Block, Blocks
from linsep.learn.lazy_rows import row_chunks
from linsep.learn.logistic.curvature import Curvature, CurvaturePlan, block_curvature
from linsep.learn.logistic.frame import Frame
from linsep.learn.moments import kernel_weights
from linsep.learn.scores import linear_scores

_TILE_VALUES = 1 << 12


class NotFinite(ArithmeticError):
    """The data holds a NaN or an infinity."""


class Target(NamedTuple):
    """One output for class `positive` against the rest, or softmax with an output per class."""

    outputs: int
    positive: int = 1

    def classes(self, y: Ints) -> Ints:
        """The codes as this problem sees them: with one output, 1 for `positive` and 0 for the rest."""
        return y if self.outputs > 1 else (y == self.positive).view(np.int8)

    def class_weights(self, y: Ints, weights: Floats | None) -> Floats:
        return np.bincount(self.classes(y), weights, max(self.outputs, 2)).astype(np.float64, copy=False)


class Measure(NamedTuple):
    loss: float  # weighted, with no penalty
    wrong: float  # the weight of the misclassified rows
    gradient: Floats
    curvature: Curvature | None


class Outcome(NamedTuple):
    weights: Floats  # w from a solver; a rule in the units of the data from a path
    n_iter: int
    stop_reason: str
    history: dict[str, Floats] | None = None


class Objective(NamedTuple):
    """What a solver may ask about the data. Each question is one pass."""

    blocks: Blocks
    frame: Frame
    target: Target
    class_weights: Floats  # the total weight of each class
    values: int  # stored in all blocks
    reach: Floats  # the range of each column of z

    @property
    def weight(self) -> float:
        return float(self.class_weights.sum())

    def cold_start(self) -> Floats:
        w = np.empty(self.target.outputs * len(self.frame.units))
        fill_cold_start(self.frame.units, self.class_weights, w)
        return w

    def measure(self, w: Floats, plan: CurvaturePlan | None = None) -> Measure:
        found = self.blocks.total(measure_block, self.frame, self.target, w, plan)
        if not np.isfinite(found.gradient).all() and abs(w).max() < 1e100:  # or else the step is to blame
            raise NotFinite
        return found

    def movement(self, w: Floats, step: Floats) -> tuple[float, float]:
        """The largest fall and rise of a margin, over a step from w."""
        rules = np.vstack([self.frame.to_rule(w), self.frame.to_rule(step)])
        fall, rise = np.max(list(self.blocks.map(_block_movement, self.target, rules)), axis=0)
        return fall, rise


def measure_block(
    block: Block, frame: Frame, target: Target, w: Floats, plan: CurvaturePlan | None
) -> Measure:
    """The one function that every solver sums, on threads, over a file or on a cluster."""
    (rows, columns), outputs, sparse = block.X.shape, target.outputs, is_sparse(block.X)
    X, y = block.X, read_only(block.y.astype(np.int32, copy=False))
    if sparse and (far := frame.far) is not None:
        # Centring after the sums, which keeps a matrix sparse, would lose such a column's digits.
        X = copy(X)
        X.data = X.data - (frame.centre * far)[X.indices]
        frame = frame._replace(centre=frame.centre * ~far)
    tile = min(max(_TILE_VALUES * rows // (block.X.size + 1) // 8 * 8, 8), 128)
    gradient, residuals = np.empty(w.size), np.empty((outputs if plan else 0, rows))
    squares = np.empty(rows if plan and plan.share < 1 else 0)
    weights, w, room = (
        kernel_weights(block.weights),
        read_only(w.ravel()),
        pass_room(sparse, columns, outputs, tile),
    )
    loss = wrong = 0.0
    for chunk, part in row_chunks(X):
        totals = logistic_pass(
            kernel_view(part), chunk.start, y[chunk], weights, target.positive, frame.centre, frame.units, w,
            gradient, residuals, squares, *room,
        )  # fmt: skip
        loss, wrong = loss + totals[0], wrong + totals[1]
    if plan is None:
        return Measure(loss, wrong, gradient, None)
    with np.errstate(invalid="ignore", over="ignore"):
        curvature = block_curvature(X, y, block.weights, frame, residuals, squares, plan)
    return Measure(loss, wrong, gradient, curvature)


def _block_movement(block: Block, target: Target, rules: Floats) -> tuple[float, float]:
    scores = linear_scores(block.X, rules[:, :-1], rules[:, -1])
    kept = slice(None) if block.weights is None else block.weights > 0
    scores, changes = np.split(np.ascontiguousarray(scores[kept].T), 2)
    return margin_changes(scores, changes, read_only(block.y[kept].astype(np.int32)), target.positive)
