"""The weighted mean and spread of each column, in one pass, at any offset and scale."""

from functools import reduce
from typing import NamedTuple

import numpy as np

from linsep.base.arrays import Bools, Floats, is_sparse
from linsep.kernels.moments import dense_sums, stored_sums
from linsep.learn.blocks import Block, Blocks, row_weights_of

# Past this distance from 1, a square leaves the range of a float.
SAFE_SCALE = 1e120


class Moments(NamedTuple):
    """Rows of weight 0 count for nothing. A constant column has exactly its value as `mean`, and `std` 0."""

    mean: Floats
    std: Floats  # of the population
    weight: float  # of all rows

    @property
    def constant(self) -> Bools:
        return self.std == 0


def column_moments(blocks: Blocks) -> Moments:
    return reduce(merge_moments, blocks.map(block_moments))


def block_moments(block: Block) -> Moments:
    units = np.ones(block.X.shape[1])
    total, (weight, origin, first, second, reach) = _sums(block, units)
    extreme = (reach > SAFE_SCALE) | ((reach > 0) & (reach < 1 / SAFE_SCALE))
    if extreme.any():
        units[extreme] = 1 / np.maximum(reach[extreme], 1e-300)
        total, (weight, origin, first, second, reach) = _sums(block, units)
    divisor = np.where(weight > 0, weight, 1.0)
    step = first / divisor
    mean = origin + step / units
    std = np.sqrt(np.maximum(second / divisor - step * step, 0.0)) / units
    if is_sparse(block.X) and total > 0:
        mean, std = _pool(mean, std, 0.0, 0.0, 1 - weight / total)
    return Moments(mean, std, total)


def merge_moments(left: Moments, right: Moments) -> Moments:
    if not (left.weight and right.weight):
        return left if left.weight else right
    weight = left.weight + right.weight
    return Moments(*_pool(left.mean, left.std, right.mean, right.std, right.weight / weight), weight)


def _pool(
    mean: Floats, std: Floats, other_mean: Floats | float, other_std: Floats | float, share: Floats | float
) -> tuple[Floats, Floats]:
    """The mean and spread of two groups together. The other group holds `share` of the weight."""
    gap = other_mean - mean
    within = np.hypot(np.sqrt(1 - share) * std, np.sqrt(share) * other_std)
    return mean + share * gap, np.hypot(within, np.sqrt(share * (1 - share)) * gap)


def _sums(block: Block, units: Floats) -> tuple[float, Floats]:
    X, weights = block.X, row_weights_of(block)
    sums = np.zeros((5, X.shape[1]))
    if is_sparse(X):
        return stored_sums(X.data, X.indices, X.indptr, weights, units, sums), sums
    view = np.ascontiguousarray(X).view()
    view.flags.writeable = False
    dense_sums(view, weights, units, sums)
    return float(weights.sum()), sums
