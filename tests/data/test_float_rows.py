import numpy as np
import pytest

from linsep import LinsepError
from linsep.data.dataset import load_dataset
from linsep.data.encoding import fit_encoding
from linsep.data.read import read_table

ROWS = 400_000  # several of the parser's batches
X = np.random.default_rng(0).integers(1, 4000, (ROWS, 3)) / 8


@pytest.fixture(scope="module")
def lines():
    return [f"{a},{b},{c},{'xy'[row % 2]}" for row, (a, b, c) in enumerate(X.tolist())]


def saved(tmp_path, lines):
    path = tmp_path / "rows.csv"
    path.write_text("\n".join(["a,b,c,label", *lines, ""]))
    return path


def test_a_file_of_floats_is_held_once_however_wrong_the_guess_at_its_rows(tmp_path, lines):
    long_head = [line.replace(",", "0" * 100 + ",") for line in lines[:500]]
    table = read_table(saved(tmp_path, [*long_head, *lines[500:]]))
    dataset = load_dataset(table)
    design = fit_encoding(dataset).apply(dataset.table)
    assert design is table.matrix and design.flags.c_contiguous
    assert np.array_equal(design, X) and np.array_equal(dataset.y, np.arange(ROWS) % 2)


@pytest.mark.parametrize(("cell", "noted"), [("", False), ("nan", False), ("NA", False), ("inf", True)])
def test_a_late_cell_without_a_value_is_a_gap(tmp_path, lines, cell, noted):
    late = ROWS - 100
    dataset = load_dataset(saved(tmp_path, [*lines[:late], f"1.5,{cell},2.5,x", *lines[late + 1 :]]))
    expected = X.copy()
    expected[late] = 1.5, np.delete(X[:, 1], late).mean(), 2.5
    assert np.allclose(fit_encoding(dataset).apply(dataset.table), expected, rtol=1e-12, atol=0)
    assert any(f"line {late + 2}, column 'b': 'inf' is not" in note for note in dataset.notes) == noted


def test_a_float_column_that_is_no_feature_can_still_be_read(tmp_path, lines):
    dataset = load_dataset(saved(tmp_path, lines[:50]), features=["c", "a"])
    assert np.array_equal(fit_encoding(dataset).apply(dataset.table), X[:50, [2, 0]])
    assert np.array_equal(dataset.table.numbers("b"), X[:50, 1])


def test_logarithms_leave_the_table_as_it_was_read(tmp_path, lines):
    table = read_table(saved(tmp_path, [*lines[:20], "", *lines[20:50]]))
    logs = fit_encoding(load_dataset(table), log=True)
    for _ in range(2):
        assert np.array_equal(logs.apply(table), np.log(X[:50]))


def test_floats_are_not_taken_for_the_dates_that_a_model_needs(tmp_path, lines):
    dates = fit_encoding(load_dataset({"b": ["2024-01-20", "2024-02-21"], "label": ["x", "y"]}))
    with pytest.raises(LinsepError, match="is not a date"):
        dates.apply(read_table(saved(tmp_path, lines[:50])))
