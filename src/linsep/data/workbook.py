"""A sheet of an Excel workbook, read as cells of text like any other table."""

import re
import zipfile
import zlib
from itertools import zip_longest

import fastexcel
import polars as pl

from linsep.base.errors import LinsepError, check_limit
from linsep.data.body import drop_margins, drop_non_data
from linsep.data.cells import as_text, fold, listed, quoted
from linsep.data.content import Content
from linsep.data.footer import drop_footer
from linsep.data.header import HEAD_ROWS, find_heading
from linsep.data.numbers import find_decimal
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


def _cells(
    workbook: fastexcel.ExcelReader, sheet: fastexcel.ExcelSheet
) -> tuple[pl.DataFrame, list[pl.Series]]:
    """The cells as text, and for each column which of them the sheet stores as numbers."""
    floats = _load(workbook, sheet.name, "float").to_polars()
    # Unlike a float, a boolean is never made from a cell of text.
    booleans = _load(workbook, sheet.name, "boolean").to_polars()
    columns, stored_as_numbers = [], []
    for text, number, boolean in zip(sheet.to_polars(), floats, booleans, strict=True):
        is_number = boolean.is_not_null() & text.cast(pl.Float64, strict=False).is_not_null()
        # The reader's own text for a number stops at nine decimals.
        columns.append(as_text(number).zip_with(is_number, text.str.strip_suffix(" 00:00:00")))
        stored_as_numbers.append(is_number)
    return pl.DataFrame(columns), stored_as_numbers


def read_workbook(content: Content, options: ReadOptions) -> Table:
    source = content.name
    try:
        if content.start(2) == b"PK":
            _check_size(content)
        workbook = fastexcel.read_excel(content.whole())
        sheet = _choose_sheet(workbook, options.sheet, source)
        cells, stored_as_numbers = _cells(workbook, sheet)
    except (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error) as error:
        raise LinsepError(
            f"{source} is damaged, locked or not a workbook; save it again as .xlsx or CSV."
        ) from error
    skip = options.skip or 0
    rows = cells.slice(skip, HEAD_ROWS).fill_null("").rows()
    heading = find_heading(rows, range(skip + 1, skip + 1 + len(rows)), options, source)
    start = skip + heading.start
    columns = [
        (text.slice(start), is_number.slice(start))
        for text, is_number in zip(cells, stored_as_numbers, strict=True)
    ]
    # Only numbers stored as text have a decimal mark to find; the others then take the same one.
    texts = [text.filter(~is_number).drop_nulls().head(HEAD_ROWS) for text, is_number in columns]
    decimal = options.decimal or find_decimal(list(zip_longest(*texts, fillvalue="")), ";", source) or "."
    body = [
        text.str.replace(".", decimal, literal=True).zip_with(is_number, text) for text, is_number in columns
    ]
    table = Table.of(
        source,
        heading.names,
        pl.DataFrame(body),
        start + 1,
        notes=heading.notes,
        has_header=heading.has_header,
        decimal=decimal,
    )
    if options.sheet is None and len(workbook.sheet_names) > 1:
        table = table.noted(f"{source}: read the sheet {quoted(sheet.name)} (--sheet picks another).")
    return drop_margins(drop_non_data(drop_footer(table), heading.names), heading.names)
