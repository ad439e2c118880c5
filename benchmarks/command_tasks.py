"""The commands other than `fit` and `predict` as tasks, and the answers on which a peer must agree."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.datasets import Data
from benchmarks.tasks import Quality, Task


def _verdicts(printed: Any) -> Quality:
    groups = [[one["separable"] for one in printed[name]] for name in ("pairs", "one_vs_rest")]
    if any(None in group for group in groups):
        return {"answer": "undecided"}
    pairs, rests = (f"{sum(group):,} of {len(group):,}" for group in groups)
    return {"answer": f"{pairs} pairs, {rests} classes"}


def _contents(printed: Any) -> Quality:
    sizes = f"{printed['rows']:,} × {len(printed['columns']):,}"
    return {"answer": f"{sizes}, {len(printed['classes'])} classes"}


# From what a command prints as JSON. A peer's script prints the same keys.
_JUDGES: dict[str, Callable[[Any], Quality]] = {
    "evaluate": lambda printed: {"accuracy": printed["accuracy"]},
    "inspect": _contents,
    "separable": _verdicts,
    "pairs": lambda printed: {"accuracy": printed["mean_train_accuracy"]},
    "fit": lambda printed: {"accuracy": printed["test_accuracy"]},
    "report": lambda printed: {"accuracy": printed["accuracy"]["estimate"]},
    "sweep": lambda printed: {"accuracy": printed["best"]["accuracy"]},
    "export": lambda printed: {},
    "plot": lambda printed: {"accuracy": printed["accuracy"]},
    "trace": lambda printed: {"answer": f"weights of length {np.linalg.norm(printed['coef']):.6g}"},
    "noise": lambda printed: {"answer": f"{printed['records']:,} records"},
}
_ON_A_MODEL = ("evaluate", "export", "plot")

Candidate = tuple[Any, ...]  # ("logistic", C), ("perceptron", epochs, seed) or ("discriminant",)


@dataclass(frozen=True)
class Study(Task):
    """A whole command, against a script that is given FILE TARGET and one of `settings`."""

    kind = "study"
    ladder = True
    command: str
    options: str = ""
    script: str | None = None
    settings: tuple[str, ...] = ("",)
    target: str = "label"
    candidates: tuple[Candidate, ...] = ()  # of a sweep
    slack: float = 0.002

    @property
    def accuracy_slack(self) -> float:
        return self.slack

    @property
    def before(self) -> tuple[str, ...]:
        fit = f"fit {{data}} --target {self.target} --model logistic --out model.json"
        return (fit,) if self.command in _ON_A_MODEL else ()

    @property
    def line(self) -> str:
        inputs = ["model.json"] if self.before else []
        inputs += ["{data}"] * (self.command != "export")
        inputs += ["--target", self.target] * (not self.before and self.command != "noise")
        return " ".join([self.command, *inputs, self.options, "--json"])

    def judge(self, data: Data, outcome: Any) -> Quality:
        return _JUDGES[self.command](json.loads(Path("printed.txt").read_text()))


@dataclass(frozen=True)
class BestLine(Task):
    kind = "best_line"

    def judge(self, data: Data, outcome: int) -> Quality:
        return {"answer": f"{outcome:,} errors"}
