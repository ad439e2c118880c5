"""A score as a sum of terms over a table's cells, for the languages that have one expression to say it in."""

from collections.abc import Mapping
from typing import Protocol

import numpy as np

from linsep.base.arrays import Floats
from linsep.data.categories import CategoryColumn
from linsep.data.cells import BOOLEAN_VALUES
from linsep.data.columns import EncodedColumn, NumberColumn
from linsep.data.encoding import Encoding


class Language(Protocol):
    """A value is a number, or an array with a number for each output."""

    def constant(self, value: float | Floats) -> str: ...

    def number(self, column: NumberColumn) -> str:
        """A number or date column's value: filled, and under its logarithm."""

    def lookup(
        self, column: EncodedColumn, values: Mapping[str, float | Floats], default: float | Floats
    ) -> str:
        """The value for the cell's text, without surrounding spaces and, if case is ignored, capitals."""


def ignores_case(column: EncodedColumn) -> bool:
    return not (isinstance(column, CategoryColumn) and column.case_sensitive)


def design_sources(encoding: Encoding) -> list[tuple[EncodedColumn, int]]:
    """For each design column before the products: the table's column, and which of its levels."""
    return [(column, level) for column in encoding.columns for level in range(len(column.names))]


def score_terms(encoding: Encoding, weights: Floats, bias: float | Floats, language: Language) -> list[str]:
    """The terms in the design's order, but none of weight 0. `weights` has a row per design column."""
    sources = design_sources(encoding)

    def value(place: int, centre: float = 0) -> str:
        column, level = sources[place]
        if isinstance(column, CategoryColumn):
            text = _by_level(column, np.arange(len(column.levels)) == level, language)
        elif column.kind == "boolean":
            text = language.lookup(column, BOOLEAN_VALUES, column.fill)
        else:
            text = language.number(column)
        return f"({text} - {language.constant(centre)})" if centre else text

    terms = []
    for place, (column, level) in enumerate(sources):
        if isinstance(column, NumberColumn):
            if weights[place].any():
                terms.append(f"{language.constant(weights[place])} * {value(place)}")
        elif level == 0 and (of_levels := weights[place : place + len(column.levels)]).any():
            terms.append(_by_level(column, of_levels, language))
    for weight, product in zip(weights[len(sources) :], encoding.products, strict=True):
        if weight.any():
            left, right = value(product.left, product.left_centre), value(product.right, product.right_centre)
            terms.append(f"{language.constant(weight)} * ({left} * {right})")
    return [*terms, language.constant(bias)]


def _by_level(column: CategoryColumn, values: np.ndarray, language: Language) -> str:
    values = values.astype(float)
    default = np.zeros_like(values[0]) if column.other is None else values[column.other]
    special = {key: values[slot] for key, slot in column.slots.items() if (values[slot] != default).any()}
    return language.lookup(column, special, default) if special else language.constant(default)
