"""scikit-learn, with each solver."""

import json
import pickle
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV, Perceptron

from benchmarks import tasks
from benchmarks.datasets import Data
from benchmarks.peers.common import CORES, MAX_ITER, hessian_too_large, is_small, with_intercept_mended
from benchmarks.tasks import Entrant, fitted
from benchmarks.worker import SCRIPTS, Usage, run_python

NAME = PACKAGE = "scikit-learn"
L2_SOLVERS = ("newton-cholesky", "newton-cg", "lbfgs", "liblinear", "sag", "saga")
L1_SOLVERS = ("liblinear", "saga")
# Its liblinear penalises the intercept. Learning it on a column of tens all but removes that penalty.
INTERCEPT_SCALING = 10.0


def _fitting(setting: str, estimator: Callable[..., Any], **options: Any) -> Entrant:
    return Entrant(setting, lambda data, _: estimator(**options).fit(data.X, data.y), fitted)


def _solving(solver: str, estimator: Callable[..., Any], data: Data, **options: Any) -> Entrant:
    unable = hessian_too_large(data) if solver == "newton-cholesky" else None
    if solver == "liblinear":
        options.setdefault("intercept_scaling", INTERCEPT_SCALING)
        unable = "has no softmax" if data.n_classes > 2 else None

    def run(data: Data, tolerance: float) -> Any:
        model = estimator(solver=solver, tol=tolerance, max_iter=MAX_ITER, random_state=0, **options)
        return model.fit(data.X, data.y)

    return Entrant(solver, run, fitted, has_tolerance=True, unable=unable)


def perceptron(task: tasks.Perceptron, data: Data) -> Iterator[Entrant]:
    if data.n_classes > 2:
        yield _fitting(f"n_jobs={CORES}", Perceptron, n_jobs=CORES, **task.options)
    yield _fitting("", Perceptron, **task.options)


def perceptron_to_the_end(task: tasks.PerceptronToTheEnd, data: Data) -> Iterator[Entrant]:
    for epochs in (round(10 * 1.1**step) for step in range(40)):
        yield _fitting(f"{epochs} epochs", Perceptron, max_iter=epochs, tol=None)


def partial_fit(task: tasks.PartialFit, data: Data) -> Iterator[Entrant]:
    yield task.entrant(Perceptron, data)


def logistic(task: tasks.Logistic, data: Data) -> Iterator[Entrant]:
    for solver in L1_SOLVERS if task.l1 else L2_SOLVERS:
        entrant = _solving(solver, LogisticRegression, data, C=task.C, l1_ratio=float(task.l1))
        yield entrant
        if solver in L2_SOLVERS[:3] and is_small(data) and not entrant.unable:
            yield replace(entrant, setting=f"{solver}, one thread", threads=1)
    if not task.l1 and hessian_too_large(data):
        # Suits many columns, but not a column of tens.
        dual = _solving("liblinear", LogisticRegression, data, C=task.C, dual=True, intercept_scaling=1.0)
        yield replace(dual, setting="liblinear dual", read=partial(with_intercept_mended, data))


def logistic_cv(task: tasks.LogisticCV, data: Data) -> Iterator[Entrant]:
    options = {"Cs": list(task.Cs), "cv": task.folds, "scoring": "neg_log_loss", "l1_ratios": [0.0]}
    estimator = partial(LogisticRegressionCV, use_legacy_attributes=False, **options)
    for solver in L2_SOLVERS:
        yield replace(_solving(solver, estimator, data, n_jobs=CORES), setting=f"{solver}, n_jobs={CORES}")
        if solver in L2_SOLVERS[:3]:
            yield _solving(solver, estimator, data)


def discriminant(task: tasks.Discriminant, data: Data) -> Iterator[Entrant]:
    for solver in ("lsqr", "eigen"):
        yield _fitting(solver, LinearDiscriminantAnalysis, solver=solver, shrinkage="auto")
    yield _fitting("svd, no shrinkage", LinearDiscriminantAnalysis)


def many_fits(task: tasks.ManyFits, data: Data) -> Iterator[Entrant]:
    samples = task.samples(data)

    def run(*_: Any) -> list[Perceptron]:
        return [
            Perceptron(max_iter=task.epochs, tol=None).fit(data.X[rows], data.y[rows]) for rows in samples
        ]

    yield Entrant("in a loop", run, lambda models: [fitted(model).weights for model in models])


def predict(task: tasks.Predict, data: Data) -> Iterator[Entrant]:
    yield task.entrant("", LogisticRegression, data)


def file_to_model(task: tasks.FileToModel, data: Data) -> Iterator[Entrant]:
    def run(solver: str, tolerance: float, data: Data, _: float) -> Usage:
        return run_python(SCRIPTS / "csv_to_model.py", data.path, solver, tolerance)

    def read(_: Usage) -> np.ndarray:
        assert data.test is not None
        return pickle.loads(Path("model.pickle").read_bytes()).predict(data.test.X.to_numpy())

    # Only equal accuracy is asked for here, which a loose tolerance may reach.
    for solver, tolerance in [("lbfgs", 1e-2), ("lbfgs", 1e-3), ("lbfgs", 1e-4), ("newton-cholesky", 1e-2)]:
        yield Entrant(f"{solver} tol={tolerance}, after Polars", partial(run, solver, tolerance), read)


def command(task: tasks.Command, data: Data) -> Iterator[Entrant]:
    prepare = cache(lambda: task.script_before and run_python(SCRIPTS / task.script_before, data.path))

    def run(data: Data, _: float) -> Usage:
        prepare()
        return run_python(SCRIPTS / str(task.script), data.path)

    if task.script:
        yield Entrant("script with pandas", run)


def _script_settings(task: tasks.TableModel) -> dict[str, tuple[str, dict[str, Any]]]:
    """From the quickest. Only equal accuracy is asked for, which a loose tolerance or one epoch may reach."""
    if task.model == "logistic":
        options = {"C": task.C, "max_iter": MAX_ITER}
        return {
            f"lbfgs tol={tol}": ("LogisticRegression", options | {"tol": tol}) for tol in (1e-2, 1e-3, 1e-4)
        }
    plain = {"random_state": 0, "n_jobs": CORES}
    averaged = plain | {"loss": "perceptron", "penalty": None, "learning_rate": "constant", "eta0": 1}
    averaged |= {"average": True, "tol": None}
    return {
        "averaged, 1 epoch": ("SGDClassifier", averaged | {"max_iter": 1}),
        "averaged, 5 epochs": ("SGDClassifier", averaged | {"max_iter": 5}),
        "Perceptron": ("Perceptron", plain),
    }


def table_model(task: tasks.TableModel, data: Data) -> Iterator[Entrant]:
    script = partial(run_python, SCRIPTS / "table_model.py", data.path, task.target)

    def fit(estimator: str, options: dict[str, Any]) -> Usage:
        np.save("held.npy", task.held_out(data))
        return script(estimator, json.dumps(options))

    def run(train: Callable[[], Usage], *_: Any) -> Usage:
        if not task.predict:
            return train()
        if not Path("model.pickle").exists():
            train()
        return script()

    settings = _script_settings(task)
    # Predicting takes as long with any setting, so it has the most accurate.
    for setting in list(settings)[-1 if task.predict else 0 :]:
        yield Entrant(f"script, {setting}", partial(run, partial(fit, *settings[setting])))
