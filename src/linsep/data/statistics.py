"""What an encoding needs to know of its rows. Those of two batches add up with `+`."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from linsep.base.arrays import Floats, Ints
from linsep.data.categories import MISSING_LEVEL, fit_category, missing_count
from linsep.data.cells import Kind, counted, listed
from linsep.data.matrices import column_totals
from linsep.data.table import Table
from linsep.data.values import Reading, read_values

# Of a column's spellings in many batches, the commonest so many are counted: far more than can be levels.
_MOST_SPELLINGS = 200_000


class Column(NamedTuple):
    """A feature. `mean` is None for a category, and in days since 1970 for a date."""

    name: str
    kind: Kind
    missing: int
    mean: float | None


def numeric_readings(readings: Mapping[str, Reading]) -> dict[str, Reading]:
    return {name: reading for name, reading in readings.items() if reading.kind != "category"}


@dataclass(frozen=True)
class Statistics:
    """The arrays have an entry for each feature that is not a category."""

    readings: Mapping[str, Reading]
    rows: int
    sums: Floats
    counts: Ints
    spellings: Mapping[str, Mapping[str, int]]  # each category's cells, counted
    minima: Floats | None  # for logarithms: of the values, of the positive ones, and of their negatives

    @staticmethod
    def of(table: Table, readings: Mapping[str, Reading], *, log: bool = False) -> "Statistics":
        values = read_values(table, numeric_readings(readings)).matrix
        spellings = {
            name: table.coded(name).counts() for name, one in readings.items() if one.kind == "category"
        }
        minima = None
        if log:
            lowest = np.fmin.reduce(values, axis=0, initial=np.inf)
            # A column with a negative value takes no logarithm, so a table of such needs no further look.
            minima = np.array([lowest, lowest, lowest])
            if (lowest >= 0).any():
                minima[1] = np.min(values, axis=0, where=values > 0, initial=np.inf)
                minima[2] = -np.fmax.reduce(values, axis=0, initial=-np.inf)
        return Statistics(readings, table.n_rows, *column_totals(values), spellings, minima)

    def __add__(self, other: "Statistics") -> "Statistics":
        spellings = {name: _merged(own, other.spellings[name]) for name, own in self.spellings.items()}
        minima = (
            None if self.minima is None or other.minima is None else np.minimum(self.minima, other.minima)
        )
        totals = self.rows + other.rows, self.sums + other.sums, self.counts + other.counts
        return Statistics(self.readings, *totals, spellings, minima)

    @property
    def means(self) -> list[float]:
        return np.nan_to_num(self.sums / np.maximum(self.counts, 1)).tolist()

    @property
    def log_floors(self) -> list[float | None]:
        """Half the smallest positive value of each column with no negative one that is more than a flag."""
        assert self.minima is not None
        lowest, smallest, negated_highest = self.minima
        suited = (lowest >= 0) & (-negated_highest > smallest)
        return [
            floor / 2 or floor if suits else None
            for floor, suits in zip(smallest.tolist(), suited, strict=True)
        ]

    @property
    def features(self) -> tuple[Column, ...]:
        numeric = zip(
            numeric_readings(self.readings).items(), self.sums.tolist(), self.counts.tolist(), strict=True
        )
        columns = {
            name: Column(name, reading.kind, self.rows - count, total / count if count else None)
            for (name, reading), total, count in numeric
        }
        return tuple(
            columns.get(name) or Column(name, "category", missing_count(self.spellings[name]), None)
            for name in self.readings
        )

    def notes(self) -> list[str]:
        """What is done with the features, in sentences."""

        def named(kind: Kind) -> list[str]:
            return [name for name, reading in self.readings.items() if reading.kind == kind]

        categories = [fit_category(name, counts) for name, counts in self.spellings.items()]
        gappy = {c.name: c.missing for c in self.features if c.missing and c.kind != "category"}
        decisions = {
            "Read as true (1) or false (0)": named("boolean"),
            "Read as dates, in days since 1970": named("date"),
            "Read as categories, with a column of 0 or 1 for each value": named("category"),
            "Rare values are pooled into one": [
                column.name for column in categories if column.other is not None
            ],
            "Missing cells count as a category": [
                column.name for column in categories if MISSING_LEVEL in column.levels
            ],
            f"The training rows' mean fills {counted(sum(gappy.values()), 'missing cell')}": list(gappy),
        }
        return [f"{decision}: {listed(names, 8)}." for decision, names in decisions.items() if names]


def _merged(left: Mapping[str, int], right: Mapping[str, int]) -> Mapping[str, int]:
    counts = Counter(left)
    counts.update(right)
    return dict(counts.most_common(_MOST_SPELLINGS // 2)) if len(counts) > _MOST_SPELLINGS else counts
