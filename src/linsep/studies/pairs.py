"""A perceptron for every pair of classes on every pair of features."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from math import comb, isqrt
from typing import NamedTuple

import numpy as np

from linsep.base.arrays import Bools, Floats, Ints
from linsep.base.progress import progress
from linsep.base.tasks import TaskMap, local_tasks
from linsep.base.threads import row_slices
from linsep.data.cells import listed
from linsep.data.dataset import Dataset
from linsep.data.split import holdout
from linsep.learn.blocks import MemoryBlocks
from linsep.learn.moments import Moments, column_moments
from linsep.learn.perceptron.many import Fits, fit_many
from linsep.learn.perceptron.settings import PerceptronSettings
from linsep.studies.pair_data import PairData, PairsPlan, filled, pair_data

_ROWS_PER_BATCH = 1_600_000  # a batch gathers its columns once
_ROWS_AT_ONCE = 200_000  # and trains on so many at a time, which stay in the cache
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


class _Rows(NamedTuple):
    """What a batch trains and tests on."""

    columns: Floats  # (features used, repeats, rows), with the training rows first
    places: Ints  # (feature pairs, 2), among `columns`
    y: Bools  # (repeats, rows)
    n_training: int
    moments: Moments | None  # of each column's training rows in each repeat, if the rule rescales
    settings: list[PerceptronSettings]  # for each repeat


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
        rows = _gather(self.data, batch)
        path = _fit(rows, rows.places, path=True).paths[0][:, 0]
        shown = np.linspace(1, len(path), min(len(path), _MOST_POINTS_IN_A_CURVE)).round().astype(int)
        train, test = _accuracies(self.data.plan, rows, rows.places, path[None, shown - 1])
        return Curve(shown, train[0], test[0])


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
    sizes = np.bincount(data.y[data.rows], minlength=len(data.classes)).tolist()
    places, batches = [], []
    for place, pair in enumerate(class_pairs):
        size = sizes[pair[0]] + sizes[pair[1]]
        for repeats in row_slices(plan.repeats, size * len(feature_pairs), _ROWS_AT_ONCE):
            for features in row_slices(len(feature_pairs), size, _ROWS_PER_BATCH):
                places.append((place, features, repeats))
                batches.append(_Batch(pair, feature_pairs[features], range(plan.repeats)[repeats]))
    results = np.empty((len(class_pairs), len(feature_pairs), plan.repeats, 6))
    with progress("Training the pairs", len(batches)) as advance:
        for where, result in zip(places, tasks(_run_batch, data, batches), strict=True):
            results[where] = result
            advance(1)
    train, test, epochs = (results[..., measure] for measure in range(3))
    return PairsStudy(data, class_pairs, feature_pairs, train, test, epochs, results[..., 3:])


def _run_batch(data: PairData, batch: _Batch) -> Floats:
    """(feature pairs, repeats, 6): both accuracies, the epochs, and the weights."""
    rows = _gather(data, batch)
    results = np.empty((len(rows.places), len(batch.repeats), 6))
    for some in row_slices(len(results), rows.y.size, _ROWS_AT_ONCE):
        fits, own = _fit(rows, rows.places[some]), results[some]
        own[..., 2:] = np.column_stack([fits.n_iter, fits.coef[:, 0], fits.intercept]).reshape(
            len(own), -1, 4
        )
        own[..., 0], own[..., 1] = _accuracies(data.plan, rows, rows.places[some], own[..., 3:])
    return results


def _gather(data: PairData, batch: _Batch) -> _Rows:
    training, test = data.split(batch.classes, batch.repeats)
    rows, n_training = np.hstack([training, test]), training.shape[1]
    used, places = np.unique(batch.features, return_inverse=True)
    columns = filled(np.array([data.features[place].values.take(rows) for place in used]), n_training)
    y = data.y[rows] == batch.classes[1]
    moments = None
    if data.plan.settings.standardize:
        side_by_side = np.ascontiguousarray(columns[..., :n_training].reshape(-1, n_training).T)
        moments = column_moments(MemoryBlocks(side_by_side, data.y[training[0]]))
    settings = [data.plan.settings_of(repeat) for repeat in batch.repeats]
    return _Rows(columns, places, y, n_training, moments, settings)


def _fit(rows: _Rows, places: Ints, path: bool = False) -> Fits:
    n_training, repeats = rows.n_training, len(rows.y)
    X = np.empty((len(places), repeats, n_training, 2))
    for axis in range(2):
        X[..., axis] = rows.columns[places[:, axis], :, :n_training]
    if moments := rows.moments:
        own = (places[:, None] * repeats + np.arange(repeats)[:, None]).ravel()
        moments = Moments(
            moments.mean[own], moments.std[own], moments.low[own], moments.high[own], n_training
        )
    return fit_many(
        X.reshape(-1, n_training, 2),
        np.tile(rows.y[:, :n_training], (len(places), 1)),
        2,
        rows.settings * len(places) if repeats > 1 else rows.settings,
        path=path,
        moments=moments,
    )


def _accuracies(plan: PairsPlan, rows: _Rows, places: Ints, weights: Floats) -> tuple[Floats, Floats]:
    """`weights` is (feature pairs, repeats, 3), or has many rules in the place of a single repeat."""
    scores = rows.columns[places[:, 0]] * weights[..., :1]
    scores += rows.columns[places[:, 1]] * weights[..., 1:2]
    scores += weights[..., 2:]
    right = plan.settings.decision.classes(scores.reshape(-1, 1)).reshape(scores.shape) == rows.y
    train, test = (part.sum(axis=-1, dtype=np.int32) for part in np.split(right, [rows.n_training], axis=-1))
    return train / rows.n_training, test / (rows.y.shape[-1] - rows.n_training or np.nan)
