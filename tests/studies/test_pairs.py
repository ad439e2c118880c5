from itertools import combinations

import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.model_selection import train_test_split

from examples.plain_perceptron import train
from linsep import LinsepError
from linsep.data.dataset import load_dataset
from linsep.learn.perceptron.settings import TEXTBOOK, PerceptronSettings
from linsep.studies import pair_data, pair_verdicts, pairs
from linsep.studies.pair_data import PairsPlan
from linsep.studies.pair_verdicts import cell_verdicts
from linsep.studies.pairs import Cell, pairs_study


@pytest.fixture(scope="module")
def iris():
    return load_dataset("iris")


def table(X, y):
    return load_dataset(
        {f"f{place}": column for place, column in enumerate(X.T)} | {"label": y}, target="label"
    )


def test_every_cell_and_curve_equals_a_plain_loop_on_scikit_learns_split():
    X, y = load_iris(return_X_y=True)
    X = (10 * X).round()
    plan = PairsPlan(PerceptronSettings(**TEXTBOOK, rule="sign", max_iter=15, seed=42), stratify=False)
    study = pairs_study(table(X, y), plan)
    for row, (first, second) in enumerate(combinations(range(3), 2)):
        for column, features in enumerate(combinations(range(4), 2)):
            inside = np.isin(y, [first, second])
            split = train_test_split(
                X[inside][:, features], y[inside] == second, test_size=0.2, random_state=42
            )
            result = train(split[0].tolist(), split[2].astype(int).tolist(), "sign", max_epochs=15)
            after_epochs = np.array(result.steps[79::80])
            curves = [
                ((rows @ after_epochs[:, :2].T + after_epochs[:, 2] > 0) == labels[:, None]).mean(axis=0)
                for rows, labels in (split[::2], split[1::2])
            ]
            cell = Cell(row, column)
            assert study.weights[cell][0].tolist() == [*result.weights, result.bias]
            assert [study.train[cell][0], study.test[cell][0]] == [curve[-1] for curve in curves]
            assert np.array_equal(study.curve(cell)[1:], curves)


@pytest.mark.parametrize("stratify", [True, False])
def test_batching_changes_nothing(iris, monkeypatch, stratify):
    plan = PairsPlan(repeats=4, stratify=stratify)
    whole = pairs_study(iris, plan)
    monkeypatch.setattr(pairs, "_ROWS_PER_BATCH", 450)
    monkeypatch.setattr(pairs, "_ROWS_AT_ONCE", 250)
    in_turn = pairs_study(
        iris, plan, lambda function, shared, tasks: (function(shared, task) for task in tasks)
    )
    assert np.array_equal(whole.weights, in_turn.weights)
    assert np.array_equal(whole.test, in_turn.test)


def test_repeats_are_different_stratified_splits(iris):
    training, test = pair_data.pair_data(iris, PairsPlan(repeats=20)).split((0, 2), range(20))
    assert len({tuple(rows) for rows in test.tolist()}) == 20
    assert (iris.y[test] == 2).sum(axis=1).tolist() == [10] * 20
    assert (np.sort(np.hstack([training, test])) == np.flatnonzero(iris.y != 1)).all()


@pytest.mark.parametrize(("repeats", "stratify"), [(1, True), (1, False), (8, True), (8, False)])
def test_no_row_that_any_split_tests_has_a_say_in_the_features_picked(repeats, stratify):
    rng = np.random.default_rng(0)
    X, y = np.where(rng.random((60, 12)) < 0.1, np.nan, rng.normal(size=(60, 12))), np.arange(60) % 3
    plan = PairsPlan(top=3, repeats=repeats, stratify=stratify)
    before = pairs_study(table(X, y), plan)
    splits = [before.data.split(pair, range(repeats)) for pair in before.class_pairs]
    assert {(training.shape, test.shape) for training, test in splits} == {((repeats, 32), (repeats, 8))}
    assert len({frozenset(rows) for rows in splits[0][1].tolist()}) == repeats
    tested = np.unique([test for _, test in splits])
    X[tested, 6:] = 100.5 * y[tested, None]
    assert list(pairs_study(table(X, y), plan).ranking.items()) == list(before.ranking.items())


def test_test_rows_affect_neither_weights_nor_fills():
    rng = np.random.default_rng(0)
    X, y = np.where(rng.random((60, 3)) < 0.1, np.nan, rng.normal(size=(60, 3))), np.arange(60) % 3
    before = pairs_study(table(X, y))
    X[before.data.held_out[0]] = 100.5
    assert np.array_equal(pairs_study(table(X, y)).weights, before.weights)


def test_features_picked_from_noise_stay_at_chance():
    def score(seed):
        noise = np.random.default_rng(seed).normal(size=(40, 30))
        return pairs_study(table(noise, np.arange(40) % 2), PairsPlan(top=2, repeats=10)).test.mean()

    assert np.mean([score(seed) for seed in range(12)]) == pytest.approx(0.5, abs=0.08)


def test_top_finds_features_that_tell_only_together():
    rng = np.random.default_rng(0)
    y, size = np.arange(300) % 2, rng.normal(size=300)
    X = np.column_stack(
        [size, rng.normal(size=300) + 0.5 * y, size + 0.1 * y, rng.normal(size=300) + 0.5 * y]
    )
    study = pairs_study(table(X, y), PairsPlan(top=2))
    assert [feature.name for feature in study.data.features] == ["f0", "f2"]
    assert study.test.item() == 1


def test_a_two_level_category_is_a_feature_and_a_wider_one_is_left_out():
    sides = ["left", "right"] * 150
    columns = {"side": ["", *sides[1:]], "site": ["a", "b", "c"] * 100, "size": np.arange(300) % 7 / 2}
    study = pairs_study(load_dataset(columns | {"label": sides}, target="label"))
    assert study.feature_names(Cell(0, 0)) == ["side", "size"]
    assert "'site'" in study.notes[0]
    verdict = cell_verdicts(study)[0][Cell(0, 0)]
    assert (verdict.rows, verdict.separable) == (299, True)


def test_verdicts_are_about_the_values_typed():
    long = {"u": [2**60, 2**60 + 1, 2**60 + 1], "v": [0.5, 0.5, 1.5]}
    short = {"u": np.float32([0.2, 0.1, 0.3]), "v": np.float32([0.2, 0.3, 0.1])}
    for columns, answer in ((long, (True, 0)), (short, (False, 1))):
        dataset = load_dataset(columns | {"label": list("abb")}, target="label", features=["u", "v"])
        verdict = cell_verdicts(pairs_study(dataset))[0][Cell(0, 0)]
        assert (verdict.separable, verdict.errors) == answer
        assert cell_verdicts(pairs_study(dataset), lines=False)[0][Cell(0, 0)].errors == answer[1]


def test_a_best_lines_errors_on_integers_that_floats_would_merge():
    columns = {
        "u": [2**60, 2**60 + 1, 2**60 + 2, 2**60 + 3],
        "v": [0.1, 0.2, 0.3, 0.4],
        "label": list("abba"),
    }
    study = pairs_study(load_dataset(columns, target="label", features=["u", "v"]))
    assert [cell_verdicts(study, lines=lines)[0][Cell(0, 0)].errors for lines in (True, False)] == [1, 1]


@pytest.mark.parametrize("stray", [False, True])
def test_a_verdict_covers_the_rows_that_its_first_try_leaves_out(stray):
    X = np.random.default_rng(0).integers(-20, 20, (3000, 2)).astype(float)
    y = X.sum(axis=1) > 0
    X[np.flatnonzero(y)[1]] = [-15.5, -15.5] if stray else [9, 9]
    for lines in (True, False):
        [verdict] = cell_verdicts(pairs_study(table(X, y)), lines=lines)[0].values()
        assert (verdict.separable, verdict.errors, verdict.rows) == (not stray, int(stray), 3000)


def test_repeated_rows_do_not_count_against_a_best_line(monkeypatch):
    monkeypatch.setattr(pair_verdicts, "MAX_POINTS_OF_A_BEST_LINE", 4)
    X = np.tile([[0, 0], [0, 1], [1, 0], [1, 1.0]], (50, 1))
    assert cell_verdicts(pairs_study(table(X, X.sum(axis=1) == 1)))[0][Cell(0, 0)].errors == 50


def test_large_data_says_what_is_sampled_and_proves_on_every_row(monkeypatch):
    monkeypatch.setattr(pair_data, "_MOST_ROWS_IN_A_FIT", 1000)
    X = np.random.default_rng(0).normal(size=(5000, 3))
    y = X[:, 0] > 0
    y[X[:, 0].argmax()] = False
    study = pairs_study(table(X, y))
    assert "sample" in study.notes[0]
    assert len(study.data.rows) == pytest.approx(1000, abs=2)
    monkeypatch.setattr(pair_verdicts, "MAX_VERDICTS", 2)
    monkeypatch.setattr(pair_verdicts, "MAX_POINTS_OF_A_BEST_LINE", 2000)
    verdicts, notes = cell_verdicts(study)
    assert sorted(verdicts) == [Cell(0, 0), Cell(0, 1)]
    assert {(one.rows, one.separable, one.errors) for one in verdicts.values()} == {(5000, False, None)}
    assert "2 of 3" in notes[0]
    assert "skipped in 2 cells" in notes[1]


def test_too_many_cells_are_refused_and_top_is_the_remedy():
    dataset = table(np.random.default_rng(0).normal(size=(20, 500)), np.arange(20) % 2)
    with pytest.raises(LinsepError, match=r"124,750 cells is past the limit of 100,000.*--top"):
        pairs_study(dataset)
    assert len(pairs_study(dataset, PairsPlan(PerceptronSettings(max_iter=5), top=3)).cells) == 3
