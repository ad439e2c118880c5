import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

from linsep.cli.app import main

ROOT = Path(__file__).parent.parent
CASES = ROOT / "tests" / "cases"
REAL_FILES = ROOT.parent / "shared" / "data"


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Run the command in this process, in an empty folder: cli("fit", "iris", "--json").json."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return Outcome(stopped.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def case_file():
    """The path of a small input with a known answer."""
    return lambda name: CASES / f"{name}.csv"


@pytest.fixture
def case(case_file):
    """A small input with a known answer, as (X, y)."""

    def load(name):
        cells = np.loadtxt(case_file(name), delimiter=",", skiprows=1, dtype=str)
        labels = cells[:, -1]
        return cells[:, :-1].astype(float), labels.astype(int) if labels[0].isdigit() else labels

    return load


@pytest.fixture
def real_file():
    """The path of a real data file. These are not part of the project, so the test skips without it."""

    def find(name):
        if not (REAL_FILES / name).exists():
            pytest.skip(f"the real file {name} is not beside this checkout")
        return REAL_FILES / name

    return find
