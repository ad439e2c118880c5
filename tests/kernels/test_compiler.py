"""Compiling happens once, is announced, and never depends on a writable folder."""

import os
import subprocess
import sys

from linsep.kernels.compiler import _source_hash

SMALL_JOB = """
import numpy as np
from linsep.base.progress import set_reporter
from linsep.learn.blocks import MemoryBlocks
from linsep.learn.moments import column_moments
from linsep.present.terminal import TerminalReporter
set_reporter(TerminalReporter())
print(column_moments(MemoryBlocks(np.array([[1.0], [3.0]]), np.zeros(2, int))).mean)
"""


def notes_of_a_run(cache):
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(cache)}
    done = subprocess.run([sys.executable, "-c", SMALL_JOB], env=environment, capture_output=True, text=True)
    assert done.stdout == "[2.]\n", done.stderr
    return done.stderr


def test_only_the_first_run_compiles(tmp_path):
    assert notes_of_a_run(tmp_path).count("Compiling") == 1
    assert notes_of_a_run(tmp_path) == ""


def test_it_runs_with_no_writable_cache(tmp_path):
    (tmp_path / "file").touch()
    assert "writable folder" in notes_of_a_run(tmp_path / "file" / "cache")


def test_a_change_to_a_callee_changes_the_cache_key(tmp_path):
    (tmp_path / "caller.py").write_text("from linsep.kernels.callee import step\n")
    keys = set()
    for body in ("step = 1", "step = 2"):
        (tmp_path / "callee.py").write_text(body)
        _source_hash.cache_clear()
        keys.add(_source_hash(tmp_path / "caller.py"))
    assert len(keys) == 2
