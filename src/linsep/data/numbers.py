"""Numbers as people type them: 1,234.5 or 1.234,5 or 1 234,5, (12), 12%, $12."""

import re
from collections.abc import Iterable

import polars as pl

_CURRENCIES = "$€£¥₹"


def _pattern(decimal: str, thousands: str) -> str:
    grouped = rf"[1-9][0-9]{{0,2}}(?:[{thousands} '’][0-9]{{2,3}})*[{thousands} '’][0-9]{{3}}"
    return rf"(?:(?:[0-9]+|{grouped})(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][-+]?[0-9]+)?"


# An unsigned number, by its decimal mark. 1,234 and 1.234 fit both.
_FORMS = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_DRESSING = f"[-+−–()%{_CURRENCIES}\\s]*"
_DRESSED = {mark: re.compile(f"{_DRESSING}{form}{_DRESSING}") for mark, form in _FORMS.items()}
_PLAIN = re.compile(r" *[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")


def is_plain_number(cell: str) -> bool:
    """Whether a CSV parser can read this cell as a float with no help."""
    return _PLAIN.fullmatch(cell) is not None


def _marks_that_fit(cell: str) -> list[str]:
    cell = " ".join(cell.split())
    return [mark for mark, form in _DRESSED.items() if form.fullmatch(cell)]


def is_number(cell: str) -> bool:
    return is_plain_number(cell) or bool(_marks_that_fit(cell))


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that most of the telling cells use. 12,5 tells; 12 and 1,234 do not."""
    fits = [_marks_that_fit(cell) for cell in cells if "." in cell or "," in cell]
    points, commas = fits.count(["."]), fits.count([","])
    return None if points == commas == 0 else "," if commas > points else "."


def two_way_number(cells: Iterable[str], marks: str) -> str | None:
    """The first cell such as 1,234 in which one of `marks` could be the decimal or the thousands mark."""
    suspects = (cell for cell in cells if any(mark in cell for mark in marks))
    return next((cell for cell in suspects if len(_marks_that_fit(cell)) == 2), None)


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
