import numpy as np
import pytest

from linsep.data.dataset import load_dataset
from linsep.studies.giveaway import find_giveaways

RANDOM = np.random.default_rng(0)
Y = np.repeat([0, 1, 2], [200, 150, 50])
NOISE = RANDOM.normal(size=400)


def named(columns, y=Y):
    dataset = load_dataset(columns | {"y": y}, target="y", features=list(columns))
    return [found.column for found in find_giveaways(dataset)]


@pytest.mark.parametrize(
    "leak",
    [
        Y + RANDOM.random(400) / 2,
        np.array([5, 1, 3])[Y] + RANDOM.random(400),
        np.array(["open", "paid", "lost"])[Y],
        np.where(Y == 1, np.nan, Y + RANDOM.random(400)),
        np.where(np.arange(400) % 100 == 7, 2 - Y, Y),
        np.arange(400),
    ],
    ids=["ordered", "unordered", "category", "missing", "a few slips", "row number"],
)
def test_a_column_that_gives_the_class_away_is_named(leak):
    assert named({"noise": NOISE, "leak": leak}) == ["leak"]


def test_a_file_sorted_by_class_makes_no_column_look_telling():
    assert named({"constant": np.ones(400), "flag": RANDOM.integers(2, size=400), "noise": NOISE}) == []


def test_a_rare_class_is_not_given_away_by_always_naming_the_common_one():
    assert named({"noise": NOISE}, (np.arange(400) < 12).astype(int)) == []


def test_a_good_honest_column_is_not_named():
    assert find_giveaways(load_dataset("iris")) == ()


def test_it_is_found_among_many_columns_dense_or_sparse(tmp_path):
    X = RANDOM.random((400, 300)).round(2) * (RANDOM.random((400, 300)) < 0.05)
    X[:, 270] = Y
    assert named({f"x{place}": column for place, column in enumerate(X.T)}) == ["x270"]
    rows = (" ".join(f"{place + 1}:{row[place]}" for place in np.flatnonzero(row)) for row in X)
    (tmp_path / "rows.svm").write_text("".join(f"{code} {row}\n" for code, row in zip(Y, rows, strict=True)))
    assert [found.column for found in find_giveaways(load_dataset(tmp_path / "rows.svm"))] == ["feature_271"]
