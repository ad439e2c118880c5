"""Which rows train and which rows test."""

import math
from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np

from linsep.base.arrays import Bools, Ints
from linsep.base.errors import LinsepError
from linsep.learn.folds import fold_numbers

# A table too small to spare this many rows is a truth table or a worked example: every row counts.
MIN_TEST_ROWS = 2


def _check_test_size(test_size: float) -> None:
    if not 0 <= test_size < 1:
        raise LinsepError(f"--test-size is a share of the rows, at least 0 and below 1, not {test_size:g}.")


def _mixed(values: Ints) -> Ints:
    """SplitMix64's output function: the random uint64 for a counter, with no state to carry."""
    values = (values ^ (values >> 30)) * 0xBF58476D1CE4E5B9
    values = (values ^ (values >> 27)) * 0x94D049BB133111EB
    return values ^ (values >> 31)


@dataclass
class BlockHoldout:
    """A stratified holdout over blocks of rows given in file order. The blocks' sizes change nothing.

    The rows of a class are cut into runs of 1 / test_size, and one seeded pick in each run is held out.
    The first row of a class always trains. Neither the classes' names nor their codes affect the picks.
    """

    test_size: float
    seed: int
    seen: dict[int, int] = field(default_factory=dict)  # rows so far of each class, by first appearance

    def __post_init__(self) -> None:
        _check_test_size(self.test_size)

    def test_mask(self, y: Ints) -> Bools:
        """Which rows of the next block are held out."""
        counts = np.bincount(y)
        by_class = np.argsort(y.astype(np.min_scalar_type(len(counts))), kind="stable")  # a radix sort
        groups = [rows for rows in np.split(by_class, counts.cumsum()[:-1]) if len(rows)]
        for rows in sorted(groups, key=lambda rows: rows[0]):
            self.seen.setdefault(int(y[rows[0]]), 0)
        appearance = {code: position for position, code in enumerate(self.seen)}
        picked = np.zeros(len(y), bool)
        for rows in groups:
            code = int(y[rows[0]])
            before = self.seen[code]
            self.seen[code] += len(rows)
            picked[rows[self._picked_ranks(appearance[code], before, self.seen[code]) - before]] = True
        return ~picked if self._picks_train else picked

    @property
    def _picks_train(self) -> bool:
        """A run needs two rows or more, so above a half it is the training rows that are picked."""
        return self.test_size > 0.5

    def _picked_ranks(self, stream: int, start: int, stop: int) -> Ints:
        """The picks among one class's rows number `start` … `stop` - 1."""
        share = Fraction(self.test_size).limit_denominator(10**6)
        picks, rows = (1 - share if self._picks_train else share).as_integer_ratio()
        if picks == 0:
            return np.zeros(int(self._picks_train and start == 0), np.int64)
        runs = np.arange(start * picks // rows, (stop - 1) * picks // rows + 1)
        first, after = -(-runs * rows // picks), -(-(runs + 1) * rows // picks)
        if runs[0] == 0:
            first[0], after[0] = (0, 1) if self._picks_train else (1, after[0])
        key = _mixed(_mixed(np.array([self.seed % 2**64], np.uint64) + 1) + stream)
        draws = _mixed(key + runs.astype(np.uint64) * 0x9E3779B97F4A7C15) >> 1
        ranks = first + draws.astype(np.int64) % (after - first)
        return ranks[(start <= ranks) & (ranks < stop)]


def holdout(y: Ints, test_size: float, seed: int) -> tuple[Ints, Ints]:
    """Stratified (training rows, test rows), each in file order. A tiny table gets no test rows.

    >>> train, test = holdout(np.repeat([0, 1], 10), 0.2, seed=0)
    >>> len(train), len(test)
    (16, 4)
    """
    splitter = BlockHoldout(test_size, seed)
    if len(y) * test_size < MIN_TEST_ROWS:
        return np.arange(len(y)), np.arange(0)
    held_out = splitter.test_mask(y)
    return np.flatnonzero(~held_out), np.flatnonzero(held_out)


def shuffled_holdout(n: int, test_size: float, seed: int) -> tuple[Ints, Ints]:
    """The rows, in the order, of scikit-learn's `train_test_split(test_size=…, random_state=seed)`."""
    _check_test_size(test_size)
    order = np.random.RandomState(seed).permutation(n)
    n_test = min(math.ceil(test_size * n), n - 1)
    return order[n_test:], order[:n_test]


def folds(y: Ints, k: int, seed: int) -> list[tuple[Ints, Ints]]:
    """Stratified (training rows, test rows) for each fold that has test rows, in file order.

    The only row of a class is in every training set and in no test set.
    """
    numbers = fold_numbers(y, k, seed)
    return [
        (np.flatnonzero(numbers != fold), np.flatnonzero(numbers == fold))
        for fold in range(numbers.max(initial=-1) + 1)
    ]
