"""A sheet of an Excel workbook, read as cells of text like any other table."""

import re
import zipfile
import zlib
from dataclasses import replace

import fastexcel
import polars as pl

from linsep.base.errors import LinsepError, check_limit
from linsep.data.body import data_rows
from linsep.data.cells import as_text, fold, listed, quoted
from linsep.data.content import Content
from linsep.data.header import HEAD_ROWS, column_names, find_heading
from linsep.data.table import ReadOptions, Table

MAX_WORKBOOK_BYTES = 1_000_000_000
MAX_SHEET_CELLS = 50_000_000
_EXTENT = re.compile(rb'dimension ref="\w+:([A-Z]{1,3})([0-9]{1,7})"')


def _check_size(content: Content) -> None:
    """A small file can unpack to gigabytes, or hold one far cell that makes the reader allocate as much."""
    remedy = "save the table alone, as CSV"
    with content.open() as stream, zipfile.ZipFile(stream) as archive:
        members = archive.infolist()
        size = sum(member.file_size for member in members)
        check_limit(f"unpacked bytes in {content.name}", size, MAX_WORKBOOK_BYTES, remedy)
        for member in (member for member in members if "worksheets/sheet" in member.filename):
            with archive.open(member) as sheet:
                extent = _EXTENT.search(sheet.read(4096))
            if extent:
                columns = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(extent[1])))
                check_limit(
                    f"cells in a sheet of {content.name}", columns * int(extent[2]), MAX_SHEET_CELLS, remedy
                )


def _load(workbook: fastexcel.ExcelReader, name: str, dtype: fastexcel.DType) -> fastexcel.ExcelSheet:
    # skip_rows=0 keeps the empty rows at the top, so that a row's number is the one Excel shows.
    return workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes=dtype)


def _choose_sheet(workbook: fastexcel.ExcelReader, wanted: str | None, source: str) -> fastexcel.ExcelSheet:
    names = workbook.sheet_names
    if wanted is not None:
        by_name = {str(place): name for place, name in enumerate(names, 1)} | {
            fold(name): name for name in names
        }
        if fold(wanted) not in by_name:
            raise LinsepError(f"{source} has no sheet {quoted(wanted)}; give --sheet one of {listed(names)}.")
        return _load(workbook, by_name[fold(wanted)], "string")
    sheets = sorted((_load(workbook, name, "string") for name in names), key=lambda sheet: sheet.height == 0)
    tables = [
        sheet for sheet in sheets if sheet.height > 1 and sheet.width > 1 and sheet.visible == "visible"
    ]
    if len(tables) > 1:
        raise LinsepError(
            f"{source} has a table on each of the sheets {listed(sheet.name for sheet in tables)}; "
            "give --sheet to pick one."
        )
    return (tables or sheets)[0]


def _unrounded(text: pl.Series, numbers: pl.Series) -> pl.Series:
    """The reader's text for a number stops at nine decimals; its float has them all."""
    rounded = (text.cast(pl.Float64, strict=False) != numbers).fill_null(False)
    return as_text(numbers).zip_with(rounded, text).str.replace(r"^(\d{4}-\d\d-\d\d) 00:00:00$", "$1")


def read_workbook(content: Content, options: ReadOptions) -> Table:
    source = content.name
    try:
        if content.start(2) == b"PK":
            _check_size(content)
        workbook = fastexcel.read_excel(content.whole())
        sheet = _choose_sheet(workbook, options.sheet, source)
        numbers = _load(workbook, sheet.name, "float").to_polars()
        cells = pl.DataFrame(list(map(_unrounded, sheet.to_polars(), numbers)))
    except (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error) as error:
        raise LinsepError(
            f"{source} is damaged, locked or not a workbook; save it again as .xlsx or CSV."
        ) from error
    skip = options.skip or 0
    rows = cells.slice(skip, HEAD_ROWS).fill_null("").rows()
    heading = find_heading(rows, range(skip + 1, skip + 1 + len(rows)), options, source)
    body = cells.slice(skip + heading.start)
    body.columns = column_names(heading.names)
    table = Table.of(
        source, body, skip + heading.start + 1, notes=heading.notes, has_header=heading.has_header
    )
    if options.sheet is None and len(workbook.sheet_names) > 1:
        table = table.noted(f"{source}: read the sheet {quoted(sheet.name)} (--sheet picks another).")
    return data_rows(replace(table, decimal=options.decimal), heading.names)
