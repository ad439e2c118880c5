"""The weighted mean, spread and range of each column, in one pass, at any offset and scale."""

from functools import reduce
from typing import NamedTuple

import numpy as np

from linsep.base.arrays import Bools, Floats, is_sparse
from linsep.kernels.moments import FIELDS, SHRINK, dense_sums, pool_columns, settle, stored_sums
from linsep.kernels.quads import aligned_zeros, whole_quads
from linsep.kernels.rows import kernel_view, read_only
from linsep.learn.blocks import Block, Blocks
from linsep.learn.lazy_rows import row_chunks

_ALL_ONES = read_only(np.empty(0))


class Moments(NamedTuple):
    """Rows of weight 0 count for nothing. A constant column has exactly its value as `mean`, and `std` 0."""

    mean: Floats
    std: Floats  # of the population
    low: Floats
    high: Floats
    weight: float  # of all rows

    @property
    def constant(self) -> Bools:
        return self.std == 0


def column_moments(blocks: Blocks) -> Moments:
    return reduce(merge_moments, blocks.map(block_moments))


def kernel_weights(weights: Floats | None) -> Floats:
    """Row weights as kernels take them: none at all stands for all ones."""
    return _ALL_ONES if weights is None else read_only(np.asarray(weights, np.float64))


def block_moments(block: Block) -> Moments:
    sparse, width = is_sparse(block.X), whole_quads(block.X.shape[1])
    # A sparse row scatters over the columns, so there a column's fields share a cache line.
    sums = aligned_zeros(width, FIELDS).T if sparse else aligned_zeros(FIELDS, width)
    sums[SHRINK] = 1.0
    total = _add_rows(block, sums)
    if not settle(sums, total):
        sums[:SHRINK] = 0.0
        _add_rows(block, sums)
        settle(sums, total)
    mean, std, low, high = np.ascontiguousarray(sums[:4, : block.X.shape[1]])
    return Moments(mean, std, low, high, total)


def _add_rows(block: Block, sums: Floats) -> float:
    weights, add, total = (
        kernel_weights(block.weights),
        stored_sums if is_sparse(block.X) else dense_sums,
        0.0,
    )
    for chunk, rows in row_chunks(block.X):
        total = add(kernel_view(rows), weights[chunk], sums)
    return total


def merge_moments(left: Moments, right: Moments) -> Moments:
    if not (left.weight and right.weight):
        return left if left.weight else right
    weight = left.weight + right.weight
    mean, std = left.mean.copy(), left.std.copy()
    pool_columns(mean, std, read_only(right.mean), read_only(right.std), right.weight / weight)
    return Moments(mean, std, np.minimum(left.low, right.low), np.maximum(left.high, right.high), weight)
