"""Each export is run by the program that it is for, and must give the classes that `predict` gives."""

import csv
import datetime
import itertools
import json
import re
import shutil
import sqlite3
import subprocess
import sys
from functools import cache
from pathlib import Path

import duckdb
import numpy as np
import onnx
import onnxruntime
import polars as pl
import pytest
import xlsxwriter

from linsep import load
from linsep.learn.decision import Decision
from linsep.model.exports import export_model
from linsep.model.exports.excel import MAX_FORMULA_CHARACTERS
from tests.models import HOSTILE, awkward_rows, mixed_model, model_with


def lattice(step=1):
    points = itertools.product(range(-2, 3), repeat=3)
    return [
        {"a": round(a * step, 1), "b": round(b * step, 1), "c": round(c * step, 1), "label": "xy"[a > 0]}
        for a, b, c in points
    ]


def wide(columns, classes):
    rng = np.random.default_rng(3)
    names = [f"c{place}" for place in range(columns)]
    values = rng.normal(size=(12, columns)).round(3).tolist()
    rows = [dict(zip(names, row, strict=True), label="xy"[row[0] > 0]) for row in values]
    outputs = 1 if len(classes) == 2 else len(classes)
    return model_with(rows, rng.normal(size=(outputs, columns)), rng.normal(size=outputs), classes), rows


def on(rows, *weights, **fields):
    return model_with(rows, *weights, **fields), rows


CODES = np.array([[1, 1], [1, -1], [-1, 1]], dtype=np.int8)
CASES = {
    "two classes": lambda: (mixed_model(2), awkward_rows()),
    "five classes": lambda: (mixed_model(5), awkward_rows()),
    "logs": lambda: (mixed_model(3, "ovr", log=True), awkward_rows()),
    "degree 2": lambda: (mixed_model(2, log=True, degree=2), awkward_rows()),
    "degree 2, three classes": lambda: (mixed_model(3, degree=2), awkward_rows()),
    "zero is negative": lambda: on(lattice(), [[1, -1, 2]], [1], HOSTILE[:2]),
    "zero is positive": lambda: on(lattice(), [[1, -1, 2]], [1], "xy", Decision(zero_is_positive=True)),
    "tied classes": lambda: on(lattice(), np.eye(3), [0, 0, 0], "xyz"),
    "no weights": lambda: on(lattice(), np.zeros((3, 3)), [0, 1, 1], "xyz"),
    "target codes": lambda: on(lattice(), [[1, 0, 1], [0, 2, -1]], [0, 1], "xyz", codes=CODES),
    "wide": lambda: wide(1010, "xy"),
    "wide, three classes": lambda: wide(150, "xyz"),
}


@cache
def case(name):
    model, rows = CASES[name]()
    return model, rows, model.predict(rows).tolist()


def as_text(rows):
    """The rows as a CSV reader gives them."""

    def text(cell, position):
        if isinstance(cell, bool):
            return ("yes", "TRUE")[position % 2] if cell else ("No", "f")[position % 2]
        return ("", "NA", "?")[position % 3] if cell is None else str(cell)

    return [{name: text(cell, place) for name, cell in row.items()} for place, row in enumerate(rows)]


def in_sqlite(model, rows):
    names = ", ".join('"' + name.replace('"', '""') + '"' for name in rows[0])
    cells = [[str(v) if isinstance(v, datetime.date) else v for v in row.values()] for row in rows]
    database = sqlite3.connect(":memory:")
    database.execute(f"CREATE TABLE t ({names})")
    database.executemany(f"INSERT INTO t VALUES ({', '.join('?' * len(rows[0]))})", cells)
    query = f"SELECT {export_model(model, 'sql')} FROM t ORDER BY rowid"
    return [label for (label,) in database.execute(query)]


def in_duckdb(model, rows):
    database = duckdb.connect(config={"threads": 1})
    database.register("t", pl.DataFrame(rows, infer_schema_length=None).with_row_index("position"))
    query = f"SELECT {export_model(model, 'sql')} FROM t ORDER BY position"
    return [label for (label,) in database.execute(query).fetchall()]


def python_module(model):
    namespace = {}
    exec(export_model(model, "python"), namespace)
    return namespace


def in_python(model, rows):
    return list(map(python_module(model)["predict"], rows))


def onnx_outputs(model, rows):
    content = export_model(model, "onnx")
    onnx.checker.check_model(content, full_check=True)
    session = onnxruntime.InferenceSession(content)
    columns = session.get_modelmeta().custom_metadata_map

    def number(cell):
        if isinstance(cell, datetime.datetime):
            return (cell - datetime.datetime(1970, 1, 1)) / datetime.timedelta(days=1)
        return np.nan if cell is None else float(cell)

    readers = {"numbers": number, "texts": lambda cell: "" if cell is None else str(cell)}
    feeds = {
        name: [[readers[name](row[column]) for column in json.loads(columns[name])] for row in rows]
        for name in (tensor.name for tensor in session.get_inputs())
    }
    return dict(zip((tensor.name for tensor in session.get_outputs()), session.run(None, feeds), strict=True))


def in_onnx(model, rows):
    return onnx_outputs(model, rows)["label"].tolist()


@pytest.mark.parametrize("run", [in_sqlite, in_duckdb, in_python, in_onnx])
@pytest.mark.parametrize("name", CASES)
def test_export_agrees_with_predict(name, run):
    model, rows, expected = case(name)
    assert len(set(expected)) > 1 or name == "no weights"
    assert run(model, rows) == expected


@pytest.mark.parametrize("run", [in_sqlite, in_duckdb, in_python])
def test_cells_may_be_text(run):
    model, rows, _ = case("logs")
    assert run(model, as_text(rows)) == model.predict(as_text(rows)).tolist()


@pytest.mark.parametrize("run", [in_sqlite, in_duckdb, in_python])
def test_rows_that_rounding_decides_get_the_same_class(run):
    model, rows = on(lattice(0.1), [[0.7, 1.4, -2.1]], [0.07], "xy")
    assert ((np.abs(model.scores(rows)) < 1e-15) & (model.scores(rows) != 0)).any()
    assert run(model, rows) == model.predict(rows).tolist()


@pytest.mark.parametrize("run", [in_sqlite, in_duckdb])
def test_sql_counts_days_exactly(run):
    days = [datetime.datetime(1895, 12, 1) + datetime.timedelta(days=step) for step in range(0, 76000, 37)]
    rows = [
        {"day": day, "since": (day - datetime.datetime(1970, 1, 1)).days, "label": day.day % 2}
        for day in days
    ]
    # "exact" wins only where the date's number is within half a day of the other column.
    model = model_with(rows, [[0, 0], [1, -1], [-1, 1]], [0.5, 0, 0], ["exact", "late", "early"])
    assert set(run(model, rows)) == {"exact"}


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("tied classes", "CASE"),
        ("five classes", "(SELECT"),
        ("wide", "CASE"),
        ("degree 2, three classes", "(SELECT"),
    ],
)
def test_sql_is_a_subquery_only_where_that_spares_much_repetition(name, start):
    assert export_model(case(name)[0], "sql").startswith(start)


@pytest.mark.parametrize(("column", "cell"), [("it's", "1,234"), ("it's", "$12"), ("[red]", "Jan 5, 2000")])
@pytest.mark.parametrize("name", ["two classes", "logs", "degree 2, three classes"])
def test_a_cell_that_only_linsep_can_read_is_never_taken_for_a_gap(name, column, cell):
    model, rows, _ = case(name)
    row = as_text(rows)[0] | {column: cell}
    assert in_sqlite(model, [row]) == [None]
    with pytest.raises(ValueError, match=re.escape(cell)):
        in_python(model, [row])


def test_sql_gives_null_even_if_only_one_score_reads_the_bad_cell():
    model, rows = on(lattice(), np.eye(3), [0, 0, 0], "xyz")
    row = as_text(rows)[0] | {"a": "1,234"}
    assert in_sqlite(model, [row]) == in_duckdb(model, [row]) == [None]


def test_a_model_of_a_sparse_file_takes_an_absent_feature_as_zero(cli):
    Path("rows.svm").write_text("1 1:2 7:1\n-1 3:1\n1 1:1\n-1 3:2 7:1\n")
    cli("fit", "rows.svm", "--textbook", "--out", "m.json")
    rows = [{"feature_1": 2, "feature_7": 1}, {"feature_3": 1}]
    assert in_python(load("m.json"), rows) == ["1", "-1"]


@pytest.mark.parametrize("name", ["two classes", "five classes", "logs"])
def test_probabilities_agree(name):
    model, rows, _ = case(name)
    expected = model.predict_proba(rows)
    in_module = [list(python_module(model)["predict_proba"](row).values()) for row in rows[:5]]
    np.testing.assert_allclose(in_module, expected[:5], atol=1e-10)
    np.testing.assert_allclose(onnx_outputs(model, rows)["probabilities"], expected, atol=1e-10)


def test_python_file_needs_no_package_and_names_a_missing_column(tmp_path):
    model = case("tied classes")[0]
    (tmp_path / "rule.py").write_text(export_model(model, "python"), encoding="utf-8")
    script = "import rule; print(rule.predict({'A': '2', 'b': None, 'c': 3})); rule.predict({'a': 1})"
    done = subprocess.run([sys.executable, "-S", "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout == "z\n"
    assert "lacks the column 'b'" in done.stderr


def filled_down(formula, row):
    return re.sub(r'("[^"]*")|\b([A-Z]+)2\b', lambda match: match[1] or f"{match[2]}{row}", formula)


@pytest.fixture(scope="module")
def calculated(tmp_path_factory):
    """Each case's sheet after LibreOffice has worked it out. One workbook, as starting it is slow."""
    if not shutil.which("soffice"):
        pytest.skip("LibreOffice is not installed")
    folder = tmp_path_factory.mktemp("sheets")
    options = {"strings_to_formulas": False, "default_date_format": "yyyy-mm-dd hh:mm"}
    with xlsxwriter.Workbook(folder / "book.xlsx", options) as book:
        for number, name in enumerate(CASES):
            model, rows, _ = case(name)
            sheet, formulas = book.add_worksheet(f"s{number}"), export_model(model, "excel")[:-1].split("\t")
            sheet.write_row(0, 0, list(rows[0]))
            for line, row in enumerate(rows, 1):
                sheet.write_row(line, 0, list(row.values()))
                for place, formula in enumerate(formulas, len(row)):
                    sheet.write_formula(line, place, filled_down(formula, line + 1), value="")
    every_sheet = "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,false,false,false,false,-1"
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", every_sheet, "book.xlsx"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=300)
    texts = [(folder / f"book-s{number}.csv").read_text(encoding="utf-8") for number in range(len(CASES))]
    return {name: list(csv.reader(text.splitlines()))[1:] for name, text in zip(CASES, texts, strict=True)}


def test_spreadsheet_agrees_with_predict(calculated):
    found = {name: [cells[len(case(name)[1][0])] for cells in calculated[name]] for name in CASES}
    assert found == {name: case(name)[2] for name in CASES}


@pytest.mark.parametrize(("name", "split"), [("five classes", False), ("wide", True)])
def test_a_formula_too_long_for_excel_is_split_over_cells(name, split):
    formulas = export_model(case(name)[0], "excel").split("\t")
    assert (len(formulas) > 1) == split
    assert max(map(len, formulas)) <= MAX_FORMULA_CHARACTERS
