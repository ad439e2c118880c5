"""What the try-a-row calculator needs: the model's numbers, its fields, and some rows to start from."""

from typing import Any

import numpy as np

from linsep.base.arrays import Floats, as_dense
from linsep.data.categories import MISSING_LEVEL, CategoryColumn
from linsep.data.dataset import Dataset
from linsep.data.encoding import NumberColumn
from linsep.data.values import read_values
from linsep.model.model import Model
from linsep.present.names import short
from linsep.present.palette import class_colour
from linsep.studies.relevance import rows_per_class

MAX_CALCULATOR_COLUMNS = 2000
MAX_CALCULATOR_WEIGHTS = 20_000
_MOST_EXAMPLES = 7
_MILLISECONDS_A_DAY = 86_400_000


def calculator_data(model: Model, dataset: Dataset) -> dict[str, Any] | None:
    """None for a model too large for a page."""
    rule = model.rule
    if rule.coef.shape[1] > MAX_CALCULATOR_COLUMNS or rule.coef.size > MAX_CALCULATOR_WEIGHTS:
        return None
    first = np.flatnonzero(dataset.y < _MOST_EXAMPLES)
    rows = first[rows_per_class(dataset.y[first], 1)]
    examples = dataset.take(rows[dataset.y[rows].argsort()])
    matrix = read_values(examples.table, examples.numeric_readings).matrix
    values = as_dense(matrix).T
    numbers = dict(zip(examples.numeric_readings, values, strict=True))
    fields, cells = zip(
        *(
            _category(column, examples)
            if isinstance(column, CategoryColumn)
            else _number(column, numbers[column.name])
            for column in model.encoding.columns
        ),
        strict=True,
    )
    return {
        "columns": fields,
        "products": model.encoding.products,
        "coef": rule.coef.tolist(),
        "intercept": rule.intercept.tolist(),
        "link": model.decision.link,
        "zeroIsPositive": model.decision.zero_is_positive,
        "classes": [
            {"name": short(name), "colour": class_colour(code)} for code, name in enumerate(model.classes)
        ],
        "examples": [
            {"label": f"{short(model.classes[code], 20)} (line {line})", "values": row}
            for code, line, row in zip(
                examples.y, examples.table.lines, zip(*cells, strict=True), strict=True
            )
        ],
    }


def _category(column: CategoryColumn, examples: Dataset) -> tuple[dict[str, Any], list[str]]:
    """An option's value is the level that gets the 1. A missing or new value may have none."""
    options = [(short(level), place) for place, level in enumerate(column.levels)]
    if column.other is None:
        options.append(("(other)" if MISSING_LEVEL in column.levels else "(other or missing)", -1))
    field = {"name": short(column.name), "kind": "category", "width": len(column.levels), "options": options}
    return field, list(map(str, column.slot_of_rows(examples.table.coded(column.name))))


def _number(column: NumberColumn, values: Floats) -> tuple[dict[str, Any], list[str]]:
    field: dict[str, Any] = {
        "name": short(column.name),
        "kind": column.kind,
        "fill": column.fill,
        "floor": column.log_floor,
        "input": "number",
    }
    cells = [repr(value).removesuffix(".0") for value in values.tolist()]
    if column.kind == "boolean":
        field["options"] = [("yes", 1), ("no", 0), (MISSING_LEVEL, "")]
    elif column.kind == "date":
        timed = bool((values % 1 > 0).any())
        field["input"] = "datetime-local" if timed else "date"
        moments = np.round(np.nan_to_num(values) * _MILLISECONDS_A_DAY).astype("datetime64[ms]")
        cells = np.datetime_as_string(moments, "ms" if timed else "D").tolist()
    return field, ["" if np.isnan(value) else cell for value, cell in zip(values, cells, strict=True)]
