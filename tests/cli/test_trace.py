import csv
import io
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from examples.plain_perceptron import train

HOSTILE = ["<script>alert(1)</script>", "=1+1", "$x$ | a_b & 5%"]


def write_table(X, labels, names=None):
    names = names or [f"x{place + 1}" for place in range(X.shape[1])]
    with Path("table.csv").open("w", newline="") as file:
        rows = [[*row, label] for row, label in zip(X.tolist(), labels, strict=True)]
        csv.writer(file).writerows([[*names, "label"], *rows])
    return "table.csv", "--target", "label", "--features", ",".join(names)


def csv_rows(outcome):
    assert outcome.code == 0, outcome.err
    return list(csv.DictReader(io.StringIO(outcome.out)))


def test_the_and_gate_takes_22_updates(cli, case_file):
    lines = cli("trace", case_file("and"), "--theta", 0.2).out.splitlines()
    assert " ".join(lines[3].split()) == "epoch row x1 x2 net output target Δw1 Δw2 Δb w1 w2 b"
    assert [" ".join(line.split()) for line in lines[5:9]] == [
        "1 1 1 1 0 0 1 1 1 1 1 1 1",
        "1 2 1 0 2 1 -1 -1 0 -1 0 1 0",
        "1 3 0 1 1 1 -1 0 -1 -1 0 0 -1",
        "1 4 0 0 -1 -1 -1 0 0 0 0 0 -1",
    ]
    assert lines[-2:] == [
        "22 updates in 10 epochs: the last one had no mistake.",
        "End: w = (2, 3), b = -4.",
    ]
    listed = cli("trace", case_file("and"), "--theta", 0.2, "--updates-only", "--json").json
    assert (len(listed["steps"]), listed["updates"], listed["truncated"]) == (22, 22, False)


@pytest.mark.parametrize("rule", ["margin", "step", "sign", "batch"])
def test_every_cell_is_what_exact_arithmetic_gives(cli, rule):
    rng = np.random.default_rng(1)
    theta = "0.3" if rule == "margin" else "0"
    for start in (0, 1) * 3:
        X, labels = rng.integers(-3, 4, (8, 2)), rng.permutation([0, 1] * 4).tolist()
        flags = ["--rule", rule, "--theta", theta, "--eta0", 0.1, "--init", ["zeros", "ones"][start]]
        table = csv_rows(cli("trace", *write_table(X, labels), *flags, "--max-iter", 6, "--format", "csv"))
        exact = train(X.tolist(), labels, rule, Fraction(theta), Fraction("0.1"), start, 6).steps
        assert len(table) == len(exact)
        for step, (row, before, after) in enumerate(zip(table, [[start] * 3, *exact], exact, strict=False)):
            x, label = [*X[step % 8].tolist(), 1], labels[step % 8]
            net = sum(weight * value for weight, value in zip(before, x, strict=True))
            zone = (net > Fraction(theta)) - (net < -Fraction(theta))
            output, target = {"step": (net > 0, label), "batch": (net >= 0, label)}.get(
                rule, (zone, 2 * label - 1)
            )
            changes = [new - old for new, old in zip(after, before, strict=True)]
            expected = [step // 8 + 1, step % 8 + 1, *x[:2], net, output, target, *changes, *after]
            assert list(map(Fraction, row.values())) == expected


def test_decimals_show_no_rounding_noise(cli):
    arguments = ["trace", "iris", "--classes", "setosa,versicolor", "--rule", "step", "--format", "csv"]
    table = csv_rows(cli(*arguments))
    assert len(table) == 400
    assert max(len(cell.partition(".")[2]) for row in table for cell in row.values()) == 2
    assert list(table[-1].values())[-5:] == ["-1.1", "-3.6", "5.2", "2.2", "-1"]


@pytest.mark.parametrize("rule", ["margin", "step", "sign"])
def test_a_tie_that_floating_point_misses_is_pointed_out(cli, rule):
    # After the first row w = (0.1, 0.7) and b = 1, so the second one's net is 0 by hand.
    warned = 0
    for x2 in range(-12, 0):
        X = [[Fraction("0.1"), Fraction("0.7")], [-10 - 7 * Fraction(x2, 10), Fraction(x2, 10)]]
        table = write_table(np.array(X, dtype=float), [1, 0])
        outcome = cli("trace", *table, "--rule", rule, "--max-iter", 1, "--json")
        as_by_hand = outcome.json["intercept"] == [train(X, [1, 0], rule, max_epochs=1).bias]
        assert as_by_hand != ("a trace by hand may differ" in outcome.err)
        warned += not as_by_hand
    assert warned


def test_it_ends_with_the_weights_that_fit_saves(cli):
    from linsep import load

    flags = ["--init", "random", "--seed", 3, "--shuffle", "--theta", 2]
    trace = cli("trace", "letters", *flags, "--json").json
    assert cli("fit", "letters", "--textbook", *flags, "--test-size", 0, "--out", "net.json").code == 0
    assert trace["units"] == list("ABCDEJK")
    assert sorted(step["row"] for step in trace["steps"][:21]) == list(range(1, 22))
    np.testing.assert_allclose(
        np.array(trace["steps"][-1]["weights"])[:, :-1], load("net.json").coef, atol=1e-10
    )


def test_several_outputs_get_a_line_each(cli, case_file):
    table = csv_rows(cli("trace", case_file("three_intervals"), "--max-steps", 2, "--format", "csv"))
    assert [(row["row"], row["unit"]) for row in table] == [(row, unit) for row in "12" for unit in "abc"]
    assert [row["target"] for row in table[:3]] == ["1", "-1", "-1"]


@pytest.mark.parametrize("form", ["text", "markdown", "csv", "latex"])
def test_a_long_trace_is_cut_and_says_so(cli, case_file, form):
    outcome = cli("trace", case_file("xor"), "--format", form)
    assert "the first 500 of 4,000 steps" in (outcome.err if form == "csv" else outcome.out)
    assert 500 < len(outcome.out.splitlines()) < 650


def test_the_weights_in_a_trace_are_bounded_whatever_is_asked(cli, case_file, monkeypatch):
    monkeypatch.setattr("linsep.studies.trace.MAX_TRACED_WEIGHTS", 30)
    trace = cli("trace", case_file("xor"), "--max-steps", 10**12, "--json").json
    assert (len(trace["steps"]), trace["truncated"], trace["epochs"]) == (10, True, 1000)


def test_a_cut_list_of_updates_says_how_far_it_reaches(cli, case_file):
    text = cli("trace", case_file("and"), "--theta", 0.2, "--updates-only", "--max-steps", 4).out
    assert "the first 5 of 40 steps" in text


def test_the_ending_of_out_picks_the_format(cli, case_file):
    for name in ("t.md", "t.tex", "t.csv", "t.txt"):
        assert cli("trace", case_file("and"), "--max-steps", 4, "--out", name).out == ""
    assert "| 1 | 2 | 1 | 0 | 2 | 1 | -1 | -1 | 0 | -1 | 0 | 1 | 0 |\n" in Path("t.md").read_text()
    assert "\\begin{tabular}{rr|rr|rrr|rrr|rrr}" in Path("t.tex").read_text()
    assert "$1$ & $2$ & $1$ & $0$ & $2$ & $1$ & $-1$ & $-1$ & $0$" in Path("t.tex").read_text()
    assert Path("t.csv").read_text().splitlines()[2] == "1,2,1,0,2,1,-1,-1,0,-1,0,1,0"
    assert Path("t.txt").read_text() == cli("trace", case_file("and"), "--max-steps", 4).out


def test_names_stay_text_in_every_format(cli):
    table = write_table(np.array([[0, 1], [1, 0], [2, 2]] * 2), HOSTILE * 2, ["[red]", "a\\b"])
    markdown, latex, sheet = (
        cli("trace", *table, "--format", form).out for form in ("markdown", "latex", "csv")
    )
    assert r"\<script\>" in markdown
    assert r"\$x\$ \| a_b \& 5%" in markdown
    assert r"\$x\$ \textbar{} a\_b \& 5\%" in latex
    assert r"a\textbackslash{}b" in latex
    assert ",'=1+1," in sheet


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--animate", "a.gif"], "two features, not 4"),
        (["--animate", "a.gif", "--features", "1,2"], "one output, not 3"),
        (["--animate", "a.mp4"], ".gif or .html"),
        (["--out", "a.html"], "give --animate a.html"),
        (["--eta0", 0], "eta0 must be"),
    ],
)
def test_a_bad_request_is_refused_and_writes_nothing(cli, flags, message):
    outcome = cli("trace", "iris", "--out", "t.md", *flags)
    assert outcome.code == 2
    assert message in outcome.err
    assert not list(Path().iterdir())
