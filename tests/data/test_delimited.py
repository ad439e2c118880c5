import csv
import gzip
import random
import subprocess
import sys

import numpy as np
import pytest

from linsep.base.errors import LinsepError
from linsep.data.content import Content
from linsep.data.delimited import find_layout, read_rows
from linsep.data.read import read_table
from linsep.data.table import ReadOptions
from tests.tables import CLEAN, HEADER, ROWS, assert_is_the_table, labels_of, load, save, text_of

TABLE = [HEADER, *ROWS]
LINES = CLEAN.splitlines(keepends=True)


def numbers_as(spell):
    return [HEADER, *([spell(a), spell(b), *rest] for a, b, *rest in ROWS)]


def german(number):
    return f"{number:,}".translate(str.maketrans(",.", ".,"))


def aligned(rows):
    return "".join("".join(f"{cell!s:>10}" for cell in row) + "\n" for row in rows)


FORMS = {
    "clean": CLEAN,
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16 with tabs": text_of(TABLE, "\t", "\r\n").encode("utf-16"),
    "big-endian UTF-16": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "CRLF": text_of(TABLE, end="\r\n"),
    "CR": text_of(TABLE, end="\r"),
    "no last line end": CLEAN.rstrip(),
    "semicolons": text_of(TABLE, ";"),
    "pipes": text_of(TABLE, "|"),
    "aligned": aligned(TABLE),
    "aligned, with decimal commas": aligned(numbers_as(german)),
    "NumPy's header": "# " + text_of(TABLE, " "),
    "sep= line": "sep=;\n" + text_of(TABLE, ";"),
    "all quoted": text_of(TABLE, quoting=csv.QUOTE_ALL),
    "single quotes": CLEAN.replace("Ulm", "'Ulm'").replace("Köln", "'Köln'"),
    "spaces round cells": CLEAN.replace(",", " , "),
    "space before a quote": text_of(TABLE, quoting=csv.QUOTE_NONNUMERIC).replace(",", ", "),
    "decimal commas": text_of(numbers_as(lambda number: str(number).replace(".", ",")), ";"),
    "quoted decimal commas": text_of(numbers_as(german)),
    "thousands points": text_of(numbers_as(german), ";"),
    "thousands commas": text_of(numbers_as("{:,}".format)),
    "thousands spaces": text_of(numbers_as(lambda number: german(number).replace(".", "\u202f")), ";"),
    "money": text_of(numbers_as(lambda number: f"(${-number:,})" if number < 0 else f"${number:,}")),
    "percent": text_of(numbers_as(lambda number: f"{100 * number}%")),
    "typographic minus": CLEAN.replace("-", "−"),
    "title": "Pets, by town\n\n" + CLEAN,
    "padded title": "Pets,,,\n,,,\n" + CLEAN,
    "long title": "Cats, dogs, mice, rats, and more\n" + CLEAN,
    "export notes": "Exported,2024-03-01,,\nRows,6,,\n" + CLEAN,
    "comments": '# made by "scale 2\n# units: cm; g\n' + CLEAN,
    "full export notes": "Exported,2024-03-01,10,30\n" + CLEAN,
    "a Markdown table": "".join(f"| {' | '.join(map(str, row))} |\n" for row in [HEADER, ["---"] * 4, *ROWS]),
    "totals on top": "".join([LINES[0], "1242.125,5886,,Total\n", *LINES[1:]]),
    "subtotals": "".join([*LINES[:3], "-0.75,1230,,Subtotal\n", *LINES[3:], "1242.875,4656,,Subtotal\n"]),
    "group row": "Size,,Where,\n" + CLEAN,
    "units row": "".join([LINES[0], "cm,g,,\n", *LINES[1:]]),
    "full units row": "".join([LINES[0], "(cm),(g),(town),(kind)\n", *LINES[1:]]),
    "totals in a number column": CLEAN + "Total,5886,,\n",
    "totals in the class column": CLEAN + "1242.125,5886,,Total\n",
    "bare totals": CLEAN + "1242.125,5886,,\n",
    "totals, means and a note": CLEAN + "\n1242.125,5886,,Sum\n207.02,981,,Mean\n\nSource: a survey\n",
    "empty rows": "".join(["\n", *LINES[:3], "\n,,,\n  \n", *LINES[3:], "\n,,,\n"]),
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "a separator after the rows only": LINES[0] + "".join(LINES[1:]).replace("\n", ",\n"),
    "a separator after the header only": CLEAN.replace("label", "label,"),
    "R's row names": LINES[0] + "".join(f'"{i}",{line}' for i, line in enumerate(LINES[1:], 1)),
    "pandas' index": "," + LINES[0] + "".join(f"{i},{line}" for i, line in enumerate(LINES[1:])),
    "cut off after a quote": CLEAN + '7,"',
    "joined files": "".join([*LINES[:4], LINES[0], *LINES[4:]]),
    "gzip": gzip.compress(CLEAN.encode("cp1252")),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_saved_form_gives_the_clean_table(form, tmp_path):
    assert_is_the_table(load(tmp_path, FORMS[form]))


@pytest.mark.parametrize("seed", range(150))
def test_a_random_table_in_a_random_dialect_reads_back(seed, tmp_path):
    pick = random.Random(seed)
    n_rows, n_columns = pick.randint(8, 40), pick.randint(2, 6)
    separator, decimal = pick.choice(",;\t| "), pick.choice(".,")
    words = ["é", "it's", "None", "b c", 'say "hi"', "x;y", "p,q", "two\nlines"][
        : 3 if separator == " " else 8
    ]
    classes = pick.sample(words, 2)
    labels = [classes[row % 2] for row in range(n_rows)]
    scales = [10 ** pick.randint(0, 5) for _ in range(n_columns)]
    values = np.array([[round(pick.uniform(-scale, scale), 2) for scale in scales] for _ in labels])
    values[pick.randrange(n_rows), pick.randrange(n_columns)] = np.nan
    gap = pick.choice(["NA", "n/a", "?", "#DIV/0!"] + [""] * (separator != " "))
    marks = str.maketrans({".": decimal, ",": pick.choice(["", "." if decimal == "," else ","])})
    rows = [[gap if np.isnan(value) else f"{value:,}".translate(marks) for value in row] for row in values]
    place = pick.randint(0, n_columns)
    for row, label in zip(rows, labels, strict=True):
        row.insert(place, label)
    has_header = pick.random() < 0.7
    if has_header:
        rows.insert(0, [f"size{j}" for j in range(n_columns + 1)])
    if pick.random() < 0.3:
        rows.insert(pick.randint(2, n_rows), [])
    if pick.random() < 0.3:
        rows = [["Measurements"], [], *rows]
    quoting = pick.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    text = text_of(
        rows,
        separator,
        pick.choice(["\n", "\r\n", "\r"]),
        csv.QUOTE_ALL if "two\nlines" in classes else quoting,
    )

    dataset = load(
        tmp_path, text.encode(pick.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])), target=place + 1
    )

    assert dataset.table.has_header == has_header
    assert labels_of(dataset) == labels
    assert np.array_equal(
        np.transpose([dataset.table.numbers(name) for name in dataset.readings]), values, equal_nan=True
    )


@pytest.mark.parametrize(
    ("text", "names", "n_rows"),
    [
        ("5.1,3.5,a\n4.9,3.0,b\n", ["column_1", "column_2", "column_3"], 2),
        ("5.1,3.5\n", ["column_1", "column_2"], 1),
        ("1,2,3,4\n", ["column_1", "column_2", "column_3", "column_4"], 1),
        ("NA,NA,a\n1,2,a\n3,4,b\n", ["column_1", "column_2", "column_3"], 3),
        ("oops,2,7,a\n1,2,3,a\n3,4,5,b\n", ["column_1", "column_2", "column_3", "column_4"], 3),
        ("0,1,a\n0,0,b\n1,0,b\n1,1,b\n", ["column_1", "column_2", "column_3"], 4),
        ("red,round,yes\nred,long,no\ngreen,round,yes\n", ["column_1", "column_2", "column_3"], 3),
        ("colour,shape\nred,round\n", ["colour", "shape"], 1),
        ("x,y\nNA,\n", ["x", "y"], 1),
        ("^a.*$,*\n1,\n,b\n\n3,c\n", ["^a.*$", "*"], 3),
        ("x,y\n-,-\n1,2\n3,4\n", ["x", "y"], 2),
        ("x,y\n<LOD,<LOD\n1,<LOD\n3,4\n5,6\n", ["x", "y"], 4),
        ("7,23/03/2001 09:00\n8,24/03/2001 10:30\n", ["column_1", "column_2"], 2),
        ("x time\n" + "1 10:30\n" * 9, ["x", "time"], 9),
        ("x\n1\n2\n", ["x"], 2),
        ("town\nNew York\nSan Jose\nUlm\n", ["town"], 3),
        ("x,x,\n1,2,3\n", ["x", "x_2", "column_3"], 1),
        ("0,1,2\n" + "0.5,1.5,1\n2.5,0.5,0\n" * 2, ["0", "1", "2"], 4),
        ("400,410,420,kind\n" + "5,1,7,a\n2,4,1,b\n" * 3, ["400", "410", "420", "kind"], 6),
        ("2019,2023,label\n1,2,a\n3,4,b\n", ["2019", "2023", "label"], 2),
        ("Rows,2\nSite,7\n\nkind,x\na,1\nb,2\na,3\n", ["kind", "x"], 3),
        (
            "petal length  petal width  kind\n1.5           2.5          a b\n",
            ["petal length", "petal width", "kind"],
            1,
        ),
        ("x,rating\n1,good\n2,poor\n3,good\n9,average\n", ["x", "rating"], 4),
        ("x,cover\n1,Total\n2,Partial\n3,Total\n", ["x", "cover"], 3),
        ("kind,x,y\na,,\nb,1,2\nc,,\n", ["kind", "x", "y"], 3),
        ('x,size\n1,5" pipe\n2,rod\n3,7" pipe\n', ["x", "size"], 3),
    ],
)
def test_no_row_is_lost_and_no_header_is_learned(text, names, n_rows, tmp_path):
    table = read_table(save(tmp_path, text))
    assert (list(table.names), table.n_rows) == (names, n_rows)


def test_flags_overrule_each_guess(tmp_path):
    text = "junk\n1~2~3\n1.234~ą~0\n2.500~ą~1\n".encode("iso8859-2")
    dataset = load(
        tmp_path, text, target="3", encoding="iso8859-2", separator="~", decimal=",", header=True, skip=1
    )
    assert dataset.table.numbers("1").tolist() == [1234, 2500]
    assert dataset.table.text("2") == ["ą", "ą"]
    assert read_table(save(tmp_path, CLEAN), ReadOptions(header=False)).n_rows == len(ROWS) + 1


def test_lines_count_skipped_rows_and_cells_of_two_lines(tmp_path):
    table = read_table(save(tmp_path, 'Title\n\nx,y,note\n1,2,"a\nb"\n\n3,4,c\n'))
    assert table.lines.tolist() == [4, 7]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("x,label\n", "no rows"),
        ("x;label\n1,234;a\n2,500;b\n", r"'1,234'.*--decimal"),
        ("x;label\n1.234;a\n567;b\n", r"'1.234'.*--decimal"),
        (CLEAN.replace("4.5,61", "4,5,61"), "line 5: 5 cells, where the table has 4"),
        ("x,label\n1,5,a\n1,7,b\n", "the header has 2 names, but the rows have 3 cells"),
        (CLEAN.replace("4.5,61", "4.5"), "line 5: 3 cells, where the table has 4"),
        (aligned(TABLE).replace("61", "  "), "line 5: 3 cells.*write NA"),
        (CLEAN.replace("61,Ulm", '61,"Ulm'), "line 5: a quote opens and never closes"),
        (CLEAN.replace("61,Ulm,dog", '61,Ulm,"dog'), "line 5: a quote opens and never closes"),
        (FORMS["all quoted"][:-3], "line 7: a quote opens and never closes"),
        (bytes(range(32)) * 40, "not a table"),
        (gzip.compress(CLEAN.encode())[:-12], "damaged gzip"),
    ],
)
def test_a_faulty_or_ambiguous_file_gets_its_cause(content, message, tmp_path):
    with pytest.raises(LinsepError, match=message):
        load(tmp_path, content)


def test_rows_that_leave_out_their_empty_last_cells_are_read_with_a_note(tmp_path):
    table = read_table(save(tmp_path, "kind,x,y\n" + "a,1,2\nb,3\n" * 4))
    assert np.array_equal(table.numbers("y"), [2, np.nan] * 4, equal_nan=True)
    assert "4 rows" in table.notes[0]


@pytest.mark.parametrize(
    ("late", "value", "label"),
    [
        (b"1,2.5,3,a", 2.5, "a"),
        (b"1,n/a,3,a", np.nan, "a"),
        (b'1,"2,5",3,a', 2.5, "a"),
        (b"1,7,3,caf\xe9", 7, "café"),
    ],
)
def test_a_surprise_far_below_the_head_is_read(late, value, label, tmp_path):
    dataset = load(tmp_path, b"w,x,y,label\n" + b"1,2,3,a\n4,5,6,b\n" * 20_000 + late + b"\n")
    assert dataset.readings["x"].kind == "number"
    assert np.array_equal(dataset.table.numbers("x")[-2:], [5, value], equal_nan=True)
    assert labels_of(dataset)[-1] == label


@pytest.mark.parametrize("repeats", [1, 3000])
def test_cells_that_were_parsed_as_numbers_come_back_as_typed(repeats, tmp_path):
    table = read_table(
        save(tmp_path, "x,code,y\n" + "1.5,10,1\n" * repeats + "1.50,007,2\n0.5,12345678901234567891,3\n")
    )
    assert table.text("code")[-2:] == ["007", "12345678901234567891"]
    assert table.take([-1, -2, -1]).text("x") == ["0.5", "1.50", "0.5"]


def test_one_layout_reads_the_batches_of_a_file():
    lines = ("Title\n" + FORMS["thousands points"]).splitlines(keepends=True)
    layout = find_layout("".join(lines), ReadOptions(), "pets")
    batch = read_rows(Content("pets", ("\n" * layout.lines_above + lines[2]).encode()), layout, last=False)
    assert batch.numbers("mass").tolist() == [1200]


def test_a_clean_file_needs_no_detector_and_no_scipy(tmp_path):
    script = (
        "import sys; from linsep.data.dataset import load_dataset; load_dataset('-');"
        "print({'clevercsv', 'charset_normalizer', 'scipy', 'fastexcel'} & set(sys.modules))"
    )
    run = subprocess.run(
        [sys.executable, "-c", script], input=CLEAN.encode(), capture_output=True, check=True
    )
    assert run.stdout.strip() == b"set()"
