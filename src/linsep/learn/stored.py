"""Blocks of rows in a `Store`: in temporary files, or on the workers of a cluster."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import ceil
from typing import Any, NamedTuple, TypeVar

import numpy as np

from linsep.base.arrays import Floats, is_sparse
from linsep.base.store import Job, Store
from linsep.learn.blocks import Block, Blocks, add_up, take_block

Result = TypeVar("Result")

# A block's rows go to at most this many others, which keeps the work of dealing linear in the data.
_MOST_HANDS = 64


class Source(NamedTuple):
    """A block: a stored piece, and the steps that turn it into one each time it is read."""

    piece: Any
    n_rows: int
    steps: tuple[Callable[[Any], Any], ...] = ()

    def job(self, function: Callable[..., Result], *args: Any) -> Job[Result]:
        return partial(_call, self.steps, function, args), self.piece


@dataclass(eq=False)
class StoredBlocks(Blocks):
    store: Store
    sources: Sequence[Source]  # none is empty
    n_columns: int
    sparse: bool

    def __post_init__(self) -> None:
        self.n_rows = sum(source.n_rows for source in self.sources)
        self.rows_may_travel = not self.store.remote

    def map(self, function: Callable[..., Result], *args: Any) -> Iterator[Result]:
        return self.store.run([source.job(function, *args) for source in self.sources])

    def total(self, function: Callable[..., Result], *args: Any) -> Result:
        return self.fold(_add, function, *args)

    def fold(
        self, merge: Callable[[Result, Result], Result], function: Callable[..., Result], *args: Any
    ) -> Result:
        return self.store.fold([source.job(function, *args) for source in self.sources], merge)

    def on_block(self, number: int, function: Callable[..., Result], *args: Any) -> Result:
        (result,) = self.store.run([self.sources[number].job(function, *args)])
        return result

    def through(self, step: Callable[..., Block], *args: Any) -> "StoredBlocks":
        """The same rows, seen through `step(*args, the block's number, the block)`. Nothing is copied."""
        return replace(
            self,
            sources=[
                source._replace(steps=(*source.steps, partial(step, *args, number)))
                for number, source in enumerate(self.sources)
            ],
        )

    def weighted(self, class_weights: Floats | None) -> "StoredBlocks":
        return self if class_weights is None else self.through(_weighted, class_weights)

    def kept(self) -> "StoredBlocks":
        """The same blocks, stored as they are after their steps."""
        pieces = self.store.keep([source.job(_with_size) for source in self.sources])
        return replace(self, sources=[Source(*piece) for piece in pieces])

    def dealt(self, seed: int) -> "StoredBlocks":
        """As many blocks of about equal size, each with random rows from all through the data."""
        count = min(len(self.sources), self.n_rows)
        sizes, jobs, dealt = np.zeros(count, np.int64), [], 0
        for number, source in enumerate(self.sources):
            n_hands = min(count, max(_MOST_HANDS, ceil(source.n_rows * count / self.n_rows)))
            hands = (number + np.arange(n_hands) * count // n_hands) % count
            # The rows left over after whole rounds go to each hand in turn.
            hands = np.roll(np.sort(hands), -dealt)[: source.n_rows]
            sizes[hands] += (source.n_rows - np.arange(len(hands)) - 1) // len(hands) + 1
            jobs.append(source.job(_deal, hands.tolist(), (seed, number)))
            dealt += source.n_rows
        pieces = self.store.shuffle(jobs, _joined)
        return replace(self, sources=list(map(Source, pieces, sizes[sizes > 0].tolist())))


def _call(
    steps: Sequence[Callable[[Any], Any]], function: Callable[..., Result], args: Any, piece: Any
) -> Result:
    for step in steps:
        piece = step(piece)
    return function(piece, *args)


def _add(left: Result, right: Result) -> Result:
    return add_up([left, right])


def _with_size(block: Block) -> tuple[Block, int]:
    return block, len(block.y)


def _weighted(class_weights: Floats, number: int, block: Block) -> Block:
    return block._replace(weights=class_weights[block.y] * (1.0 if block.weights is None else block.weights))


def _deal(block: Block, hands: list[int], seed: tuple[int, int]) -> Iterator[tuple[int, Block]]:
    order = np.random.default_rng(seed).permutation(len(block.y))
    for turn, hand in enumerate(hands):
        yield hand, take_block(block, order[turn :: len(hands)])


def _joined(fragments: list[Block]) -> Block:
    """The fragments' rows in turn: a large shuffled epoch keeps neighbours together, so they must differ."""
    Xs, ys, weights = zip(*fragments, strict=True)
    if is_sparse(Xs[0]):
        from scipy.sparse import vstack

        X = vstack(Xs, format="csr")
    else:
        X = np.concatenate(Xs)
    whole = Block(X, np.concatenate(ys), None if weights[0] is None else np.concatenate(weights))
    places = np.concatenate([(np.arange(len(y)) + 0.5) / len(y) for y in ys])
    return take_block(whole, np.argsort(places, kind="stable"))
