import datetime
import gzip
import io
import random

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from sklearn.datasets import dump_svmlight_file

from linsep.base.errors import LinsepError
from linsep.data import content, workbook
from linsep.data.dataset import load_dataset
from linsep.data.encoding import Encoding, fit_encoding
from linsep.data.read import as_table, read_table
from tests.tables import CLEAN, HEADER, ROWS, assert_is_the_table, labels_of, load, save

FRAME = pl.DataFrame(ROWS, HEADER, orient="row")
ARFF = (
    "% pets\n@RELATION pets\n@attribute length numeric\n@attribute 'mass' real\n"
    "@attribute site {'Köln', 'Ulm'}\n@attribute label {cat,dog}\n\n@data\n% first\n"
) + "".join(f"{a}, {b}, '{site}', {label}\n" for a, b, site, label in ROWS)
LIBSVM = "+1 1:0.5 3:2\n-1 2:1.5\n+1 1:1 2:-1\n"


def workbook_of(corner=(0, 0), **sheets):
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(corner[0] + number, corner[1], row)
    return stream.getvalue()


def parquet_of(frame):
    stream = io.BytesIO()
    frame.write_parquet(stream)
    return stream.getvalue()


FORMATS = {
    "Parquet": parquet_of(FRAME),
    "JSON Lines": FRAME.write_ndjson().encode(),
    "JSON": FRAME.write_json().encode(),
    "fenced JSON Lines": f"```json\n{FRAME.write_ndjson()}```\n".encode(),
    "ARFF": ARFF.encode(),
    "workbook": workbook_of(pets=[HEADER, *ROWS]),
    "dressed workbook": workbook_of(
        (2, 1),
        notes=[["Read me"]],
        pets=[["Pets"], [], HEADER, ["cm", "g"], *ROWS[:2], [], *ROWS[2:], [], ["Total", 5886]],
    ),
    "workbook with numbers as text": workbook_of(pets=[HEADER, ["1,5", "1.200", *ROWS[0][2:]], *ROWS[1:]]),
}


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_each_format_gives_the_same_table_whatever_the_file_is_called(form, pack, tmp_path):
    assert_is_the_table(load_dataset(save(tmp_path, pack(FORMATS[form]), "données [1] *.txt")))


@pytest.mark.parametrize(
    "data",
    [
        FRAME,
        FRAME.lazy(),
        FRAME.to_dicts(),
        FRAME.to_dict(as_series=False),
        pd.DataFrame(ROWS, columns=HEADER),
    ],
)
def test_data_in_memory_gives_the_same_table(data):
    assert_is_the_table(load_dataset(data))


def test_arrays_have_no_header_and_pandas_gaps_are_missing():
    assert not as_table(np.eye(2)).has_header
    assert as_table([[1.5, "a"], [2, "b"]]).numbers("column_1").tolist() == [1.5, 2]
    table = as_table(
        pd.DataFrame({"n": pd.array([1, None]), "s": ["a", None], "c": pd.Categorical(["x", None])})
    )
    assert [table.text(name) for name in table.names] == [["1", ""], ["a", ""], ["x", ""]]


def test_nested_json_fields_are_columns(tmp_path):
    table = read_table(save(tmp_path, '{"size": {"x": 1, "y": 2}, "*": "a"}\n{"size": {"y": "NA"}}\n'))
    assert {name: table.text(name) for name in table.names} == {
        "size.x": ["1", ""],
        "size.y": ["2", "NA"],
        "*": ["a", ""],
    }


def test_a_workbook_keeps_every_digit_and_its_row_numbers(tmp_path):
    day = datetime.date(1970, 1, 11)
    rows = [["x", "on", "ok", "label"], [1.2345678901234e-11, day, True, 1], ["=1/0", day, False, 2]]
    dataset = load(tmp_path, workbook_of((2, 0), data=rows))
    assert dataset.table.numbers("x")[0] == 1.2345678901234e-11
    assert [(column.kind, column.mean) for column in dataset.features[1:]] == [("date", 10), ("boolean", 0.5)]
    assert (dataset.classes, dataset.table.lines.tolist()) == (("1", "2"), [4, 5])


def test_a_sheet_is_picked_by_name_or_position(tmp_path):
    book = workbook_of(old=[["a", "b"], [1, 2]], New=[HEADER, *ROWS])
    assert_is_the_table(load(tmp_path, book, sheet="new"))
    assert_is_the_table(load(tmp_path, book, sheet="2"))
    for sheet in (None, "other"):
        with pytest.raises(LinsepError, match=r"(?=.*--sheet).*'old', 'New'"):
            load(tmp_path, book, sheet=sheet)


def test_arff_keeps_nominal_digits_as_categories_and_reads_sparse_rows(tmp_path):
    text = "@relation r\n@attribute x real\n@attribute grade {1,2}\n@attribute kind {a,'it\\'s'}\n@data\n"
    dataset = load(tmp_path, text + "{0 2.5, 2 'it\\'s'}\n{1 2}\n?,1,a\n")
    assert [tuple(column) for column in dataset.features] == [
        ("x", "number", 1, 1.25),
        ("grade", "category", 0, None),
    ]
    assert labels_of(dataset) == ["it's", "a", "a"]


@pytest.mark.parametrize("zero_based", [True, False])
def test_libsvm_agrees_with_scikit_learn_and_stays_sparse(zero_based, tmp_path):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 9)).round(4) * (rng.random((60, 9)) < 0.3)
    X[0] = 0
    y = rng.integers(3, size=60)
    for name, base in (("train", zero_based), ("twin", not zero_based)):
        dump_svmlight_file(X, y, str(tmp_path / name), zero_based=base, comment="made up", query_id=y)
    dataset = load_dataset(tmp_path / "train")
    encoding = fit_encoding(dataset)
    assert np.array_equal(dataset.y, y)
    for table in (dataset.table, read_table(tmp_path / "twin")):
        assert np.array_equal(encoding.apply(table).toarray(), X)


def test_a_libsvm_test_file_may_have_other_columns_and_no_labels(tmp_path):
    encoding = fit_encoding(load(tmp_path, LIBSVM))
    assert Encoding.from_json(encoding.to_json()) == encoding
    table = read_table(save(tmp_path, "-1 99999999:7 2:4\n+1\n1:3\n"))
    assert encoding.apply(table).toarray().tolist() == [[0, 4, 0], [0, 0, 0], [3, 0, 0]]
    assert encoding.apply(read_table(save(tmp_path, "1:3 3:1\n"))).toarray().tolist() == [[3, 0, 1]]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (LIBSVM + "-1 2:x\n", "line 4: '2:x' is not an index and a finite number"),
        (LIBSVM + "-1 2:1 2:3\n", "line 4: '2:3' repeats an index"),
        (LIBSVM + "-1 99999999999999999999:1\n", "line 4.*past the limit of 100,000,000"),
        (FORMATS["Parquet"][:-20], "not valid Parquet"),
        (FORMATS["workbook"][:-50], "damaged"),
        ('{"x": 1}\n{"x": \n', "not valid JSON"),
        ("@relation r\n@attribute x real\n", "lacks"),
    ],
)
def test_a_damaged_file_gets_its_cause(data, message, tmp_path):
    with pytest.raises(LinsepError, match=message):
        load(tmp_path, data)


@pytest.mark.parametrize("form", ["CSV", "LIBSVM", "ARFF", "JSON Lines", "workbook"])
def test_a_mangled_file_raises_only_our_own_error(form, tmp_path):
    whole = (FORMATS | {"CSV": CLEAN.encode(), "LIBSVM": LIBSVM.encode()})[form]
    pick, refused = random.Random(0), 0
    for _ in range(60):
        data = bytearray(whole)
        for _ in range(pick.randint(1, 4)):
            start = pick.randrange(len(data) + 1)
            data[start : start + pick.choice([0, 1, 1, 9, 60])] = bytes(
                pick.choices(b"\"',;:\n\r {}0.e-\0\xe9", k=pick.randint(0, 3))
            )
        try:
            dataset = load(tmp_path, bytes(data))
        except LinsepError:
            refused += 1
        else:
            assert fit_encoding(dataset).apply(dataset.table).shape[0] == dataset.n_rows
    assert refused


def test_archives_and_sheets_past_their_limits_are_refused(tmp_path, monkeypatch):
    with pytest.raises(LinsepError, match=r"cells in a sheet .* past the limit"):
        load(tmp_path, workbook_of((1_000_000, 16_000), far=[[1, 2], [3, 4]]))
    monkeypatch.setattr(workbook, "MAX_WORKBOOK_BYTES", 1000)
    with pytest.raises(LinsepError, match=r"unpacked bytes .* past the limit"):
        load(tmp_path, FORMATS["workbook"])
    monkeypatch.setattr(content, "_UNPACKED_AT_ONCE", 10)
    assert_is_the_table(load(tmp_path, gzip.compress(CLEAN.encode())))
    monkeypatch.setattr(content, "MAX_UNPACKED_BYTES", 100)
    with pytest.raises(LinsepError, match="unpacks to more than the limit"):
        load(tmp_path, gzip.compress(CLEAN.encode()))


def test_the_digest_follows_the_values_and_not_the_dialect(tmp_path):
    digests = [
        load(tmp_path, text).table.digest()
        for text in (CLEAN, CLEAN.replace(",", ";"), CLEAN.replace("61", "62"))
    ]
    assert digests[0] == digests[1] != digests[2]


@pytest.mark.parametrize("gap", [1, 5000])
def test_libsvm_rows_keep_their_lines_and_columns_across_batches(tmp_path, monkeypatch, gap):
    monkeypatch.setattr("linsep.data.libsvm._BATCH_BYTES", 40)
    cells, path = np.random.default_rng(0).integers(0, 3, (60, 3)) / 2, tmp_path / "rows.svm"
    spread = np.insert(cells, [1] * gap, 0, axis=1)
    dump_svmlight_file(spread, np.arange(60) % 2, str(path))
    rows = path.read_text().splitlines()
    path.write_text("\n".join([*rows[:30], *["# a remark"] * 10, *rows[30:]]))
    table = read_table(path)
    assert table.names == ("label", "feature_0", f"feature_{gap + 1}", f"feature_{gap + 2}")
    assert np.array_equal(table.matrix.toarray(), cells)
    assert table.lines.tolist() == [*range(1, 31), *range(41, 71)] and table.text("label") == ["0", "1"] * 30
