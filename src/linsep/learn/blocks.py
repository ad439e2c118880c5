"""Data as blocks of rows. A learner that only maps over blocks runs on threads, files or a cluster."""

from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from itertools import pairwise
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np

from linsep.base.arrays import Floats, Ints, Matrix, is_sparse, slice_rows
from linsep.base.threads import end_if_abandoned, serial_blas, thread_map

Result = TypeVar("Result")

# Handing a block to a thread costs about as much as reading half this many values.
MIN_BLOCK_VALUES = 1 << 18
MAX_BLOCKS = 64
_ROW_COST = 8  # of a sparse row, in stored values


class Block(NamedTuple):
    X: Matrix
    y: Ints  # class codes
    weights: Floats | None


class Blocks(Protocol):
    """`function` is a plain module-level function. On a cluster, each call is one round on the network."""

    n_rows: int
    n_columns: int
    sparse: bool
    rows_may_travel: bool = True  # whether a learner may gather a small sample of rows in one place

    def map(self, function: Callable[..., Result], *args: Any) -> Iterator[Result]:
        """Yield `function(block, *args)` in block order."""

    def total(self, function: Callable[..., Result], *args: Any) -> Result:
        """The sum of `function(block, *args)`, in block order. Tuples are summed by field."""
        return add_up(self.map(function, *args))

    def on_block(self, number: int, function: Callable[..., Result], *args: Any) -> Result:
        """`function(block, *args)` of one block."""
        return list(self.map(function, *args))[number]


class MemoryBlocks(Blocks):
    """Views of one matrix, on threads. The data alone sets the cuts, so any thread count gives one sum."""

    def __init__(self, X: Matrix, y: Ints, weights: Floats | None = None) -> None:
        self.n_rows, self.n_columns = X.shape
        self.sparse = is_sparse(X)
        self.whole = Block(X, y, weights)
        self.blocks = [self.whole]
        # Two small blocks would spend their gain waiting on each other for the GIL.
        if X.size >= 4 * MIN_BLOCK_VALUES and len(cuts := _cuts(X)) > 1:
            self.blocks = [slice_block(self.whole, *cut) for cut in cuts]

    def map(self, function: Callable[..., Result], *args: Any) -> Iterator[Result]:
        if len(self.blocks) == 1:
            end_if_abandoned()
            yield function(self.whole, *args)
            return
        with serial_blas:
            yield from thread_map(lambda block: function(block, *args), self.blocks)


def _cuts(X: Matrix) -> list[tuple[int, int]]:
    """Ranges of rows that take equally long: sparse rows may be much longer in one part than in another."""
    rows, columns = X.shape
    # A block returns sums per column, which must stay small beside the block itself.
    doublings = max((X.size // max(MIN_BLOCK_VALUES, 16 * columns)).bit_length() - 1, 0)
    # Eight times the data gets twice the blocks.
    count = min(MAX_BLOCKS, 1 << min(doublings, (doublings + 2) // 3))
    cuts = [rows * index // count for index in range(count)]
    if is_sparse(X):
        work = X.indptr + _ROW_COST * np.arange(rows + 1)
        cuts = work.searchsorted(work[-1] * np.arange(count) // count).tolist()
    return list(pairwise(sorted({*cuts, rows})))


def add_up(parts: Iterable[Result]) -> Result:
    """Sum numbers, arrays, or tuples of those. A field that is None stays None."""
    return reduce(_add, parts)


def _add(left: Any, right: Any) -> Any:
    if isinstance(left, tuple):
        fields = map(_add, left, right)
        return left._make(fields) if hasattr(left, "_make") else tuple(fields)
    return None if left is None else left + right


def slice_block(block: Block, start: int, stop: int) -> Block:
    """Rows `start` to `stop`, with no copy of their values."""
    X, y, weights = block
    rows = slice(start, stop)
    return Block(slice_rows(X, rows), y[rows], None if weights is None else weights[rows])


def take_block(block: Block, rows: Ints) -> Block:
    X, y, weights = block
    return Block(
        X[rows] if is_sparse(X) else X.take(rows, 0), y[rows], None if weights is None else weights[rows]
    )
