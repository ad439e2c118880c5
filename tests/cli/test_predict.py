import csv
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from linsep.learn.decision import Decision
from linsep.model.file import save
from tests.models import model_with

ROWS = [{"size": 1.0, "site": "north", "label": "small"}, {"size": 5.0, "site": "south", "label": "big"}]


@pytest.fixture
def predict(cli):
    """Big when size + 10 × [site=south] > 2. A missing size is 3."""
    save(model_with(ROWS, [[1, 0, 10]], [-2], ["small", "big"], Decision("joint")), "m.json")

    def run(text, *options):
        Path("new.csv").write_text(text, encoding="utf-8")
        return cli("predict", "m.json", "new.csv", *options)

    return run


def test_each_row_gets_a_class_however_its_columns_come(predict):
    done = predict("extra,SITE,Size\nx,north,1.5\nx,South,1\nx,west,1\nx,,NA\n,,\nx,north,0\n")
    assert done.out.split() == ["prediction", "small", "big", "small", "big", "big", "small"]


def test_a_file_of_one_row(predict):
    assert predict("size,site\n9,north\n").out == "prediction\nbig\n"


def test_kept_columns_come_through_as_typed(predict):
    done = predict("id,size,site\n007,1.50,north\n=2+2,4,north\n", "--keep", "ID,size", "--out", "out.csv")
    assert done.out == ""
    assert Path("out.csv").read_text() == "id,size,prediction\n007,1.50,small\n'=2+2,4,big\n"


def test_probabilities(predict):
    rows = list(csv.DictReader(predict("size,site\n1,north\n4,north\n", "--probabilities").out.splitlines()))
    assert list(rows[0]) == ["prediction", "probability_small", "probability_big"]
    assert [float(row["probability_big"]) for row in rows] == pytest.approx(1 / (1 + np.exp([1, -2])))


def test_json(predict):
    result = predict("size,site\n1,north\n4,north\n", "--json", "--keep", "size").json
    assert result == {"size": ["1", "4"], "prediction": ["small", "big"]}


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("size,other\n1,2\n", [], "lacks the column 'site'"),
        ("size,site\n1,north\n", ["--keep", "id"], "no column 'id'"),
        ("size,site,prediction\n1,north,x\n", ["--keep", "prediction"], "its own column 'prediction'"),
        ("size,site\n1,north\n", ["--out", "m.json"], "is an input"),
    ],
)
def test_a_mistake_gets_one_sentence(predict, text, options, message):
    done = predict(text, *options)
    assert (done.code, done.out) == (2, "") and message in done.err


def test_a_perceptron_has_no_probabilities(predict):
    save(model_with(ROWS, [[1, 0, 10]], [-2], ["small", "big"]), "m.json")
    assert "not probabilities" in predict("size,site\n1,north\n", "--probabilities").err


def test_predicting_imports_no_heavy_library(predict):
    predict("size,site\n1,north\n")
    command = [sys.executable, "-X", "importtime", "-m", "linsep", "predict", "m.json", "new.csv"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "numpy" in imported
    assert not imported & {"numba", "scipy", "sklearn", "matplotlib", "pandas", "rich"}
