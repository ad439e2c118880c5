import errno
import io
import tempfile
from pathlib import Path

import numpy as np
import pytest

from linsep.base import spill
from linsep.base.errors import LinsepError


def test_a_buffer_is_not_reused_while_a_view_of_it_lives():
    aside = spill.Spill()
    ones, twos = (aside.put({"X": np.full((1000, 700), value)}) for value in (1.0, 2.0))
    corner = ones.get()["X"][:2, :2]
    assert [twos.get()["X"].min() for _ in range(3)] == [2, 2, 2]
    assert corner.tolist() == [[1, 1], [1, 1]]


def test_the_files_have_no_name_even_while_they_are_in_use(tmp_path, monkeypatch):
    monkeypatch.setattr(spill, "spill_folder", lambda: tmp_path)
    kept = spill.Spill().put(np.arange(5))
    assert not list(tmp_path.iterdir()) and kept.get().tolist() == [0, 1, 2, 3, 4]


def test_a_full_disk_is_one_sentence(monkeypatch):
    class Full(io.BytesIO):
        def write(self, data):
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(tempfile, "TemporaryFile", lambda dir: Full())
    with pytest.raises(LinsepError, match="No space left on device; set TMPDIR"):
        spill.Spill().put(1)


@pytest.mark.parametrize(
    ("kind", "chosen", "folder"),
    [("tmpfs", False, "/var/tmp"), ("tmpfs", True, "/tmp"), ("ext4", False, "/tmp")],
)
def test_a_default_folder_that_is_held_in_memory_is_passed_over(kind, chosen, folder, monkeypatch):
    mounts = f"/dev/a / ext4 rw 0 0\nnone {Path('/tmp').resolve()} {kind} rw 0 0\n"
    monkeypatch.setattr(Path, "read_text", lambda _: mounts)
    monkeypatch.setattr(tempfile, "gettempdir", lambda: "/tmp")
    monkeypatch.setattr(spill.os, "access", lambda *_: True)
    monkeypatch.setattr(spill.os, "environ", {"TMPDIR": "/tmp"} if chosen else {})
    assert spill.spill_folder.__wrapped__() == folder
