from pathlib import Path

import pytest

from linsep.model.exports import export_model
from linsep.model.file import save
from tests.models import mixed_model


@pytest.fixture
def model(cli):
    model = mixed_model(2)
    save(model, "m.json")
    return model


@pytest.mark.parametrize(
    ("out", "to"), [("r.sql", "sql"), ("r.py", "python"), ("r.onnx", "onnx"), ("r", "formula")]
)
def test_the_files_ending_picks_the_format(cli, model, out, to):
    assert cli("export", "m.json", "--out", out).code == 0
    expected = export_model(model, to)
    assert Path(out).read_bytes() == (expected if to == "onnx" else expected.encode())


def test_the_excel_formula_comes_with_its_place(cli, model):
    done = cli("export", "m.json", "--to", "excel")
    assert (
        done.out
        == export_model(model, "excel")
        == cli("export", "m.json", "--to=excel", "--json").json["text"]
    )
    assert "Paste into I2" in done.err and "'gene' in E2" in done.err


@pytest.mark.parametrize(
    ("options", "message"),
    [("--to onnx", "--out"), ("--to excel --out r.xlsx", "not a workbook"), ("--out m.json", "is an input")],
)
def test_a_mistake_gets_one_sentence(cli, model, options, message):
    done = cli("export", "m.json", *options.split())
    assert (done.code, done.out) == (2, "") and message in done.err
