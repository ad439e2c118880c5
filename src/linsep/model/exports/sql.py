"""The rule as one SQL expression, in the part of the language that SQLite and DuckDB share."""

from collections.abc import Mapping
from typing import Any

from linsep.base.errors import LinsepError, check_limit
from linsep.data.categories import CategoryColumn
from linsep.data.columns import EncodedColumn, NumberColumn
from linsep.model.exports.terms import ignores_case, score_terms
from linsep.model.model import Model

MAX_SQL_COLUMNS = 2000  # SQLite's limit for a table or a SELECT
MAX_SQL_CLASSES = 300  # picking the highest score takes classes² / 2 comparisons
_LONGEST_SUM = 400  # a sum is a tree as deep as it is long, and databases stop at a depth of 1000
_LONGEST_CASE = 20_000  # characters, as each score is repeated for each class
_DIGITS = "0123456789"


def export(model: Model) -> str:
    """A plain CASE if its size allows: a subquery works in fewer places, and may reorder a query's rows."""
    check_limit("columns in SQL", len(model.encoding.columns), MAX_SQL_COLUMNS, "export to python or onnx")
    check_limit("classes in SQL", len(model.classes), MAX_SQL_CLASSES, "export to python or onnx")
    scores = _scores(model, _Sql(model, named=False))
    repeats = len(scores) > 1 or model.encoding.products
    if not repeats or len(scores) * sum(map(len, scores)) <= _LONGEST_CASE:
        return _choice(model, [f"(\n    {score}\n  )" for score in scores]) + "\n"
    language = _Sql(model, named=True)
    named = {f"{language.prefix}score{k}": score for k, score in enumerate(_scores(model, language), 1)}
    inputs = f"\nFROM {_select(language.inputs)} AS inputs" if language.inputs else ""
    return f"(SELECT {_choice(model, list(named))}\nFROM {_select(named, inputs)} AS scores)\n"


def _scores(model: Model, language: "_Sql") -> list[str]:
    outputs = zip(model.rule.coef, model.rule.intercept, strict=True)
    return [_sum(score_terms(model.encoding, weights, bias, language)) for weights, bias in outputs]


def _choice(model: Model, scores: list[str]) -> str:
    """The class of these scores, or NULL if one of them is."""
    labels = list(map(_text, model.classes))
    if len(scores) == 1:
        above = ">=" if model.decision.zero_is_positive else ">"
        return f"CASE {scores[0]} {above} 0 WHEN TRUE THEN {labels[1]} WHEN FALSE THEN {labels[0]} END"
    # The databases share no function for the greatest value. A class wins if no later one beats it.
    cases = [f"WHEN {' + '.join(scores)} IS NULL THEN NULL"]
    for place, score in enumerate(scores[:-1]):
        wins = " AND ".join(f"{score} >= {rival}" for rival in scores[place + 1 :])
        cases.append(f"WHEN {wins} THEN {labels[place]}")
    return "\n  ".join(["CASE", *cases, f"ELSE {labels[-1]}\nEND"])


def _select(columns: Mapping[str, str], source: str = "") -> str:
    return "(SELECT\n" + ",\n".join(f"  {value} AS {name}" for name, value in columns.items()) + f"{source})"


def _sum(terms: list[str]) -> str:
    if len(terms) > _LONGEST_SUM:
        return _sum([f"({_sum(terms[start : start + 100])})" for start in range(0, len(terms), 100)])
    return "\n    + ".join(terms)


def _text(text: str, quote: str = "'") -> str:
    if "\0" in text:
        raise LinsepError(f"SQL cannot hold the null character in {text!r}; export to python.")
    return quote + text.replace(quote, 2 * quote) + quote


def _ascii_lower(text: str) -> str:
    return text.encode().lower().decode()


def _spellings(column: EncodedColumn, key: str) -> list[str]:
    """SQLite's LOWER changes only A to Z, so the usual capitals of other letters are listed too."""
    if key.isascii() or not ignores_case(column):
        return [key]
    assert isinstance(column, CategoryColumn)
    forms = [key, key.upper(), key.title(), key.capitalize(), column.levels[column.slots[key]]]
    return list(dict.fromkeys(_ascii_lower(form) for form in forms if form.lower() == key))


def _days(text: str) -> str:
    """Days since 1970 of an ISO date. The databases share no date function; this counts from March."""

    def part(start: int, length: int = 2) -> str:
        return f"CAST('0' || SUBSTR({text}, {start}, {length}) AS INTEGER)"

    year = f"({part(1, 4)} - CASE WHEN {part(6)} <= 2 THEN 1 ELSE 0 END)"
    seconds = f"CAST('0' || RTRIM(SUBSTR({text}, 18), 'Z') AS DOUBLE PRECISION)"
    return (
        f"FLOOR({year} * 365.25e0) - FLOOR({year} / 100e0) + FLOOR({year} / 400e0)"
        f" + FLOOR((153 * (({part(6)} + 9) % 12) + 2) / 5e0) + {part(9)} - 719469"
        f" + (3600 * {part(12)} + 60 * {part(15)} + {seconds}) / 86400"
    )


class _Sql:
    """Cells may be typed or text. One that holds a number or date in another form makes the class NULL."""

    def __init__(self, model: Model, named: bool) -> None:
        self._places = {column.name: place for place, column in enumerate(model.encoding.columns, 1)}
        self._named = named
        self.inputs: dict[str, str] = {}
        # A name of ours must not hide a column.
        self.prefix = "_"
        while any(name.startswith(self.prefix) for name in self._places):
            self.prefix += "_"

    def _input(self, column: EncodedColumn, expression: str) -> str:
        if not self._named:
            return expression
        name = f"{self.prefix}x{self._places[column.name]}"
        self.inputs[name] = expression
        return name

    def constant(self, value: Any) -> str:
        """With an exponent, or DuckDB would read a decimal."""
        text = repr(float(value))
        return text if "e" in text else text.removesuffix(".0") + "e0"

    def number(self, column: NumberColumn) -> str:
        cell = _text(column.name, '"')
        text = f"COALESCE(CAST({cell} AS TEXT), '')"
        if column.kind == "date":
            text = f"TRIM({text})"
            missing = f"TRIM({text}, '{_DIGITS}') = {text}"
            plain = f"{text} LIKE '____-__-__%' AND TRIM(SUBSTR({text}, 12), '{_DIGITS}:.Z') = ''"
            value = _days(text)
        else:
            missing = f"SUBSTR(LTRIM({text}, ' +-.($€£'), 1, 1) NOT BETWEEN '0' AND '9'"
            plain, value = f"TRIM({text}, ' +-.eE{_DIGITS}') = ''", f"CAST({cell} AS DOUBLE PRECISION)"
        fill = column.fill
        if column.log_floor is not None:
            fill, floor = max(fill, column.log_floor), self.constant(column.log_floor)
            value = f"CASE WHEN {value} > {floor} THEN {value} ELSE {floor} END"
        value = f"CASE WHEN {missing} THEN {self.constant(fill)}\n      WHEN {plain} THEN {value} END"
        return self._input(column, value if column.log_floor is None else f"LN({value})")

    def lookup(self, column: EncodedColumn, values: Mapping[str, Any], default: Any) -> str:
        cell = _text(column.name, '"')
        text = f"TRIM(COALESCE(CAST({cell} AS TEXT), ''))"
        cases = " ".join(
            f"WHEN {_text(spelling)} THEN {self.constant(value)}"
            for key, value in values.items()
            for spelling in _spellings(column, key)
        )
        key = self._input(column, f"LOWER({text})" if ignores_case(column) else text)
        return f"CASE {key} {cases} ELSE {self.constant(default)} END"
