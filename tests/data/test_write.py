import csv

import numpy as np

from linsep.data.write import write_csv


def test_formulas_stay_text_and_numbers_stay_numbers(tmp_path):
    harmless = ["-1", "+1", "-1.5e-3", "-", "<=50K", "007", 'say "hi", twice\nover', "é", ""]
    formulas = ["=1+1", "+A1", "-1+2", "@SUM(A1)", " =1", "\tx"]
    cells = harmless + formulas
    write_csv({"=name": cells, "x": -np.arange(len(cells)) / 3, "*": cells}, tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(newline="", encoding="utf-8") as stream:
        header, *rows = csv.reader(stream)
    assert header == ["'=name", "x", "*"]
    assert (
        [row[0] for row in rows]
        == [row[2] for row in rows]
        == harmless + [f"'{formula}" for formula in formulas]
    )
    assert [float(row[1]) for row in rows] == [-row / 3 for row in range(len(cells))]


def test_standard_output_gets_the_header_even_with_no_rows(capsys):
    write_csv({"id": [], "prediction": np.array([], dtype=str)}, None)
    assert capsys.readouterr().out == "id,prediction\n"


def test_a_terminal_gets_control_characters_as_text(capsys, monkeypatch):
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    write_csv({"name": ["a\x1b[31mb"]}, None)
    assert capsys.readouterr().out == "name\na\\x1b[31mb\n"
