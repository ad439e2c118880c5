"""The fewest features on which the classes still separate."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from linsep.base.arrays import Floats, Ints
from linsep.geometry.budget import Budget, OutOfBudget
from linsep.geometry.problem import Problem
from linsep.geometry.proof import prove


@dataclass(frozen=True)
class Fewest:
    features: tuple[int, ...]  # proved to suffice
    at_least: int  # every smaller set is proved not to; less than len(features) if the budget ran out


def fewest_features(problem: Problem, owners: Ints, weights: Floats, budget: Budget) -> Fewest:
    """For a separable problem. Column j needs both features owners[j], and has weights[j] in some rule."""
    search = _Search(problem, owners, budget)
    with np.errstate(all="ignore"):
        sizes = np.nan_to_num(np.abs(weights) * np.ptp(problem.glimpse(), axis=0))
    ranked = np.argsort(-np.bincount(owners.ravel(), sizes.repeat(2)), kind="stable").tolist()
    search.best, at_least = frozenset(ranked), 1
    try:
        search.shrink(ranked)
        while at_least < len(search.best) and not search.some_suffice(ranked, at_least):
            at_least += 1
    except OutOfBudget:
        pass
    return Fewest(tuple(sorted(search.best)), at_least)


class _Search:
    """More features never hurt, so each answer also settles every subset or every superset."""

    def __init__(self, problem: Problem, owners: Ints, budget: Budget) -> None:
        self.problem, self.owners, self.budget = problem, owners, budget
        self.best: frozenset[int] = frozenset()
        self.enough: list[frozenset[int]] = []
        self.too_few: list[frozenset[int]] = []

    def shrink(self, ranked: Sequence[int]) -> None:
        """Find the shortest run of the weightiest features that suffices, then drop those it can spare."""
        low, high = 0, len(ranked)
        while high - low > 1:
            middle = min(2 * low + 1, (low + high) // 2)
            low, high = (low, middle) if self._suffice(ranked[:middle]) else (middle, high)
        for feature in reversed(ranked[:high] if high > 1 else ()):
            self._suffice(self.best - {feature})

    def some_suffice(self, ranked: Sequence[int], size: int) -> bool:
        for chosen in map(frozenset, combinations(ranked, size)):
            if self._ruled_out(chosen):
                continue
            if self._suffice(chosen):
                return True
            # One large set that fails rules out a great many small ones.
            for feature in reversed(ranked if size > 1 else ()):
                if feature not in chosen and not self._suffice(chosen | {feature}):
                    chosen |= {feature}
        return False

    def _ruled_out(self, chosen: frozenset[int]) -> bool:
        self.budget.spend(calls=1, integers=len(self.too_few) / 2)
        return not chosen or any(map(chosen.issubset, reversed(self.too_few)))

    def _suffice(self, features: Iterable[int]) -> bool:
        chosen = frozenset(features)
        if any(map(chosen.issuperset, self.enough)):
            return True
        if self._ruled_out(chosen):
            return False
        if not self._separable(chosen):
            self.too_few = [*(known for known in self.too_few if not known < chosen), chosen]
            return False
        self.enough.append(chosen)
        self.best = min(self.best, chosen, key=len)
        return True

    def _separable(self, chosen: frozenset[int]) -> bool:
        columns = np.flatnonzero(np.isin(self.owners, list(chosen)).all(axis=1))
        points, y = self.problem.points, self.problem.y
        self.budget.spend(
            calls=40,
            cells=10 * (points.X.size * len(columns) / len(self.owners) + 2 * len(y) + 4 * self.owners.size),
        )
        points = points.select(columns)
        if len(columns) == 1 and self.problem.n_classes == 2:
            values = points.cells()[:, 0]
            first, second = values[y == 0], values[y == 1]
            return bool(first.max() < second.min() or second.max() < first.min())
        separable = prove(replace(self.problem, points=points), self.budget).separable
        if separable is None:
            raise OutOfBudget
        return separable
