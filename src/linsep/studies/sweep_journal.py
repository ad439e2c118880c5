"""A sweep's finished fits, kept on disk as it runs, so that an interrupted sweep resumes."""

import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from linsep.base.errors import LinsepError


class Journal:
    """A file of checksummed lines beside the output.

    Its name holds a hash of all that the results depend on, so no sweep reads or overwrites another's.
    """

    def __init__(self, output: Path, identity: str) -> None:
        self.path = output.with_name(f"{output.name[:100]}.{identity[:16]}.partial")

    def read(self) -> list[Any]:
        """Every whole entry. A line that a kill cut short fails its checksum and is passed over."""
        with self._errors():
            lines = self.path.read_bytes().splitlines() if self.path.exists() else []
        return [
            entry
            for line in lines
            if line[:8] == _checksum(line[8:])
            for entry in json.loads(line[8:] or "[]")
        ]

    def add(self, entries: list[Any]) -> None:
        body = json.dumps(entries).encode()
        with self._errors():
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("ab") as stream:
                stream.write(b"\n" + _checksum(body) + body)

    def remove(self) -> None:
        with self._errors():
            self.path.unlink(missing_ok=True)

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise LinsepError(
                f"Cannot keep the sweep's progress in {self.path}: {error.strerror}."
            ) from error


def _checksum(body: bytes) -> bytes:
    return b"%08x" % zlib.crc32(body)
