import json
import re
import subprocess
import sys

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from tests.conftest import ROOT
from tests.exact_geometry import fewest_errors

if sys.platform != "linux":
    pytest.skip("the benchmarks need Linux", allow_module_level=True)

from benchmarks.command_tasks import BestLine
from benchmarks.datasets import correlated
from benchmarks.objective import Weights, lower_bound, newton_gap, objective
from benchmarks.page import PAGE, render
from benchmarks.peers import scripts
from benchmarks.tasks import fitted
from benchmarks.verdict import verdict
from benchmarks.workloads import WORKLOADS

BY_NAME = {workload.name: workload for workload in WORKLOADS}


@pytest.mark.parametrize("l1", [False, True])
@pytest.mark.parametrize("classes", [2, 4])
def test_the_bound_is_tight_at_the_optimum_and_never_above_it(classes, l1):
    data = correlated(150, 5, classes)
    model = LogisticRegression(C=0.5, l1_ratio=l1, solver="saga", tol=1e-12, max_iter=100_000)
    best = fitted(model.fit(data.X, data.y)).weights
    penalty = np.abs(model.coef_).sum() if l1 else (model.coef_**2).sum() / 2
    optimum = 0.5 * log_loss(data.y, model.predict_proba(data.X), normalize=False) + penalty

    assert objective(data.X, data.y, best, 0.5, l1) == pytest.approx(optimum, rel=1e-12)
    assert lower_bound(data.X, data.y, best, 0.5, l1) == pytest.approx(optimum, rel=1e-8)
    for scale in (0.0, 0.9, 1.1):
        other = Weights(scale * best.coef, best.intercept + 1)
        assert (
            lower_bound(data.X, data.y, other, 0.5, l1) < optimum < objective(data.X, data.y, other, 0.5, l1)
        )


def test_the_gap_of_a_fold_is_the_true_one_near_the_optimum():
    data = correlated(150, 5)
    best = fitted(LogisticRegression(C=0.5, solver="newton-cholesky", tol=1e-12).fit(data.X, data.y)).weights
    near = Weights(best.coef + 1e-3, best.intercept - 1e-3)
    gap = objective(data.X, data.y, near, 0.5, False) / objective(data.X, data.y, best, 0.5, False) - 1
    assert newton_gap(data.X, data.y, near, 0.5) == pytest.approx(gap, rel=0.01)


@pytest.mark.parametrize(
    ("name", "ours", "peer", "outcome"),
    [
        ("logistic-tall", {"gap": 1e-7}, {"seconds": 10.5}, "met"),
        ("logistic-tall", {"gap": 1e-7}, {"seconds": 9.9}, "missed: speed"),
        ("logistic-tall", {"gap": 2e-6}, {"seconds": 50}, "missed: 2e-06 above the optimum"),
        ("logistic-tall", {}, {"slower_than": 60}, "met"),
        ("logistic-tall", {}, {"note": "not installed"}, "missed: no peer was timed"),
        ("perceptron-default", {"accuracy": 0.82}, {"seconds": 6}, "missed: accuracy"),
        ("separable-no", {"answer": "a"}, {"seconds": 30, "answer": "b"}, "missed: answers a, against b"),
        ("predict-million", {}, {"seconds": 1.1}, "met"),
        ("command-sweep", {"seconds": 2.1}, {}, "missed: speed"),
    ],
)
def test_a_target_is_met_only_by_a_right_and_quick_result(name, ours, peer, outcome):
    result = {"linsep": {"seconds": 1.0} | ours, "peers": {"peer": peer}, "floor_seconds": 0.9}
    assert verdict(BY_NAME[name], result).outcome == outcome


@pytest.mark.parametrize("seed", range(4))
def test_the_peer_of_best_line_finds_the_fewest_errors(seed):
    data = correlated(14, 2, part=seed)
    [peer] = scripts.best_line(BestLine(), data)
    assert peer.run(data, 0) == fewest_errors(data.X, data.y)


def test_the_scripts_give_the_answers_of_the_other_commands(tmp_path):
    names = ["study-inspect-strings", "study-verdicts-classes", "study-trace-strings"]
    command = [sys.executable, "-m", "benchmarks", "--smoke", *names, "--results", tmp_path / "results.json"]
    finished = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stdout + finished.stderr

    results = json.loads((tmp_path / "results.json").read_text())
    assert results["study-inspect-strings"]["linsep"]["answer"] == "400 × 30, 2 classes"
    for name in names:
        [script] = results[name]["peers"].values()
        # A script that ran out of time has no answer.
        assert "slower_than" in script or script["answer"] == results[name]["linsep"]["answer"]


def test_a_smoke_run_reaches_the_page(tmp_path):
    names = ["perceptron-tall", "logistic-tall", "wide-logistic-a9a"]
    names += ["file-logistic-float32", "file-perceptron-sorted", "file-predict-strings"]
    command = [sys.executable, "-m", "benchmarks", "--smoke", *names, "--results", tmp_path / "results.json"]
    finished = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stdout + finished.stderr
    assert "skipped: no a9a" in finished.stdout

    results = json.loads((tmp_path / "results.json").read_text())
    assert results["perceptron-tall"]["linsep"]["epochs"] == 5
    peers = results["logistic-tall"]["peers"]
    assert peers["scikit-learn newton-cholesky"]["gap"] <= 1e-6
    assert peers["scikit-learn newton-cholesky"]["tolerance"] >= 1e-5
    assert "failed" not in json.dumps(results)
    # The same rows and objective give the same classes. A script that ran out of time has no accuracy.
    ours, [script] = (
        results["file-predict-strings"]["linsep"],
        results["file-predict-strings"]["peers"].values(),
    )
    assert ours["accuracy"] > 0.7 and "less accurate" not in script.get("note", "")
    assert script.get("accuracy", ours["accuracy"]) == ours["accuracy"]

    page = tmp_path / PAGE.name
    page.write_text(PAGE.read_text())
    render(results, page)
    text = page.read_text()
    assert "of the 5 workloads measured" in text and "not measured" in text and "## Method" in text
    assert re.search(r"### Whole commands[^#]*\| Command: predict, [^|]*string labels \| [\d.]+ m?s", text)
    assert re.search(r"### The other commands[^#]*\| Command: pairs, a9a \|", text)
    assert (tmp_path / "images" / "performance.png").read_bytes().startswith(b"\x89PNG")
    render(results, page)
    assert page.read_text() == text
