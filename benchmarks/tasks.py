"""The kinds of work, and how a result is judged. An adapter has a function named after each `kind`."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold

from benchmarks.datasets import Data
from benchmarks.objective import Weights, class_scores, newton_gap, objective
from linsep.data.split import holdout

Quality = dict[str, Any]


class Unable(Exception):
    """A peer cannot do this work, for the reason given."""


@dataclass(frozen=True)
class Entrant:
    """One library at one setting."""

    setting: str
    run: Callable[[Data, float], Any]  # the timed call, given the data and a tolerance
    read: Callable[[Any], Any] = lambda result: result  # untimed: from its result to what the task judges
    has_tolerance: bool = False
    compiles: bool = False  # and survives a fork: it warms up in the main process, so it compiles once
    threads: int | None = None
    unable: str | None = None


class Fitted(NamedTuple):
    weights: Weights
    epochs: int | None = None
    C: float | None = None  # when cross-validation chose it
    path: np.ndarray | None = None  # the last fold's (Cs, columns + 1) weights, the intercept last


def fitted(estimator: Any) -> Fitted:
    """Read an estimator that follows scikit-learn's conventions."""
    weights = Weights(np.atleast_2d(estimator.coef_), np.ravel(estimator.intercept_))
    epochs = getattr(estimator, "n_iter_", None)
    C = float(np.ravel(estimator.C_)[0]) if hasattr(estimator, "C_") else None
    path = estimator.coefs_paths_[-1, 0, :, 0] if hasattr(estimator, "coefs_paths_") else None
    return Fitted(weights, int(np.max(epochs)) if epochs is not None else None, C, path)


def accuracy(data: Data, weights: Weights) -> float:
    scored = data.test or data
    return float(np.mean(np.unique(scored.y)[class_scores(scored.X, weights).argmax(axis=1)] == scored.y))


@dataclass(frozen=True)
class Task:
    kind: ClassVar[str]
    accuracy_slack: ClassVar[float] = 1.0  # a peer further than this under linsep's accuracy is out
    # Whether the peers are one script's settings, quickest first, so that one good one will do.
    ladder: ClassVar[bool] = False

    def judge(self, data: Data, outcome: Any) -> Quality:
        return {"accuracy": accuracy(data, outcome.weights)}


@dataclass(frozen=True)
class Perceptron(Task):
    """The plain rule, one against the rest, for this many epochs. With none, each library's defaults."""

    kind = "perceptron"
    epochs: int | None = 5
    shuffle: bool = True
    l2: float = 0.0

    @property
    def options(self) -> dict[str, Any]:
        """The arguments that linsep and scikit-learn spell alike."""
        penalty = {"penalty": "l2", "alpha": self.l2} if self.l2 else {}
        return (
            {"max_iter": self.epochs, "shuffle": self.shuffle, "tol": None, **penalty} if self.epochs else {}
        )

    def judge(self, data: Data, outcome: Fitted) -> Quality:
        return super().judge(data, outcome) | {"epochs": outcome.epochs}


@dataclass(frozen=True)
class PerceptronToTheEnd(Perceptron):
    """linsep's defaults, against a peer that is given as many epochs as it needs to be as accurate."""

    kind = "perceptron_to_the_end"
    accuracy_slack = 0.0
    ladder = True
    epochs: int | None = None


@dataclass(frozen=True)
class PartialFit(Task):
    """One pass of the plain rule over the rows, a batch at a time."""

    kind = "partial_fit"
    rows: int = 256

    def entrant(self, estimator: Callable[[], Any], data: Data) -> Entrant:
        starts, classes = range(0, len(data.y), self.rows), np.unique(data.y)
        batches = [(data.X[start : start + self.rows], data.y[start : start + self.rows]) for start in starts]

        def run(*_: Any) -> Any:
            model = estimator()
            for X, y in batches:
                model.partial_fit(X, y, classes)
            return model

        return Entrant("", run, lambda model: Fitted(fitted(model).weights))


@dataclass(frozen=True)
class Logistic(Task):
    kind = "logistic"
    C: float = 1.0
    l1: bool = False

    def judge(self, data: Data, outcome: Fitted) -> Quality:
        C = float(f"{outcome.C or self.C:.10g}")
        value = objective(data.X, data.y, outcome.weights, C, self.l1)
        return super().judge(data, outcome) | {"objective": value, "C": C}


@dataclass(frozen=True)
class LogisticCV(Logistic):
    """Choose C by log loss and refit. The refit is checked, and so is each fit of the last fold."""

    kind = "logistic_cv"
    Cs: tuple[float, ...] = tuple(np.logspace(-4, 4, 10).tolist())
    folds: KFold = field(default_factory=lambda: KFold(5))

    def judge(self, data: Data, outcome: Fitted) -> Quality:
        assert outcome.path is not None
        *_, (train, _) = self.folds.split(data.X)
        X, y = data.X[train], data.y[train]
        gaps = (
            newton_gap(X, y, Weights(rule[None, :-1], rule[-1:]), C)
            for rule, C in zip(outcome.path, self.Cs, strict=True)
        )
        return super().judge(data, outcome) | {"fold_gap": max(gaps)}


@dataclass(frozen=True)
class ClusterLogistic(Logistic):
    """On Dask arrays that the workers of a running cluster already hold."""

    kind = "cluster_logistic"


@dataclass(frozen=True)
class Discriminant(Task):
    kind = "discriminant"


@dataclass(frozen=True)
class ManyFits(Task):
    """A plain perceptron on each of many random 80% samples of the rows."""

    kind = "many_fits"
    fits: int = 1000
    epochs: int = 15

    def samples(self, data: Data) -> np.ndarray:
        random = np.random.default_rng(0)
        return random.random((self.fits, len(data.y))).argsort(axis=1)[:, : len(data.y) * 4 // 5]

    def judge(self, data: Data, outcome: list[Weights]) -> Quality:
        return {"accuracy": float(np.mean([accuracy(data, weights) for weights in outcome]))}


@dataclass(frozen=True)
class Predict(Task):
    """A method that predicts, on the first rows, by a logistic model that was fitted beforehand."""

    kind = "predict"
    rows: int = 10**9
    method: str = "predict"

    def entrant(self, setting: str, estimator: Callable[[], Any], data: Data) -> Entrant:
        sample, X = data.sample(2000), data.X[: self.rows]
        models: list[Any] = []

        def run(*_: Any) -> np.ndarray:
            if not models:  # in the untimed warm-up
                models.append(estimator().fit(sample.X, sample.y))
            return getattr(models[0], self.method)(X)

        return Entrant(setting, run)

    def judge(self, data: Data, outcome: np.ndarray) -> Quality:
        outcome = np.unique(data.y)[outcome.argmax(axis=1)] if outcome.ndim == 2 else outcome
        return {"accuracy": float(np.mean(outcome == data.y[: len(outcome)]))} if len(outcome) > 1 else {}


@dataclass(frozen=True)
class Separability(Task):
    kind = "separability"

    def judge(self, data: Data, outcome: bool | None) -> Quality:
        return {"answer": {True: "separable", False: "not separable", None: "undecided"}[outcome]}


@dataclass(frozen=True)
class ReadFile(Task):
    kind = "read_file"

    def judge(self, data: Data, outcome: int) -> Quality:
        return {"answer": f"{outcome:,} rows"}


@dataclass(frozen=True)
class FileToModel(Task):
    """A whole command, from a CSV file to a saved logistic model, at equal accuracy."""

    kind = "file_to_model"
    accuracy_slack = 0.001

    def judge(self, data: Data, outcome: np.ndarray) -> Quality:
        assert data.test is not None
        return {"accuracy": float(np.mean(outcome == data.test.y))}


@dataclass(frozen=True)
class TableModel(Task):
    """A whole `fit` command with its default holdout, or `predict` after it."""

    kind = "table_model"
    ladder = True
    model: str
    target: str = "label"
    C: float = 1.0
    predict: bool = False

    @property
    def accuracy_slack(self) -> float:
        """A perceptron's accuracy depends on its shuffle."""
        return 0.01 if self.model == "perceptron" else 0.002

    def held_out(self, data: Data) -> np.ndarray:
        """The rows that the command tests on."""
        return np.isin(np.arange(len(data.y)), holdout(pd.factorize(data.y)[0], 0.2, seed=0)[1])

    def judge(self, data: Data, outcome: Any) -> Quality:
        printed = Path("printed.txt")
        if not self.predict:
            return {"accuracy": json.loads(printed.read_text())["test_accuracy"]}
        right = pd.read_csv(printed)["prediction"].to_numpy() == data.y
        return {"accuracy": float(right[self.held_out(data)].mean())}


@dataclass(frozen=True)
class StreamedFit(Task):
    """A whole command under a memory budget, against the same command with room for all the data."""

    kind = "streamed_fit"
    memory: str
    line = "fit {data} --target label --model logistic --out model.json --memory "

    def judge(self, data: Data, outcome: np.ndarray) -> Quality:
        assert data.test is not None
        return {"answer": f"{np.mean(outcome == data.test.y):.4f} right"}


@dataclass(frozen=True)
class Command(Task):
    """A whole `linsep` command line, after its untimed `before` lines. {data} is the workload's file.

    `script` names the peer's equivalent in scripts/, and `script_before` what must run ahead of it.
    """

    kind = "command"
    line: str
    before: tuple[str, ...] = ()
    script: str | None = None
    script_before: str | None = None

    def judge(self, data: Data, outcome: Any) -> Quality:
        return {}
