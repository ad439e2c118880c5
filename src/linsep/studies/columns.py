"""One feature as one number per row, in the user's units: what an axis of a plot shows."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from linsep.base.arrays import Floats, as_dense

if TYPE_CHECKING:
    from linsep.data.table import Table
    from linsep.data.values import Reading


class Feature(NamedTuple):
    name: str
    values: Floats  # NaN where missing; a position in `levels` for a category; days since 1970 for a date
    levels: tuple[str, ...] = ()
    is_date: bool = False


def table_features(table: Table, readings: dict[str, Reading]) -> list[Feature]:
    # Imported here, so that plotting an estimator on arrays does not load Polars.
    from linsep.data.categories import fit_category, missing_count
    from linsep.data.values import read_values

    numeric = {name: reading for name, reading in readings.items() if reading.kind != "category"}
    columns = as_dense(read_values(table, numeric).matrix).T
    found = {
        name: Feature(name, values, is_date=numeric[name].kind == "date")
        for name, values in zip(numeric, columns, strict=True)
    }
    for name in readings.keys() - numeric.keys():
        coded = table.coded(name)
        category = fit_category(name, coded.counts())
        # A few missing cells are pooled with the rare values, which a plot must not show them as.
        known = np.array(
            [cell in category.levels or not missing_count({cell: 1}) for cell in coded.spellings], bool
        )[coded.codes]
        slots, places = np.unique(category.slot_of_rows(coded)[known], return_inverse=True)
        found[name] = Feature(
            name, np.full(len(known), np.nan), tuple(category.levels[slot] for slot in slots)
        )
        found[name].values[known] = places
    return [found[name] for name in readings]
