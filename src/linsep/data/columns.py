"""The records of an encoding, and their form in a model file."""

import math
from typing import Any, NamedTuple, TypeAlias

from linsep.data.categories import CategoryColumn
from linsep.data.cells import Kind


class NumberColumn(NamedTuple):
    """One design column: x is the cell's value, or `fill` if it has none; then ln(max(x, log_floor)) if set.

    A boolean's value is 1 for cells.TRUE_WORDS and 0 for cells.FALSE_WORDS, in any case. A date's value is
    days since 1970-01-01, with the time as a fraction; `day_first` says how 01/02/2024 was read.
    """

    name: str
    kind: Kind
    fill: float
    log_floor: float | None = None
    day_first: bool | None = None

    @property
    def names(self) -> tuple[str, ...]:
        return (self.name if self.log_floor is None else f"ln({self.name})",)


class Product(NamedTuple):
    """The design column (x[left] - left_centre) * (x[right] - right_centre), where x is those before it.

    A centre is 0 unless the column lies far from 0, where its square would be almost a copy of it.
    """

    left: int
    right: int
    left_centre: float = 0.0
    right_centre: float = 0.0


EncodedColumn: TypeAlias = NumberColumn | CategoryColumn


def column_to_json(column: EncodedColumn) -> dict[str, Any] | str:
    """A plain number that is 0 when missing is its name alone: a sparse file can have a million such."""
    if isinstance(column, NumberColumn):
        if column[1:] == ("number", 0.0, None, None):
            return column.name
        fields = column._asdict()
    else:
        fields = {"name": column.name, "kind": column.kind, **vars(column), "levels": list(column.levels)}
    return {key: value for key, value in fields.items() if value is not None}


def require(*conditions: bool) -> None:
    """Part of checking a model file: the caller turns the ValueError into one message."""
    if not all(conditions):
        raise ValueError


def are_text(*values: Any) -> bool:
    """JSON can spell half of a surrogate pair, which is no text."""
    return all(isinstance(value, str) and value.encode(errors="ignore").decode() == value for value in values)


def _are_finite(*values: Any) -> bool:
    return all(type(value) in (int, float) and math.isfinite(value) for value in values)


def _are_places(size: int, *values: Any) -> bool:
    return all(type(value) is int and 0 <= value < size for value in values)


def column_from_json(record: Any) -> EncodedColumn:
    if isinstance(record, str):
        return NumberColumn(record, "number", 0.0)
    if record["kind"] == "category":
        levels, slots, other = tuple(record["levels"]), dict(record["slots"]), record.get("other")
        require(
            are_text(*levels, *slots),
            _are_places(len(levels), *slots.values(), 0 if other is None else other),
        )
        return CategoryColumn(record["name"], levels, slots, other, bool(record["case_sensitive"]))
    name, kind, fill, floor, day_first = NumberColumn(**record)
    require(kind in ("number", "boolean", "date"), _are_finite(fill), day_first in (None, True, False))
    require(floor is None or (_are_finite(floor) and floor > 0))
    return NumberColumn(name, kind, float(fill), floor and float(floor), day_first)


def product_from_json(record: Any, width: int) -> Product:
    left, right, left_centre, right_centre = record
    require(_are_places(width, left, right), _are_finite(left_centre, right_centre))
    return Product(left, right, float(left_centre), float(right_centre))
