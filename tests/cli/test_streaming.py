"""A small file under a tiny --memory gives the answers that it gives in memory."""

import gzip
import io
import json
import signal
import tracemalloc

import numpy as np
import polars as pl
import pytest

from linsep.data import stream, stream_sample
from linsep.studies import batches
from tests.streams import HEADER, TINY, assert_same_fit, classified, mixed_rows, numbers_text, rounded
from tests.tables import save, text_of

LOGISTIC = ("--model", "logistic")


def changed(rows, place, **cells):
    for name, cell in cells.items():
        rows[place][HEADER.index(name)] = cell
    return rows


def with_commas(rows):
    return [[str(cell).replace(".", ",") for cell in row] for row in rows]


def totals(rows, word):
    return [word, round(sum(row[1] or 0 for row in rows), 3), sum(row[2] for row in rows), "", "", ""]


def plain(rows):
    return text_of([HEADER, *rows])


FORMS = {
    "clean": plain,
    "title and units": lambda rows: text_of(
        [["Survey of 2024"], [], HEADER, ["", "cm", "g", "", "", ""], *rows]
    ),
    "decimal commas": lambda rows: text_of([HEADER, *with_commas(rows)], ";", "\r\n"),
    "a row of totals": lambda rows: plain([*rows, totals(rows, "Total")]),
    "totals with no word": lambda rows: plain([*rows, totals(rows, "")]),
    "a late float": lambda rows: plain(changed(rows, -3, mass=12.5)),
    "a late bad cell": lambda rows: plain(changed(rows, -300, length="oops")),
    "a late class": lambda rows: plain(changed(changed(rows, -1, label="emu"), -2, label="emu")),
    "a late category": lambda rows: plain(rows[:-30] + [[*row[:3], "Jena", *row[4:]] for row in rows[-30:]]),
    "a late third answer": lambda rows: plain(changed(rows, -300, member="maybe")),
    "late spellings": lambda rows: plain(
        rows[:700] + [[*row[:-1], row[-1].upper() + "."] for row in rows[700:]]
    ),
    "rows with no label": lambda rows: plain(
        rows[:300] + [[*row[:-1], ""] for row in rows[300:800]] + rows[800:]
    ),
    "sorted by class": lambda rows: plain(sorted(rows, key=lambda row: row[-1])),
    "a column that starts empty": lambda rows: plain(
        [[row[0], "", *row[2:]] for row in rows[:-150]] + rows[-150:]
    ),
    "line ends in quotes": lambda rows: plain(
        [[*row[:3], row[3] + '\nor "so"\n!', *row[4:]] for row in rows]
    ),
    "a stray quote": lambda rows: plain(changed(rows, 400, site="Ulm 5#")).replace("#", '"'),
    "empty lines, trailing commas": lambda rows: plain(rows).replace("\n", ",\n").replace("\n9", "\n\n9"),
    "a repeated header": lambda rows: plain([*rows[:700], HEADER, *rows[700:]]),
    "no header": text_of,
    "old Mac line ends": lambda rows: text_of([HEADER, *rows], end="\r"),
    "UTF-16": lambda rows: plain(rows).encode("utf-16"),
    "Windows-1252": lambda rows: plain(rows).encode("cp1252"),
    "gzip": lambda rows: gzip.compress(plain(rows).encode()),
}


@pytest.fixture
def thin_sample(monkeypatch):
    """As for a large file, the decisions rest on a small share of the rows."""
    monkeypatch.setattr(stream_sample, "MOST_SAMPLE_ROWS", 200)


@pytest.mark.parametrize("form", FORMS)
def test_a_messy_file_gives_the_model_that_it_does_in_memory(form, cli, tmp_path, thin_sample):
    save(tmp_path, FORMS[form](mixed_rows()))
    target = "-1" if form == "no header" else "label"
    whole, parted = assert_same_fit(cli, tmp_path, "table.csv", *LOGISTIC, "--target", target)
    assert whole.json["train_rows"] + whole.json["test_rows"] == (1000 if "no label" in form else 1500)
    assert [line for line in parted.err.splitlines()[1:] if "Compiling" not in line] == [
        line for line in whole.err.splitlines() if "Windows-1252" not in line and "Compiling" not in line
    ]


@pytest.mark.parametrize(
    "options",
    [
        (),
        ("--model", "discriminant", "--log"),
        (*LOGISTIC, "--degree", "2", "--test-size", "0"),
        (*LOGISTIC, "--class-weight", "balanced", "--test-size", "0.7", "--seed", "3"),
        (*LOGISTIC, "--multiclass", "ovr", "--features", "site,mass"),
        (*LOGISTIC, "--classes", "cat,emu", "--positive", "cat"),
        ("--textbook", "--max-iter", "4"),
    ],
    ids=" ".join,
)
def test_options_mean_the_same(options, cli, tmp_path):
    save(tmp_path, plain(mixed_rows(classes=("cat", "dog", "emu"))))
    whole, parted = assert_same_fit(cli, tmp_path, "table.csv", *options)
    assert parted.json["stop_reason"] == whole.json["stop_reason"]


def test_the_saved_digits_keep_every_training_prediction(cli, tmp_path):
    save(tmp_path, plain(mixed_rows()))
    assert_same_fit(cli, tmp_path, "table.csv", "--model", "discriminant")
    whole, parted = (
        json.loads((tmp_path / name).read_text())["digits"] for name in ("whole.json", "parted.json")
    )
    assert parted == whole > 1


def test_a_wide_design_is_sparse_in_every_block(cli, tmp_path):
    rows = [[*row[:3], f"town {row[0] % 600}", *row[4:]] for row in mixed_rows(9000)]
    save(tmp_path, plain(rows))
    whole, _ = assert_same_fit(cli, tmp_path, "table.csv", *LOGISTIC, scaled=("--memory", "600KB"))
    assert len(whole.json["columns"]) > 500


@pytest.mark.parametrize("size", ["10KB", "100KB", "200KB"])
def test_parquet_at_any_size_of_part(size, cli, tmp_path, thin_sample):
    pl.read_csv(plain(mixed_rows()).encode()).write_parquet(tmp_path / "t.parquet", row_group_size=333)
    assert_same_fit(cli, tmp_path, "t.parquet", *LOGISTIC, scaled=("--memory", size))


def test_text_is_parsed_once_unless_the_first_rows_mislead(cli, tmp_path, monkeypatch):
    passes, read = [], stream._read
    monkeypatch.setattr(stream, "_read", lambda *arguments: passes.append(1) or read(*arguments))
    for form, expected in (("clean", 1), ("sorted by class", 1), ("a late third answer", 2)):
        passes.clear()
        save(tmp_path, FORMS[form](mixed_rows()))
        assert cli("fit", "table.csv", "--model", "perceptron", *TINY).code == 0
        assert len(passes) == expected


def test_inspect_counts_every_row(cli, tmp_path, thin_sample):
    save(tmp_path, FORMS["a late bad cell"](mixed_rows()))
    assert cli("inspect", "table.csv", *TINY, "--json").json == rounded(
        cli("inspect", "table.csv", "--json").json
    )


@pytest.mark.parametrize(
    "form", ["clean", "no header", "a late class", "rows with no label", "a late bad cell", "a row of totals"]
)
def test_predict_and_evaluate_give_the_same_bytes(form, cli, tmp_path):
    save(tmp_path, plain(mixed_rows(seed=0)), "train.csv")
    cli("fit", "train.csv", "--model", "logistic", "--out", "m.json")
    save(tmp_path, FORMS[form](mixed_rows()))
    predict = ("predict", "m.json", "table.csv", "--keep", "id,length")
    whole, parted = cli(*predict), cli(*predict, *TINY)
    assert parted.out == whole.out and len(whole.out.splitlines()) == 1501
    assert sorted(parted.err.splitlines()[1:]) == sorted(whole.err.splitlines())
    shares = [
        pl.read_csv(cli(*predict[:3], "--proba", *more).out.encode())["probability_cat"]
        for more in ((), TINY)
    ]
    np.testing.assert_allclose(*shares, rtol=1e-12)
    evaluate = ("evaluate", "m.json", "table.csv", "train.csv", "--json", "--out")
    whole, parted = cli(*evaluate, "whole.csv"), cli(*evaluate, "parted.csv", *TINY)
    assert parted.json == whole.json
    assert (tmp_path / "parted.csv").read_text() == (tmp_path / "whole.csv").read_text()
    assert set(whole.err.splitlines()) < set(parted.err.splitlines())


@pytest.mark.parametrize(
    ("cells", "options", "message"),
    [
        ({"site": "a#b"}, (), "table.csv, line 1202: 7 cells"),
        ({}, ("--target", "lable"), "no column 'lable'"),
        ({}, ("--target", "length"), "looks continuous"),
        ({}, ("--classes", "cat"), "only one class"),
        ({}, ("--test-size", "1"), "--test-size is a share"),
        ({}, ("--firth",), "needs all the rows in memory"),
        ({}, ("--memory", "lots"), "--memory must be a size"),
    ],
)
def test_a_fault_is_named_as_in_memory(cells, options, message, cli, tmp_path):
    save(tmp_path, plain(changed(mixed_rows(), 1200, **cells)).replace("#", ","))
    outcome = cli("fit", "table.csv", *TINY, *options, "--out", "m.json")
    assert outcome.code == 2 and message in outcome.err
    assert not (tmp_path / "m.json").exists()


def test_a_late_fault_leaves_the_old_predictions(cli, tmp_path):
    save(tmp_path, plain(mixed_rows()))
    cli("fit", "table.csv", "--model", "discriminant", "--out", "m.json")
    save(tmp_path, plain(changed(mixed_rows(), 1400, site="a#b")).replace("#", ","))
    save(tmp_path, "old", "out.csv")
    assert cli("predict", "m.json", "table.csv", *TINY, "--out", "out.csv").code == 2
    assert sorted(path.name for path in tmp_path.iterdir()) == ["m.json", "out.csv", "table.csv"]
    assert (tmp_path / "out.csv").read_text() == "old"


def test_studies_say_that_they_sample(cli, tmp_path, thin_sample):
    save(tmp_path, numbers_text(*classified(1500, 2)))
    for command in (("pairs", "--no-verdicts"), ("sweep", "--grid", "max-iter=1,2")):
        outcome = cli(command[0], "table.csv", *command[1:], *TINY)
        assert outcome.code == 0 and "of the 1,500 rows" in outcome.err


def test_what_cannot_stream_is_refused_before_it_is_read(cli, tmp_path):
    save(tmp_path, "x,y,label\n" + "1,2,a\n3,4,b\n" * 400_000)
    save(tmp_path, "1 1:1 2:1\n-1 1:2 2:3\n" * 500_000, "t.svm")
    assert "needs all of table.csv in memory" in cli("trace", "table.csv", *TINY).err
    assert "only CSV and Parquet" in cli("fit", "t.svm", *TINY).err
    assert cli("fit", "letters", *TINY).code == 0


class TestSeparable:
    def table(self, tmp_path, classes=2, flipped=None):
        X, y = classified(3000, 3, classes, noise=0)
        if flipped is not None:
            y[flipped] = (y[flipped] + 1) % classes
        save(tmp_path, numbers_text(X.round(6), y))
        return X.round(6), y

    @pytest.mark.parametrize("classes", [2, 3])
    def test_a_yes_holds_for_every_row(self, classes, cli, tmp_path, thin_sample):
        X, y = self.table(tmp_path, classes)
        found = cli("separable", "table.csv", "--json", *TINY).json
        whole = cli("separable", "table.csv", "--json").json
        for key in ("pairs", "one_vs_rest"):
            assert [one["separable"] for one in found[key]] == [one["separable"] for one in whole[key]]
        for pair in found["pairs"]:
            first, second = map(int, pair["classes"])
            scores = X @ np.ravel(pair["coef"]) + pair["intercept"]
            assert scores[y == first].max() < 0 < scores[y == second].min()

    def test_one_wrong_row_outside_the_sample_makes_it_a_no(self, cli, tmp_path, thin_sample):
        self.table(tmp_path, flipped=2345)
        (pair,) = cli("separable", "table.csv", "--json", *TINY).json["pairs"]
        assert pair["separable"] is False and 2347 in pair["witness_lines"]

    @pytest.mark.parametrize("kind", [pl.Float32, pl.Int64])
    def test_numbers_count_as_typed(self, kind, cli, tmp_path, thin_sample):
        """As float64, the float32 rows would lie off their line, and the long integers would coincide."""
        if kind == pl.Int64:
            x, y, labels, expected = 2**60 + np.arange(3000), np.zeros(3000), np.arange(3000) > 1700, True
        else:
            x, y, labels = np.tile([0.1, 0.3], 1500), np.tile([0.7, 0.9], 1500), np.arange(3000) == 1700
            x[1700], y[1700], expected = 0.2, 0.8, False
        frame = pl.DataFrame({"x": x, "y": y}).cast(kind).with_columns(label=labels)
        frame.write_parquet(tmp_path / "t.parquet")
        found = cli("separable", "t.parquet", "--target", "label", "--features", "x,y", "--json", *TINY).json
        assert found["pairs"][0]["separable"] is expected

    @pytest.mark.parametrize(("flipped", "separable"), [(None, True), (2345, False)])
    def test_the_report_says_what_used_a_sample(self, flipped, separable, cli, tmp_path, thin_sample):
        self.table(tmp_path, flipped=flipped)
        report = cli("report", "table.csv", "--model", "logistic", "--out", "page", "--json", *TINY).json
        assert (report["separable"], report["rows"]) == (separable, 3000) and report["sample_rows"] < 400
        assert f"a sample of {report['sample_rows']} rows" in (tmp_path / "page/report.html").read_text()
        fitted = cli("fit", "table.csv", "--model", "logistic", "--test-size", "0", "--json").json
        assert report["train_accuracy"] == fitted["train_accuracy"]


class TestSeveralFiles:
    @pytest.fixture
    def rows(self, tmp_path):
        rows = mixed_rows()
        save(tmp_path, plain(rows))
        (tmp_path / "parts").mkdir()
        save(tmp_path, plain(rows[:900]), "parts/a.csv")
        save(tmp_path, text_of([row[::-1] for row in [HEADER, *rows[900:1000]]], ";"), "parts/b.csv")
        pl.read_csv(plain(rows[1000:1400]).encode()).write_parquet(tmp_path / "parts/c.parquet")
        save(tmp_path, gzip.compress(text_of(rows[1400:]).encode()), "parts/d.csv.gz")
        save(tmp_path, plain([]), "parts/e.csv")
        for name in ("_SUCCESS", ".a.csv.crc", "README.txt"):
            save(tmp_path, "no table", f"parts/{name}")
        return rows

    @pytest.mark.parametrize("source", ["parts", "parts/[a-e].*"])
    def test_they_are_one_table_at_any_size(self, source, rows, cli, tmp_path):
        whole, _ = assert_same_fit(cli, tmp_path, source, *LOGISTIC, twin="table.csv")
        assert cli("fit", source, *LOGISTIC, "--json").json["coef"] == rounded(whole.json["coef"])
        expected = cli("predict", "whole.json", "table.csv", "--keep", "id").out
        for more in ((), TINY):
            assert cli("predict", "whole.json", source, "--keep", "id", *more).out == expected

    @pytest.mark.parametrize("more", [(), TINY])
    def test_a_file_with_other_columns_is_named(self, more, rows, cli, tmp_path):
        save(tmp_path, plain(rows[:50]).replace("mass", "weight"), "parts/b.csv")
        outcome = cli("fit", "parts", *more)
        assert outcome.code == 2
        assert "b.csv has other columns than parts/a.csv: it lacks 'mass' and adds 'weight'" in outcome.err

    def test_no_output_replaces_one_of_them(self, rows, cli):
        assert "is an input" in cli("fit", "parts", "--out", "parts/a.csv").err

    def test_a_bundled_name_wins_over_a_folder(self, cli, tmp_path):
        (tmp_path / "iris").mkdir()
        assert cli("inspect", "iris", "--json").json["rows"] == 150

    def test_none_is_an_error(self, cli, tmp_path):
        (tmp_path / "empty").mkdir()
        assert "has no CSV or Parquet file" in cli("fit", "empty").err
        assert "nor one that matches" in cli("fit", "*.csv").err

    @pytest.mark.parametrize("more", [(), TINY])
    def test_a_folder_named_for_a_class_gives_its_column(self, more, cli, tmp_path):
        frame = pl.read_csv(io.StringIO(plain(mixed_rows())))
        for (label,), part in frame.group_by("label"):
            (tmp_path / f"set/label={label}").mkdir(parents=True)
            part.drop("label").write_parquet(tmp_path / f"set/label={label}/0.parquet")
        sizes = dict(frame["label"].value_counts().rows())
        assert cli("inspect", "set", "--json", *more).json["classes"] == sizes


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_prediction_leaves_no_file(number, cli, tmp_path, monkeypatch):
    save(tmp_path, plain(mixed_rows()))
    cli("fit", "table.csv", "--model", "discriminant", "--out", "m.json")
    monkeypatch.setattr(batches, "first_of_each_kind", lambda notes: signal.raise_signal(number))
    assert cli("predict", "m.json", "table.csv", *TINY, "--out", "out.csv").code == 128 + number
    assert sorted(path.name for path in tmp_path.iterdir()) == ["m.json", "table.csv"]


def test_memory_does_not_grow_with_the_rows(cli, tmp_path, thin_sample):
    """This sees NumPy's arrays and Python's objects. The benchmarks measure the whole process."""
    peaks = []
    for rows in (100_000, 100_000, 800_000):
        X, y = classified(rows, 8)
        pl.DataFrame(X).with_columns(label=y).write_parquet(tmp_path / "t.parquet")
        tracemalloc.start()
        assert (
            cli("fit", "t.parquet", "--model", "perceptron", "--max-iter", "2", "--memory", "10MB").code == 0
        )
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.4 * peaks[1] < X.nbytes / 2
