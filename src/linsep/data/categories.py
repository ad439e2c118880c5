"""One-hot encoding of a text column, with its rare values pooled."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from linsep.base.arrays import Ints
from linsep.data.cells import MISSING_WORDS, case_matters, na_is_a_code, tidy, word_identity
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
    names: dict[str, str] = {}
    level_of = dict.fromkeys(missing, MISSING_LEVEL)
    # The commonest spelling comes first and names the level.
    for spelling in sorted(counts, key=lambda spelling: (-counts[spelling], spelling)):
        is_missing = tidy(spelling).lower() in missing
        level = (
            MISSING_LEVEL
            if is_missing
            else names.setdefault(word_identity(spelling, case_sensitive), tidy(spelling))
        )
        sizes[level] += counts[spelling]
        # The second key serves exports, which cannot compose accents.
        bare = spelling.strip(" ")
        level_of[_key(spelling, case_sensitive)] = level_of[bare if case_sensitive else bare.lower()] = level
    fewest = min(10, sizes.total() // 100)
    levels = sorted(level for level, size in sizes.most_common(MAX_LEVELS) if size >= fewest)
    places = {level: place for place, level in enumerate(levels)}
    slots = {key: places[level] for key, level in sorted(level_of.items()) if level in places}
    if len(levels) == len(sizes):
        return CategoryColumn(name, tuple(levels), slots, None, case_sensitive)
    return CategoryColumn(name, (*levels, OTHER_LEVEL), slots, len(levels), case_sensitive)
