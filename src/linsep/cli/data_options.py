"""The options that say which data to read, and how. Every command that reads a table shares them."""

import csv
from dataclasses import asdict, dataclass
from typing import Annotated

import typer

from linsep.base.progress import note
from linsep.cli.groups import OptionGroup
from linsep.data.dataset import Dataset, load_dataset
from linsep.data.read import read_table
from linsep.data.table import ReadOptions, Table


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

    def options(self) -> ReadOptions:
        return ReadOptions(**asdict(self))

    def read(self, source: str) -> Table:
        """Read a file, and show what was decided about it."""
        table = read_table(source, self.options())
        for text in table.notes:
            note(text)
        return table


@dataclass(frozen=True, kw_only=True)
class DataOptions(OptionGroup):
    source: Annotated[
        str,
        typer.Argument(
            metavar="DATA", help="A table's path, - for standard input, or iris, letters or medicines."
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

    def load(self) -> Dataset:
        """Read the data, and show each decision about it."""
        dataset = load_dataset(
            self.source,
            self.reading.options(),
            target=self.target,
            features=split_names(self.features),
            classes=split_names(self.classes),
            positive=self.positive,
        )
        for text in dataset.notes:
            note(text)
        return dataset
