import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from linsep import load
from linsep.data.dataset import load_dataset
from linsep.data.split import holdout


@pytest.fixture
def iris():
    dataset = load_dataset("iris")
    columns = {column.name: dataset.table.numbers(column.name) for column in dataset.features}
    return pl.DataFrame(columns | {"species": np.array(dataset.classes)[dataset.y]}), dataset.y


def test_a_logistic_fit_equals_scikit_learns_on_the_training_rows(cli, iris):
    frame, y = iris
    result = cli("fit", "iris", "--model", "logistic", "--seed", 3, "--out", "m.json", "--json").json
    X, (train, test) = frame[:, :4].to_numpy(), holdout(y, 0.2, 3)
    peer = make_pipeline(StandardScaler(), LogisticRegression(tol=1e-10)).fit(X[train], y[train])
    np.testing.assert_allclose(load("m.json").predict_proba(frame), peer.predict_proba(X), atol=1e-3)
    assert (result["train_rows"], result["test_rows"], result["baseline"]) == (120, 30, 1 / 3)
    assert result["train_accuracy"] == peer.score(X[train], y[train])
    assert result["test_accuracy"] == peer.score(X[test], y[test])


def test_the_held_out_rows_change_nothing_in_the_model_that_auto_picks(cli, iris):
    frame, y = iris
    held_out = pl.int_range(150).is_in(holdout(y, 0.2, 0)[1].tolist())
    frame.write_csv("a.csv")
    frame.with_columns(pl.when(held_out).then(99.5).otherwise(pl.col(pl.Float64)).name.keep()).write_csv(
        "b.csv"
    )
    first, second = (cli("fit", f"{name}.csv", "--out", f"{name}.json", "--json") for name in "ab")
    assert "cross-validation on 120 training rows" in first.err
    assert Path("a.json").read_text() == Path("b.json").read_text()
    assert first.json["test_accuracy"] >= 0.9 > second.json["test_accuracy"]


@pytest.mark.parametrize("model", ["logistic", "perceptron", "discriminant"])
def test_units_change_no_prediction(cli, iris, model):
    frame = iris[0]
    frame.write_csv("cm.csv")
    frame.with_columns(pl.nth(2) * 1e-6, pl.nth(3) * 1e3 + 1e6).write_csv("odd.csv")
    for name in ("cm", "odd"):
        assert cli("fit", f"{name}.csv", "--model", model, "--out", f"{name}.json").code == 0
    assert load("cm.json").predict("cm.csv").tolist() == load("odd.json").predict("odd.csv").tolist()


def test_the_summary_says_which_rows_were_learned(cli):
    text = cli("fit", "iris", "--model", "perceptron", "--out", "m.json").out
    for part in (
        "of 120",
        "of 30",
        "baseline",
        "33.33%",
        "recall",
        "m.json learned from the 120 training rows",
    ):
        assert part in text
    assert "learned from all 150 rows" in cli("fit", "iris", "--model", "perceptron", "--test-size", 0).out


def test_a_row_number_is_not_a_feature(cli, iris):
    iris[0].with_row_index("Id", 1).write_csv("ids.csv")
    done = cli("fit", "ids.csv", "--model", "perceptron", "--json")
    assert "Id" not in done.json["columns"] and "'Id'" in done.err


def test_a_truth_table_is_learned_whole_and_its_weights_are_shown_unrounded(cli, case_file):
    done = cli("fit", case_file("and"), "--textbook", "--theta", 0.2)
    assert "too few" in done.err
    assert "10 epochs and 22 updates" in done.out and "score = 2 × x1 + 3 × x2 - 4" in done.out
    done = cli("fit", case_file("batch_rule"), "--textbook", "--rule=batch", "--init=ones", "--eta0", 1 / 128)
    assert "-0.25 × x1 - 0.328125 × x2 + 0.375" in done.out


def test_degree_2_learns_xor(cli, case_file):
    options = ("fit", case_file("xor"), "--model", "perceptron", "--json")
    assert (cli(*options).json["train_accuracy"], cli(*options).json["test_accuracy"]) == (0.75, None)
    assert cli(*options, "--degree", 2).json["train_accuracy"] == 1


def test_a_pattern_file_trains_a_net_on_every_record(cli):
    done = cli("fit", "letters", "--out", "m.json", "--json")
    assert "training set" in done.err and "target vectors" in done.err
    assert (done.json["model"], done.json["train"]["all_outputs_right"]["correct"]) == ("perceptron", 21)
    assert load("m.json").grid == (9, 7)
    assert "all_outputs_right" not in cli("fit", "letters", "--multiclass", "joint", "--json").json["train"]


@pytest.mark.parametrize("options", [["--classes", "A,C"], ["--positive", "A"]])
def test_choosing_classes_keeps_each_with_its_output(cli, options):
    train = cli("fit", "letters", *options, "--json").json["train"]
    assert train["all_outputs_right"]["accuracy"] == train["accuracy"] == 1


@pytest.mark.parametrize(
    ("flags", "kind", "expected"),
    [
        ("--rule step", "perceptron", {"rule": "step", "standardize": True}),
        ("--textbook --shuffle --max-iter 3", "perceptron", {"keep": "last", "shuffle": True, "tol": None}),
        ("--tol none --max-iter 3", "perceptron", {"tol": None}),
        ("--C 10", "logistic", {"C": 10, "standardize": True}),
        ("--l1-ratio 0", "logistic", {"l1_ratio": 0}),
        ("--model logistic --no-standardize --tol 1e-3", "logistic", {"standardize": False, "tol": 1e-3}),
        ("--Cs 0.001,10", "logistic", {"C": 10}),
        ("--C inf", "logistic", {"C": "inf"}),
        (
            "--shrinkage 0.5 --class-weight balanced",
            "discriminant",
            {"shrinkage": 0.5, "class_weight": "balanced"},
        ),
    ],
)
def test_a_learners_flag_picks_and_sets_that_learner(cli, flags, kind, expected):
    assert cli("fit", "iris", "--out", "m.json", *flags.split()).code == 0
    saved = json.loads(Path("m.json").read_text())
    assert saved["kind"] == kind and expected.items() <= saved["settings"].items()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("absent.csv", "no file absent.csv"),
        ("iris --target colour", "no column 'colour'"),
        ("iris --classes setosa", "one class"),
        ("smooth.csv --target y", "'y'"),
        ("iris --model logistic --theta 1", "--theta does not apply to --model logistic"),
        ("iris --model auto --C 1", "use --model logistic"),
        ("iris --rule step --firth", "No learner takes all of --rule, --firth"),
        ("iris --model logistic --tol none", "tol must be"),
        ("iris --tol soon", "--tol takes a number"),
        ("iris --Cs none", "--Cs takes a number"),
        ("iris --eta0 0", "eta0 must be"),
        ("iris --alpha 0.1", "--alpha has no effect without --penalty"),
        ("iris --model logistic --eta0 0.5", "--eta0 has no effect without --solver gd or adam"),
        ("iris --test-size 20", "--test-size"),
        ("smooth.csv --out smooth.csv", "is an input"),
    ],
)
def test_a_mistake_gets_one_sentence(cli, arguments, message):
    pl.DataFrame(np.random.default_rng(0).normal(size=(300, 2)), ["x", "y"]).write_csv("smooth.csv")
    done = cli("fit", *arguments.split())
    assert (done.code, done.out) == (2, "")
    assert message in done.err.splitlines()[-1]


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_weights_that_overflow_are_not_saved(cli):
    done = cli("fit", "iris", "--textbook", "--eta0", 1e308, "--out", "m.json")
    assert done.code == 2 and not Path("m.json").exists()


def test_fish(cli, real_file):
    assert cli("fit", real_file("fish/Fish.csv"), "--target", "Species", "--json").json["test_accuracy"] > 0.9
