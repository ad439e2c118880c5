"""The options that say which data to read, and how. Every command that reads a table shares them."""

import csv
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Annotated, Any

import typer

from linsep.base.errors import LinsepError
from linsep.base.memory import ALWAYS_FITS, default_budget, parse_size, size_text
from linsep.base.progress import note
from linsep.cli.groups import OptionGroup
from linsep.data.dataset import Dataset, load_dataset
from linsep.data.read import read_table
from linsep.data.sources import files_of
from linsep.data.table import ReadOptions, Table

_MOST_GROWTH = 5000  # from a packed file to its working copies


def split_names(text: str | None) -> list[str] | None:
    """A comma-separated list. A name that holds a comma goes in double quotes."""
    if text is None:
        return None
    return [
        name.strip()
        for name in next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True))
        if name.strip()
    ]


@dataclass(frozen=True)
class ReadFlags(OptionGroup):
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="The file's encoding, such as cp1252.")
    ] = None
    separator: Annotated[
        str | None, typer.Option(metavar="CHAR", help="What separates cells: a character, tab or space.")
    ] = None
    decimal: Annotated[str | None, typer.Option(metavar="CHAR", help="The decimal mark: . or ,")] = None
    header: Annotated[
        bool | None, typer.Option("--header/--no-header", help="Whether the first row names the columns.")
    ] = None
    skip: Annotated[
        int | None, typer.Option(metavar="N", help="Lines to leave out at the top of the file.")
    ] = None
    sheet: Annotated[
        str | None, typer.Option(metavar="NAME", help="A workbook's sheet, by name or position from 1.")
    ] = None
    day_first: Annotated[
        bool | None, typer.Option("--day-first/--month-first", help="How to read a date such as 01/02/2024.")
    ] = None
    memory: Annotated[
        str | None,
        typer.Option(
            metavar="SIZE",
            help="Stream data that needs more than this, such as 2GB.  [default: half of all there is]",
        ),
    ] = None

    def options(self) -> ReadOptions:
        return ReadOptions(**{name: value for name, value in asdict(self).items() if name != "memory"})

    @cached_property
    def budget(self) -> int:
        return default_budget() if self.memory is None else parse_size(self.memory)

    def memory_above(self, source: str, limit: int) -> int | None:
        """About how many bytes the source takes if it is read whole, if that is past the limit."""
        # Most files are too small to be worth a look inside.
        if sum(file.stat().st_size for file in files_of(source) if file.is_file()) * _MOST_GROWTH <= limit:
            return None
        from linsep.data.parts import memory_to_load

        needed = memory_to_load(source)
        return needed if needed > limit else None

    def require_room(self, source: str) -> None:
        if needed := self.memory_above(source, max(self.budget, ALWAYS_FITS)):
            raise LinsepError(
                f"This needs all of {source} in memory, about {size_text(needed)}; use fewer rows, or give a "
                f"--memory above {size_text(self.budget)}."
            )

    def read(self, source: str) -> Table:
        """Read a file, and show what was decided about it."""
        self.require_room(source)
        table = read_table(source, self.options())
        for text in table.notes:
            note(text)
        return table


@dataclass(frozen=True, kw_only=True)
class DataOptions(OptionGroup):
    source: Annotated[
        str,
        typer.Argument(
            metavar="DATA",
            help="A table, a folder or glob of tables, - for standard input, or iris, letters or medicines.",
        ),
    ]
    target: Annotated[
        str | None,
        typer.Option(
            metavar="COLUMN", help="The class column, by name or position from 1. [default: the obvious one]"
        ),
    ] = None
    features: Annotated[
        str | None,
        typer.Option(metavar="A,B", help="The columns to learn from. [default: all but IDs and free text]"),
    ] = None
    classes: Annotated[
        str | None, typer.Option(metavar="A,B", help="Use only the rows of these classes.")
    ] = None
    positive: Annotated[
        str | None, typer.Option(metavar="CLASS", help="The class on the positive side of the rule.")
    ] = None
    reading: ReadFlags = ReadFlags()

    def wanted(self) -> dict[str, Any]:
        features, classes = split_names(self.features), split_names(self.classes)
        return {"target": self.target, "features": features, "classes": classes, "positive": self.positive}

    def load(self) -> Dataset:
        """Read the data, and show each decision about it."""
        self.reading.require_room(self.source)
        dataset = load_dataset(self.source, self.reading.options(), **self.wanted())
        for text in dataset.notes:
            note(text)
        return dataset
