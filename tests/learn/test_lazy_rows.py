import pickle
from itertools import pairwise

import numpy as np
import pytest

from linsep.base.errors import LinsepError
from linsep.base.threads import limit_threads
from linsep.learn.checks import require_finite
from linsep.learn.lazy_rows import LazyRows, row_chunks

KINDS = [np.float64, np.float32, np.int64, np.uint8, np.int16, np.bool_]


def mixed_table(rows, columns, cuts=()):
    random = np.random.default_rng(columns)
    parts = [random.uniform(-90, 90, rows).round(1).clip(min=0 if j % 2 else -90) for j in range(columns)]
    parts = [part.astype(KINDS[random.integers(len(KINDS))]) for part in np.abs(parts)]
    pieces = [[part[a:b].copy() for part in parts] for a, b in pairwise([0, *cuts, rows])]
    return LazyRows.of_columns(pieces), np.column_stack([part.astype(float) for part in parts])


@pytest.mark.parametrize("columns", [1, 3, 4, 9, 70])
@pytest.mark.parametrize("cuts", [(), (1, 700, 700, 2999)])
def test_every_way_to_read_gives_what_numpy_gives(columns, cuts):
    lazy, X = mixed_table(3000, columns, cuts)
    rows, picked = np.random.default_rng(0).integers(0, 500, 900), np.arange(columns)[::-2]
    for view in (slice(None), slice(650, 2000), slice(5, None, 4)):
        ours, theirs = lazy[view], X[view]
        assert (ours.shape, ours.size) == (theirs.shape, theirs.size)
        assert np.array_equal(ours, theirs)
        assert np.array_equal(ours[rows], theirs[rows])
        assert np.array_equal(ours[:, picked], theirs[:, picked])
        assert np.array_equal(ours[10:20][:, :2], theirs[10:20, :2])
        chunks = [(chunk, part.copy()) for chunk, part in row_chunks(ours)]
        assert np.array_equal(np.concatenate([part for _, part in chunks]), theirs)
        assert all(np.array_equal(part, theirs[chunk]) for chunk, part in chunks)


@pytest.mark.parametrize(
    "store",
    [
        np.asfortranarray,
        lambda X: X[::-1, ::2],
        lambda X: (9 * X).astype(np.int32),
        lambda X: np.broadcast_to(X[:1], X.shape),
        lambda X: np.asfortranarray(X, np.float32)[7:],
    ],
)
@pytest.mark.parametrize("threads", [1, 2])
def test_an_array_of_any_layout(store, threads):
    X = store(np.random.default_rng(0).normal(size=(9000, 37)))
    with limit_threads(threads):
        rows = np.asarray(LazyRows.of_array(X))
    assert np.array_equal(rows, X)
    assert rows.flags.c_contiguous
    assert rows.dtype == (np.float32 if X.dtype == np.float32 else np.float64)


def test_pieces_of_a_column_may_differ_in_type():
    lazy = LazyRows.of_columns([[np.array([1, 2], np.int8)], [np.array([0.5, 9, 1.5])[::2]]])
    assert np.asarray(lazy).ravel().tolist() == [1, 2, 0.5, 1.5]


@pytest.mark.parametrize("row", [-1, 10])
def test_a_row_out_of_range_is_not_read(row):
    with pytest.raises(IndexError):
        mixed_table(20, 2)[0][:10].take(np.array([row]))


def test_a_pickle_holds_values_and_no_addresses():
    lazy, X = mixed_table(50, 5)
    assert np.array_equal(restored := pickle.loads(pickle.dumps(lazy)), X)
    assert type(restored) is np.ndarray


def test_the_first_cell_that_is_not_finite_is_named():
    X = np.zeros((9000, 40), order="F")
    X[8000, 0], X[7001, 33] = np.nan, np.inf
    with pytest.raises(LinsepError, match="infinity at row 7001, column 33"):
        require_finite(LazyRows.of_array(X))
