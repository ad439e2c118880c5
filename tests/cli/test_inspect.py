import pytest

from tests.tables import CLEAN, save


def test_json_has_the_rows_classes_and_columns(cli, tmp_path):
    save(tmp_path, "Id;x;site;Kind\n1;1,5;p;a\n2;?;p;b\n3;2,5;;b\n4;9;q;\n")
    outcome = cli("inspect", "table.csv", "--target", "kind", "--json")
    assert {key: outcome.json[key] for key in ("rows", "target", "classes", "left_out")} == {
        "rows": 3,
        "target": "Kind",
        "classes": {"a": 1, "b": 2},
        "left_out": ["Id"],
    }
    assert outcome.json["columns"] == [
        {"name": "x", "kind": "number", "missing": 1, "mean": 2.0},
        {"name": "site", "kind": "category", "missing": 1, "mean": None},
    ]
    assert outcome.err.splitlines() == outcome.json["notes"]
    assert "Left out the column 'Id'" in outcome.err


def test_the_table_shows_users_text_as_text(cli, tmp_path):
    save(tmp_path, 'seen,"[red]a, b",label\n1970-01-02,\x1b[2J,<script>\n1970-01-04,\x1b[2J,$x$\n')
    outcome = cli("inspect", "table.csv", "--features", 'seen, "[red]a, b"')
    for text in ("[red]a, b", "<script>", "$x$", "\\x1b[2J", "mean 1970-01-03"):
        assert text in outcome.out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.csv"], "There is no file absent.csv"),
        (["table.csv", "--features", "length,width"], "no column 'width'"),
        (["table.csv", "--encoding", "klingon"], "not a known encoding"),
        (["table.csv", "--encoding", "ascii"], "not in the encoding ascii"),
        (["table.csv", "--separator", "::"], "--separator must be one character"),
        (["table.csv", "--decimal", "x"], "--decimal must be"),
        (["table.csv", "--skip", "-1"], "--skip must be"),
        (["table.csv", "--skip", "99"], "smaller --skip"),
        (["table.csv", "--sheet", "1"], "not a workbook"),
    ],
)
def test_a_mistake_gets_one_sentence_and_exit_code_2(arguments, message, cli, tmp_path):
    save(tmp_path, CLEAN)
    outcome = cli("inspect", *arguments)
    assert (outcome.code, outcome.out, len(outcome.err.splitlines())) == (2, "", 1)
    assert message in outcome.err
