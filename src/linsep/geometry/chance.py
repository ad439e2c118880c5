"""How likely it is that two classes would separate even if the labels meant nothing."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from linsep.geometry.budget import Budget
from linsep.geometry.problem import Problem, robust_frame
from linsep.geometry.proof import prove

LIKELY = 0.05
SHUFFLES = 60
_MOST_CELLS_FOR_RANK = 300_000


@dataclass(frozen=True)
class Chance:
    probability: float
    method: Literal["cover", "shuffles"]

    @property
    def likely(self) -> bool:
        return self.probability >= LIKELY


def _log_choose(n: int, k: int) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)


def log_cover_count(rows: int, dimension: int) -> float:
    """The log of how many labellings of points in general position a hyperplane can make (Cover, 1965)."""
    if rows <= dimension + 1:
        return rows * math.log(2)
    k = np.arange(1, dimension + 1)
    return math.log(2) + float(np.logaddexp.reduce(np.append(0, np.log((rows - k) / k).cumsum())))


def chance_of_separation(problem: Problem, budget: Budget, seed: int) -> Chance:
    """Cover's count treats labels as coin flips. A small class separates more often, so it gets shuffles."""
    points, rows = problem.points, len(problem.y)
    dimension = points.n_columns
    if rows * dimension <= _MOST_CELLS_FOR_RANK:
        with np.errstate(all="ignore"):
            vectors = robust_frame(points).vectors(points.dense(np.arange(rows)))
        dimension = int(np.linalg.matrix_rank(np.nan_to_num(vectors, posinf=0, neginf=0))) - 1
    count = log_cover_count(rows, dimension)
    cover = Chance(min(math.exp(count - rows * math.log(2)), 1.0), "cover")
    # Even if every such labelling had these class sizes, would they be too few to matter?
    if cover.probability > 0.5 or count - _log_choose(rows, int(problem.y.sum())) < math.log(LIKELY):
        return cover
    shuffler = np.random.default_rng(seed)
    separated: list[bool] = []
    while len(separated) < SHUFFLES:
        separable = prove(replace(problem, y=shuffler.permutation(problem.y)), budget).separable
        if separable is None:
            break
        separated.append(separable)
        if len(separated) == SHUFFLES // 3 and not 0 < sum(separated) < SHUFFLES // 10:
            break  # plainly on one side of LIKELY
    if len(separated) < SHUFFLES // 3 or not any(separated):
        return cover
    return Chance(sum(separated) / len(separated), "shuffles")
