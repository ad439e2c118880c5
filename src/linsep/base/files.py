"""Writing outputs: whole or not at all, and never over an input."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from linsep.base.errors import LinsepError


def check_outputs(outputs: Iterable[str | Path | None], inputs: Iterable[str | Path | None]) -> None:
    """Refuse, before any work is done, an output that is an input, a folder, or another output."""
    sources = [Path(source) for source in inputs if source is not None and Path(source).exists()]
    seen = set()
    for output in (Path(output) for output in outputs if output is not None):
        if output.is_dir():
            raise LinsepError(f"{output} is a folder; give a file name to write to.")
        if output.exists() and any(output.samefile(source) for source in sources):
            raise LinsepError(f"{output} is an input of this command; write to another file.")
        if output.resolve() in seen:
            raise LinsepError(f"{output} is named for two outputs; give each its own file.")
        seen.add(output.resolve())


@contextmanager
def atomic_output(path: str | Path) -> Iterator[BinaryIO]:
    """A binary file that takes the place of `path` only once it is complete and on disk."""
    try:
        if Path(path).exists() and not Path(path).is_file():
            # A pipe or a device such as /dev/stdout must be written to, not replaced.
            with Path(path).open("wb") as stream:
                yield stream
            return
        final = Path(path).resolve()
        final.parent.mkdir(parents=True, exist_ok=True)
        draft = final.with_name(f".linsep-{os.urandom(6).hex()}.tmp")
        try:
            with draft.open("xb") as stream:
                if final.exists():
                    shutil.copymode(final, draft)
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(final)
        finally:
            draft.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise LinsepError(f"Cannot write {path}: {error.strerror or error}.") from error


def write_atomically(path: str | Path, content: str | bytes) -> None:
    with atomic_output(path) as stream:
        stream.write(content.encode() if isinstance(content, str) else content)
