import shlex
from html import unescape
from pathlib import Path
from re import search

import numpy as np
import pytest

import linsep
from linsep.data.write import write_csv

QUICK = ("--model", "discriminant")


def test_iris_gives_a_page_a_model_and_ten_lines(cli):
    lines = cli("report", "iris").out.splitlines()
    assert len(lines) == 10
    assert lines[0] == "No linear rule separates all 3 classes: versicolor and virginica overlap."
    assert "98.0% (95% interval 94.3% to 99.3%)" in lines[4]
    assert lines[0] in Path("linsep-report/report.html").read_text(encoding="utf-8")
    assert linsep.load("linsep-report/model.json").predict([[5.1, 3.5, 1.4, 0.2]]).tolist() == ["setosa"]


def test_json_holds_the_estimate_and_a_give_away(cli):
    y = np.arange(60) % 3 == 0
    write_csv(
        {"age": np.arange(60) * 7 % 11, "refund": 9.5 * y, "back": np.where(y, "sent", "kept")}, "orders.csv"
    )
    result = cli("report", "orders.csv", "--target", "back", "--json", *QUICK).json
    assert result["accuracy"] == {"estimate": 1, "low": pytest.approx(0.93983, abs=1e-5), "high": 1}
    assert (result["baseline"], result["roc_auc"], result["separable"]) == (pytest.approx(2 / 3), 1, True)
    assert result["giveaways"] == [{"column": "refund", "accuracy": 1}]
    assert "'refund' gives the class away" in result["cautions"][0]


def test_xor_needs_degree_two(cli, case_file):
    assert cli("report", case_file("xor"), "--json").json["separable"] is False
    curved = cli("report", case_file("xor"), "--degree", 2, "--json").json
    assert (curved["separable"], curved["accuracy"]["estimate"]) == (True, 1)
    assert "too few" in curved["cautions"][0]


def test_a_rare_class_that_is_never_found_points_to_class_weights(cli):
    write_csv({"x": np.arange(100) % 7, "label": np.arange(100) % 20 // 19}, "rare.csv")
    assert "--class-weight balanced" in cli("report", "rare.csv", *QUICK).out


def test_the_command_on_the_page_makes_the_same_page(cli):
    options = ["--classes", "virginica, versicolor", "--no-standardize", "--C", "5", "--seed", "4", "--log"]
    assert cli("report", "iris", "--out", "first", *options).code == 0
    page = Path("first/report.html").read_text(encoding="utf-8")
    command = shlex.split(unescape(search("<code>(linsep report .*?)</code>", page)[1]))
    assert cli(*command[1:]).code == 0
    assert Path("linsep-report/report.html").read_text(encoding="utf-8") == page


@pytest.mark.parametrize(
    "text",
    [
        "x,label\n1,a\n2,b\n",
        "x,label\n1,a\n1,b\n1,a\n1,b\n",
        "x,z,label\n1,5,a\n2,,b\n3,,c\n",
        "x,z,label\n" + "red,1e150,a\nblue,-1e150,a\n" * 8 + "red,0,b\n",
    ],
    ids=["two rows", "a constant", "a row each", "one rare row"],
)
def test_a_degenerate_table_still_gets_a_report(cli, text):
    Path("few.csv").write_text(text)
    result = cli("report", "few.csv", "--target", "label", "--json").json
    assert result["scored_rows"] == text.count("\n") - 1
    assert result["accuracy"]["estimate"] < 1
    assert result["cautions"]


def test_a_pattern_file_is_separable_by_chance(cli):
    result = cli("report", "letters", "--model", "perceptron", "--json").json
    assert (result["separable"], result["train_accuracy"]) == (True, 1)
    assert "meaningless labels" in " ".join(result["cautions"])


def test_an_out_that_is_a_file_or_holds_the_input_is_refused(cli):
    Path("model.json").write_text("x,label\n1,a\n2,b\n")
    assert "is a file; give --out a folder" in cli("report", "iris", "--out", "model.json/deeper").err
    assert cli("report", "model.json", "--out", ".").code == 2
    assert Path("model.json").read_text() == "x,label\n1,a\n2,b\n"
