from pathlib import Path
from xml.etree import ElementTree

import pytest


def texts(path):
    return {node.text for node in ElementTree.parse(path).iter()}


def test_it_trains_as_fit_does_and_names_the_picture_after_the_data(cli):
    flags = ("iris", "--model", "perceptron", "--seed", 3, "--json")
    drawn, fitted = cli("plot", *flags).json, cli("fit", *flags).json
    assert {key: drawn[key] for key in fitted} == fitted
    assert drawn["picture"] == "iris-plot.png"
    assert Path("iris-plot.png").read_bytes().startswith(b"\x89PNG")


def test_the_first_hundred_iris_rows(cli):
    flags = ("--classes", "setosa,versicolor", "--rule", "step", "--textbook", "--test-size", 0)
    result = cli(
        "plot", "iris", *flags, "--axes", "sepal_length,petal_length", "--out", "a.svg", "--json"
    ).json
    assert result["coef"][0] == pytest.approx([-1.1, -3.6, 5.2, 2.2])
    assert (result["n_iter"], result["updates"]) == (4, 5)
    assert {"Right: 100/100 rows", "sepal_length", "petal_length", "All 4 features together"} <= texts(
        "a.svg"
    )


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (("medicines", "--rule", "batch", "--textbook"), {"A", "B", "boundary", "errors", "best so far"}),
        (
            ("iris", "--solver", "adam", "--multiclass", "ovr", "--max-iter", 20),
            {"training loss", "training accuracy", "versicolor against the rest"},
        ),
    ],
)
def test_history_adds_the_curves(cli, flags, expected):
    assert cli("plot", *flags, "--history", "--out", "a.svg").code == 0
    assert expected <= texts("a.svg")


def test_a_saved_model_is_drawn_on_labelled_and_unlabelled_rows(cli):
    cli("fit", "iris", "--model", "discriminant", "--out", "m.json")
    correct = cli("evaluate", "m.json", "iris", "--json").json["correct"]
    assert cli("plot", "m.json", "iris", "--out", "a.svg", "--json").json["correct"] == correct
    assert f"Right: {correct}/150 rows" in texts("a.svg")
    assert cli("plot", "m.json", "iris", "--classes", "setosa", "--out", "a.svg", "--json").json["rows"] == 50
    Path("new.csv").write_text(
        "petal_width,petal_length,sepal_width,sepal_length\n0.2,1.4,3.5,5.1\n2,6,3,7\n"
    )
    assert cli("plot", "m.json", "new.csv", "--out", "a.svg").code == 0
    assert {"Rows by their predicted class", "setosa", "virginica"} <= texts("a.svg")


def test_a_category_is_an_axis_of_levels_with_no_line(cli):
    rows = [
        f"{size},{site},{'big' if size > 9 else 'small'}" for size in range(20) for site in ("north", "south")
    ]
    Path("t.csv").write_text("\n".join(["size,site,label", *rows, "3,,small"]))
    assert cli("plot", "t.csv", "--model", "logistic", "--out", "a.svg").code == 0
    assert {
        "north",
        "south",
        "not drawn here: 1 with a missing value",
        "distance from the boundary",
    } <= texts("a.svg")


def test_a_pattern_file_shows_letters_and_weights(cli):
    assert cli("plot", "letters", "--history", "--out", "a.svg").code == 0
    assert {"Patterns", "K3"} <= texts("a.svg")
    assert "best so far" in texts("a-history.svg")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("iris", "--out", "a.jpg"), ".png, .svg or .pdf"),
        (("iris", "--model", "discriminant", "--axes", "petal_width,colour"), "no feature 'colour'"),
        (("iris", "--model", "logistic", "--history"), "--solver gd or adam"),
        (("m.json", "iris", "--rule", "step"), "trained already"),
        (("m.json", "iris"), "m.json"),
    ],
)
def test_mistakes_get_a_sentence_and_no_file(cli, arguments, message):
    result = cli("plot", *arguments)
    assert result.code == 2
    assert message in result.err
    assert not list(Path().iterdir())
