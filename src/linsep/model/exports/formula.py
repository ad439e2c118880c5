"""The rule for a person to read, in the file's own units."""

import re
from collections.abc import Iterator

from linsep.base.arrays import Floats
from linsep.data.categories import MISSING_LEVEL, OTHER_LEVEL
from linsep.data.columns import NumberColumn
from linsep.data.encoding import Encoding
from linsep.model.model import Model

_ARITHMETIC = re.compile(r"[-+*/=×²^]|^[0-9.]")
_VALUES = {"number": "", "boolean": "1 for true, 0 for false; ", "date": "days since 1970-01-01; "}


def export(model: Model) -> str:
    lines = [*rule_lines(model), "", *_column_lines(model.encoding)]
    return "".join(" ".join(line.splitlines()) + "\n" for line in lines)


def rule_lines(model: Model) -> list[str]:
    """The scores, in the fewest digits that change no training prediction, and how they pick a class."""
    rule, names = model.rule.rounded(model.digits), _names(model.encoding)
    sums = [_sum(weights, bias, names) for weights, bias in zip(rule.coef, rule.intercept, strict=True)]
    if len(sums) == 1:
        negative, positive = model.classes
        above = "≥" if model.decision.zero_is_positive else ">"
        return [
            f"score = {sums[0]}",
            f"The class is {positive} if score {above} 0, and otherwise {negative}.",
        ]
    return [
        *(f"score({name}) = {total}" for name, total in zip(model.classes, sums, strict=True)),
        "The class is the one with the highest score; of equal scores, the first.",
    ]


def _number(value: float) -> str:
    return repr(float(value) + 0.0).removesuffix(".0")


def _names(encoding: Encoding) -> tuple[str, ...]:
    """The design's names, with brackets round each that could be read as arithmetic."""

    def shown(name: str) -> str:
        return f"[{name}]" if _ARITHMETIC.search(name) else name

    columns: list[NumberColumn] = []
    for column in encoding.columns:
        if isinstance(column, NumberColumn):
            columns.append(column._replace(name=shown(column.name)))
        else:
            columns += [NumberColumn(f"[{name}]", "boolean", 0) for name in column.names]
    return Encoding(tuple(columns), encoding.products).names


def _sum(weights: Floats, bias: float, names: tuple[str, ...]) -> str:
    terms = [(weight, f" × {name}") for weight, name in zip(weights.tolist(), names, strict=True) if weight]
    if bias or not terms:
        terms.append((bias, ""))
    text = " ".join(f"{'-' if weight < 0 else '+'} {_number(abs(weight))}{name}" for weight, name in terms)
    return "-" * text.startswith("-") + text[2:]


def _column_lines(encoding: Encoding) -> Iterator[str]:
    if not encoding.table_names:  # it learned from a sparse file
        yield "A feature that a row does not list is 0."
        return
    for column in encoding.columns:
        if isinstance(column, NumberColumn):
            floor = "" if column.log_floor is None else f"; under ln, at least {column.log_floor:.15g}"
            yield f"{column.name}: {_VALUES[column.kind]}{column.fill:.15g} if missing{floor}."
            continue
        rest = "has no term" if column.other is None else f"counts as {OTHER_LEVEL}"
        gap = f"an empty cell counts as {MISSING_LEVEL}, and " if MISSING_LEVEL in column.levels else ""
        yield f"{column.name}: the term for the row's value is 1, the others 0; {gap}any other value {rest}."
