import copy
import json
import os
import pickle
import random
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

from linsep import LinsepError, load
from linsep.model.exports import FORMATS, export_model
from linsep.model.file import VERSION, save, to_json
from tests.models import awkward_rows, mixed_model, model_with

SAVED = Path(__file__).parent / "saved"
JUNK = [
    None,
    True,
    0,
    -1,
    2,
    0.5,
    1e308,
    10**400,
    float("nan"),
    "",
    "x",
    "\ud800",
    [],
    [[]],
    [1, 1],
    {},
    {"": 0},
]


@pytest.fixture(scope="module")
def model():
    return mixed_model(3, log=True, degree=2)


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_a_file_of_each_version_still_predicts_as_it_did(version):
    model, rows = load(SAVED / f"version_{version}.json"), SAVED / f"version_{version}.csv"
    assert {column.kind for column in model.encoding.columns} == {"number", "boolean", "date", "category"}
    then = pl.read_csv(rows, infer_schema=False)
    assert model.predict(rows).tolist() == then["prediction"].to_list()
    probabilities = then.select(pl.selectors.starts_with("probability_").cast(float))
    np.testing.assert_allclose(model.predict_proba(rows), probabilities.to_numpy(), atol=1e-9)


def test_a_model_comes_back_bit_for_bit(model, tmp_path):
    model = replace(model, settings={"C": float("inf"), "Cs": (1.0, float("inf"))}, digits=4, grid=(2, 3))
    save(model, tmp_path / "m.json")
    json.loads((tmp_path / "m.json").read_bytes(), parse_constant=pytest.fail)
    for again in (load(tmp_path / "m.json"), pickle.loads(pickle.dumps(model))):
        assert to_json(again) == to_json(model)
        assert np.array_equal(again.scores(awkward_rows()), model.scores(awkward_rows()))


def test_every_kind_of_table_gives_the_same_classes(model):
    rows = awkward_rows()
    columns = {name: [row[name] for row in rows] for name in reversed(rows[0]) if name != "label"}
    expected = model.predict(rows).tolist()
    for table in (columns, pd.DataFrame(columns), pl.DataFrame(columns)):
        assert model.predict(table).tolist() == expected
    assert [model.predict(row)[0] for row in rows[::9]] == expected[::9]
    assert model.predict(pl.DataFrame(columns).head(0)).tolist() == []


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "Cannot read the model file"),
        (b"", "not a linsep model file"),
        (b"a,b\n1,2\n", "not a linsep model file"),
        (b'{"weights": [1]}', "not a linsep model file"),
        (pickle.dumps({"{": 1}), "not a linsep model file"),
        (b'{"a":' * 100_000, "not a linsep model file"),
        (b'{"format": "linsep model",\n"version": 1, "co', "damaged .*line 2"),
        (b'{"format": "linsep model", "version": 1}', 'damaged ."kind" must be present'),
        (b'{"format": "linsep model", "version": 99}', "version 99, newer .* upgrade linsep"),
    ],
    ids=range(9),
)
def test_a_file_that_is_no_model_gets_a_sentence(tmp_path, content, message):
    if content is not None:
        (tmp_path / "m.json").write_bytes(content)
    with pytest.raises(LinsepError, match=message) as raised:
        load(tmp_path / "m.json")
    assert "m.json" in str(raised.value)


@pytest.mark.parametrize(
    "change",
    [
        {"intercept": [0, 0]},
        {"intercept": [0, "1", 0]},
        {"intercept": [0, float("nan"), 0]},
        {"coef": [[1], [2], [3]]},
        {"classes": ["a", "b", "a"]},
        {"kind": "forest"},
        {"digits": 0},
        {"decision": {"link": "none", "zero_is_positive": False, "theta": None}},
        {"encoding": {"columns": []}},
    ],
    ids=lambda change: next(iter(change)),
)
def test_a_damaged_field_is_named(model, tmp_path, change):
    (tmp_path / "m.json").write_text(json.dumps(to_json(model) | change))
    with pytest.raises(LinsepError, match=f'damaged ."{next(iter(change))}"'):
        load(tmp_path / "m.json")


def damaged(content, rng):
    """A copy with one value, at any depth, replaced or removed."""
    node = content = copy.deepcopy(content)
    while True:
        key = rng.choice(list(node) if isinstance(node, dict) else range(len(node)))
        if node is content and rng.random() < 0.5:
            key = "encoding"
        if not (isinstance(node[key], dict | list) and node[key] and rng.random() < 0.85):
            break
        node = node[key]
    if rng.random() < 0.15:
        del node[key]
    else:
        node[key] = rng.choice(JUNK)
    return content


@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # a weight of 1e308 is legal, and overflows
@pytest.mark.parametrize("net", [False, True])
def test_fuzzed_files_are_refused_or_work(tmp_path, net):
    rows = [{"n": n + 1.5, "site": "xy"[n % 2], "day": f"2024-01-0{n + 1}", "label": n % 2} for n in range(4)]
    width = len(model_with(rows, [], [], "abc", log=True, degree=1 + net).encoding.names)
    fields = {"codes": np.array([[1, 1], [1, -1], [-1, 1]], np.int8), "grid": (1, 3)} if net else {}
    outputs = 2 if net else 3
    model = model_with(
        rows, np.ones((outputs, width)), [0] * outputs, "abc", log=True, degree=1 + net, **fields
    )
    rng, path, refused = random.Random(0), tmp_path / "m.json", 0
    for trial in range(300):
        text = bytearray(json.dumps(damaged(to_json(model), rng) if trial % 4 else to_json(model)).encode())
        if trial % 4 == 0:
            place = rng.randrange(len(text))
            text[place : place + rng.choice([0, 1, 5, 10_000])] = rng.randbytes(rng.randrange(2))
        path.write_bytes(text)
        try:
            loaded = load(path)
            assert set(loaded.predict(rows)) <= set(loaded.classes)
            for to in FORMATS:
                export_model(loaded, to)
        except LinsepError:
            refused += 1
    assert 150 < refused < 295


# The system stops the file at 1,000 bytes: with an error, as a full disk does, or by killing the process.
INTERRUPTED_SAVE = """
import resource, signal, sys
from linsep.model.file import load, save
model = load("new.json")
signal.signal(signal.SIGXFSZ, getattr(signal, sys.argv[1]))
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
save(model, "m.json")
"""


@pytest.mark.skipif(os.name != "posix", reason="it needs a limit on file size")
@pytest.mark.parametrize("action", ["SIG_IGN", "SIG_DFL"], ids=["full disk", "killed"])
def test_an_interrupted_save_leaves_the_previous_model_whole(model, tmp_path, action):
    save(model, tmp_path / "new.json")
    save(mixed_model(2), tmp_path / "m.json")
    before = (tmp_path / "m.json").read_bytes()
    command = [sys.executable, "-c", INTERRUPTED_SAVE, action]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (tmp_path / "m.json").read_bytes() == before
    if action == "SIG_DFL":
        assert done.returncode == -signal.SIGXFSZ
    else:
        assert "LinsepError: Cannot write m.json" in done.stderr
        assert {path.name for path in tmp_path.iterdir()} == {"m.json", "new.json"}
