from pathlib import Path

import numpy as np
import pytest

from linsep import load
from linsep.model.file import save
from tests.models import model_with

ROWS = [{"x": -1.0, "label": "low"}, {"x": 1.0, "label": "[red]"}]


@pytest.fixture
def evaluate(cli):
    save(model_with(ROWS, [[1]], [0], ["low", "[red]"]), "m.json")

    def run(texts, *options):
        for name, text in texts.items():
            Path(name).write_text(text)
        return cli("evaluate", "m.json", *texts, *options)

    return run


def test_a_strange_class_counts_as_wrong_and_a_missing_label_not_at_all(evaluate):
    done = evaluate({"a.csv": "x,label\n-2,low\n3,LOW\n4,[red]\n5,mid\n6,\n"}, "--json", "--out", "rows.csv")
    assert [done.json[key] for key in ("correct", "rows", "accuracy")] == [2, 4, 0.5]
    assert done.json["confusion"] == [[1, 1], [0, 1]]
    assert "('mid')" in done.err and "line 5" in done.err and "1 of 5 rows have no label" in done.err
    assert Path("rows.csv").read_text().split() == [
        "line,actual,prediction,right",
        "2,low,low,true",
        "3,low,[red],false",
        "4,[red],[red],true",
        "5,mid,[red],false",
        "6,,[red],",
    ]


def test_several_files_are_scored_apart_and_together(evaluate):
    texts = {"a.csv": "x,label\n-2,low\n3,low\n", "b.csv": "label,x\n[red],1\n"}
    result = evaluate(texts, "--json", "--out", "rows.csv").json
    assert [(part["correct"], part["rows"]) for part in (*result["files"], result)] == [
        (1, 2),
        (1, 1),
        (2, 3),
    ]
    assert [line[:5] for line in Path("rows.csv").read_text().split()] == ["file,", "a.csv", "a.csv", "b.csv"]
    text = evaluate(texts).out
    assert "2 of 3" in text and "66.67%" in text and "[red]" in text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y\n1,2\n", "no column 'label'"),
        ("x,label\n1,a\n2,b\n", "('a', 'b')"),
        ("x,label\n1,\n2,\n", "no row"),
    ],
)
def test_a_file_that_cannot_be_scored_is_refused(evaluate, text, message):
    done = evaluate({"a.csv": text})
    assert done.code == 2 and message in done.err


def patterns(name, *records):
    Path(name).write_text("\n".join(f"{pixels}\n\n{target}\n{label}\n" for pixels, target, label in records))
    return name


@pytest.fixture
def net(cli):
    """Each of three outputs watches one pixel, and is undecided from -1 to 1."""
    targets = {"A": "1 -1 -1", "B": "-1 1 -1", "C": "-1 -1 1"}
    train = patterns("train.txt", *((vector, vector, f"{name}1") for name, vector in targets.items()))
    cli("fit", train, "--textbook", "--theta", 1, "--out", "net.json")
    model = load("net.json")
    model.coef[:], model.intercept[:] = np.eye(3), 0
    save(model, "net.json")
    return targets


def test_a_net_gets_both_scores_and_a_results_file(cli, net):
    records = [("2 -2 -2", net["A"], "A1"), ("-2 1 -2", net["B"], "B1"), ("3 -2 2", net["C"], "C1")]
    # The label line is the truth, not a target that contradicts it.
    test = patterns("test.txt", *records, ("2 -2 -2", net["B"], "A2"), ("-2 -2 2", net["A"], "A3"))
    result = cli("evaluate", "net.json", test, "--json", "--out", "results.txt").json
    assert (result["all_outputs_right"]["correct"], result["argmax"]["correct"], result["rows"]) == (2, 3, 5)
    blocks = Path("results.txt").read_text().split("\n\n")
    assert blocks[0] == "Actual Output:\nA\n1 -1 -1\nClassified Output:\nA\n1 -1 -1"
    assert blocks[1] == "Actual Output:\nB\n-1 1 -1\nClassified Output:\nundecided\n-1 0 -1"
    assert [block.split("\n")[4] for block in blocks[2:5]] == ["undecided", "A", "C"]
    assert blocks[5].startswith("Overall Classification Accuracy: 40.0%")
    text = cli("evaluate", "net.json", test, "--out", "results.csv").out
    assert "all outputs right" in text and "2 of 5" in text and "3 of 5" in text
    assert Path("results.csv").read_text().splitlines()[2].endswith("B,B,true,undecided,-1,0,-1")


@pytest.mark.parametrize(
    ("records", "sizes"),
    [
        ([("1 1 1 1 1", "1 -1 -1", "A1"), ("1 1 1 1 -1", "-1 1 -1", "B1")], ["5 inputs", "3"]),
        ([("1 1 1", "1 -1", "A1"), ("1 1 -1", "-1 1", "B1")], ["2 outputs", "3"]),
    ],
)
def test_a_mismatch_names_both_sizes(cli, net, records, sizes):
    done = cli("evaluate", "net.json", patterns("other.txt", *records))
    assert done.code == 2 and all(size in done.err for size in sizes)


def test_targets_may_be_any_code(cli):
    codes = {"A": "1 1", "B": "1 -1", "C": "-1 1", "D": "-1 -1"}
    train = patterns("train.txt", *((f"{code} 1", code, f"{name}1") for name, code in codes.items()))
    cli("fit", train, "--textbook", "--out", "net.json")
    assert cli("evaluate", "net.json", train, "--json").json["all_outputs_right"]["correct"] == 4
    assert cli("predict", "net.json", train).out.split()[1:] == list(codes)


@pytest.mark.parametrize(("theta", "epochs"), [(0, 4), (1, 5)])
def test_the_published_weights(cli, real_file, theta, epochs):
    train = real_file("patterns/letters_train.txt")
    result = cli("fit", train, "--textbook", "--eta0", 0.5, "--theta", theta, "--json").json
    lines = real_file(f"patterns/weights_theta{theta}.txt").read_text().splitlines()[7:]
    published = [list(map(float, line.split("//")[0].split())) for line in lines if "for output" in line]
    assert result["coef"] + [[bias] for bias in result["intercept"]] == published
    assert result["n_iter"] == epochs


@pytest.mark.parametrize("eta0", [1, 0.1])
def test_the_counts_on_the_noisy_letters(cli, real_file, eta0):
    cli("fit", real_file("patterns/letters_train.txt"), "--textbook", "--eta0", eta0, "--out", "net.json")
    tests = [real_file(f"patterns/{level}1.txt") for level in "LMH"]
    files = cli("evaluate", "net.json", *tests, "--json").json["files"]
    assert [part["all_outputs_right"]["correct"] for part in files] == [15, 13, 14]
    assert [part["argmax"]["correct"] for part in files] == [20, 19, 19]
