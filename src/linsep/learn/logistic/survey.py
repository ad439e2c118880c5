"""A first look at the data: the weight of each class, the columns' spreads, and a sample to start from."""

from functools import reduce
from typing import NamedTuple

import numpy as np

from linsep.base.arrays import Bools, Floats, is_sparse
from linsep.learn.blocks import Block, Blocks, MemoryBlocks, add_up, slice_block
from linsep.learn.logistic.curvature import draw
from linsep.learn.logistic.objective import NotFinite
from linsep.learn.moments import Moments, block_moments, merge_moments

_GLIMPSE_ROWS = 32
_THINNING = 16
_LEAST_SAMPLE_ROWS_PER_WEIGHT = 20
_MAX_SAMPLE_VALUES = 1 << 22


class Survey(NamedTuple):
    class_weights: Floats
    values: int
    moments: Moments
    wild: Bools  # columns in which a few rows lie thousands of times further out than the rest
    sample: MemoryBlocks | None


def survey(blocks: Blocks, n_classes: int, outputs: int, exact_spreads: bool) -> Survey:
    """Any rough spreads serve a solver. In memory, where a pass is most of the cost, the sample's will do."""
    rows = _sample_size(blocks, outputs)
    if rows and not exact_spreads and isinstance(blocks, MemoryBlocks):
        class_weights, values = blocks.total(_totals, n_classes)
        sample = _sample(blocks, class_weights, rows)
        moments, wild = _look(sample, n_classes)[2:]
        if not moments.constant.any():
            return Survey(class_weights, values, moments, wild, sample)
        return Survey(*_look(blocks, n_classes), sample)
    class_weights, *others = _look(blocks, n_classes)
    return Survey(class_weights, *others, _sample(blocks, class_weights, rows) if rows else None)  # type: ignore[arg-type, call-arg]


def _look(blocks: Blocks, n_classes: int) -> tuple[Floats, int, Moments, Bools]:
    totals, moments, glimpse = reduce(_merge, blocks.map(_describe, n_classes))
    if not np.isfinite(moments.std).all():
        raise NotFinite
    wild = (
        (glimpse.std > 0)
        & (1e3 * glimpse.std < moments.std)
        & (moments.high - moments.low > 30 * moments.std)
    )
    return *totals, moments._replace(mean=np.where(wild, glimpse.mean, moments.mean)), wild


_Description = tuple[tuple[Floats, int], Moments, Moments]


def _describe(block: Block, n_classes: int) -> _Description:
    middle = len(block.y) // 2
    glimpse = slice_block(block, middle, min(middle + _GLIMPSE_ROWS, len(block.y)))
    return _totals(block, n_classes), block_moments(block), block_moments(glimpse)


def _merge(left: _Description, right: _Description) -> _Description:
    return add_up([left[0], right[0]]), merge_moments(left[1], right[1]), merge_moments(left[2], right[2])


def _totals(block: Block, n_classes: int) -> tuple[Floats, int]:
    return np.bincount(block.y, block.weights, n_classes).astype(np.float64), block.X.size


def _sample_size(blocks: Blocks, outputs: int) -> int:
    """0 where a sample large enough to say much would not be small."""
    rows = min(blocks.n_rows // _THINNING, _MAX_SAMPLE_VALUES // max(blocks.n_columns, 1))
    enough = max(_LEAST_SAMPLE_ROWS_PER_WEIGHT * outputs * (blocks.n_columns + 1), 1000)
    return rows if blocks.rows_may_travel and rows >= enough else 0


def _sample(blocks: Blocks, class_weights: Floats, rows: int) -> MemoryBlocks:
    """About as many rows of each class, so that a rare one is kept whole, weighted to stand for all."""
    rates = rows / len(class_weights) / np.maximum(class_weights, 1e-300)
    X, y, weights = zip(*blocks.map(_thin, rates), strict=True)
    return MemoryBlocks(np.concatenate(X), np.concatenate(y), np.concatenate(weights))


def _thin(block: Block, rates: Floats) -> Block:
    X, y, weights = block
    importance = rates.take(y) if weights is None else rates.take(y) * weights
    rows, chances = draw(importance, np.minimum(importance, 1).sum())
    kept = X[rows].toarray() if is_sparse(X) else X.take(rows, axis=0)
    return Block(kept, y[rows], (1.0 if weights is None else weights[rows]) / chances)
