"""A first look at the data: the weight of each class, the columns' spreads, and a sample to start from."""

from collections.abc import Iterable
from functools import reduce
from typing import NamedTuple

import numpy as np

from linsep.base.arrays import Floats, Ints, as_dense, is_sparse
from linsep.learn.blocks import Block, Blocks, MemoryBlocks, add_up
from linsep.learn.logistic.curvature import draw
from linsep.learn.logistic.near_copies import RotatedBlocks
from linsep.learn.logistic.objective import NotFinite, Target
from linsep.learn.logistic.schedule import MAX_CURVATURE_ENTRIES
from linsep.learn.moments import Moments, block_moments, merge_moments

_GLIMPSE_ROWS = 32
_THINNING = 24
_MAX_SAMPLE_VALUES = 1 << 22
_LEAST_SAMPLE_ROWS = 1000
_LEAST_SAMPLE_ROWS_PER_WEIGHT = 20


class Survey(NamedTuple):
    class_weights: Floats
    values: int
    moments: Moments
    wild: bool  # in some column, a few rows lie thousands of times further out than the rest
    sample: MemoryBlocks | None = None
    sample_has_every_column: bool = False
    rarest: tuple[float, ...] = ()  # for each block, the weight of its rarest class


class _Description(NamedTuple):
    totals: tuple[Floats, int]
    moments: Moments
    glimpse: Moments  # of a few rows, which are most likely ordinary ones
    rarest: tuple[float, ...]


def survey(blocks: Blocks, target: Target, exact_spreads: bool) -> Survey:
    """Any rough spreads serve a solver. In memory, where a pass is most of the cost, a sample's will do."""
    rows = _sample_size(blocks, target)
    if not rows:
        return _look(blocks, target)
    seen = _look(blocks, target) if exact_spreads or not isinstance(blocks, MemoryBlocks) else None
    class_weights, values = seen[:2] if seen else blocks.total(_totals, target)
    sample = _sample(blocks, target, class_weights, rows)
    rough = _look(sample, target)._replace(class_weights=class_weights, values=values)
    seen = seen or (_look(blocks, target) if rough.moments.constant.any() else rough)
    complete = np.array_equal(rough.moments.constant, seen.moments.constant)
    return seen._replace(sample=sample, sample_has_every_column=complete)


def has_wild_values(blocks: Blocks, target: Target) -> bool:
    """From all the rows: a survey that went by a sample may have missed them."""
    return _look(blocks, target).wild


def _look(blocks: Blocks, target: Target) -> Survey:
    totals, moments, glimpse, rarest = reduce(_merge, blocks.map(_describe, target))
    if not np.isfinite(moments.std).all():
        raise NotFinite
    # Wild values call for exact steps, which small data can afford on less evidence.
    wild = (glimpse.std > 0) & (glimpse.std < moments.std / (100 if totals[1] < 1 << 17 else 1000))
    # Wild values drag the mean so far that centring on it would cost the others their digits.
    return Survey(
        *totals,
        moments._replace(mean=np.where(wild, glimpse.mean, moments.mean)),
        bool(wild.any()) or _wild_among_few(blocks, moments, glimpse),
        rarest=rarest,
    )


def _wild_among_few(blocks: Blocks, moments: Moments, glimpse: Moments) -> bool:
    """Whether a column that the glimpse took for constant holds both ordinary and wild values."""
    columns = np.flatnonzero((glimpse.std == 0) & (moments.std > 0))
    if not len(columns):
        return False
    mean, std, low, high = (part[columns] for part in moments[:4])
    above, below = (high - mean) / std, (mean - low) / std
    # A few rows hold most of the variance, and there are over two values: with two, above·below is 1.
    columns = columns[((above + below) ** 2 > blocks.n_rows / 30) & (above * below > 1 + 1e-12)]
    if not len(columns):
        return False
    usual = glimpse.mean[columns] * (not blocks.sparse)
    counts, logs = blocks.total(_log_distances, columns, usual)
    return bool((np.log((moments.high - moments.low)[columns] / 100) * counts > logs).any())


def _log_distances(block: Block, columns: Ints, usual: Floats) -> Floats:
    """For each column, how many values are not the usual one, and the sum of their log distances from it."""
    if is_sparse(block.X):
        stored = block.X[:, columns].tocsc()
        values: Iterable[Floats] = np.split(stored.data, stored.indptr[1:-1])
    else:
        values = (block.X[:, [column]].ravel() for column in columns)
    distances = (abs(column[column != value] - value) for column, value in zip(values, usual, strict=True))
    return np.array([(len(distance), np.log(distance).sum()) for distance in distances]).T


def _describe(block: Block, target: Target) -> _Description:
    moments = block_moments(block)
    # With no room for an exact Hessian, there is no use in looking for wild values.
    glimpse = _glimpse(block) if block.X.shape[1] ** 2 <= MAX_CURVATURE_ENTRIES else moments
    totals = _totals(block, target)
    return _Description(totals, moments, glimpse, (totals[0].min(),))


def _glimpse(block: Block) -> Moments:
    """For each column, the calmer of two sets of evenly spaced rows: one of them may hold a wild value."""
    rows = np.arange(0, len(block.y), 1 + len(block.y) // _GLIMPSE_ROWS)
    rows = rows if block.weights is None else rows[block.weights[rows] > 0]
    X = as_dense(block.X[rows])
    one, other = (block_moments(Block(X[half::2], block.y[rows][half::2], None)) for half in (0, 1))
    mean, std = np.where((other.std == 0) | ((one.std > 0) & (one.std < other.std)), one[:2], other[:2])
    return one._replace(mean=mean, std=std)


def _merge(left: _Description, right: _Description) -> _Description:
    moments = merge_moments(left.moments, right.moments)
    glimpse = moments if left.glimpse is left.moments else merge_moments(left.glimpse, right.glimpse)
    return _Description(add_up([left.totals, right.totals]), moments, glimpse, left.rarest + right.rarest)


def _totals(block: Block, target: Target) -> tuple[Floats, int]:
    return target.class_weights(block.y, block.weights), block.X.size


def _sample_size(blocks: Blocks, target: Target) -> int:
    """0 where a sample large enough to say much would not be small."""
    rows = min(blocks.n_rows // _THINNING, _MAX_SAMPLE_VALUES // max(blocks.n_columns, 1))
    enough = max(_LEAST_SAMPLE_ROWS_PER_WEIGHT * target.outputs * (blocks.n_columns + 1), _LEAST_SAMPLE_ROWS)
    return rows if blocks.rows_may_travel and not blocks.sparse and rows >= enough else 0


def pilot_block(blocks: Blocks, target: Target, seen: Survey) -> int | None:
    """Where rows may not travel, the block whose own rows would best give a start, if any has enough."""
    if blocks.rows_may_travel or blocks.sparse or isinstance(blocks, RotatedBlocks):
        return None
    best = int(np.argmax(seen.rarest))
    rows = seen.rarest[best] * blocks.n_rows / seen.class_weights.sum()
    return best if 2 * rows >= _LEAST_SAMPLE_ROWS_PER_WEIGHT * (blocks.n_columns + 1) else None


def pilot_sample(block: Block, target: Target, seen: Survey, n_rows: int) -> tuple[MemoryBlocks, bool]:
    """A sample of one block, weighted to stand for all the rows, and whether its columns are like theirs."""
    own, size = target.class_weights(block.y, block.weights), block.X.shape[1] + 1
    # It is twice the usual size: its curvature is then good enough to save a round.
    rows = max(
        min(2 * n_rows // _THINNING, _MAX_SAMPLE_VALUES // size),
        _LEAST_SAMPLE_ROWS_PER_WEIGHT * target.outputs * size,
    )
    X, y, weights = _sample(MemoryBlocks(*block), target, own, rows).whole
    assert weights is not None
    sample = MemoryBlocks(X, y, weights * (seen.class_weights / own)[target.classes(y)])
    found, wanted = block_moments(sample.whole), seen.moments
    alike = (abs(found.mean - wanted.mean) <= wanted.std / 2) & (
        abs(found.std - wanted.std) <= wanted.std / 2
    )
    return sample, bool(alike.all())


def _sample(blocks: Blocks, target: Target, class_weights: Floats, rows: int) -> MemoryBlocks:
    """About as many rows of each class, so that a rare one is kept whole, weighted to stand for all."""
    rates = rows / len(class_weights) / np.where(class_weights > 0, class_weights, np.inf)
    return MemoryBlocks(*map(np.concatenate, zip(*blocks.map(_thin, target, rates), strict=True)))


def _thin(block: Block, target: Target, rates: Floats) -> Block:
    X, y, weights = block
    chances = rates.take(target.classes(y))
    if weights is not None:
        chances *= weights
    rows, chances = draw(chances)
    return Block(X.take(rows, axis=0), y[rows], (1.0 if weights is None else weights[rows]) / chances)
