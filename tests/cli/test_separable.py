from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy.optimize import LinearConstraint, linprog, minimize
from sklearn.datasets import load_iris

from linsep import Perceptron
from linsep.studies.separable import MAX_CLASSES
from tests.exact_geometry import exact_scores, is_separable


def write(text):
    Path("data.csv").write_text(text)
    return "data.csv"


def verdicts(result):
    return (
        [pair["separable"] for pair in result["pairs"]],
        {rest["class"]: rest["separable"] for rest in result["one_vs_rest"]},
        result["joint"]["separable"],
    )


def test_iris(cli):
    result = cli("separable", "iris", "--json").json
    rests = {"setosa": True, "versicolor": False, "virginica": False}
    assert verdicts(result) == ([True, True, False], rests, False)
    first = result["pairs"][0]
    assert first["classes"] == ["setosa", "versicolor"]
    assert first["margin"] == pytest.approx(0.81756, abs=1e-5)
    assert len(first["fewest_features"]) == first["fewest_at_least"] == 1
    assert first["chance"]["likely"] is False
    assert len(result["pairs"][2]["witness_lines"]) <= 6


def test_without_measures_the_verdicts_and_their_proofs_remain(cli):
    result = cli("separable", "iris", "--no-measures", "--json").json
    assert verdicts(result) == verdicts(cli("separable", "iris", "--json").json)
    first, (X, y) = result["pairs"][0], load_iris(return_X_y=True)
    assert first["margin"] is first["fewest_features"] is first["chance"] is None
    assert [score > 0 for score in exact_scores(X[:100], first["coef"], first["intercept"])] == list(y[:100])
    assert "margin" not in cli("separable", "iris", "--no-measures").out


def test_the_compiled_search_agrees_with_a_linear_program_and_with_the_plain_search(cli, monkeypatch):
    rng = np.random.default_rng(0)
    y = np.arange(240) % 8
    X = (rng.normal(size=(240, 6)) + rng.normal(size=(8, 6))[y]).round(3)
    pl.DataFrame(X).with_columns(label=y).write_csv("data.csv")
    plain = cli("separable", "data.csv", "--json").json
    monkeypatch.setattr("linsep.studies.separable._SECONDS_WORTH_COMPILING", 0)
    monkeypatch.setattr("linsep.geometry.nearest.descend", None)
    compiled = cli("separable", "data.csv", "--json").json
    assert verdicts(compiled) == verdicts(plain) and set(verdicts(plain)[0]) == {True, False}
    for pair, other in zip(compiled["pairs"], plain["pairs"], strict=True):
        first, second = (np.column_stack([X, np.ones(240)])[y == int(name)] for name in pair["classes"])
        program = linprog(np.zeros(7), np.vstack([first, -second]), -np.ones(60), bounds=(None, None))
        assert pair["separable"] == program.success
        assert pair.get("margin", 0) == pytest.approx(other.get("margin", 0))


def test_the_three_questions_differ(cli, case, case_file):
    result = cli("separable", case_file("three_intervals"), "--json").json
    assert verdicts(result) == ([True] * 3, {"a": True, "b": False, "c": True}, True)
    X, y = case("three_intervals")
    scores = X @ np.transpose(result["joint"]["coef"]) + result["joint"]["intercept"]
    assert np.array(result["joint"]["classes"])[scores.argmax(axis=1)].tolist() == y.tolist()


def test_pairs_can_separate_where_the_joint_model_cannot(cli):
    pinwheel = "x,y,label\n-6,4,a\n9,4,a\n-1,-7,b\n-8,6,b\n7,3,c\n-1,-10,c\n"
    result = cli("separable", write(pinwheel), "--json").json
    assert verdicts(result)[::2] == ([True] * 3, False)


def test_each_of_two_classes_is_positive_against_the_rest(cli, case, case_file):
    X, y = case("and")
    for rest in cli("separable", case_file("and"), "--json").json["one_vs_rest"]:
        scores = exact_scores(X, rest["coef"], rest["intercept"])
        assert [score > 0 for score in scores] == (y == int(rest["class"])).tolist()


def test_witness_rows_are_lines_of_the_file(cli):
    out = cli("separable", write("x,label\n0.5,a\n\n7.5,\n1.5,b\n2.5,a\n")).out
    assert "a on lines 2, 6; b on line 5" in out


def test_the_printed_rule_separates(cli, case, case_file):
    X, y = case("hairline_gap")
    line = next(
        line for line in cli("separable", case_file("hairline_gap")).out.splitlines() if "score =" in line
    )
    weight, bias = line.removeprefix("  score = ").split(" × x1 - ")
    assert [np.sign(score) for score in exact_scores(X, [weight], f"-{bias}")] == (2 * y - 1).tolist()


def test_a_rule_too_fine_for_floats_is_given_in_fractions(cli):
    file = write("u,v,label\n1e-320,1e300,a\n2e-320,1e300,b\n1e-320,2e300,b\n0,0,a\n")
    pair = cli("separable", file, "--json").json["pairs"][0]
    X = [[1e-320, 1e300], [2e-320, 1e300], [1e-320, 2e300], [0, 0]]
    assert [np.sign(score) for score in exact_scores(X, pair["coef"], pair["intercept"])] == [-1, 1, 1, -1]
    assert "Floats are too coarse" in cli("separable", file).out


def test_degree_two(cli, case_file):
    assert cli("separable", case_file("xor"), "--json").json["pairs"][0]["separable"] is False
    pair = cli("separable", case_file("xor"), "--degree", 2, "--json").json["pairs"][0]
    assert pair["fewest_features"] == ["x1", "x2"]


@pytest.mark.parametrize("base", [0, 1000])
def test_products_are_exact_and_not_rounded(cli, base):
    # A quadratic changes sign at most twice along a line, but the rounded products leave the parabola.
    rows = [f"{base + step / 10:.1f},{base + 0.9 - step / 10:.1f},{'ab'[step % 2]}" for step in (1, 2, 3, 4)]
    result = cli("separable", write("\n".join(["u,v,label", *rows])), "--degree", 2, "--json").json
    assert result["pairs"][0]["separable"] is False


@pytest.mark.parametrize("degree", [1, 2])
def test_integers_past_the_precision_of_floats(cli, degree):
    rows = [f"{2**53 + step},{'ab'[step]}" for step in (0, 1, 0, 1)]
    pair = cli("separable", write("\n".join(["t,label", *rows])), "--degree", degree, "--json").json["pairs"][
        0
    ]
    assert (pair["separable"], pair["fewest_features"]) == (True, ["t"])


def test_float32_columns_count_as_their_shortest_decimals(cli):
    line = {"u": np.float32([0.1, 0.2, 0.3]), "v": np.float32([0.3, 0.2, 0.1]), "label": list("aba")}
    pl.DataFrame(line).write_parquet("line.parquet")
    assert cli("separable", "line.parquet", "--json").json["pairs"][0]["witness_rows"] == [0, 1, 2]


@pytest.mark.parametrize("n_classes", [3, 5])
def test_the_joint_margin_and_bound_are_those_of_crammer_and_singer(cli, n_classes):
    X = np.random.default_rng(0).normal(size=(30, 2)).round(2)
    y = (np.arctan2(*X.T) % (2 * np.pi) * n_classes / (2 * np.pi)).astype(int)
    rows = [f"{u},{v},c{label}" for (u, v), label in zip(X, y, strict=True)]
    joint = cli("separable", write("\n".join(["u,v,label", *rows])), "--json").json["joint"]
    points, one = np.c_[X, np.ones(30)], np.eye(n_classes)
    A = [
        np.kron(one[own] - one[rival], x)
        for x, own in zip(points, y, strict=True)
        for rival in range(n_classes)
        if rival != own
    ]

    def least_square_norm(counted):
        mask = np.tile(counted, n_classes)
        start, leads = np.zeros(len(mask)), LinearConstraint(A, 1)
        return minimize(lambda w: mask @ w**2, start, jac=lambda w: 2 * mask * w, constraints=leads).fun

    assert joint["margin_is_widest"]
    assert joint["margin"] == pytest.approx((2 * least_square_norm([1, 1, 0])) ** -0.5, rel=1e-4)
    bound = 2 * (points**2).sum(axis=1).max() * least_square_norm([1, 1, 1])
    assert joint["mistake_bound"] == pytest.approx(bound, rel=1e-4, abs=1)
    assert joint["fewest_features"] == ["u", "v"]
    net = Perceptron(standardize=False, shuffle=False, keep="last", tol=None).fit(X, y)
    assert 0 < net.history_["mistakes"].sum() <= joint["mistake_bound"]


def test_proofs_are_printed_once_and_past_three_classes_on_request(cli):
    assert cli("separable", "iris").out.count("No rule gets") == 1
    file = write("x,label\n" + "".join(f"{row}.5,c{row // 2}\n" for row in range(8)))
    assert "score =" not in cli("separable", file).out
    assert "c0 / c1\n  score =" in cli("separable", file, "--proofs").out


def test_filled_values_are_flagged_only_where_they_matter(cli):
    def pair(rows):
        return cli("separable", write("x,k,label\n" + "\n".join(rows)), "--json").json["pairs"][0]

    assert "filled in" in pair(["1.5,0,a", ",0,a", "20.5,0,b", "21.5,0,b"])["caveat"]
    assert "filled-in" in pair(["1.5,0,a", "2.5,0,b", ",0,a", "30.5,0,b"])["caveat"]
    sure = pair(["1.5,0,a", "2.5,0,b", "3.5,0,a", ",0,a", ",0,b"])
    assert (sure["witness_lines"], sure["caveat"]) == ([2, 3, 4], None)


def test_a_category_counts_as_one_feature_and_names_stay_text(cli):
    rows = [f"{size % 3}.5,{site},{'[red]' if site == 'q' else 'x'}" for size, site in enumerate("pqrs" * 4)]
    out = cli("separable", write("\n".join(["size,site,label", *rows]))).out
    assert "1: site" in out
    assert "[red] / x" in out
    assert "each level of a category" in out


def test_no_budget_is_undecided(cli):
    result = cli("separable", "iris", "--budget", 0, "--json").json
    assert verdicts(result)[::2] == ([None] * 3, None)
    assert "--budget" in cli("separable", "iris", "--budget", 0).out
    assert cli("separable", "iris", "--budget", -1).code == 2


def test_too_many_classes(cli):
    rows = [f"{row % 7}.5,kind{row // 3}" for row in range(3 * MAX_CLASSES + 3)]
    outcome = cli("separable", write("\n".join(["x,label", *rows])), "--target", "label")
    assert outcome.code == 2
    assert "--classes" in outcome.err


def test_every_witness_is_one(cli):
    rng = np.random.default_rng(0)
    y = np.arange(32) % 4
    X = (rng.normal(size=(32, 2)) + np.c_[2 * y, y % 2]).round(1)
    rows = [f"{u},{v},c{label}" for (u, v), label in zip(X, y, strict=True)]
    result = cli("separable", write("\n".join(["u,v,label", *rows])), "--json").json
    refuted = [rest for rest in result["one_vs_rest"] if rest["separable"] is False]
    assert len(refuted) > 1
    for rest in refuted:
        witness = np.array(rest["witness_lines"]) - 2
        assert not is_separable(X[witness], y[witness] == int(rest["class"][1]))


def test_fish(cli, real_file):
    pairs, rests, joint = verdicts(
        cli("separable", real_file("fish/Fish.csv"), "--target", "Species", "--json").json
    )
    assert pairs == [True] * 21
    assert {name for name, separable in rests.items() if not separable} == {"Roach", "Whitefish"}
    assert joint is True


def test_rules_against_the_rest_make_a_joint_rule(cli):
    X = np.array([[0, 0.5], [1, 0], [9, 0.5], [8, 1], [4, 9.5], [5, 8]])
    rows = [f"{u},{v},{label}" for (u, v), label in zip(X, "aabbcc", strict=True)]
    joint = cli("separable", write("\n".join(["u,v,label", *rows])), "--json").json["joint"]
    assert (X @ np.transpose(joint["coef"]) + joint["intercept"]).argmax(axis=1).tolist() == [
        0,
        0,
        1,
        1,
        2,
        2,
    ]
