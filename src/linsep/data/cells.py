"""What a cell's text means: missing, true or false, or a name that can be spelled in several ways."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from typing import Literal, TypeAlias

import polars as pl

Kind: TypeAlias = Literal["number", "boolean", "date", "category"]

_SPREADSHEET_ERRORS = ("#div/0!", "#n/a", "#name?", "#null!", "#num!", "#ref!", "#value!")
# In lower case, without surrounding spaces.
MISSING_WORDS = ("", "?", "na", "n/a", "nan", "null", "<na>", "\\n", *_SPREADSHEET_ERRORS)
# These can name a category, but among numbers they stand for a gap.
NO_NUMBER_WORDS = frozenset(
    (*MISSING_WORDS, "none", "-", "--", "–", "—", ".", "..", "n.a.", "nat", "missing")
)
BOOLEAN_PAIRS = (("true", "false"), ("yes", "no"), ("y", "n"), ("t", "f"))
TRUE_WORDS = (*(pair[0] for pair in BOOLEAN_PAIRS), "1", "1.0")
FALSE_WORDS = (*(pair[1] for pair in BOOLEAN_PAIRS), "0", "0.0")
BOOLEAN_VALUES = dict.fromkeys(TRUE_WORDS, 1.0) | dict.fromkeys(FALSE_WORDS, 0.0)

_TOTAL = re.compile(r"((grand|sub|overall)[- ]?)?(total(s|e|en|es)?|totaal|summe|gesamt|合计|合計)[:.]?")
_INVISIBLE = dict.fromkeys(map(ord, "\0\ufeff\u200b\u200e\u200f"))


def tidy(text: str) -> str:
    """Text without surrounding spaces or invisible marks, with its accents composed."""
    return unicodedata.normalize("NFC", text.translate(_INVISIBLE)).strip()


def fold(text: str) -> str:
    """The same for spellings that differ only by letter case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", tidy(text)).casefold().split())


def word_identity(text: str, keep_case: bool) -> str:
    """The same for spellings that differ only by spaces, Unicode form, a final full stop and, maybe, case."""
    word = tidy(text) if keep_case else fold(text)
    return word.removesuffix(".").rstrip() or word


def is_total(text: str) -> bool:
    return _TOTAL.fullmatch(fold(text)) is not None


def is_boolean(words: Collection[str]) -> bool:
    """Whether these lower-case words all come from one pair, such as yes and no."""
    return bool(words) and any(set(words) <= set(pair) for pair in BOOLEAN_PAIRS)


def case_matters(spellings: Iterable[str]) -> bool:
    """Whether these are symbols such as a and A, or Aa and AA, and not words typed in different cases."""
    symbols = {tidy(spelling) for spelling in spellings if fold(spelling) not in MISSING_WORDS}
    folded = {symbol.casefold() for symbol in symbols}
    return (
        len(folded) < len(symbols)
        and all(len(symbol) <= 2 for symbol in symbols)
        and not (is_boolean(folded) or folded == {"m", "f"})
    )


def na_is_a_code(spellings: Iterable[str]) -> bool:
    """Whether NA stands among codes such as EU and APAC, where it means North America or Namibia."""
    others = {word for word in map(tidy, spellings) if word.lower() not in MISSING_WORDS}
    return (
        bool(others)
        and all(re.fullmatch("[A-Z]{2,5}", word) for word in others)
        and not is_boolean({word.lower() for word in others})
    )


def as_text(cells: pl.Series) -> pl.Series:
    """Cells of any type as strings, with "" for a gap and 12 for 12.0."""
    if cells.dtype == pl.String and not cells.has_nulls():
        return cells
    if cells.dtype.is_float():
        cells = cells.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    elif cells.dtype == pl.Datetime:
        cells = cells.dt.to_string("%Y-%m-%d %H:%M:%S%.f").str.strip_suffix(" 00:00:00")
    elif cells.dtype.is_nested() or cells.dtype in (pl.Object, pl.Binary, pl.Duration):
        cells = pl.Series(
            cells.name, ["" if cell is None else str(cell) for cell in cells.to_list()], pl.String
        )
    return cells.cast(pl.String).fill_null("")


def is_blank(cells: pl.Series) -> pl.Series:
    return cells.str.strip_chars().fill_null("") == "" if cells.dtype == pl.String else cells.is_null()


def lowered(cells: pl.Series) -> pl.Series:
    return as_text(cells).str.strip_chars().str.to_lowercase()


def parse_booleans(cells: pl.Series) -> pl.Series:
    """1 for true, 0 for false, and null for anything else."""
    return lowered(cells).replace_strict(BOOLEAN_VALUES, default=None, return_dtype=pl.Float64)


def counted(count: int, noun: str) -> str:
    """Such as 1 row, or 2 rows."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def quoted(text: str) -> str:
    """A user's text in a message, cut short if it is long."""
    return f"'{text if len(text) <= 60 else text[:57] + '...'}'"


def listed(names: Iterable[str], most: int = 12) -> str:
    """Names for a message, cut short if they are many."""
    names = list(names)
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(quoted, names[:most])) + more
