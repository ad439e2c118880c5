"""A file's bytes, unpacked and as UTF-8. A plain file stays on disk, for Polars to map."""

import io
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from linsep.base.errors import LinsepError

MAX_UNPACKED_BYTES = 2_000_000_000
_HEAD_BYTES = 1 << 16
_HEAD_LINES = 12


@dataclass(frozen=True)
class Content:
    name: str  # for messages
    data: Path | bytes

    def open(self) -> BinaryIO:
        return self.data.open("rb") if isinstance(self.data, Path) else io.BytesIO(self.data)

    def start(self, size: int) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    def head(self, skip: int = 0) -> bytes:
        """Enough whole lines to show a table's layout, however long they are."""
        with self.open() as stream:
            lines = [line for _, line in zip(range(skip + _HEAD_LINES), stream, strict=False)]
            return b"".join(lines + stream.readlines(_HEAD_BYTES))

    def whole(self) -> bytes:
        return self.data.read_bytes() if isinstance(self.data, Path) else self.data


def _gunzip(packed: Content) -> Content:
    import gzip
    import zlib

    try:
        with packed.open() as stream, gzip.open(stream) as unpacked:
            # Measure first, so that a refusal has allocated nothing.
            size = unpacked.seek(MAX_UNPACKED_BYTES + 1)
            if size > MAX_UNPACKED_BYTES:
                raise LinsepError(
                    f"{packed.name} unpacks to more than the limit of {MAX_UNPACKED_BYTES:,} bytes; "
                    "unpack it first, with gunzip."
                )
            unpacked.seek(0)
            return Content(packed.name, unpacked.read(size))
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise LinsepError(
            f"{packed.name} is a damaged gzip file ({error}); fetch or pack it again."
        ) from error


def open_content(source: str | Path) -> Content:
    """The unpacked bytes of a path, or of standard input for "-"."""
    if source == "-":
        content = Content("standard input", sys.stdin.buffer.read())
    else:
        path = Path(source).expanduser().absolute()
        # A pipe can be read only once.
        content = Content(str(source), path if path.is_file() else path.read_bytes())
    return _gunzip(content) if content.start(2) == b"\x1f\x8b" else content


def is_plain_utf8(data: bytes) -> bool:
    """Whether Polars can take these lines as they are."""
    if b"\0" in data or data.count(b"\r") != data.count(b"\r\n"):
        return False
    return data.isascii() or data.decode(errors="ignore").encode() == data


def decoded(content: Content, encoding: str | None) -> Content:
    """The whole text as UTF-8, with \\n for each line end."""
    raw = content.whole()
    if encoding is None:
        import charset_normalizer

        # With no threshold, a table of odd symbols is not turned down as too messy to be text.
        guesses = charset_normalizer.from_bytes(raw, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10)
        if (best := guesses.best()) is None:
            raise LinsepError(
                f"{content.name} is not a table in UTF-8, UTF-16 or Windows-1252; if it is text, "
                "give --encoding."
            )
        encoding = best.encoding
    try:
        text = io.TextIOWrapper(io.BytesIO(raw), encoding).read()
    except LookupError as error:
        raise LinsepError(
            f"--encoding {encoding} is not a known encoding; try utf-8, cp1252 or utf-16."
        ) from error
    except UnicodeError as error:
        raise LinsepError(
            f"{content.name} is not in the encoding {encoding}; give another --encoding."
        ) from error
    return Content(content.name, text.encode(errors="replace"))
