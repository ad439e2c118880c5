"""The workloads of the commands other than `fit` and `predict`, each on the inputs that suit or strain it."""

from collections.abc import Iterator
from dataclasses import replace
from importlib.util import find_spec
from typing import Any

import numpy as np

from benchmarks.command_tasks import BestLine, Study
from benchmarks.datasets import SMOKE_ROWS, Data, Store, Unavailable, correlated
from benchmarks.targets import FileInput, Loader, Workload

_CS = (0.001, 0.01, 0.1, 1, 10, 100, 1000)
_EPOCHS, _SEEDS = (1, 5, 20), range(4)
_TOLERANCES = ("0.01", "0.001", "0.0001")
_LONG_SECONDS = 3
_FEW_FEATURES = "--features x0,x1,x2,x3"

EVALUATE = Study("evaluate", script="evaluate_model.py")
INSPECT = Study("inspect", script="inspect_table.py")
SEPARABLE = Study("separable", script="separable_classes.py", settings=("rule",))
# The other form of the linear program is the quicker for many small questions.
VERDICTS = replace(SEPARABLE, options="--no-measures", settings=("hulls",))
AUTO = Study("fit", "--model auto --out model.json", "cross_validate.py", _TOLERANCES)
REPORT = Study("report", "--out report")
PENALTIES = Study(
    "sweep",
    f"--model logistic --grid C={','.join(map(str, _CS))}",
    "cross_validate.py",
    _TOLERANCES,
    candidates=tuple(("logistic", C) for C in _CS),
)
PERCEPTRONS = Study(
    "sweep",
    f"--multiclass ovr --keep average --tol none --grid max-iter={','.join(map(str, _EPOCHS))} seed=0..3",
    "cross_validate.py",
    ("0",),
    candidates=tuple(("perceptron", epochs, seed) for epochs in _EPOCHS for seed in _SEEDS),
    slack=0.01,
)
PLOT = Study("plot", "--out plot.png", "plot_model.py")
TRACE = Study("trace", "--max-iter 20", "trace_perceptron.py", ("20",))


def _pairs(options: str = "", slack: float = 0.01) -> Study:
    settings = tuple(f"{epochs} {options}".strip() for epochs in (1, 5))
    return Study("pairs", options, "pair_perceptrons.py", settings, slack=slack)


def _export(form: str) -> Study:
    return Study("export", f"--to {form} --out rule", "export_model.py", (form,))


def _with_onnx(load: Loader) -> Loader:
    def checked(store: Store) -> Data:
        if not find_spec("onnx"):
            raise Unavailable("the package onnx is not installed")
        return load(store)

    return checked


def _patterns(store: Store) -> Data:
    """Seven random shapes of 9 × 7 pixels, in turn."""
    records = SMOKE_ROWS if store.smoke else 5000
    shapes, targets = np.random.default_rng(0).choice([-1, 1], (7, 9, 7)), 2 * np.eye(7, dtype=int) - 1
    lines = ["Synthetic shapes", "9", "7", "7", str(records)]
    for code in np.arange(records) % 7:
        lines += [
            "",
            *(" ".join(map(str, row)) for row in [*shapes[code], [], targets[code]]),
            "ABCDEFG"[code],
        ]
    path = store.cache / "patterns.txt"
    path.write_text("\n".join(lines) + "\n")
    return Data(path=path)


def study_workloads(inputs: dict[str, FileInput]) -> Iterator[Workload]:
    """A smoke run has only the last input of each line, and only if that is synthetic."""
    inputs = inputs | {"patterns": FileInput("synthetic 5,000 patterns of 9 × 7", _patterns)}

    def rows(name: str, title: str, task: Study, names: str, **targets: Any) -> Iterator[Workload]:
        for key in names.split():
            about, load, target = inputs[key]
            yield Workload(
                f"study-{name}-{key}",
                f"Command: {title}, {about}",
                replace(task, target=target),
                _with_onnx(load) if "onnx" in task.settings else load,
                long_seconds=_LONG_SECONDS,
                **{"in_smoke": key == names.split()[-1] and "synthetic" in about} | targets,
            )

    def within(seconds: float) -> dict[str, Any]:
        return {"ratio": None, "seconds": seconds}

    yield from rows("evaluate", "evaluate", EVALUATE, "columns classes")
    # Its peer is the floor: the start of Python, and the read by Polars that linsep makes too.
    yield from rows("inspect", "inspect", INSPECT, "flights columns strings", ratio=0.5)
    yield from rows("separable", "separable", SEPARABLE, "reviews columns rare", cap=30)
    yield from rows("verdicts", "separable --no-measures", VERDICTS, "letters classes", cap=35)
    yield from rows("pairs", "pairs", _pairs(), "a9a letters sorted", cap=22)
    yield from rows("pairs", "pairs --top 4", _pairs("--top 4", 0.03), "columns", in_smoke=False)
    yield from rows("pairs", "pairs of 4 features", _pairs(_FEW_FEATURES), "classes", in_smoke=False, cap=25)
    yield from rows("auto", "fit --model auto", AUTO, "a9a adult reviews columns rare")
    yield from rows("report", "report", REPORT, "reviews columns classes", **within(10))
    yield from rows("sweep", "sweep of C from 0.001 to 1,000", PENALTIES, "a9a float32")
    yield from rows("sweep", "sweep of 12 perceptrons", PERCEPTRONS, "letters")
    yield from rows("export", "export to Python", _export("python"), "reviews")
    yield from rows("export", "export to ONNX", _export("onnx"), "classes")
    yield from rows("plot", "plot", PLOT, "flights classes")
    yield from rows("trace", "trace 20 epochs", TRACE, "strings")
    yield from rows("noise", "noise", Study("noise"), "patterns", **within(2))
    yield Workload(
        "study-best-line",
        "best_line, synthetic 10,000 × 2",
        BestLine(),
        lambda store: store.synthetic(correlated, 10_000, 2),
        long_seconds=_LONG_SECONDS,
    )
