"""What a pairs study works on: its features, its rows, and their splits."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import comb

import numpy as np

from linsep.base.arrays import Bools, Floats, Ints
from linsep.base.errors import LinsepError, check_limit, check_number
from linsep.base.threads import row_slices
from linsep.data.dataset import Dataset
from linsep.data.split import holdout, shuffled_holdout
from linsep.data.typed import long_integers, with_short_decimals
from linsep.data.values import read_values
from linsep.geometry.points import Exact
from linsep.learn.perceptron.settings import PerceptronSettings
from linsep.studies.columns import Feature, table_features
from linsep.studies.members import Members
from linsep.studies.relevance import relevances, rows_per_class

MAX_CELLS = 100_000
MAX_FITS = 1_000_000  # cells × repeats
MAX_RANKED_FEATURES = 100_000
# Past this many rows in all the fits together, or in one, the perceptrons get a sample.
_ROWS_IN_ALL_FITS = 100_000_000
_MOST_ROWS_IN_A_FIT, _FEWEST_SAMPLED = 100_000, 1000
_ROWS_TO_RANK_BY = 20_000
_VALUES_READ_AT_ONCE = 4_000_000


@dataclass(frozen=True)
class PairsPlan:
    settings: PerceptronSettings = PerceptronSettings()  # noqa: RUF009
    test_size: float = 0.2
    repeats: int = 1
    stratify: bool = True  # False splits each class pair's rows as scikit-learn's train_test_split does
    top: int | None = None  # study only so many features, the most relevant

    def __post_init__(self) -> None:
        check_number("--repeats", self.repeats, 1, whole=True)
        if self.top is not None:
            check_number("--top", self.top, 2, whole=True)

    def seed(self, repeat: int) -> int:
        return (self.settings.seed + repeat) % 2**32

    def settings_of(self, repeat: int) -> PerceptronSettings:
        seed = self.seed(repeat)
        return self.settings if seed == self.settings.seed else replace(self.settings, seed=seed)


@dataclass(frozen=True, eq=False)
class PairData:
    plan: PairsPlan
    classes: tuple[str, ...]
    features: list[Feature]  # those studied, on every row
    y: Ints
    aucs: dict[str, float]  # of every usable feature by itself, the highest first
    rows: Ints  # those that the perceptrons get
    held_out: Bools | None  # (repeats, rows): the stratified splits
    testable: Bools | None  # which of `rows` a split may hold out; None is all
    left_out: list[str]  # the features that are no single axis
    precise: list[Exact | None]  # each feature exactly, where floats have rounded it

    @cached_property
    def members(self) -> Members:
        return Members(self.y, len(self.classes))

    @cached_property
    def _sampled_members(self) -> Members:
        return Members(self.y[self.rows], len(self.classes))

    def split(self, pair: tuple[int, int], repeats: range) -> tuple[Ints, Ints]:
        """A class pair's training rows and test rows, each as (repeats, rows)."""
        inside = self._sampled_members.of(pair)
        rows = self.rows[inside]
        if self.held_out is not None:
            masks = self.held_out[repeats.start : repeats.stop, inside]
            order = np.broadcast_to(np.arange(len(rows)), masks.shape)
        else:
            splits = [
                shuffled_holdout(len(rows), self.plan.test_size, self.plan.seed(one)) for one in repeats
            ]
            order = np.array([np.concatenate(split) for split in splits])
            allowed = np.ones(order.shape, bool) if self.testable is None else self.testable[inside][order]
            masks = allowed & (allowed[:, ::-1].cumsum(axis=1)[:, ::-1] <= len(splits[0][1]))
        return rows[order[~masks]].reshape(len(masks), -1), rows[order[masks]].reshape(len(masks), -1)


def pair_data(
    dataset: Dataset, plan: PairsPlan, most_features: int | None = None, testable: Bools | None = None
) -> PairData:
    """With `most_features`, only that many are kept: those that best order the classes by themselves."""
    names, left_out = _usable_names(dataset)
    n_features, n_classes = min(len(names), most_features or len(names)), len(dataset.classes)
    cells = comb(n_classes, 2) * comb(n_features, 2)
    remedy = "pick the most relevant features with --top, or name some with --features or --classes"
    check_limit("cells", cells, MAX_CELLS, remedy)
    check_limit("fits", cells * plan.repeats, MAX_FITS, f"give fewer --repeats, or {remedy}")
    check_limit("features to rank", len(names), MAX_RANKED_FEATURES, "name some with --features")

    y = dataset.y
    rows: Ints = np.arange(len(y))
    most = int(np.clip(_ROWS_IN_ALL_FITS // (cells * plan.repeats), _FEWEST_SAMPLED, _MOST_ROWS_IN_A_FIT))
    if (largest := int(np.sort(np.bincount(y))[-2:].sum())) > most:
        rows = holdout(y, 1 - most / largest, plan.seed(0))[0]
    testable = None if testable is None else testable[rows]
    held_out = _stratified_masks(y[rows], plan, testable) if plan.stratify else None

    aucs = _single_aucs(dataset, names, rows)
    chosen = set(list(aucs)[:n_features])
    table = with_short_decimals(dataset.table)
    features = table_features(table, {name: dataset.readings[name] for name in names if name in chosen})
    features = [feature._replace(values=np.ascontiguousarray(feature.values)) for feature in features]
    precise = [long_integers(table, feature.name, feature.values) for feature in features]
    return PairData(plan, dataset.classes, features, y, aucs, rows, held_out, testable, left_out, precise)


def _usable_names(dataset: Dataset) -> tuple[list[str], list[str]]:
    """A category of two levels is a column of 0 and 1. One of more levels is no single axis."""
    categories = {name: reading for name, reading in dataset.readings.items() if reading.kind == "category"}
    wide = [feature.name for feature in table_features(dataset.table, categories) if len(feature.levels) > 2]
    names = [name for name in dataset.readings if name not in wide]
    if len(names) < 2:
        raise LinsepError(
            f"A pairs study needs two features that are numbers or have two values, and "
            f"{dataset.table.source} has {len(names)}; use linsep plot or linsep report instead."
        )
    return names, wide


def _single_aucs(dataset: Dataset, names: list[str], rows: Ints) -> dict[str, float]:
    n_classes = len(dataset.classes)
    rows = rows[rows_per_class(dataset.y[rows], max(_ROWS_TO_RANK_BY // n_classes, 100))]
    table, y, scores = dataset.table.take(rows), dataset.y[rows], dict.fromkeys(names, 0.5)
    words = {name: dataset.readings[name] for name in names if name not in dataset.numeric_readings}
    for feature in table_features(table, words):
        scores[feature.name] = relevances(feature.values[:, None], y, n_classes).item()
    numbers = [name for name in names if name not in words]
    for part in row_slices(len(numbers), 1 if table.sparse else len(rows), _VALUES_READ_AT_ONCE):
        X = read_values(table, {name: dataset.readings[name] for name in numbers[part]}).matrix
        scores.update(zip(numbers[part], relevances(X, y, n_classes).tolist(), strict=True))
    return dict(sorted(scores.items(), key=lambda item: -item[1]))


def _stratified_masks(y: Ints, plan: PairsPlan, testable: Bools | None) -> Bools:
    """The first split is that of `linsep fit`, if it may be. Others deal its counts anew in each class."""
    masks = np.zeros((plan.repeats, len(y)), bool)
    tested = holdout(y, plan.test_size, plan.seed(0))[1]
    allowed = np.ones(len(y), bool) if testable is None else testable
    first = int(allowed[tested].all())
    masks[:first, tested] = True
    for code, count in enumerate(np.bincount(y[tested]) if first < plan.repeats else ()):
        members = np.flatnonzero((y == code) & allowed)
        hands = np.broadcast_to(np.arange(len(members)) < count, (plan.repeats - first, len(members)))
        masks[first:, members] = np.random.default_rng([plan.seed(0), code]).permuted(hands, axis=1)
    return masks


def filled(values: Floats, n_training: int) -> Floats:
    """Fill each gap with the mean of the training rows, which come first along the last axis."""
    gaps = np.isnan(values)
    if not gaps.any():
        return values
    known = np.maximum((~gaps[..., :n_training]).sum(axis=-1, keepdims=True), 1)
    return np.where(gaps, np.nansum(values[..., :n_training], axis=-1, keepdims=True) / known, values)
