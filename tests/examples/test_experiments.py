"""The five experiments through the commands, against published figures and the plain perceptron."""

import csv
from pathlib import Path

import numpy as np
import pytest

from examples.plain_perceptron import train
from linsep import load
from linsep.data.bundled import bundled_text
from linsep.data.read import read_table

COURSE = ["--textbook", "--standardize", "--rule", "sign", "--max-iter", 15, "--no-stratify", "--seed", 42]
EVERY_ROW = ["--textbook", "--test-size", 0]


def test_iris_pairs_are_within_005_of_the_published_table(cli, real_file):
    cells = cli("pairs", real_file("iris/Iris.csv"), *COURSE, "--no-verdicts", "--json").json["cells"]
    _, *published = csv.reader(real_file("iris/published_pairs.csv").read_text().splitlines())
    for cell, (*names, on_training, on_test) in zip(cells, published, strict=True):
        assert cell["classes"] + cell["features"] == names
        assert cell["train_accuracy"] == pytest.approx(float(on_training), abs=0.05 + 1e-9)
        assert cell["test_accuracy"] == pytest.approx(float(on_test), abs=0.05 + 1e-9)


def test_the_course_protocol_is_what_plain_code_gives(cli):
    from sklearn.model_selection import train_test_split

    iris = read_table("iris")
    species = np.array(iris.text("species"))
    for cell in cli("pairs", "iris", *COURSE, "--no-verdicts", "--json").json["cells"]:
        rows = np.isin(species, cell["classes"])
        X = np.column_stack([iris.numbers(name)[rows] for name in cell["features"]])
        y = species[rows] == cell["classes"][1]
        training, test = train_test_split(range(100), test_size=0.2, random_state=42)
        X = (X - X[training].mean(axis=0)) / X[training].std(axis=0)
        plain = train(X[training].tolist(), y[training], "sign", max_epochs=15)
        right = (X @ plain.weights + plain.bias > 0) == y
        assert (cell["train_accuracy"], cell["test_accuracy"]) == (right[training].mean(), right[test].mean())


def test_fish_pairs_use_the_most_relevant_features(cli, real_file):
    fish = [real_file("fish/Fish.csv"), "--target", "Species", "--top", 3]
    study = cli("pairs", *fish, *COURSE, "--no-verdicts", "--json").json
    assert len(study["cells"]) == 21 * 3
    assert {name for cell in study["cells"] for name in cell["features"]} == {"Height", "Length3", "Width"}
    assert (round(study["mean_train_accuracy"], 2), round(study["mean_test_accuracy"], 2)) == (0.95, 0.92)


def test_the_first_100_iris_rows(cli):
    command = ["plot", "iris", "--classes", "setosa,versicolor", "--rule", "step", *EVERY_ROW]
    result = cli(*command, "--json").json
    assert [*result["coef"][0], *result["intercept"]] == pytest.approx([-1.1, -3.6, 5.2, 2.2, -1])
    assert (result["n_iter"], result["updates"], result["train_accuracy"]) == (4, 5, 1)
    assert "-1.1 × sepal_length - 3.6 × sepal_width + 5.2 × petal_length" in cli(*command).out


def test_two_medicines(cli):
    flags = ["--rule", "batch", "--init", "ones", "--eta0", 0.005, "--positive", "A", "--history"]
    result = cli("plot", "medicines", *flags, *EVERY_ROW, "--json").json
    _, *rows = csv.reader(bundled_text("medicines").splitlines())
    X, y = [[float(row[0]), float(row[1])] for row in rows], [row[2] == "A" for row in rows]
    plain = train(X, y, "batch", eta=0.005, start=1)
    assert result["history"]["mistakes"] == plain.mistakes
    assert [*result["coef"][0], *result["intercept"]] == pytest.approx([*plain.weights, plain.bias])
    assert (result["n_iter"], result["train_accuracy"]) == (34, 1)


@pytest.mark.parametrize(("theta", "epochs"), [(0, 4), (1, 5)])
def test_the_letters_net_has_exactly_the_published_weights(cli, real_file, theta, epochs):
    flags = ["--eta0", 0.5, "--theta", theta, "--min-change", 1e-5, "--out", "net.json", "--json"]
    result = cli("fit", real_file("patterns/letters_train.txt"), *EVERY_ROW, *flags).json
    blocks = real_file(f"patterns/weights_theta{theta}.txt").read_text().split("\n\n")
    weights, biases = (np.loadtxt(block.splitlines(), comments="//") for block in blocks[1:3])
    net = load("net.json")
    assert (result["n_iter"], net.coef.tolist(), net.intercept.tolist()) == (
        epochs,
        weights.tolist(),
        biases.tolist(),
    )


def test_the_letters_net_gets_the_published_scores_under_noise(cli, real_file):
    cli("fit", real_file("patterns/letters_train.txt"), *EVERY_ROW, "--out", "net.json")
    results = [
        cli("evaluate", "net.json", real_file(f"patterns/{name}1.txt"), "--json").json for name in "LMH"
    ]
    assert [result["all_outputs_right"]["correct"] for result in results] == [15, 13, 14]
    assert [result["argmax"]["correct"] for result in results] == [20, 19, 19]


def test_each_output_of_the_letters_net_is_a_plain_perceptron(cli):
    cli("fit", "letters", *EVERY_ROW, "--eta0", 0.5, "--theta", 1, "--out", "net.json")
    net, letters = load("net.json"), read_table("letters").patterns
    for output, targets in enumerate(letters.targets.T):
        plain = train(letters.inputs.tolist(), targets > 0, theta=1, eta=0.5)
        assert (net.coef[output].tolist(), net.intercept[output]) == (plain.weights, plain.bias)


def test_the_letters_can_be_coded_in_three_outputs(cli):
    from dataclasses import replace

    from linsep.data.patterns import format_patterns

    letters = read_table("letters").patterns
    codes = np.where(np.arange(7)[:, None] & [1, 2, 4], 1, -1)
    Path("coded.txt").write_text(format_patterns(replace(letters, targets=codes[letters.y])))
    assert cli("fit", "coded.txt", *EVERY_ROW, "--out", "net.json").code == 0
    net = load("net.json")
    assert net.coef.shape == (3, 63)
    assert net.predict("coded.txt").tolist() == list("ABCDEJK" * 3)


def test_one_vs_rest_draws_a_curve_for_each_classifier(cli):
    flags = ["--solver", "adam", "--multiclass", "ovr", "--C", "inf", "--eta0", 0.5, "--max-iter", 200]
    history = cli("plot", "iris", *flags, "--history", "--json").json["history"]
    assert np.shape(history["loss"]) == np.shape(history["accuracy"]) == (200, 3)
    setosa, versicolor, virginica = history["accuracy"][-1]
    assert setosa == 1 and versicolor < 0.8 and virginica > 0.95
