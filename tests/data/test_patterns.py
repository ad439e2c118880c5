import random
import re
from dataclasses import replace

import numpy as np
import pytest

from linsep.base.errors import LinsepError
from linsep.data.bundled import bundled_text
from linsep.data.patterns import HEADER_FORMS, format_patterns, looks_like_patterns, parse_patterns

PIXELS = [[1, 1, 1, -1, 1, -1], [1, -1, -1, 1, 1, 1], [1, 1, 1, -1, -1, -1], [-1, -1, -1, 1, 1, 1]]
TARGETS = ["1 -1", "-1 1", "1 -1", "-1 1"]
LABELS = ["T1", "L1", "T2", "L2"]
HEADERS = {
    "titled": "Two shapes\n\n6\t(dimension of input pattern)\n2\t(outputs)\n4\t(number of pairs)\n\n",
    "grid": "2\t// rows\n3\t// columns\n2\t// outputs\n4\t// pairs\n\n",
    "bare": "6\n2\n4\n\n",
    "line": "6 2 4 \n\n",
    "none": "",
}


def records(targets=TARGETS, labels=LABELS):
    def grid(row):
        return "{} {} {}\n{} {} {}".format(*PIXELS[row % 4])

    return "".join(
        f"{grid(row)}\n\n{target}\n{label}\n\n"
        for row, (target, label) in enumerate(zip(targets, labels, strict=True))
    )


def parse(text):
    return parse_patterns(text, "shapes.txt")


def assert_is_the_clean_file(text):
    assert looks_like_patterns(text)
    patterns = parse(text)
    assert patterns.inputs.tolist() == PIXELS
    assert patterns.targets.tolist() == [[1, -1], [-1, 1]] * 2
    assert (patterns.grid, patterns.classes, patterns.y.tolist()) == ((2, 3), ("T", "L"), [0, 1, 0, 1])
    assert patterns.notes == ()
    return patterns


@pytest.mark.parametrize("form", HEADER_FORMS)
def test_every_header_form_is_read_and_written(form):
    patterns = assert_is_the_clean_file(HEADERS[form] + records())
    again = assert_is_the_clean_file(format_patterns(patterns))
    assert patterns.header == again.header == form
    assert (again.title, again.labels) == (patterns.title, tuple(LABELS))


@pytest.mark.parametrize("form", HEADER_FORMS)
@pytest.mark.parametrize(
    "retype",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n", " \n"),
        lambda text: text.replace("\n", "\n\n"),
        lambda text: text.replace("\n\n", "\n"),
        lambda text: text.replace(" ", "\t"),
        lambda text: text.replace(" ", "\u00a0"),
        lambda text: text.replace("-1", "−1"),
        lambda text: text.replace("-1", "-1.0").replace(" 1", " +1"),
        lambda text: "\n\nExported on a Monday\n" + text.strip(),
        lambda text: "4 shapes in 2 fonts\n\n" + text,
        lambda text: "Shapes 2 3 (rows, columns)\n\n" + text,
    ],
)
def test_a_file_typed_another_way_reads_the_same(form, retype):
    assert_is_the_clean_file(retype(HEADERS[form] + records()))


def test_a_grid_on_one_line_takes_its_shape_from_the_header():
    flat = re.sub(r"(?m)^(\S+ \S+ \S+)\n(?=\S)", r"\1 ", records())
    assert parse(HEADERS["grid"] + flat).grid == (2, 3)
    assert parse(flat).grid == (1, 6)


@pytest.mark.parametrize(
    ("targets", "labels", "classes", "y"),
    [
        (["-1 1", "1 -1"] * 2, LABELS, ("L", "T"), [1, 0, 1, 0]),
        (TARGETS, ["class1", "class2"] * 2, ("class1", "class2"), [0, 1, 0, 1]),
        (TARGETS, ["0", "1"] * 2, ("0", "1"), [0, 1, 0, 1]),
        (TARGETS, ["7", "x"] * 2, ("7", "x"), [0, 1, 0, 1]),
        (["1 0", "0 1"] * 2, ["a", "A"] * 2, ("a", "A"), [0, 1, 0, 1]),
        (["1", "-1"] * 2, ["on", "off"] * 2, ("off", "on"), [1, 0, 1, 0]),
        (["1", "-1"] * 2, ["1", "0"] * 2, ("0", "1"), [1, 0, 1, 0]),
        (["1 -1 -1", "-1 -1 1"] * 2, LABELS, ("T", "output 2", "L"), [0, 2, 0, 2]),
        (["1 1", "1 -1", "-1 1", "-1 -1"], "PQRS", tuple("PQRS"), [0, 1, 2, 3]),
        (["1 -1", "-1 1", "1 -1", "-1 -1"], ["T", "L", "T", "none"], ("T", "L", "none"), [0, 1, 0, 2]),
    ],
)
def test_classes_come_from_the_labels_in_output_order(targets, labels, classes, y):
    patterns = parse(HEADERS["none"] + records(targets, labels))
    assert (patterns.classes, patterns.y.tolist(), patterns.notes) == (classes, y, ())
    assert (patterns.codes[patterns.y] == patterns.targets).all()


@pytest.mark.parametrize("labels", ["ABCD", ["p1", "p2", "p3", "p4"]])
def test_labels_that_only_number_the_records_leave_the_classes_to_the_targets(labels):
    patterns = parse(records(["1", "-1", "-1", "-1"], labels))
    assert (patterns.classes, patterns.y.tolist()) == (("-1", "1"), [1, 0, 0, 0])
    assert "name no classes" in patterns.notes[0]


@pytest.mark.parametrize("wrong", ["-1 1", "1 1", "-1 -1"])
def test_a_target_that_contradicts_its_label_is_reported_by_record(wrong):
    patterns = parse(HEADERS["bare"] + records(["1 -1", "-1 1", wrong, "-1 1"]))
    assert patterns.y.tolist() == [0, 1, 0, 1]
    assert patterns.targets[2].tolist() == list(map(int, wrong.split()))
    (note,) = patterns.notes
    assert note.startswith(f"shapes.txt, record 3 ('T2', line 17): the target {wrong}")


def test_a_contradiction_is_found_with_one_record_per_class():
    patterns = parse(records(["-1 -1 1", "-1 1 -1", "-1 -1 1"], "ABC"))
    assert patterns.classes == ("A", "B", "C")
    assert ["record 1 " in note for note in patterns.notes] == [True]


def test_a_mistyped_label_is_reported_and_makes_no_new_class():
    patterns = parse(records(TARGETS * 2, [*LABELS, "T3", "I3", "T4", "L4"]))
    assert (patterns.classes, patterns.y.tolist()) == (("T", "L"), [0, 1] * 4)
    assert ["record 6 " in note for note in patterns.notes] == [True]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("7\n2\n4\n\n" + records(), "record 1 .*6 pixels, but the header says 7; correct the header"),
        ("3 3 2 4\n\n" + records(), "record 1 .*6 pixels, but the header says 9"),
        ("6 3 4\n\n" + records(), "record 1 .*2 targets, but the header says 3"),
        (
            records().replace("1 -1 -1\n1 1 1", "1 -1\n1 1 1"),
            "record 2 .*5 pixels, but the other records have 6",
        ),
        (records(["1 -1", "-1 1", "1", "-1 1"]), "record 3 .*1 targets"),
        (records(["1 -1", "-1 2", "1 -1", "-1 1"]), "record 2 .*line 10 has 2; use 1 or -1"),
        (records().replace("1 -1 -1", "1 -l -1", 1), "record 2 .*'-l' on line 7 is not a number"),
        (records().replace("L1\n", ""), "record 2 .*14 pixels"),
        (records().removesuffix("L2\n\n"), "record 4 .*ends before its label"),
        (HEADERS["titled"], "has no records"),
    ],
)
def test_a_broken_file_is_refused_by_record(text, message):
    with pytest.raises(LinsepError, match=f"^shapes.txt.*{message}"):
        parse(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("6 2 5\n\n" + records(), "promises 5 records, but the file ends with record 4"),
        (records() + "End of data\n", "line 25: 'End of data' belongs to no record"),
        (bundled_text("letters").replace("-1 -1  1", "-1 -11 1", 1), "record 1 .*pixel 2 is -11"),
    ],
)
def test_what_can_still_be_read_is_pointed_out(text, message):
    (note,) = parse(text).notes
    assert re.search(message, note)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "x1 x2 y\n1 1 1\n1 -1 -1\n-1 1 -1\n-1 -1 -1\n",
        "x1 x2 y\n1 1 1\n1 -1 -1\n-1 1 -1\nSource: a truth table\n",
        "x y\n0 1\n1 1\n1 NA\n0 1\n1 0\n? 1\n0 0\n",
        "2 1 4\n1 1 1\n1 0 1\n0 0 1\n",
        "+1 1:1 2:1\n-1\n-1\n+1 2:1\n",
        "1 1 a\n1 0 b\n0 1 b\n",
        bundled_text("iris"),
    ],
)
def test_a_table_is_not_taken_for_patterns(text):
    assert not looks_like_patterns(text)


def test_random_patterns_survive_writing_and_reading():
    rng = np.random.default_rng(0)
    template = parse(records())
    for _ in range(300):
        grid, count, outputs = tuple(rng.integers((1, 2), 5).tolist()), rng.integers(1, 6), rng.integers(1, 5)
        written = replace(
            template,
            inputs=rng.choice([-1, 1, 0, 0.1, -2.5], (count, grid[0] * grid[1])),
            targets=rng.choice([-1, 1], (count, outputs)),
            labels=tuple(rng.choice(["A1", "B 2", "é", "<b>", "#", "E1", "nan"], count).tolist()),
            grid=grid,
            header=rng.choice(HEADER_FORMS),
        )
        read = parse(format_patterns(written))
        assert (read.grid, read.labels) == (written.grid, written.labels)
        assert (read.inputs == written.inputs).all()
        assert (read.targets == written.targets).all()


def test_damaged_files_raise_only_our_own_error():
    rng = random.Random(0)
    scraps = [
        "",
        "\n",
        "\n\n",
        " ",
        "-",
        "0",
        "1",
        "-1",
        "A",
        "1e999",
        "1e308",
        "nan",
        "9" * 5000,
        "\0",
        "٣",
        "//",
    ]
    read = 0
    for _ in range(3000):
        parts = re.split(r"(\s)", rng.choice(list(HEADERS.values())) + records())
        for _ in range(rng.randint(1, 4)):
            start = rng.randrange(len(parts))
            parts[start : start + rng.choice([0, 1, 1, 1, 9, 200])] = [rng.choice(scraps)]
        text = "".join(parts)
        looks_like_patterns(text)
        try:
            patterns = parse(text)
        except LinsepError:
            continue
        read += 1
        assert np.isfinite(patterns.inputs).all()
        assert patterns.inputs.shape == (len(patterns.y), patterns.grid[0] * patterns.grid[1])
        assert len(set(patterns.classes)) == len(patterns.codes) > patterns.y.max()
    assert 300 < read < 2700


@pytest.mark.parametrize("name", ["grid_header_train", "bare_header", "one_line_header", "no_header"])
def test_the_real_files_hold_the_same_letters(real_file, name):
    first, other = (parse(real_file(f"patterns/{file}.txt").read_text()) for file in ("letters_train", name))
    assert (other.grid, other.classes, other.notes) == ((9, 7), tuple("ABCDEJK"), ())
    assert (other.inputs == first.inputs).all()
    assert (other.targets == first.targets).all()


@pytest.mark.parametrize(
    ("name", "wrong"), [("L1", [3, 8, 13, 19]), ("M1", [3, 8, 13, 19]), ("H1", [3, 8, 19])]
)
def test_the_real_noisy_files_contradict_themselves(real_file, name, wrong):
    patterns = parse(real_file(f"patterns/{name}.txt").read_text())
    assert [int(re.search(r"record (\d+)", note)[1]) for note in patterns.notes] == wrong
    assert patterns.y.tolist() == list(range(7)) * 3
