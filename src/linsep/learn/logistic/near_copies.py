"""Columns that nearly copy one another, such as a start and an end time, or a year and its powers.

A Hessian holds their difference squared, and so loses it to rounding. Such a problem is solved on rotated
columns, found by a QR factorisation, which squares nothing. A rotation changes no ridge penalty.
"""

from collections.abc import Callable, Iterator
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from linsep.base.arrays import Floats, as_dense
from linsep.base.threads import row_slices
from linsep.kernels.quadratic import factorise, substitute
from linsep.learn.blocks import Block, Blocks, Result, add_up, slice_block
from linsep.learn.logistic.frame import Frame
from linsep.learn.logistic.objective import Outcome
from linsep.learn.scores import linear_scores

_WEAK = 1e-9  # a curvature this far below a column's own is too near rounding to trust
# Columns are exact copies if they differ by less than these shares of their spread, or of their offset.
_QR_ROUNDING, _DATA_ROUNDING = 1e-13, 1e-15
_MAX_SCORE_TERM = 2e13  # rounding a larger term of a score costs a millionth of the loss
_CHUNK_VALUES = 1 << 17


def could_hide(frame: Frame, C: float, weight: float) -> bool:
    """Whether two columns have so weak a penalty that huge opposite weights on them would cost little."""
    sizes, weak = frame.sizes[:-1], (_WEAK * C * weight) ** 0.5
    if len(sizes) < 2 or sizes[sizes.argmin()] >= weak:  # the usual case, and quick to see
        return False
    return bool(np.count_nonzero(frame.units[:-1][sizes < weak]) > 1)


def has_near_copies(blocks: Blocks, frame: Frame, gram: Floats, C: float) -> bool:
    """Whether some direction is too weak for a Hessian, yet more than the rounding of exact copies.

    `gram`, about the weighted ZᵀZ, names the suspects. Their scores on all the rows decide.
    """
    ridge = frame.penalty(C, 0.0, 1).ridge
    lengths = np.sqrt(gram.diagonal() + ridge)
    lengths[lengths == 0] = 1.0
    correlations = gram / lengths / lengths[:, None]
    correlations.flat[:: len(gram) + 1] = 1.0
    if not _nearly_singular(correlations.copy()):
        return False
    # The ridge would tilt the direction of exact copies, such as a category's levels, into a near copy.
    correlations.flat[:: len(gram) + 1] = gram.diagonal() / lengths**2
    spectrum, vectors = np.linalg.eigh(correlations)
    suspects = frame.to_rule(vectors[:, spectrum < 100 * _WEAK].T / lengths)
    strengths = np.linalg.svd(reduce(_stack, blocks.map(_score_triangle, suspects)), compute_uv=False)
    # A direction can gain a share of the loss of about its strength squared over its ridge.
    least = max(_QR_ROUNDING**2, _WEAK * min((ridge / lengths**2)[ridge > 0], default=0.0))
    return bool(((strengths**2 > least) & (strengths**2 < 100 * _WEAK)).any())


def _nearly_singular(correlations: Floats) -> bool:
    """Pivots can miss a small eigenvalue; two steps of inverse iteration do not."""
    factorise(correlations, len(correlations))
    x = np.cos(np.arange(len(correlations)) ** 2)
    substitute(correlations, x)
    before = x @ x
    substitute(correlations, x)
    return bool(x @ x > before / _WEAK**2)


class Rotation(NamedTuple):
    """The new columns are (x - centre)·matrix."""

    centre: Floats
    matrix: Floats

    def of(self, block: Block) -> Block:
        return block._replace(X=_centred(block, self.centre) @ self.matrix)

    def undo(self, outcome: Outcome) -> Outcome:
        """A rule on the new columns as one on the old, where float64 may be unable to hold it."""
        coef = outcome.weights[:, :-1] @ self.matrix.T
        if outcome.stop_reason == "converged" and (abs(coef) @ abs(self.centre)).max() > _MAX_SCORE_TERM:
            outcome = outcome._replace(stop_reason="max_iter")
        return outcome._replace(weights=np.column_stack([coef, outcome.weights[:, -1] - coef @ self.centre]))


class Triangle(NamedTuple):
    """RᵀR is the mean of zzᵀ over the columns in use, once the intercept has taken its part."""

    R: Floats
    frame: Frame
    weight: float

    @classmethod
    def of(cls, blocks: Blocks, frame: Frame, weight: float) -> "Triangle":
        R = reduce(_stack, blocks.map(_block_triangle, frame)) / np.sqrt(weight)
        return cls(R[int(frame.units[-1]) :, int(frame.units[-1]) :], frame, weight)

    def rotation(self, C: float) -> Rotation:
        centre, units, sizes = (part[:-1] for part in self.frame[:3])
        used = units > 0
        both = np.vstack([self.R, np.diag(sizes[used] / np.sqrt(C * self.weight))])
        spread = np.linalg.norm(both, axis=0)
        size = np.clip(abs(centre * units)[used] * _DATA_ROUNDING / _QR_ROUNDING, spread, 1e11 * spread)
        _, strengths, directions = np.linalg.svd(both / size, full_matrices=False)
        real = strengths > _QR_ROUNDING
        white = directions[real].T / strengths[real] / size[:, None]
        if np.inf > C:
            # Turn until the penalty is diagonal too, then stretch until it is |w|² again.
            _, costs, turn = np.linalg.svd(white * sizes[used, None], full_matrices=False)
            white = white @ turn.T / np.maximum(costs, 1e-30 * costs[0])
        matrix = np.zeros((len(units), white.shape[1]))
        matrix[used] = white * units[used, None]
        return Rotation(centre, matrix)


class RotatedBlocks(Blocks):
    """Rotates a few rows at a time, so that the data is not copied."""

    def __init__(self, blocks: Blocks, rotation: Rotation) -> None:
        self.blocks, self.rotation = blocks, rotation
        self.n_rows, self.n_columns, self.sparse = blocks.n_rows, rotation.matrix.shape[1], False
        self.rows_may_travel = blocks.rows_may_travel

    def map(self, function: Callable[..., Result], *args: Any) -> Iterator[Result]:
        for results in self.blocks.map(_on_rotated, list, self.rotation, function, *args):
            yield from results

    def total(self, function: Callable[..., Result], *args: Any) -> Result:
        return self.blocks.total(_on_rotated, add_up, self.rotation, function, *args)


def _on_rotated(
    block: Block, gather: Callable[..., Any], rotation: Rotation, function: Callable[..., Any], *args: Any
) -> Any:
    return gather(function(rotation.of(chunk), *args) for chunk in _chunks(block))


def _chunks(block: Block) -> list[Block]:
    rows, columns = block.X.shape
    slices = row_slices(rows, columns, max(_CHUNK_VALUES, 2 * columns**2))
    return [slice_block(block, part.start, part.stop) for part in slices] or [block]


def _centred(block: Block, centre: Floats) -> Floats:
    return as_dense(block.X) - centre


def _block_triangle(block: Block, frame: Frame) -> Floats:
    """Of the columns in use, the intercept first."""

    def design(chunk: Block) -> Floats:
        Z = np.column_stack([np.ones(len(chunk.y)), _centred(chunk, frame.centre[:-1]) * frame.units[:-1]])
        return Z[:, np.roll(frame.units > 0, 1)]

    return _triangle(block, design)


def _score_triangle(block: Block, rules: Floats) -> Floats:
    return _triangle(block, lambda chunk: linear_scores(chunk.X, rules[:, :-1], rules[:, -1]))


def _triangle(block: Block, columns_of: Callable[[Block], Floats]) -> Floats:
    """The R of a QR factorisation, with the rows weighted."""
    parts = (
        columns_of(chunk) * (1.0 if chunk.weights is None else np.sqrt(chunk.weights)[:, None])
        for chunk in _chunks(block)
    )
    return reduce(_stack, parts, columns_of(slice_block(block, 0, 0)))


def _stack(upper: Floats, lower: Floats) -> Floats:
    return np.asarray(np.linalg.qr(np.vstack([upper, lower]), mode="r"))
