"""A perceptron for every pair of classes on every pair of features."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from math import comb, isqrt
from typing import NamedTuple

import numpy as np

from linsep.base.arrays import Floats, Ints
from linsep.base.progress import progress
from linsep.base.tasks import TaskMap, local_tasks
from linsep.data.cells import listed
from linsep.data.dataset import Dataset
from linsep.data.split import holdout
from linsep.learn.perceptron.many import Fits, fit_many
from linsep.studies.pair_data import PairData, PairsPlan, filled, pair_data

_ROWS_PER_BATCH = 200_000
_MOST_CELLS_OF_A_TRIAL = 5000
_MOST_POINTS_IN_A_CURVE = 120


class Cell(NamedTuple):
    """A place in the study's table: a row of `class_pairs` and a row of `feature_pairs`."""

    classes: int
    features: int


class _Batch(NamedTuple):
    classes: tuple[int, int]
    features: Ints  # (feature pairs, 2)
    repeats: range


class Curve(NamedTuple):
    """The accuracy of the running weights after some epochs, the first and the last among them."""

    epochs: Ints
    train: Floats
    test: Floats


@dataclass(frozen=True, eq=False)
class PairsStudy:
    """The arrays are (class pairs, feature pairs, repeats). A pair with no test rows has NaN for `test`."""

    data: PairData
    class_pairs: list[tuple[int, int]]
    feature_pairs: Ints
    train: Floats
    test: Floats
    epochs: Floats
    weights: Floats  # with a last axis of two weights and the bias; the positive side is the second class
    trial: "PairsStudy | None" = None  # the study on more features by which `plan.top` picked these

    @cached_property
    def cells(self) -> list[Cell]:
        return [Cell(*place) for place in np.ndindex(self.train.shape[:2])]

    @cached_property
    def accuracy(self) -> Floats:
        """Each cell's mean test accuracy, or its training accuracy where it has no test rows."""
        return np.where(np.isnan(self.test), self.train, self.test).mean(axis=2)

    @cached_property
    def best_first(self) -> list[Cell]:
        """Every class pair's best cell, then every pair's second best, and so on."""
        order = np.lexsort((-self.train.mean(axis=2), -self.accuracy), axis=1)
        return [Cell(pair, place) for places in order.T.tolist() for pair, place in enumerate(places)]

    def class_names(self, cell: Cell) -> list[str]:
        return [self.data.classes[code] for code in self.class_pairs[cell.classes]]

    def feature_names(self, cell: Cell) -> list[str]:
        return [self.data.features[place].name for place in self.feature_pairs[cell.features]]

    @cached_property
    def ranking(self) -> dict[str, float]:
        """Each feature's relevance, highest first: the mean training accuracy of the cells that use it."""
        if self.trial is not None:
            return self.trial.ranking
        scores = {
            feature.name: float(self.train[:, (self.feature_pairs == place).any(axis=1)].mean())
            for place, feature in enumerate(self.data.features)
        }
        return dict(sorted(scores.items(), key=lambda item: (-round(item[1], 9), -self.data.aucs[item[0]])))

    @property
    def notes(self) -> list[str]:
        data, notes = self.data, []
        if data.left_out:
            notes.append(f"Left out of the pairs, for having over two levels: {listed(data.left_out)}.")
        if len(data.rows) < len(data.y):
            notes.append(
                f"The perceptrons get a stratified sample: {len(data.rows):,} of {len(data.y):,} rows."
            )
        if len(self.ranking) < len(data.aucs):
            notes.append(f"--top tried the {len(self.ranking):,} features that are the most telling alone.")
        if self.trial is not None and data.plan.test_size:
            notes.append(f"--top picked the features on {len(self.trial.data.y):,} rows that no split tests.")
        return notes

    def curve(self, cell: Cell) -> Curve:
        """The first split's training of one cell, run again with its steps recorded."""
        batch = _Batch(self.class_pairs[cell.classes], self.feature_pairs[[cell.features]], range(1))
        across, up, y, n_training = _gather(self.data, batch)
        path = _fit(self.data.plan, batch, across, up, y, n_training, path=True).paths[0][:, 0]
        shown = np.linspace(1, len(path), min(len(path), _MOST_POINTS_IN_A_CURVE)).round().astype(int)
        return Curve(shown, *_accuracies(self.data.plan, path[shown - 1], across[0], up[0], y, n_training))


def pairs_study(dataset: Dataset, plan: PairsPlan = PairsPlan(), tasks: TaskMap = local_tasks) -> PairsStudy:  # noqa: B008
    """
    >>> from linsep.data.dataset import load_dataset
    >>> study = pairs_study(load_dataset("iris"), PairsPlan(repeats=5))
    >>> study.train.shape, float(study.train[0].min())
    ((3, 6, 5), 1.0)
    """
    if plan.top is None or plan.top >= len(dataset.readings):
        return _study(pair_data(dataset, plan), tasks)
    # Rows with a say in the pick are never tested. Where splits differ, they are half the training share.
    one_split = plan.stratify and plan.repeats == 1
    share = plan.test_size if one_split or not 0 < plan.test_size < 1 else (1 + plan.test_size) / 2
    picking = holdout(dataset.y, share, plan.seed(0))[0]
    testable = np.ones(dataset.n_rows, bool)
    testable[picking] = False
    # A feature can be weak alone and strong beside another, so the pick goes by a trial of the pairs.
    affordable = isqrt(2 * _MOST_CELLS_OF_A_TRIAL // comb(len(dataset.classes), 2))
    trial_plan = PairsPlan(plan.settings, test_size=0)
    trial = _study(pair_data(dataset.take(picking), trial_plan, max(affordable, plan.top)), tasks)
    picked = list(trial.ranking)[: plan.top]
    studied = dataset.with_features([name for name in dataset.readings if name in picked])
    data = replace(
        pair_data(studied, plan, testable=testable), aucs=trial.data.aucs, left_out=trial.data.left_out
    )
    return replace(_study(data, tasks), trial=trial)


def _study(data: PairData, tasks: TaskMap) -> PairsStudy:
    plan = data.plan
    class_pairs = list(combinations(range(len(data.classes)), 2))
    feature_pairs = np.column_stack(np.triu_indices(len(data.features), 1))
    sizes = np.bincount(data.y[data.rows], minlength=len(data.classes))
    places, batches = [], []
    for place, pair in enumerate(class_pairs):
        fits = max(_ROWS_PER_BATCH // int(sizes[list(pair)].sum()), 1)
        n_features = min(fits, len(feature_pairs))
        for first in range(0, len(feature_pairs), n_features):
            for start in range(0, plan.repeats, fits // n_features):
                repeats = range(start, min(start + fits // n_features, plan.repeats))
                places.append((place, slice(first, first + n_features), slice(repeats.start, repeats.stop)))
                batches.append(_Batch(pair, feature_pairs[first : first + n_features], repeats))
    results = np.empty((len(class_pairs), len(feature_pairs), plan.repeats, 6))
    with progress("Training the pairs", len(batches)) as advance:
        for where, result in zip(places, tasks(_run_batch, data, batches), strict=True):
            results[where] = result
            advance(1)
    train, test, epochs = (results[..., measure] for measure in range(3))
    return PairsStudy(data, class_pairs, feature_pairs, train, test, epochs, results[..., 3:])


def _run_batch(data: PairData, batch: _Batch) -> Floats:
    """(feature pairs, repeats, 6): both accuracies, the epochs, and the weights."""
    arrays = _gather(data, batch)
    fits = _fit(data.plan, batch, *arrays)
    shape = (len(batch.features), len(batch.repeats))
    weights = np.column_stack([fits.coef[:, 0], fits.intercept]).reshape(*shape, 3)
    return np.dstack([*_accuracies(data.plan, weights, *arrays), fits.n_iter.reshape(shape), weights])


def _gather(data: PairData, batch: _Batch) -> tuple[Floats, Floats, Ints, int]:
    """Both columns as (feature pairs, repeats, rows), y as (repeats, rows), and how many rows train."""
    training, test = data.split(batch.classes, batch.repeats)
    rows = np.hstack([training, test])
    used, places = np.unique(batch.features, return_inverse=True)
    columns = filled(np.array([data.features[place].values[rows] for place in used]), training.shape[1])
    y = (data.y[rows] == batch.classes[1]).astype(np.int32)
    return columns[places[:, 0]], columns[places[:, 1]], y, training.shape[1]


def _fit(
    plan: PairsPlan, batch: _Batch, across: Floats, up: Floats, y: Ints, n_training: int, path: bool = False
) -> Fits:
    X = np.stack([across[..., :n_training], up[..., :n_training]], axis=-1).reshape(-1, n_training, 2)
    settings = [replace(plan.settings, seed=plan.seed(repeat)) for repeat in batch.repeats]
    return fit_many(X, np.tile(y[:, :n_training], (len(across), 1)), 2, settings * len(across), path=path)


def _accuracies(
    plan: PairsPlan, weights: Floats, across: Floats, up: Floats, y: Ints, n_training: int
) -> tuple[Floats, Floats]:
    scores = across * weights[..., :1] + up * weights[..., 1:2] + weights[..., 2:]
    right = plan.settings.decision.classes(scores.reshape(-1, 1)).reshape(scores.shape) == y
    n_test = y.shape[-1] - n_training
    return right[..., :n_training].mean(axis=-1), right[..., n_training:].sum(axis=-1) / (n_test or np.nan)
