"""Values put aside on disk. The files have no name, so they are private, and go however the process ends."""

import os
import pickle
import tempfile
import threading
import weakref
from collections import deque
from contextlib import suppress
from functools import cache
from itertools import accumulate, count
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from linsep.base.errors import LinsepError

_FILES = 8  # so that threads seldom wait for each other's file
_ALIGNMENT = 64
_REUSED_FROM = 1 << 22  # the allocator reuses smaller buffers by itself


@cache
def spill_folder() -> str:
    """The temporary folder, or /var/tmp where the default one is held in memory."""
    folder = tempfile.gettempdir()
    with suppress(OSError):
        mounts = [line.split()[1:3] for line in Path("/proc/self/mounts").read_text().splitlines()]
        kinds = {place: kind for place, kind in mounts if Path(folder).resolve().is_relative_to(place)}
        in_memory = kinds and kinds[max(kinds, key=len)] in ("tmpfs", "ramfs")
        if in_memory and "TMPDIR" not in os.environ and os.access("/var/tmp", os.W_OK):
            return "/var/tmp"
    return folder


class Spill:
    """Values are read back into buffers, not mapped: mapped pages would count as the process's memory."""

    def __init__(self) -> None:
        self._files: dict[int, IO[bytes]] = {}
        self._locks = [threading.Lock() for _ in range(_FILES)]
        self._turns = count()
        weakref.finalize(self, _close, self._files)

    def put(self, value: Any) -> "Spilled":
        arrays: list[pickle.PickleBuffer] = []
        parts = [memoryview(pickle.dumps(value, 5, buffer_callback=arrays.append))]
        parts += [array.raw() for array in arrays]
        number = next(self._turns) % _FILES
        try:
            with self._locks[number]:
                if number not in self._files:
                    self._files[number] = tempfile.TemporaryFile(dir=spill_folder())  # noqa: SIM115
                file = self._files[number]
                start = file.seek(0, os.SEEK_END)
                for part in parts:
                    file.write(part)
                    file.write(bytes(-len(part) % _ALIGNMENT))
                file.flush()
        except OSError as error:
            raise LinsepError(
                f"Cannot keep the rows in {spill_folder()}: {error.strerror or error}; set TMPDIR to a "
                "folder with more room."
            ) from error
        return Spilled(self, number, start, tuple(map(len, parts)))

    def read(self, number: int, start: int, into: NDArray[np.uint8]) -> None:
        with self._locks[number]:
            self._files[number].seek(start)
            self._files[number].readinto(into)  # type: ignore[attr-defined]


class Spilled(NamedTuple):
    spill: Spill
    file: int
    start: int
    sizes: tuple[int, ...]  # of the pickle, then of each array in it

    def get(self) -> Any:
        starts = [0, *accumulate(size + -size % _ALIGNMENT for size in self.sizes)]
        buffer = _buffer(starts[-1])
        self.spill.read(self.file, self.start, buffer)
        pickled, *arrays = (buffer[at : at + size].data for at, size in zip(starts, self.sizes, strict=False))
        return pickle.loads(pickled, buffers=arrays)


def _close(files: dict[int, IO[bytes]]) -> None:
    _idle.clear()
    for file in files.values():
        with suppress(OSError):  # on a full disk, closing tries the failed write again
            file.close()


_idle: deque[NDArray[np.uint8]] = deque(maxlen=os.cpu_count())


def _buffer(size: int) -> NDArray[np.uint8]:
    """Fresh pages cost as much as the read itself, so a buffer is lent again once nothing refers to it."""
    if size < _REUSED_FROM:
        return np.empty(size, np.uint8)
    try:
        memory = _idle.pop()
    except IndexError:
        memory = np.empty(0, np.uint8)
    if len(memory) < size:
        memory = np.empty(size + size // 8, np.uint8)
    lent = np.frombuffer(memory.data, np.uint8, size)
    weakref.finalize(lent, _idle.append, memory)
    return lent
