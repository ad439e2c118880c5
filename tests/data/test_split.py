import numpy as np
import pytest
from sklearn.model_selection import train_test_split

from linsep import LinsepError
from linsep.data.split import BlockHoldout, folds, holdout, shuffled_holdout

IRIS = np.repeat([0, 1, 2], 50)


def random_classes(rng):
    return rng.choice(6, size=rng.integers(25, 300), p=rng.dirichlet(np.full(6, 0.5)))


@pytest.mark.parametrize(
    ("test_size", "each"), [(0.2, 10), (0.3, 15), (0.5, 25), (0.9, 45), (0.02, 1), (0, 0)]
)
def test_counts_are_exact_where_they_divide(test_size, each):
    for seed in range(10):
        assert np.bincount(IRIS[holdout(IRIS, test_size, seed)[1]], minlength=3).tolist() == [each] * 3


def test_any_split_is_a_stratified_partition_in_file_order_that_trains_every_class():
    rng = np.random.default_rng(0)
    for seed in range(200):
        y, test_size = random_classes(rng), rng.choice([0.1, 0.2, 1 / 3, 0.45, 0.5, 0.55, 0.8, 1 - 1e-9])
        train, test = holdout(y, test_size, seed)
        assert np.array_equal(np.sort(np.r_[train, test]), np.arange(len(y)))
        assert (np.diff(train) > 0).all() and (np.diff(test) > 0).all()
        assert set(y[train]) == set(y)
        assert np.abs(np.bincount(y[test], minlength=6) - test_size * np.bincount(y, minlength=6)).max() <= 1


def test_blocks_of_any_size_give_the_same_rows():
    rng = np.random.default_rng(1)
    for seed in range(50):
        y, test_size = random_classes(rng), rng.choice([0.2, 0.3, 0.7])
        y = np.sort(y)[::-1] if seed % 2 else y
        splitter = BlockHoldout(test_size, seed)
        masks = [splitter.test_mask(block) for block in np.split(y, np.sort(rng.integers(len(y), size=15)))]
        assert np.array_equal(np.flatnonzero(np.concatenate(masks)), holdout(y, test_size, seed)[1])


def test_the_classes_order_changes_nothing():
    assert np.array_equal(holdout(IRIS, 0.2, 0)[1], holdout(2 - IRIS, 0.2, 0)[1])


def test_seeds_differ_and_give_each_row_its_chance():
    picks = [holdout(IRIS, 0.2, seed)[1] for seed in range(1000)]
    assert len({tuple(rows) for rows in picks}) == 1000
    chance = np.bincount(np.concatenate(picks), minlength=150).reshape(3, 50) / 1000
    assert np.abs(chance[:, 5:] - 0.2).max() < 0.05


def test_many_small_classes_are_not_held_out_together():
    y = np.repeat(np.arange(300), 3)
    assert all(120 < len(holdout(y, 0.2, seed)[1]) < 180 for seed in range(5))


def test_a_truth_table_keeps_every_row():
    assert all(len(holdout(np.array([0, 0, 0, 1]), 0.2, seed)[1]) == 0 for seed in range(20))


@pytest.mark.parametrize("test_size", [-0.1, 1, 20, float("nan")])
def test_a_test_size_that_is_no_share_is_refused(test_size):
    with pytest.raises(LinsepError, match="--test-size"):
        holdout(IRIS, test_size, 0)


@pytest.mark.parametrize(("n", "test_size", "seed"), [(100, 0.2, 42), (159, 0.25, 0), (7, 0.3, 2024)])
def test_shuffled_holdout_is_scikit_learns(n, test_size, seed):
    expected = train_test_split(list(range(n)), test_size=test_size, random_state=seed)
    assert [rows.tolist() for rows in shuffled_holdout(n, test_size, seed)] == expected


def test_folds_test_each_row_once_evenly_and_train_on_every_class():
    rng = np.random.default_rng(2)
    for seed in range(50):
        y = random_classes(rng)
        parts = folds(y, 5, seed)
        tested = np.sort(np.concatenate([test for _, test in parts]))
        assert np.array_equal(tested, np.flatnonzero(np.bincount(y)[y] > 1))
        assert np.ptp([np.bincount(y[test], minlength=6) for _, test in parts], axis=0).max() <= 1
        for train, test in parts:
            assert set(y[train]) == set(y) and sorted([*train, *test]) == list(range(len(y)))


def test_there_is_no_empty_fold():
    assert [len(test) for _, test in folds(np.array([0, 0, 0, 1]), 5, 0)] == [1, 1, 1]
