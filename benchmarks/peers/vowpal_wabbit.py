"""Vowpal Wabbit, from a CSV file to a model. It parses on one thread and learns on another."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks import tasks
from benchmarks.datasets import Data
from benchmarks.tasks import Entrant
from benchmarks.worker import Usage, run_python

NAME, PACKAGE = "Vowpal Wabbit", "vowpalwabbit"
SETTINGS = {
    "one pass": "",
    "one pass, rate 0.1": "--learning_rate 0.1",
    "three passes": "--passes 3 --cache_file rows.cache --kill_cache --holdout_off",
}


def file_to_model(task: tasks.FileToModel, data: Data) -> Iterator[Entrant]:
    assert data.test is not None
    test = data.test.X.assign(label=data.test.y)
    vw = ("-m", "vowpalwabbit", "--quiet", "--csv", "--csv_header", ",".join([*data.test.X, "_label"]))

    def run(options: str, data: Data, _: float) -> Usage:
        return run_python(
            *vw, "-d", data.path, "--loss_function", "logistic", "-f", "model.vw", *options.split()
        )

    def read(_: Usage) -> np.ndarray:
        test.to_csv("test.csv", index=False, float_format="%.6f")
        run_python(*vw, "-d", "test.csv", "-t", "-i", "model.vw", "-p", "scores.txt")
        return np.sign(np.loadtxt("scores.txt"))

    for setting, options in SETTINGS.items():
        yield Entrant(setting, partial(run, options), read)
