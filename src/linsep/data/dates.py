"""Dates and times as days since 1970-01-01, in UTC where a zone is given."""

import re

import polars as pl

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_MONTH = "(?:" + "|".join(f"{month[:3]}(?:{month[3:]})?" for month in _MONTHS) + "|sept)"
_YEAR_FIRST = r"^([0-9]{4})[-/.]([0-9]{1,2})[-/.]([0-9]{1,2})"
_YEAR_LAST = r"^([0-9]{1,2})[-/]([0-9]{1,2})[-/]([0-9]{4}|[0-9]{2})\b"
_DOTTED = r"^([0-9]{1,2})\.([0-9]{1,2})\.([0-9]{4}|[0-9]{2})\b"
_DAY_MONTH_NAME = rf"^([0-9]{{1,2}})[- ]({_MONTH})[-, ]+([0-9]{{4}}|[0-9]{{2}})\b"
_MONTH_NAME_DAY = rf"^({_MONTH}) ([0-9]{{1,2}}),? ([0-9]{{4}})"
_DATE = re.compile("|".join((_YEAR_FIRST, _YEAR_LAST, _DOTTED, _DAY_MONTH_NAME, _MONTH_NAME_DAY)))
_TIMES = ("", " %H:%M:%S%.f", " %H:%M", " %H:%M:%S%.f%#z", " %H:%M%#z", " %I:%M:%S %p", " %I:%M %p")
_MICROSECONDS_A_DAY = 86_400_000_000


def is_date(cell: str) -> bool:
    return _DATE.match(cell.strip().lower()) is not None


def days_since_1970(moments: pl.Series) -> pl.Series:
    return pl.Series(moments.dt.epoch("us").to_numpy() / _MICROSECONDS_A_DAY, nan_to_null=True)


def date_orders(cells: pl.Series) -> list[bool]:
    """The values of `day_first` that suit lower-case cells: both for 01/02/2024, none for 2024-02-01."""
    parts = cells.str.extract_groups(_YEAR_LAST).struct.unnest().drop_nulls().cast(pl.Int32)
    if parts.is_empty():
        return []
    days_first, days_second = (parts.select(pl.nth(0, 1) > 12).sum()).row(0)
    return [True, False] if days_first == days_second else [days_first > days_second]


def parse_dates(cells: pl.Series, day_first: bool) -> pl.Series:
    """Lower-case cells as days, and null where a cell is not a date. 01.02.2024 is always day first."""
    year_first = (
        cells.str.replace(_YEAR_FIRST + "t", "$1-$2-$3 ")
        .str.replace(_YEAR_FIRST, "$1-$2-$3")
        .str.replace(_YEAR_LAST, "$3-$2-$1" if day_first else "$3-$1-$2")
        .str.replace(_DOTTED, "$3-$2-$1")
        .str.replace(_DAY_MONTH_NAME, "$3-$2-$1")
        .str.replace(_MONTH_NAME_DAY, "$3-$1-$2")
        .str.replace(r"^([0-9]+)-([a-z]{3})[a-z]*", "$1-$2")
        .str.replace_many({month[:3]: str(number) for number, month in enumerate(_MONTHS, 1)})
        # Two-digit years pivot at 69, as in POSIX.
        .str.replace(r"^(69|[7-9][0-9])-", "19$1-")
        .str.replace(r"^([0-9]{2})-", "20$1-")
        .str.replace(r"(z| utc)$", "+00:00")
    )
    days = pl.Series([None], dtype=pl.Float64).new_from_index(0, len(cells))
    for time in _TIMES:
        moments = year_first.str.to_datetime(f"%Y-%m-%d{time}", time_unit="us", strict=False)
        days = days.zip_with(days.is_not_null(), days_since_1970(moments))
        if not days.has_nulls():
            break
    return days
