"""The scripts that a user would write in the place of linsep's other commands, and of `best_line`."""

import json
import pickle
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.command_tasks import BestLine, Candidate, Study
from benchmarks.datasets import Data
from benchmarks.peers.common import CORES, MAX_ITER
from benchmarks.tasks import Entrant, TableModel, Unable
from benchmarks.worker import SCRIPTS, Usage, run_python
from linsep.learn.folds import fold_numbers

NAME, PACKAGE = "script", "scikit-learn"
_SWEEP_FOLDS = 5


def _search_plan(task: Study, data: Data, held: np.ndarray) -> tuple[np.ndarray, list[Candidate]]:
    """The folds and candidates of `fit --model auto`, less those on logs. A row in no fold has -1."""
    from linsep.data.dataset import load_dataset
    from linsep.studies.search_plan import plan_search

    training = np.flatnonzero(~held)
    plan = plan_search(load_dataset(str(data.path), target=task.target).take(training), 0)
    folds = np.full(len(held), -1)
    folds[training[plan.rows]] = plan.fold_of[0]
    learners: list[Any] = [recipe.settings for recipe in plan.recipes if not recipe.log]
    others = {"discriminant": (), "perceptron": (5, 0)}
    return folds, [(one.kind, *([one.C] if one.kind == "logistic" else others[one.kind])) for one in learners]


def _prepare(task: Study, data: Data) -> None:
    """Untimed: the model that the script reads, or the rows that linsep trains and tests on."""
    held = TableModel("logistic").held_out(data) & (task.command != "sweep")
    if task.before:
        np.save("held.npy", held)
        options = json.dumps({"tol": 1e-4, "max_iter": MAX_ITER})
        run_python(SCRIPTS / "table_model.py", data.path, task.target, "LogisticRegression", options)
    elif task.command in ("fit", "sweep"):
        folds, candidates = (
            (fold_numbers(pd.factorize(data.y, sort=True)[0], _SWEEP_FOLDS, 0), task.candidates)
            if task.candidates
            else _search_plan(task, data, held)
        )
        Path("plan.pickle").write_bytes(
            pickle.dumps({"held": held, "folds": folds, "candidates": candidates})
        )


def study(task: Study, data: Data) -> Iterator[Entrant]:
    if "onnx" in task.settings and not find_spec("skl2onnx"):
        raise Unable("skl2onnx is not installed")
    prepare = cache(lambda: _prepare(task, data))

    def run(setting: str, *_: Any) -> Usage:
        prepare()
        return run_python(SCRIPTS / str(task.script), data.path, task.target, *setting.split())

    for setting in task.settings if task.script else ():
        yield Entrant(f"{task.script} {setting}", partial(run, setting))


def _fewest_errors(X: np.ndarray, y: np.ndarray, pivots: np.ndarray) -> int:
    """Turn a line about each pivot, in floats. No three points may lie on a line."""
    fewest, votes = len(y), 2 * y - 1
    across, up = X.T.copy()
    for pivot in pivots:
        right = across > across[pivot]
        with np.errstate(invalid="ignore"):
            order = ((up - up[pivot]) / (across - across[pivot])).argsort()[:-1]  # the pivot's NaN is last
        errors = np.count_nonzero(right != y) - y[pivot] + np.where(right, votes, -votes)[order].cumsum()
        fewest = min(fewest, errors.min(), len(y) - 1 - errors.max())
    return int(fewest)


def best_line(task: BestLine, data: Data) -> Iterator[Entrant]:
    def run(data: Data, _: float) -> int:
        with ThreadPoolExecutor(CORES) as pool:
            shares = np.array_split(np.arange(len(data.y)), CORES)
            return min(pool.map(partial(_fewest_errors, data.X, data.y), shares))

    yield Entrant("that turns a line about each point, in NumPy", run)
