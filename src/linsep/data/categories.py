"""One-hot encoding of a text column, with its rare values pooled."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from linsep.base.arrays import Ints
from linsep.data.cells import MISSING_WORDS, case_matters, counted, na_is_a_code, quoted, tidy
from linsep.data.table import Coded

MAX_LEVELS = 1000
MISSING_LEVEL = "(missing)"
OTHER_LEVEL = "(other)"


@dataclass(frozen=True)
class CategoryColumn:
    """A design column of 0 or 1 for each of `levels`. A cell puts its 1 at `slots.get(key, other)`.

    The key is the cell without surrounding spaces, in lower case unless `case_sensitive`, and "" for a
    null. Where `other` is None, a key that `slots` lacks leaves every level at 0.
    """

    kind: ClassVar = "category"

    name: str
    levels: tuple[str, ...]
    slots: dict[str, int]
    other: int | None = None
    case_sensitive: bool = False

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(f"{self.name}={level}" for level in self.levels)

    @property
    def description(self) -> str:
        pooled = "" if self.other is None else ", one of them for all its rare values"
        gaps = ", one for missing cells" if MISSING_LEVEL in self.levels else ""
        return (
            f"{quoted(self.name)} holds categories: it becomes {counted(len(self.levels), 'column')} of "
            f"0 or 1{gaps}{pooled}."
        )

    def slot_of_rows(self, coded: Coded) -> Ints:
        """The level of each row, or -1 for none."""
        other = -1 if self.other is None else self.other
        slots = [self.slots.get(_key(spelling, self.case_sensitive), other) for spelling in coded.spellings]
        return np.array(slots, dtype=np.int32)[coded.codes]


def _key(spelling: str, case_sensitive: bool) -> str:
    return tidy(spelling) if case_sensitive else tidy(spelling).lower()


def _missing_words(counts: Mapping[str, int]) -> list[str]:
    return [word for word in MISSING_WORDS if word != "na" or not na_is_a_code(counts)]


def missing_count(counts: Mapping[str, int]) -> int:
    words = _missing_words(counts)
    return sum(count for spelling, count in counts.items() if tidy(spelling).lower() in words)


def fit_category(name: str, counts: Mapping[str, int]) -> CategoryColumn:
    """The levels for spellings with these counts. A level needs 1% of the rows, or 10, to stand alone."""
    case_sensitive = case_matters(counts)
    missing = _missing_words(counts)
    sizes: Counter[str] = Counter()
    level_of: dict[str, str] = {}
    # The commonest spelling comes first and names the level.
    for spelling in sorted(counts, key=lambda spelling: (-counts[spelling], spelling)):
        key = _key(spelling, case_sensitive)
        stem = level_of.get(key.removesuffix("."), tidy(spelling))
        sizes[level_of.setdefault(key, MISSING_LEVEL if key.lower() in missing else stem)] += counts[spelling]
    fewest = min(10, sizes.total() // 100)
    levels = sorted(level for level, size in sizes.most_common(MAX_LEVELS) if size >= fewest)
    places = {level: place for place, level in enumerate(levels)}
    level_of |= dict.fromkeys(missing, MISSING_LEVEL)
    slots = {key: places[level] for key, level in sorted(level_of.items()) if level in places}
    if len(levels) == len(sizes):
        return CategoryColumn(name, tuple(levels), slots, None, case_sensitive)
    return CategoryColumn(name, (*levels, OTHER_LEVEL), slots, len(levels), case_sensitive)
