"""A stream's training and test rows, and the blocks of numbers that a learner sees."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from linsep.base.arrays import Bools, Ints
from linsep.base.progress import progress
from linsep.base.threads import row_slices
from linsep.data.encoding import Encoding, encoding_from
from linsep.data.labels import row_codes
from linsep.data.split import MIN_TEST_ROWS, BlockHoldout
from linsep.data.statistics import Statistics
from linsep.data.stream import Stream
from linsep.data.table import Table
from linsep.data.values import Reading
from linsep.learn.blocks import Block
from linsep.learn.stored import Source, StoredBlocks

_SMALL_BLOCK_VALUES = 1 << 20


class Splitter(NamedTuple):
    """What one piece needs to tell its training rows from its test rows as the whole table would."""

    target: str
    codes: Mapping[str, int]
    test_size: float
    seed: int
    seen: dict[int, int]  # each class's rows in the pieces before

    def split(self, piece: Table) -> tuple[Ints, Bools]:
        """Each row's class, and whether it is held out."""
        y = row_codes(piece.coded(self.target), self.codes)
        held, labelled = np.zeros(len(y), bool), y >= 0
        if self.test_size and labelled.any():
            held[labelled] = BlockHoldout(self.test_size, self.seed, dict(self.seen)).test_mask(y[labelled])
        return y, held


class _Tally(NamedTuple):
    train: Statistics
    test: Statistics
    sizes: Ints
    sample_held: Bools


def _tally(
    splitter: Splitter, readings: Mapping[str, Reading], sampled: Ints, log: bool, piece: Table
) -> _Tally:
    y, held = splitter.split(piece)
    training = (y >= 0) & ~held
    train = Statistics.of(piece if training.all() else piece.take(training), readings, log=log)
    sizes = np.bincount(y[training], minlength=max(splitter.codes.values()) + 1)
    return _Tally(train, Statistics.of(piece.take(held), readings), sizes, held[sampled[y[sampled] >= 0]])


def _block(
    splitter: Splitter, encoding: Encoding, n_rows: int, test: bool, part: slice, piece: Table
) -> Block:
    piece = replace(piece, rows_in_all=n_rows)  # which decides between dense and CSR
    y, held = splitter.split(piece)
    rows = np.flatnonzero(held if test else (y >= 0) & ~held)[part]
    return Block(encoding.apply(piece if len(rows) == len(y) else piece.take(rows)), y[rows], None)


@dataclass(frozen=True)
class StreamSplit:
    stream: Stream
    splitters: Sequence[Splitter]
    rows: Sequence[tuple[int, int]]  # of each piece: training, test
    sizes: Ints  # of the classes, among the training rows
    train: Statistics
    whole: Statistics
    sample_held: Bools  # which rows of the stream's sample are test rows

    def encoding(self, *, log: bool, degree: int) -> Encoding:
        return encoding_from(self.train, self.stream.sample.take(~self.sample_held), log=log, degree=degree)

    def blocks(self, encoding: Encoding, *, test: bool = False) -> StoredBlocks:
        """The design is made each time that a block is read. A wide one is cut into more blocks."""
        n_rows = self.stream.n_rows
        width = encoding.row_values(n_rows)
        sources = []
        for piece, splitter, rows in zip(self.stream.pieces, self.splitters, self.rows, strict=True):
            room = max(sum(rows) * (len(encoding.columns) + 1), _SMALL_BLOCK_VALUES)
            for part in row_slices(rows[test], width, room):
                step = partial(_block, splitter, encoding, n_rows, test, part)
                sources.append(Source(piece, part.stop - part.start, (step,)))
        return StoredBlocks(self.stream.store, sources, len(encoding.names), encoding.is_sparse(n_rows))


def split_stream(stream: Stream, test_size: float = 0.0, seed: int = 0, *, log: bool = False) -> StreamSplit:
    """One pass. It holds out the rows that `holdout` does. Give `log` if logarithms may be wanted."""
    BlockHoldout(test_size, seed)
    test_size *= stream.n_rows * test_size >= MIN_TEST_ROWS
    splitters, seen = [], Counter[int]()
    for counts in stream.counts:
        splitters.append(Splitter(stream.sample.target, stream.codes, test_size, seed, dict(seen)))
        seen.update(counts)
    jobs = [
        (partial(_tally, splitter, stream.sample.readings, sampled, log), piece)
        for splitter, sampled, piece in zip(splitters, stream.sampled, stream.pieces, strict=True)
    ]
    totals: Any = None
    rows, held = [], []
    with progress("Measuring the columns", len(jobs)) as advance:
        for tally in stream.store.run(jobs):
            totals = (
                tally[:3]
                if totals is None
                else [total + more for total, more in zip(totals, tally, strict=False)]
            )
            rows.append((tally.train.rows, tally.test.rows))
            held.append(tally.sample_held)
            advance(1)
    train, test, sizes = totals
    return StreamSplit(stream, splitters, rows, sizes, train, train + test, np.concatenate(held))
