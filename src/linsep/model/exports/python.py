"""The rule as a Python file with no dependencies: standalone.py, with the model's numbers filled in."""

from importlib.resources import files
from typing import Any

from linsep.data.cells import BOOLEAN_VALUES
from linsep.data.columns import column_to_json
from linsep.model.model import Model

_LISTED_BY_LINE = ("columns", "coef")


def export(model: Model) -> str:
    rule, encoding = model.rule, model.encoding
    content: dict[str, Any] = {
        "classes": list(model.classes),
        "link": rule.decision.link,
        "zero_is_positive": rule.decision.zero_is_positive,
        # A sparse file has no fixed list of columns, and lists only the cells that are not 0.
        "absent_is_zero": not encoding.table_names,
        "truth": BOOLEAN_VALUES,
        "columns": list(map(column_to_json, encoding.columns)),
        "products": list(map(tuple, encoding.products)),
        "intercept": rule.intercept.tolist(),
        "coef": rule.coef.tolist(),
    }
    # Everything goes through repr, so a name can only ever be a string.
    values = {key: repr(value) for key, value in content.items()}
    for key in _LISTED_BY_LINE:
        values[key] = "[\n" + "".join(f"        {item!r},\n" for item in content[key]) + "    ]"
    literal = "{\n" + "".join(f"    {key!r}: {value},\n" for key, value in values.items()) + "}"
    template = files("linsep.model.exports").joinpath("standalone.py").read_text(encoding="utf-8")
    return template.replace("MODEL: Any = {}", f"MODEL: Any = {literal}")
