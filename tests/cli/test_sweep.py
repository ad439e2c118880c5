import csv
from collections import defaultdict
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.model_selection import cross_val_predict

from linsep import Perceptron
from linsep.data.bundled import bundled_text
from linsep.data.split import folds
from linsep.studies import sweep
from linsep.studies.sweep_fits import run_batch

NET = ("--textbook", "--grid", "eta0=0.1,0.5,1", "theta=0,0.3,3", "init=zeros,random")


@pytest.fixture
def noisy(cli):
    """Two noisy copies of the bundled letters."""
    assert cli("noise", "letters", "--out", ".").code == 0
    return sorted(str(path) for path in Path().glob("*.txt"))[:2]


def rows_of(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


def test_each_row_is_what_fit_and_evaluate_give(cli, noisy):
    assert cli("sweep", "letters", *NET, "--test", *noisy, "--out", "s.csv").code == 0
    rows = rows_of("s.csv")
    assert len(rows) == 18
    for row in rows:
        flags = [word for name in ("eta0", "theta", "init") for word in (f"--{name}", row[name])]
        fitted = cli("fit", "letters", "--textbook", *flags, "--out", "m.json", "--json").json
        assert (int(row["epochs"]), row["stop_reason"]) == (fitted["n_iter"], fitted["stop_reason"])
        name, scored = Path(noisy[0]).stem, cli("evaluate", "m.json", noisy[0], "--json").json
        assert int(row[f"{name}_correct"]) == scored["argmax"]["correct"]
        assert int(row[f"{name}_all_outputs_right"]) == scored["all_outputs_right"]["correct"]


def test_the_published_letter_scores(cli, real_file):
    tests = [real_file(f"patterns/{level}1.txt") for level in "LMH"]
    flags = ("--textbook", "--grid", "eta0=1,0.1", "--test", *tests, "--json")
    result = cli("sweep", real_file("patterns/letters_train.txt"), *flags).json
    assert result["distinct_models"] == 1
    for row in result["rows"]:
        assert [row[f"{level}1_all_outputs_right"] for level in "LMH"] == [15, 13, 14]
        assert [row[f"{level}1_correct"] for level in "LMH"] == [20, 19, 19]


def test_targets_may_be_any_code(cli):
    codes = {"A": "1 1 -1", "B": "-1 1 1", "C": "1 -1 1", "D": "-1 -1 -1"}
    inputs = np.random.default_rng(0).choice([-1, 1], (24, 4))
    records = [
        f"{a} {b}\n{c} {d}\n\n{codes[name]}\n{name}\n"
        for (a, b, c, d), name in zip(inputs, "ABCD" * 6, strict=True)
    ]
    Path("coded.txt").write_text("4\n3\n24\n\n" + "\n".join(records))
    flags = ("coded.txt", "--textbook", "--max-iter", 7)
    row = cli("sweep", *flags, "--grid", "theta=1,2", "--test", "coded.txt", "--json").json["rows"][0]
    fitted = cli("fit", *flags, "--theta", 1, "--json").json["train"]
    assert row["coded_correct"] == fitted["argmax"]["correct"] < 24
    assert row["coded_all_outputs_right"] == fitted["all_outputs_right"]["correct"]


def test_cross_validation_equals_scikit_learns_on_the_same_folds(cli):
    X, y = load_iris(return_X_y=True)
    result = cli("sweep", "iris", "--grid", "rule=margin,batch", "max-iter=3,40", "--folds", 4, "--json").json
    for row in result["rows"]:
        model = Perceptron(rule=row["rule"], max_iter=row["max_iter"], random_state=0)
        assert row["cv_correct"] == (cross_val_predict(model, X, y, cv=folds(y, 4, 0)) == y).sum()
    assert result["best"]["accuracy"] == max(row["accuracy"] for row in result["rows"])


def test_several_models_each_take_their_own_parameters(cli):
    grid = ("model=perceptron,logistic,discriminant", "C=0.01,10", "rule=margin,step", "log=off,on")
    rows = cli("sweep", "iris", "--grid", *grid, "--max-iter", 50, "--test", "iris", "--json").json["rows"]
    assert [row["model"][0] for row in rows] == list("pppplllldd")
    for row in rows[4:8]:
        flags = ("--C", row["C"], *["--log"] * row["log"], "--test-size", 0, "--json")
        assert row["accuracy"] == cli("fit", "iris", *flags).json["train_accuracy"]


def test_chosen_classes_apply_to_the_test_files_too(cli):
    result = cli(
        "sweep", "iris", "--classes", "setosa,virginica", "--grid", "eta0=1", "--test", "iris", "--json"
    )
    assert (result.json["best"]["iris_rows"], result.json["best"]["accuracy"]) == (100, 1)


def test_same_models_are_those_with_proportional_weights_and_theta(cli, noisy):
    rows = cli("sweep", "letters", *NET, "--test", *noisy, "--json").json["rows"]
    groups = defaultdict(list)
    for row in rows:
        groups[row["same_as"] or row["setting"]].append(row)
    copies = [[(row["eta0"], row["theta"]) for row in group] for group in groups.values() if len(group) > 1]
    assert copies == [[(0.1, 0), (0.5, 0), (1, 0)], [(0.1, 0.3), (1, 3)]]
    for group in groups.values():
        assert len({(row["accuracy"], row["all_outputs_accuracy"]) for row in group}) == 1


def test_effects_are_the_means_of_the_rows_and_are_plotted(cli, noisy):
    result = cli("sweep", "letters", *NET, "--test", *noisy, "--plot", "e.svg", "--json").json
    for effect in result["effects"]:
        for name in ("epochs", "accuracy", "all_outputs_accuracy"):
            by_value = [
                [row[name] for row in result["rows"] if row[effect["factor"]] == value]
                for value in effect["values"]
            ]
            means = np.mean(by_value, axis=1)
            assert effect[name]["means"] == pytest.approx(means)
            assert effect[name]["variance_share"] == pytest.approx(means.var() / np.var(by_value))
    texts = {node.text for node in ElementTree.parse("e.svg").iter()}
    assert {"eta0", "theta", "init", "epochs", "all outputs right (%)"} <= texts
    text = cli("sweep", "letters", *NET, "--test", *noisy).out
    assert f"(setting {result['best']['setting']};" in text
    assert "Best by all outputs right" in text


class Interrupter:
    """Counts the fits that run, in batches of two, and stops the sweep after some."""

    def __init__(self, monkeypatch):
        self.fits, self.limit = [], None
        monkeypatch.setattr(sweep, "_MOST_IN_A_BATCH", 2)
        monkeypatch.setattr(sweep, "run_batch", self)

    def __call__(self, design, batch):
        if self.limit is not None and len(self.fits) >= self.limit:
            raise KeyboardInterrupt
        self.fits += batch.settings
        return run_batch(design, batch)

    def restart(self, limit=None):
        self.fits, self.limit = [], limit


SMALL = ("--grid", "seed=0..3", "max-iter=2,9", "--folds", 3, "--out", "s.csv")


def test_an_interrupted_sweep_resumes_to_the_same_file(cli, monkeypatch):
    cli("sweep", "iris", *SMALL)
    expected = Path("s.csv").read_bytes()
    Path("s.csv").write_text("an earlier result")
    runs = Interrupter(monkeypatch)
    runs.restart(limit=8)
    assert cli("sweep", "iris", *SMALL).code != 0
    assert Path("s.csv").read_text() == "an earlier result"
    (journal,) = Path().glob("*.partial")
    journal.write_bytes(journal.read_bytes()[:-5])  # as a kill leaves it
    runs.restart()
    assert "Resuming: 6 of 24 fits" in cli("sweep", "iris", *SMALL).err
    assert len(runs.fits) == 18
    assert Path("s.csv").read_bytes() == expected
    assert not journal.exists()


@pytest.mark.parametrize("change", [("--rule", "step"), ("--seed", 1), ("--features", "1,2"), ("--log",), ()])
def test_another_sweep_takes_no_rows_from_the_journal_and_leaves_it(cli, monkeypatch, change):
    Path("t.csv").write_text(bundled_text("iris"))
    runs = Interrupter(monkeypatch)
    runs.restart(limit=8)
    cli("sweep", "t.csv", *SMALL)
    if not change:
        Path("t.csv").write_text(bundled_text("iris").replace("5.1", "5.2", 1))
    runs.restart()
    assert cli("sweep", "t.csv", *SMALL, *change).code == 0
    assert len(runs.fits) == 24
    assert len(list(Path().glob("*.partial"))) == 1


def test_a_combination_that_cannot_be_trained_is_left_out(cli):
    result = cli("sweep", "iris", "--grid", "rule=step,margin", "theta=1,0", "--max-iter", 3, "--json")
    assert [(row["rule"], row["theta"]) for row in result.json["rows"]] == [
        ("step", 0),
        ("margin", 1),
        ("margin", 0),
    ]
    assert "Left out 1 combination" in result.err


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("eta=1",), "did you mean eta0?"),
        (("eta0",), "NAME=VALUE"),
        (("eta0=1,fast",), "not 'fast'"),
        (("rule=margin,stp",), "not 'stp'"),
        (("shuffle=maybe",), "not 'maybe'"),
        (("eta0=1", "eta0=2"), "twice"),
        (("eta0=1", "2"), "by commas"),
        (("C=1", "--model", "perceptron"), "--model logistic"),
        (("seed=0..999", "max-iter=1..999"), "999,000 settings is past the limit of 100,000"),
        (("seed=0..999999999999",), "past the limit"),
        (("eta0=1", "--test", "letters"), "63 inputs"),
        (("eta0=1", "--test", "iris", "--folds", 3), "give one of them"),
        (("eta0=1", "--plot", "e.png"), "two values"),
    ],
)
def test_mistakes_get_a_sentence_and_no_file(cli, flags, message):
    result = cli("sweep", "iris", "--out", "s.csv", "--grid", *flags)
    assert result.code == 2
    assert message in result.err
    assert not list(Path().iterdir())


def test_a_test_file_is_never_taken_for_the_data(cli, noisy):
    expected = cli("sweep", "letters", *NET, "--test", *noisy, "--json").json
    assert cli("sweep", "--test", *noisy, *NET, "letters", "--json").json == expected
    swallowed = cli("sweep", *NET, "--test", *noisy, "letters")
    assert swallowed.code == 2 and "DATA" in swallowed.err
