"""linsep's side of each task: its public calls at their default tolerance. An adapter, as in peers/."""

import shlex
from functools import cache
from typing import Any

import numpy as np

import linsep
from benchmarks import command_tasks, tasks
from benchmarks.cluster import on_cluster
from benchmarks.datasets import Data
from benchmarks.objective import Weights
from benchmarks.tasks import Entrant, fitted
from benchmarks.worker import Usage, run_python

PLAIN_RULE: dict[str, Any] = {"standardize": False, "keep": "last", "tol": None, "multiclass": "ovr"}


def _fitting(estimator: str, **options: Any) -> Entrant:
    def run(data: Data, _: float) -> Any:
        return getattr(linsep, estimator)(**options).fit(data.X, data.y)

    return Entrant("", run, fitted, compiles=True)


def perceptron(task: tasks.Perceptron, data: Data) -> Entrant:
    return _fitting("Perceptron", **(PLAIN_RULE | task.options if task.epochs else {}))


perceptron_to_the_end = perceptron


def partial_fit(task: tasks.PartialFit, data: Data) -> Entrant:
    return task.entrant(lambda: linsep.Perceptron(**PLAIN_RULE), data)


def logistic(task: tasks.Logistic, data: Data, **options: Any) -> Entrant:
    return _fitting("LogisticRegression", C=task.C, l1_ratio=float(task.l1), **options)


def logistic_cv(task: tasks.LogisticCV, data: Data) -> Entrant:
    return _fitting("LogisticRegressionCV", Cs=task.Cs, cv=task.folds, scoring="neg_log_loss")


def discriminant(task: tasks.Discriminant, data: Data) -> Entrant:
    return _fitting("LinearDiscriminant")


def many_fits(task: tasks.ManyFits, data: Data) -> Entrant:
    from linsep.learn.perceptron.many import fit_many
    from linsep.learn.perceptron.settings import PerceptronSettings

    rows = task.samples(data)
    settings = PerceptronSettings(max_iter=task.epochs, **PLAIN_RULE)
    return Entrant(
        "",
        lambda *_: fit_many(data.X[rows], data.y[rows], 2, settings),
        lambda fits: list(map(Weights, fits.coef, fits.intercept)),
    )


def predict(task: tasks.Predict, data: Data) -> Entrant:
    return task.entrant("", linsep.LogisticRegression, data)


def separability(task: tasks.Separability, data: Data) -> Entrant:
    return Entrant("", lambda data, _: linsep.separability(data.X, data.y).separable)


def read_file(task: tasks.ReadFile, data: Data) -> Entrant:
    def run(data: Data, _: float) -> Any:
        from linsep.data.read import read_table

        return read_table(str(data.path))

    return Entrant("", run, lambda table: table.n_rows)


def _linsep(line: str, data: Data) -> Usage:
    return run_python("-m", "linsep", *(word.format(data=data.path) for word in shlex.split(line)))


def fit_command(line: str, data: Data) -> Entrant:
    def read(_: Usage) -> np.ndarray:
        assert data.test is not None
        return np.asarray(linsep.load("model.json").predict(data.test.X)).astype(int)

    return Entrant("", lambda data, _: _linsep(line, data), read)


def file_to_model(task: tasks.FileToModel, data: Data) -> Entrant:
    return fit_command("fit {data} --target label --model logistic --test-size 0 --out model.json", data)


def streamed_fit(task: tasks.StreamedFit, data: Data) -> Entrant:
    return fit_command(task.line + task.memory, data)


def cluster_logistic(task: tasks.ClusterLogistic, data: Data) -> Entrant:
    return Entrant(
        "", on_cluster(data, lambda X, y, _: linsep.LogisticRegression(C=task.C).fit(X, y)), fitted
    )


def command(task: tasks.Command | command_tasks.Study, data: Data) -> Entrant:
    prepare = cache(lambda: [_linsep(line, data) for line in task.before])

    def run(data: Data, _: float) -> Usage:
        prepare()
        return _linsep(task.line, data)

    return Entrant("", run)


def table_model(task: tasks.TableModel, data: Data) -> Entrant:
    fit = f"fit {{data}} --target {task.target} --model {task.model} --out model.json --json"
    fit += f" --C {task.C}" * (task.model == "logistic")
    lines = tasks.Command("predict model.json {data}", (fit,)) if task.predict else tasks.Command(fit)
    return command(lines, data)


study = command


def best_line(task: command_tasks.BestLine, data: Data) -> Entrant:
    return Entrant("", lambda data, _: linsep.best_line(data.X, data.y).errors)
