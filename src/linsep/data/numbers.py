"""Numbers as people type them: 1,234.5 or 1.234,5 or 1 234,5, (12), 12%, $12."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain, islice, zip_longest

import polars as pl

from linsep.base.errors import LinsepError
from linsep.base.threads import row_slices, thread_map
from linsep.data.cells import NO_NUMBER_WORDS, quoted
from linsep.data.dates import is_date

_COLUMNS_LOOKED_AT = _CELLS_LOOKED_AT = 200
_BATCH_CELLS = 1 << 17
_CURRENCIES = "$€£¥₹"


def _pattern(decimal: str, thousands: str) -> str:
    grouped = rf"[1-9][0-9]{{0,2}}(?:[{thousands} '’][0-9]{{2,3}})*[{thousands} '’][0-9]{{3}}"
    return rf"(?:(?:[0-9]+|{grouped})(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][-+]?[0-9]+)?"


# An unsigned number, by its decimal mark. 1,234 and 1.234 fit both.
_FORMS = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_DRESSING = f"[-+−–()%{_CURRENCIES}\\s]*"
_DRESSED = {mark: re.compile(f"{_DRESSING}{form}{_DRESSING}") for mark, form in _FORMS.items()}
_PLAIN = re.compile(r" *[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_PLAIN_CELLS = re.compile(rf"{_PLAIN.pattern}(?:\n{_PLAIN.pattern})*+")


def is_plain_number(cell: str) -> bool:
    """Whether a CSV parser can read this cell as a float with no help."""
    return _PLAIN.fullmatch(cell) is not None


def are_plain_numbers(cells: Iterable[str]) -> bool:
    """Whether some of these cells are filled, and all of those are plain. One match serves a column."""
    return _PLAIN_CELLS.fullmatch("\n".join(filter(None, cells))) is not None


def _marks_that_fit(cell: str) -> list[str]:
    cell = " ".join(cell.split())
    return [mark for mark, form in _DRESSED.items() if form.fullmatch(cell)]


def is_number(cell: str) -> bool:
    return is_plain_number(cell) or bool(_marks_that_fit(cell))


def is_value(cell: str) -> bool:
    return is_number(cell) or is_date(cell)


def is_word(cell: str) -> bool:
    """Neither a number, nor a date, nor a way to say that one is missing."""
    return cell.lower() not in NO_NUMBER_WORDS and not is_value(cell)


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that most of the first telling cells use. 12,5 tells; 12 and 1,234 do not."""
    fits = (_marks_that_fit(cell) for cell in cells if "." in cell or "," in cell)
    telling = list(islice((marks[0] for marks in fits if len(marks) == 1), 5))
    return max(".,", key=telling.count) if telling else None


def find_decimal(rows: Sequence[Sequence[str]], separator: str, source: str) -> str | None:
    """The decimal mark of these rows of data. None if they do not show it and it makes no difference."""
    columns = list(zip_longest(*(row[:_COLUMNS_LOOKED_AT] for row in rows), fillvalue=""))
    marks = [decimal_mark(cells) for cells in columns]
    shown = set(marks) - {None}
    if len(shown) == 1:
        return shown.pop()
    # A comma-separated file has decimal points; semicolons go with decimal commas often enough to ask.
    doubtful = ".," if shown or separator == ";" else "" if separator == "," else ","
    for cell in (cell for cells, mark in zip(columns, marks, strict=True) if mark is None for cell in cells):
        if any(mark in cell for mark in doubtful) and len(_marks_that_fit(cell)) == 2:
            raise LinsepError(
                f"{source}: {quoted(cell.strip())} could have a decimal mark or a thousands mark; "
                "give --decimal . or --decimal , to say which mark the file uses for decimals."
            )
    return None


def _read_form(digits: pl.Expr, mark: str) -> pl.Expr:
    plain = digits.str.replace_all(f"[^-+0-9eE{mark}]", "").str.replace(",", ".", literal=True)
    return pl.when(digits.str.contains(f"^{_FORMS[mark]}$")).then(plain.cast(pl.Float64, strict=False))


def _parse_dressed(cells: pl.Series, decimal: str) -> pl.Series:
    bare = cells.str.normalize("NFKC").str.replace_all(f"[{_CURRENCIES}\0]", "").str.strip_chars()
    text, digits = pl.col("text"), pl.col("digits")
    size = pl.coalesce(_read_form(digits, decimal), _read_form(digits, "," if decimal == "." else "."))
    sign = pl.when(text.str.contains(r"^-|-$|^\(.*\)$")).then(-1.0).otherwise(1.0)
    return (
        bare.str.replace_all("[−–]", "-")
        .to_frame("text")
        .with_columns(
            digits=text.str.replace(r"^(?:\((.*)\)|[-+](.*)|(.*)-)$", "$1$2$3").str.strip_chars("% ")
        )
        .select(sign * size / pl.when(text.str.contains(r"%\)?$")).then(100.0).otherwise(1.0))
        .to_series()
    )


def parse_numbers(cells: pl.Series, decimal: str | None) -> pl.Series:
    """Strings as floats, and null where a cell is not a number. `decimal` settles 1,234 and 1.234."""
    if decimal is None and decimal_mark(cells.head(_CELLS_LOOKED_AT).drop_nulls()) == ",":
        decimal = ","
    plain = cells
    if decimal == ",":
        # Cells with a point need the careful reading: spoil them for the quick one.
        plain = cells.str.replace(".", "_", literal=True).str.replace(",", ".", literal=True)
    values = plain.cast(pl.Float64, strict=False)
    if values.null_count() == cells.null_count():
        return values
    failed = (values.is_null() & cells.str.contains(r"\d")).arg_true()
    if len(failed):
        rest = cells.gather(failed)
        mark = decimal or decimal_mark(rest.head(1000)) or "."
        values = values.scatter(failed, _parse_dressed(rest, mark))
    return values


def parse_number_columns(columns: Sequence[pl.Series], decimal: str | None) -> list[pl.Series]:
    """`parse_numbers` of columns of one length. Short ones go end to end: each call has a fixed cost."""
    if not columns:
        return []
    n_rows = len(columns[0])

    def parse(batch: slice) -> list[pl.Series]:
        joined = pl.concat(columns[batch], rechunk=batch.stop > batch.start + 1)
        if decimal is None and joined.str.contains(",", literal=True).any():
            return [parse_numbers(cells, None) for cells in columns[batch]]  # each has its own mark
        values = parse_numbers(joined, decimal)
        return [values.slice(place * n_rows, n_rows) for place in range(batch.stop - batch.start)]

    return list(chain.from_iterable(thread_map(parse, row_slices(len(columns), n_rows, _BATCH_CELLS))))
