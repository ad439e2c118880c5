"""How much a model search spends: which recipes it tries, on which rows, in how many folds."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from linsep.base.arrays import Ints, Matrix, is_sparse
from linsep.data.dataset import Dataset
from linsep.data.encoding import fit_encoding
from linsep.data.split import holdout
from linsep.learn.discriminant.settings import DiscriminantSettings
from linsep.learn.folds import ALWAYS_TRAINING, fold_numbers
from linsep.learn.logistic.settings import DEFAULT_CS, LogisticSettings
from linsep.learn.perceptron.settings import PerceptronSettings
from linsep.learn.train import Settings
from linsep.studies.copies import distinct_rows
from linsep.studies.training import Recipe
from linsep.studies.trials import Split

# Below this a table is a truth table or a worked example: holding out a row changes the problem.
MIN_ROWS_TO_VALIDATE = 12
# Work is the multiplications of one pass over the rows. Up to each amount, so many folds and repeats:
_TIERS = ((3e4, 10, 3), (3e5, 10, 1), (2e6, 5, 1), (2e7, 3, 1))
_SPARSE_PASSES = 4  # a sparse fit takes about so many times the passes of a dense one
_ROW_OVERHEAD = 10
_MIN_SAMPLE_ROWS = 2000
_MIN_SAMPLE_ROWS_PER_CLASS = 20
_MAX_DISCRIMINANT_ORDER = 2000  # of the matrix that it factorises
# With more weights than this, a weak penalty overfits, and its fit costs many times all the others together.
_MANY_WEIGHTS = 1000
_WEAKEST_FOR_MANY = 1.0


@dataclass(frozen=True)
class SearchPlan:
    recipes: tuple[Recipe, ...]
    rows: Ints  # those that the search looks at: all, or a sample
    fold_of: Ints  # (repeats, rows): each repeat deals the rows afresh
    folds: int  # 0: too few rows to hold any out
    copies: int = 0  # rows that repeat an earlier one, and share its fold

    @property
    def repeats(self) -> int:
        return len(self.fold_of)

    def without(self, repeat: int, *folds: int) -> Split:
        held_out = np.isin(self.fold_of[repeat], folds)
        return Split(self.rows[~held_out], self.rows[held_out])

    def splits(self) -> list[Split]:
        places = product(range(self.repeats), range(self.folds))
        return [self.without(*place) for place in places] or [Split(self.rows, self.rows)]


def deal(y: Ints, k: int, seed: int) -> Ints:
    """Each row's fold. The only row of a class is tested too: leaving out a sure mistake would flatter."""
    numbers = fold_numbers(y, k, seed)
    alone = numbers == ALWAYS_TRAINING
    numbers[alone] = np.arange(len(y) - alone.sum(), len(y)) % k
    return numbers


def sample_rows(y: Ints, size: int, seed: int) -> Ints:
    """About `size` rows in file order, with each class in proportion; all, if there are no more."""
    return np.arange(len(y)) if size >= len(y) else holdout(y, size / len(y), seed)[1]


def _learners(X: Matrix, n_rows: int, outputs: int, seed: int) -> Iterator[Settings]:
    """From the simplest: that is the order in which ties are settled."""
    if (X.shape[1] if is_sparse(X) else min(X.shape[1], n_rows)) <= _MAX_DISCRIMINANT_ORDER:
        yield DiscriminantSettings()
    for C in DEFAULT_CS:
        if C <= _WEAKEST_FOR_MANY or X.shape[1] * outputs <= _MANY_WEIGHTS:
            yield LogisticSettings(C=C, standardize=True, seed=seed)
    yield PerceptronSettings(seed=seed)


def plan_search(
    dataset: Dataset, seed: int, *, log: bool = False, degree: int = 1, class_weight: str | None = None
) -> SearchPlan:
    """The plan follows from the table's size and never from a clock, so a run repeats exactly."""
    probe = dataset.take(sample_rows(dataset.y, _MIN_SAMPLE_ROWS, seed))
    raw = fit_encoding(probe, degree=degree)
    X = raw.apply(probe.table)
    outputs = len(dataset.classes) if len(dataset.classes) > 2 else 1
    row_work = (X.size / probe.n_rows + _ROW_OVERHEAD) * outputs * (_SPARSE_PASSES if is_sparse(X) else 1)

    logs_differ = fit_encoding(probe, log=True, degree=degree).names != raw.names
    scalings = (True,) if log else (False, True) if logs_differ else (False,)
    if probe.n_rows < dataset.n_rows and len(dataset.numeric_readings) < len(dataset.readings):
        # More rows give more of a category's values a column: the probe may show a tenth of them.
        X = fit_encoding(dataset, degree=degree).apply(probe.table)
    recipes = tuple(
        Recipe(one, logs, degree, class_weight)
        for logs in scalings
        for one in _learners(X, dataset.n_rows, outputs, seed)
    )

    work = row_work * dataset.n_rows
    _, folds, repeats = next((tier for tier in _TIERS if work <= tier[0]), _TIERS[-1])
    affordable = max(int(_TIERS[-1][0] / row_work), _MIN_SAMPLE_ROWS, _MIN_SAMPLE_ROWS_PER_CLASS * outputs)
    # A sample is at most half the rows, which leaves enough unseen ones to score the choice.
    distinct, original = distinct_rows(dataset)
    size = len(distinct) if dataset.n_rows <= affordable else min(affordable, len(distinct) // 2)
    chosen = sample_rows(dataset.y[distinct], size, seed)
    rows = np.flatnonzero(np.isin(original, chosen)) if len(distinct) < dataset.n_rows else chosen
    places = np.searchsorted(chosen, original[rows])
    y = dataset.y[distinct[chosen]]
    fold_of = np.array([deal(y, folds, seed * repeats + repeat)[places] for repeat in range(repeats)])
    folds = folds if len(rows) >= MIN_ROWS_TO_VALIDATE else 0
    return SearchPlan(recipes, rows, fold_of, folds, dataset.n_rows - len(distinct))
