"""A file's bytes, unpacked and as UTF-8. A plain file stays on disk, for Polars to map."""

import gzip
import io
import mmap
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from linsep.base.errors import LinsepError

MAX_UNPACKED_BYTES = 2_000_000_000
MAX_LINE_BYTES = 20_000_000
_UNPACKED_AT_ONCE = 1 << 27
_HEAD_BYTES = 1 << 16
_HEAD_LINES = 12


@dataclass(frozen=True)
class Content:
    name: str  # for messages
    data: Path | bytes
    notes: tuple[str, ...] = ()

    @property
    def size(self) -> int:
        return self.data.stat().st_size if isinstance(self.data, Path) else len(self.data)

    def open(self) -> BinaryIO:
        return self.data.open("rb") if isinstance(self.data, Path) else io.BytesIO(self.data)

    def start(self, size: int) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    def end(self, size: int) -> bytes:
        with self.open() as stream:
            stream.seek(max(0, stream.seek(0, io.SEEK_END) - size))
            return stream.read()

    def head(self, skip: int = 0) -> bytes:
        with self.open() as stream:
            return head_of(stream, skip)

    def contains(self, text: str) -> bool:
        if isinstance(self.data, bytes):
            return text.encode() in self.data
        with self.open() as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as mapped:
            return mapped.find(text.encode()) >= 0

    def whole(self) -> bytes:
        return self.data.read_bytes() if isinstance(self.data, Path) else self.data


def head_of(stream: BinaryIO, skip: int) -> bytes:
    """Enough whole lines to show a table's layout. It stops inside a line that is past the limit."""
    lines, size = [], 0
    while line := stream.readline(MAX_LINE_BYTES + 1):
        lines.append(line)
        size += len(line) if len(lines) > skip else 0
        if len(line) > MAX_LINE_BYTES or (len(lines) >= skip + _HEAD_LINES and size >= _HEAD_BYTES):
            break
    return b"".join(lines)


@contextmanager
def gzip_faults(name: str) -> Iterator[None]:
    try:
        yield
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise LinsepError(f"{name} is a damaged gzip file ({error}); fetch or pack it again.") from error


def _gunzip(packed: Content) -> Content:
    with gzip_faults(packed.name), packed.open() as stream, gzip.open(stream) as unpacked:
        data = unpacked.read(_UNPACKED_AT_ONCE)
        if len(data) == _UNPACKED_AT_ONCE:
            # Measure the rest without keeping it, so that a refusal takes little memory.
            size = unpacked.seek(MAX_UNPACKED_BYTES + 1)
            if size > MAX_UNPACKED_BYTES:
                raise LinsepError(
                    f"{packed.name} unpacks to more than the limit of {MAX_UNPACKED_BYTES:,} bytes; "
                    "unpack it first, with gunzip."
                )
            unpacked.seek(0)
            data = unpacked.read(size)
        return Content(packed.name, data)


def open_content(source: str | Path, path: Path | None = None) -> Content:
    """The unpacked bytes of a path, or of standard input for "-". Give `path` if it is known in full."""
    if source == "-":
        content = Content("standard input", sys.stdin.buffer.read())
    else:
        path = path or Path(source).expanduser().absolute()
        # A pipe can be read only once.
        content = Content(str(source), path if path.is_file() else path.read_bytes())
    return _gunzip(content) if content.start(2) == b"\x1f\x8b" else content


def _is_utf8(data: bytes) -> bool:
    return data.isascii() or data.decode(errors="ignore").encode() == data


def is_plain_utf8(data: bytes) -> bool:
    """Whether Polars can take these lines as they are."""
    return data.count(b"\r") == data.count(b"\r\n") and _is_utf8(data)


def encoding_of(raw: bytes, source: str) -> str:
    if _is_utf8(raw):
        return "utf-8"
    import charset_normalizer

    # The high threshold keeps a table of symbols from being turned down as too messy to be text.
    best = charset_normalizer.from_bytes(raw, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10).best()
    if best is None:
        raise LinsepError(
            f"{source} is not in UTF-8, UTF-16 or Windows-1252; if it is text, give --encoding."
        )
    return best.encoding


@contextmanager
def decoding(name: str, encoding: str) -> Iterator[None]:
    try:
        io.TextIOWrapper(io.BytesIO(), encoding)
    except LookupError as error:
        raise LinsepError(
            f"--encoding {encoding} is not a known encoding; try utf-8, cp1252 or utf-16."
        ) from error
    try:
        yield
    except UnicodeError as error:
        raise LinsepError(f"{name} is not in the encoding {encoding}; give another --encoding.") from error


def decoded(content: Content, encoding: str | None) -> Content:
    """The whole text as UTF-8, with \\n for each line end."""
    raw = content.whole()
    guessed = encoding is None
    encoding = encoding or encoding_of(raw, content.name)
    with decoding(content.name, encoding):
        text = io.TextIOWrapper(io.BytesIO(raw), encoding).read()
    # Any bytes pass for Windows-1252, so that guess alone can be wrong.
    doubt = (f"{content.name} is read as Windows-1252 (--encoding overrules this).",)
    return Content(
        content.name, text.encode(errors="replace"), doubt if guessed and encoding == "cp1252" else ()
    )
