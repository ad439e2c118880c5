"""The rule as a Python file with no dependencies: standalone.py, with the model's numbers filled in."""

from importlib.resources import files

from linsep.data.cells import FALSE_WORDS, TRUE_WORDS
from linsep.model.model import Model

_LISTED_BY_LINE = ("columns", "coef")


def export(model: Model) -> str:
    rule, encoding = model.rule, model.encoding.to_json()
    content = {
        "classes": list(model.classes),
        "link": rule.decision.link,
        "zero_is_positive": rule.decision.zero_is_positive,
        # A sparse file has no fixed list of columns, and lists only the cells that are not 0.
        "absent_is_zero": not model.encoding.table_names,
        "truth": dict.fromkeys(TRUE_WORDS, 1.0) | dict.fromkeys(FALSE_WORDS, 0.0),
        "columns": encoding["columns"],
        "products": encoding["products"],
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
