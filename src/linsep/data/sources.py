"""The files that a folder or a glob stands for."""

import glob
from pathlib import Path

from linsep.base.errors import LinsepError
from linsep.data.bundled import BUNDLED

# A folder's tables are those of the first of these groups that it has any of.
_SUFFIXES = (
    (".parquet", ".pq", ".csv", ".tsv"),
    (".jsonl", ".ndjson", ".xlsx", ".arff", ".data", ".dat"),
    (".txt", ""),
)


def is_bundled(source: str | Path) -> bool:
    return isinstance(source, str) and source.lower() in BUNDLED and not Path(source).is_file()


def is_collection(source: str | Path) -> bool:
    """A path that exists is never a glob, whatever brackets it has."""
    path = Path(source).expanduser()
    if path.is_dir():
        return not is_bundled(source)
    return any(mark in str(source) for mark in "*?[") and not path.exists()


def files_of(source: str | Path) -> list[Path]:
    """The source's files, sorted by path. Empty files, and names that start with . or _, are left out."""
    path = Path(source).expanduser()
    if not is_collection(source):
        return [path]
    if path.is_dir():
        found = _tables_in(path)
        if not found:
            raise LinsepError(f"The folder {source} has no CSV or Parquet file; give a table or a glob.")
        return found
    matches = sorted(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207
    found = [file for match in matches for file in (_tables_in(match) if match.is_dir() else [match])]
    found = [
        file
        for file in dict.fromkeys(found)
        if file.is_file() and file.name[0] != "_" and file.stat().st_size
    ]
    if not found:
        raise LinsepError(f"There is no file {source}, nor one that matches it; give the path of a table.")
    return found


def input_files(*sources: str | Path | None) -> list[Path]:
    """The files that a command will read, which it must not write over."""
    return [file for source in sources if source is not None for file in files_of(source)]


def _tables_in(folder: Path) -> list[Path]:
    files = [
        file
        for file in sorted(folder.rglob("*"))
        if not any(part[0] in "._" for part in file.relative_to(folder).parts)
        and file.is_file()
        and file.stat().st_size
    ]
    for suffixes in _SUFFIXES:
        if found := [
            file for file in files if Path(file.name.lower().removesuffix(".gz")).suffix in suffixes
        ]:
            return found
    return []
