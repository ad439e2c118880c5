"""A small synthetic table, and ways to write tables as people save them."""

import csv
import io

import numpy as np
import pytest

from linsep.data.dataset import load_dataset
from linsep.data.table import ReadOptions

HEADER = ["length", "mass", "site", "label"]
ROWS = [
    [1.5, 1200, "Köln", "cat"],
    [-2.25, 30, "Ulm", "dog"],
    [3.75, 4500, "Köln", "cat"],
    [4.5, 61, "Ulm", "dog"],
    [0.125, 7, "Ulm", "cat"],
    [1234.5, 88, "Köln", "dog"],
]


def text_of(rows, separator=",", end="\n", quoting=csv.QUOTE_MINIMAL):
    stream = io.StringIO()
    csv.writer(stream, delimiter=separator, lineterminator=end, quoting=quoting).writerows(rows)
    return stream.getvalue()


CLEAN = text_of([HEADER, *ROWS])


def save(folder, content, name="table.csv"):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def load(folder, content, *, target=None, features=None, classes=None, positive=None, **options):
    path = save(folder, content)
    return load_dataset(
        path, ReadOptions(**options), target=target, features=features, classes=classes, positive=positive
    )


def labels_of(dataset):
    return [dataset.classes[code] for code in dataset.y]


def assert_is_the_table(dataset):
    assert list(dataset.readings) == HEADER[:3]
    assert dataset.table.numbers("length").tolist() == pytest.approx([row[0] for row in ROWS], rel=1e-15)
    assert np.array_equal(dataset.table.numbers("mass"), [row[1] for row in ROWS])
    assert dataset.table.text("site") == [row[2] for row in ROWS]
    assert labels_of(dataset) == [row[3] for row in ROWS]
