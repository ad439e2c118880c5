"""A linear classifier exported by linsep. It needs only Python's standard library.

predict(row) takes a dict from column names to cells and returns the class. Names match in any letter case.
A cell is a number, text, a bool, a date, or None for a missing one.
"""

import math
import re
import unicodedata
from datetime import date, datetime, timedelta
from typing import Any

MODEL: Any = {}


def predict(row: dict) -> str:
    """The class of a row. Of equal scores the first class wins."""
    values = scores(row)
    if len(values) > 1:
        return MODEL["classes"][values.index(max(values))]
    return MODEL["classes"][values[0] >= 0 if MODEL["zero_is_positive"] else values[0] > 0]


def predict_proba(row: dict) -> dict:
    """The probability of each class."""
    if MODEL["link"] == "none":
        raise ValueError("A perceptron gives scores, not probabilities.")
    logits = scores(row)
    if len(logits) == 1:
        logits.insert(0, 0.0)
    elif MODEL["link"] == "ovr":
        logits = [min(score, 0) - math.log1p(math.exp(-abs(score))) for score in logits]
    top = max(logits)
    odds = [math.exp(logit - top) for logit in logits]
    total = sum(odds)
    return {name: odds[place] / total for place, name in enumerate(MODEL["classes"])}


def scores(row: dict) -> list:
    """w·x + b for each class; with two classes, for the second."""
    design = _design(row)
    totals = []
    for output, weights in enumerate(MODEL["coef"]):
        total = 0.0
        for place, value in design:
            total += weights[place] * value
        totals.append(total + MODEL["intercept"][output])
    return totals


def _design(row: dict) -> list:
    """The (place, value) of each design column that is not 0."""
    names = {_text(name).casefold(): name for name in row}
    x: list = []
    for entry in MODEL["columns"]:
        column: Any = {"name": entry, "kind": "number", "fill": 0.0} if isinstance(entry, str) else entry
        name = column["name"] if column["name"] in row else names.get(column["name"].casefold())
        if name is None and not MODEL["absent_is_zero"]:
            raise KeyError(f"The row lacks the column {column['name']!r}; give None for a missing cell.")
        x += _encode(column, 0 if name is None else row[name])
    for left, right, left_centre, right_centre in MODEL["products"]:
        x.append((x[left] - left_centre) * (x[right] - right_centre))
    return [(place, value) for place, value in enumerate(x) if value]


def _encode(column: dict, cell: Any) -> list:
    text = _text(cell)
    if column["kind"] == "category":
        slot = column["slots"].get(text if column["case_sensitive"] else text.lower(), column.get("other"))
        return [float(place == slot) for place in range(len(column["levels"]))]
    try:
        if column["kind"] == "date":
            value = _days(cell if isinstance(cell, date) else text, column.get("day_first"))
        elif column["kind"] == "boolean" and isinstance(cell, str):
            value = MODEL["truth"].get(text.lower(), math.nan)
        else:
            value = float(cell)
    except (TypeError, ValueError):
        if re.search(r"\d", text) and not text.startswith("#"):
            raise ValueError(f"Cannot read {text!r} in {column['name']!r} as a {column['kind']}.") from None
        value = math.nan
    value = value if math.isfinite(value) else column["fill"]
    return [math.log(max(value, column["log_floor"])) if "log_floor" in column else value]


def _text(cell: Any) -> str:
    if isinstance(cell, float):
        return "" if math.isnan(cell) else str(cell).removesuffix(".0")
    return "" if cell is None else unicodedata.normalize("NFC", str(cell)).strip("\ufeff").strip()


def _days(cell: Any, day_first: Any) -> float:
    """Days since 1970 of a date, or of text such as 2024-02-01T12:00Z, 2024/2/1 or 01/02/2024."""
    text = cell.isoformat() if isinstance(cell, date) else cell
    parts = re.match(r"(\d+)([-/.])(\d+)[-/.](\d+)(.*)", text)
    if parts is None:
        raise ValueError(text)
    year, mark, month, day, time = parts.groups()
    if len(year) < 4:
        day, month, year = (year, month, day) if day_first or mark == "." else (month, year, day)
    moment = datetime.fromisoformat(f"{year}-{month:0>2}-{day:0>2}{time.replace('Z', '+00:00')}")
    since = moment.replace(tzinfo=None) - datetime(1970, 1, 1) - (moment.utcoffset() or timedelta())
    return since / timedelta(days=1)
