import pickle
from datetime import UTC, datetime

import numpy as np
import pytest

from linsep.base.errors import LinsepError
from linsep.data.dataset import label_codes, load_dataset
from linsep.data.encoding import fit_encoding
from linsep.data.read import as_table, read_table
from tests.tables import CLEAN, assert_is_the_table, labels_of, load

N = 40
NOISE = np.random.default_rng(0).normal(size=N)
TWO = ["a", "b"] * (N // 2)


def with_labels(labels, **choices):
    return load_dataset({"x": np.linspace(0, 1, len(labels)), "label": labels}, **choices)


def with_column(name, cells, **choices):
    return load_dataset({name: list(cells), "noise": NOISE, "label": TWO}, **choices)


@pytest.mark.parametrize(
    ("labels", "classes", "codes"),
    [
        (["Cat", "cat ", "CAT.", "Cat", "dog"], ("Cat", "dog"), [0, 0, 0, 0, 1]),
        (["café", "cafe\u0301", "ｔｅａ", "tea"], ("café", "tea"), [0, 0, 1, 1]),
        (["1", "1.0", "10", "2", "+2"], ("1", "2", "10"), [0, 0, 2, 1, 1]),
        (["+1", "-1"], ("-1", "+1"), [1, 0]),
        (["01", "02"], ("01", "02"), [0, 1]),
        (["a", "A", "b"], ("A", "a", "b"), [1, 0, 2]),
        (["Y", "y", "Y", "N"], ("N", "Y"), [1, 1, 1, 0]),
        (["+", "-"], ("+", "-"), [0, 1]),
        (["None", "Low", "", "?", "#N/A"], ("Low", "None"), [1, 0]),
        (["NA", "EU", "EU", "EU", "APAC", "APAC", "APAC"], ("APAC", "EU", "NA"), [2, 1, 1, 1, 0, 0, 0]),
        (["NA", "Low", "High"], ("High", "Low", "NA"), [2, 1, 0]),
        (["NA", *["cat", "dog"] * 3], ("cat", "dog"), [0, 1] * 3),
        (["NA", "0", "1", "-"], ("0", "1"), [0, 1]),
        (["None", "1", "2"], ("1", "2", "None"), [2, 0, 1]),
        (list("?.abcdefghi"), tuple(".?abcdefghi"), [1, 0, *range(2, 11)]),
    ],
)
def test_spellings_become_classes(labels, classes, codes):
    dataset = with_labels(labels)
    assert (dataset.classes, dataset.y.tolist()) == (classes, codes)


def test_merged_spellings_and_unlabelled_rows_are_reported():
    notes = " ".join(with_labels(["cat", "Cat", "cat", "", "dog", ""]).notes)
    assert "'cat', 'Cat' are read as one class" in notes
    assert "2 rows with no label, the first on line 4" in notes


def test_classes_can_be_chosen_and_a_rare_na_named_as_one():
    labels = ["NA", *["cat", "dog", "eel"] * 3]
    dataset = with_labels(labels, classes=["EEL", "NA", "cat"], positive="Cat")
    assert dataset.classes == ("NA", "eel", "cat")
    assert labels_of(dataset) == [label for label in labels if label != "dog"]
    assert dataset.table.text("label") == labels_of(dataset)


def test_a_test_files_labels_are_matched_to_a_models_classes():
    table = as_table({"LABEL": [">50K.", " <=50k", "?", "other", "1.0"]})
    assert label_codes(table, "label", ["1", "<=50K", ">50K"]).tolist() == [2, 1, -1, -2, 0]
    assert label_codes(as_table({"label": ["a", "A"]}), "label", ["A", "a"]).tolist() == [1, 0]


@pytest.mark.parametrize(
    ("labels", "choices", "message"),
    [
        (["a", "A.", "a "], {"classes": ["a"]}, "only one class"),
        (["cat", "Cat"], {}, "only one class"),
        (["", "?"], {}, "no labels"),
        (NOISE, {}, "looks continuous"),
        (np.random.default_rng(0).normal(size=5000), {}, "looks continuous"),
        (np.arange(N) * 37, {}, "looks continuous"),
        ([f"c{i}" for i in range(1001)] * 2, {}, "past the limit of 1,000"),
        (TWO, {"target": "kind"}, "no column 'kind'; name one of 'x', 'label'"),
        (TWO, {"target": 3}, "position from 1 to 2"),
        (TWO, {"features": ["label"], "target": "label"}, "cannot be a feature"),
        (TWO, {"positive": "c"}, "no class 'c'.*'a', 'b'"),
    ],
)
def test_a_bad_target_gets_its_cause(labels, choices, message):
    with pytest.raises(LinsepError, match=message):
        with_labels(labels, **choices)


def test_a_hundred_numbered_classes_and_half_grades_are_not_continuous():
    assert len(with_labels(np.arange(500) % 100).classes) == 100
    assert with_labels([0.5, 1.0, 1.5] * 4).classes == ("0.5", "1", "1.5")


def test_the_target_is_found_only_when_it_is_obvious():
    flag, grade = np.arange(N) % 2, np.arange(N) % 5
    assert load_dataset({"kind": TWO, "grade": grade, "noise": NOISE}).target == "kind"
    assert load_dataset({"grade": grade, "noise": NOISE}).target == "grade"
    assert load_dataset({"Class": flag, "kind": TWO}).target == "Class"
    for target in ("FLAG", 2, "2", -1):
        assert load_dataset({"kind": TWO, "flag": flag}, target=target).target == "flag"
    with pytest.raises(LinsepError, match=r"Several .*'kind', 'flag'; give --target"):
        load_dataset({"kind": TWO, "flag": flag})
    with pytest.raises(LinsepError, match="No column"):
        load_dataset({"x": NOISE, "z": -NOISE})


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("Id", range(N)),
        ("specimen", np.random.default_rng(0).permutation(N) + 1001),
        ("patient_id", np.arange(N) // 3 * 17 % 23 + np.arange(N) // 2 * 100 + np.arange(N) % 4 // 3),
        ("accountno", np.arange(N) ** 3),
        ("", 10**6 + np.arange(N) ** 3),
        ("name", [f"Person {i}" for i in range(N)]),
        ("blank", [""] * N),
    ],
)
def test_ids_and_free_text_are_left_out_unless_named(name, cells):
    dataset = with_column(name, cells)
    assert list(dataset.readings) == ["noise"]
    assert any(note.startswith("Left out the column") for note in dataset.notes)
    assert list(with_column(name, cells, features=["1"]).readings) == [name or "column_1"]


@pytest.mark.parametrize(
    ("name", "cells", "kind", "missing"),
    [
        ("year", range(2001, 2001 + N), "number", 0),
        ("x1", range(1, N + 1), "number", 0),
        ("income", 10**5 + np.arange(N) ** 3, "number", 0),
        ("size", ["12 or so", "inf", "-", "#DIV/0!", *map(str, NOISE[4:])], "number", 4),
        ("level", ["<LOD"] * 20 + list(map(str, NOISE[20:])), "number", 20),
        ("children", ["0", "1", "2", "3+"] * 10, "category", 0),
        ("region", ["NA", "EU", "", "EU"] * 10, "category", 10),
        ("sex", ["F", "NA"] * 20, "category", 20),
        ("smokes", ["Yes", "no", "?", "NO"] * 10, "boolean", 10),
        ("part", ["12-34-56", "98-76-54"] * 20, "category", 0),
    ],
)
def test_a_columns_kind_survives_its_odd_cells(name, cells, kind, missing):
    assert with_column(name, cells).features[0][:3] == (name, kind, missing)


def test_a_bad_cell_is_named_by_its_line(tmp_path):
    dataset = load(tmp_path, CLEAN.replace("4500", "4S00"))
    assert dataset.features[1].missing == 1
    assert any("line 4, column 'mass': '4S00' is not a finite number" in note for note in dataset.notes)


def test_a_column_that_is_nearly_empty_or_nearly_boolean_is_judged_on_all_its_rows():
    rare, answer = [""] * 5000, ["yes", "no"] * 2500
    rare[1], answer[1] = "2.5", "maybe"
    dataset = load_dataset({"rare": rare, "answer": answer, "label": [0, 1] * 2500})
    assert [column[1:] for column in dataset.features] == [("number", 4999, 2.5), ("category", 0, None)]


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%d/%m/%Y",
        "%m/%d/%y",
        "%d.%m.%Y",
        "%d %b %Y",
        "%d-%b-%y",
        "%B %d, %Y",
        "%Y-%m-%dT%H:%M:%SZ",
        "%Y-%m-%d %H:%M:%S%z",
        "%m/%d/%Y %I:%M %p",
        "%Y-%m-%d %H:%M:%S.%f",
    ],
)
def test_dates_are_days_since_1970(spelling):
    hour = 15 if ":" in spelling else 0
    moments = [datetime(1990 + i, 1 + i % 12, 1 + i % 28, hour, tzinfo=UTC) for i in range(N)]
    dataset = with_column("seen", [moment.strftime(spelling) for moment in moments])
    assert dataset.table.numbers("seen").tolist() == [moment.timestamp() / 86400 for moment in moments]


def test_a_date_that_reads_two_ways_needs_a_flag(tmp_path):
    text = "seen,label\n01/02/1970,a\n01/03/1970,b\n"
    with pytest.raises(LinsepError, match=r"'01/02/1970'.*--day-first or --month-first"):
        load(tmp_path, text)
    assert load(tmp_path, text, day_first=True).table.numbers("seen").tolist() == [31, 59]
    assert load(tmp_path, text, day_first=False).table.numbers("seen").tolist() == [1, 2]


def test_views_keep_rows_features_and_classes_in_step(tmp_path):
    dataset = load(tmp_path, CLEAN)
    assert_is_the_table(pickle.loads(pickle.dumps(dataset)))
    view = dataset.take([5, 0, 3]).with_features(["MASS"]).with_classes(["dog"])
    assert view.features == (("mass", "number", 0, 74.5),)
    assert (view.table.lines.tolist(), view.table.text("length")) == ([7, 5], ["1234.5", "4.5"])


def test_a_pattern_files_targets_follow_its_chosen_classes():
    dataset = load_dataset("letters", classes=["K", "B"])
    assert dataset.classes == ("B", "K")
    assert np.array_equal(dataset.targets, 2 * np.eye(2)[dataset.y] - 1)
    assert [label[0] for label in dataset.table.patterns.labels] == labels_of(dataset)
    assert np.array_equal(label_codes(dataset.table, "label", dataset.classes), dataset.y)


@pytest.mark.parametrize(
    ("name", "target", "rows", "classes", "features"),
    [
        ("iris/Iris.csv", None, 150, 3, 4),
        ("iris/iris.data", None, 150, 3, 4),
        ("fish/Fish.csv", None, 159, 7, 6),
        ("fish/fishcatch.dat.txt", 2, 159, 7, 7),
        ("public/sonar.csv", None, 208, 2, 60),
        ("public/banknote_authentication.csv", None, 1372, 2, 4),
        ("public/breast-cancer-wisconsin.data", 11, 699, 2, 9),
        ("public/wine.data", None, 178, 3, 13),
        ("public/letter-recognition.data", None, 20_000, 26, 16),
        ("public/adult.data", 15, 32_561, 2, 14),
        ("public/winequality-red.csv", None, 1599, 6, 11),
        ("public/penguins.csv", "species", 344, 3, 7),
        ("public/penguins.csv", "sex", 333, 2, 7),
        ("public/titanic.csv", "survived", 891, 2, 7),
        ("public/vote.arff", None, 435, 2, 16),
        ("public/heart_scale", None, 270, 2, 13),
        ("public/a9a", None, 32_561, 2, 123),
        ("public/Raisin_Dataset.xlsx", None, 900, 2, 7),
    ],
)
def test_real_files(name, target, rows, classes, features, real_file):
    dataset = load_dataset(real_file(name), target=target)
    assert (dataset.n_rows, len(dataset.classes), len(dataset.features)) == (rows, classes, features)


@pytest.mark.parametrize(
    ("train", "test", "target", "accuracy"),
    [("adult.data", "adult.test", 15, 0.85), ("a9a", "a9a.t", None, 0.848)],
)
def test_real_test_files_line_up_with_their_training_files(train, test, target, accuracy, real_file):
    from sklearn.linear_model import LogisticRegression

    dataset = load_dataset(real_file(f"public/{train}"), target=target)
    encoding = fit_encoding(dataset)
    table = encoding.align(read_table(real_file(f"public/{test}")))
    oracle = LogisticRegression(solver="newton-cholesky").fit(encoding.apply(dataset.table), dataset.y)
    assert table.n_rows == 16_281
    assert (
        oracle.score(encoding.apply(table), label_codes(table, dataset.target, dataset.classes)) >= accuracy
    )
