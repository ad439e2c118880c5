"""The rule as a spreadsheet formula, for the first row of data laid out as the training file was."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from linsep.base.errors import check_limit
from linsep.data.cells import quoted
from linsep.data.columns import EncodedColumn, NumberColumn
from linsep.model.exports.terms import ignores_case, score_terms
from linsep.model.model import Model

# Excel's own limits.
MAX_FORMULA_CHARACTERS = 8192
MAX_TEXT_CHARACTERS = 255
MAX_SHEET_COLUMNS = 16384
_DAYS_BEFORE_1970 = 25569
_REMEDY = "export to sql or python"


def export(model: Model) -> str:
    """One formula. If it would be too long for a cell, its parts follow it, separated by tabs."""
    sheet, rule = _Sheet(model), model.rule
    # An array constant weighs a cell for every class at once.
    score = "+".join(score_terms(model.encoding, rule.coef.T, rule.intercept, sheet))
    formulas = [_choice(model, score)]
    if _length(formulas[0]) > MAX_FORMULA_CHARACTERS:
        formulas = _in_parts(model, sheet)
    check_limit(
        "characters in an Excel formula", max(map(_length, formulas)), MAX_FORMULA_CHARACTERS, _REMEDY
    )
    return "\t".join(formulas) + "\n"


def placement(model: Model) -> str:
    """Where the formula goes, and which cells it reads."""
    sheet = _Sheet(model)
    cells = [f"{quoted(column.name)} in {sheet.cell(column)}" for column in model.encoding.columns]
    shown = cells if len(cells) <= 8 else [*cells[:6], "…", cells[-1]]
    return f"Paste into {sheet.free_cell(0)} and fill down. It reads {', '.join(shown)}."


def _length(formula: str) -> int:
    """As Excel counts, in UTF-16 units."""
    return len(formula.encode("utf-16-le")) // 2


def _choice(model: Model, scores: str) -> str:
    labels = list(map(_text, model.classes))
    if len(model.rule.coef) == 1:
        above = ">=" if model.decision.zero_is_positive else ">"
        return f"=IF({scores}{above}0,{labels[1]},{labels[0]})"
    return f"=INDEX({{{','.join(labels)}}},MATCH(MAX({scores}),{scores},0))"


def _in_parts(model: Model, sheet: "_Sheet") -> list[str]:
    """The choice, then each score, then the running sums that a long score continues from."""
    rule = model.rule
    scores: list[str] = []
    running: list[str] = []
    for weights, bias in zip(rule.coef, rule.intercept, strict=True):
        first, *terms = score_terms(model.encoding, weights, bias, sheet)
        formula = f"={first}"
        for term in terms:
            if _length(formula) + _length(term) >= MAX_FORMULA_CHARACTERS:
                running.append(formula)
                formula = f"={sheet.free_cell(len(rule.coef) + len(running))}"
            formula += f"+{term}"
        scores.append(formula)
    cells = sheet.free_cell(1) + f":{sheet.free_cell(len(scores))}" * (len(scores) > 1)
    return [_choice(model, cells), *scores, *running]


def _text(text: str) -> str:
    """Without control characters, as CLEAN leaves it: a tab or line break would end the cell when pasted."""
    check_limit("characters in an Excel text", _length(text), MAX_TEXT_CHARACTERS, _REMEDY)
    return '"' + re.sub("[\0-\x1f]", "", text).replace('"', '""') + '"'


def _letters(number: int) -> str:
    return _letters((number - 1) // 26) + chr(ord("A") + (number - 1) % 26) if number else ""


class _Sheet:
    def __init__(self, model: Model) -> None:
        encoding = model.encoding
        names = dict.fromkeys([*encoding.table_names, *(column.name for column in encoding.columns)])
        self._numbers = {name: number for number, name in enumerate(names, 1)}
        self._row = 1 + encoding.had_header
        self.free_cell(0)

    def cell(self, column: EncodedColumn) -> str:
        return f"{_letters(self._numbers[column.name])}{self._row}"

    def free_cell(self, offset: int) -> str:
        """A cell to the right of the table."""
        number = len(self._numbers) + 1 + offset
        check_limit("columns of a sheet", number, MAX_SHEET_COLUMNS, "export to python or onnx")
        return f"{_letters(number)}{self._row}"

    def constant(self, value: Any) -> str:
        return f"{{{self._listed(value)}}}" if np.size(value) > 1 else self._listed(value)

    def _listed(self, value: Any) -> str:
        return ",".join(repr(number).removesuffix(".0").upper() for number in np.ravel(value).tolist())

    def number(self, column: NumberColumn) -> str:
        cell, origin = self.cell(column), _DAYS_BEFORE_1970 * (column.kind == "date")
        value = f'IF(ISNUMBER({cell}),{cell},IFERROR(VALUE({cell}&""),{self.constant(column.fill + origin)}))'
        if origin:
            return f"({value}-{origin})"
        return value if column.log_floor is None else f"LN(MAX({value},{self.constant(column.log_floor)}))"

    def lookup(self, column: EncodedColumn, values: Mapping[str, Any], default: Any) -> str:
        text = f"TRIM(CLEAN({self.cell(column)}))"
        text = f'IFERROR({f"LOWER({text})" if ignores_case(column) else text},"")'
        # EXACT, because MATCH alone reads * and ? as wildcards. TRIM also closes up inner spaces.
        keys = ",".join(_text(re.sub(" +", " ", key)) for key in values)
        row = f"IFERROR(MATCH(TRUE,EXACT({text},{{{keys}}}),0),{len(values) + 1})"
        table = ";".join(map(self._listed, [*values.values(), default]))
        return f"INDEX({{{table}}},{row},{0 if np.size(default) > 1 else 1})"
