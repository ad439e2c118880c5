"""The coordinates that the solvers work in, and the penalty in those coordinates.

A solver sees z = (x - centre)·units, then a constant for the intercept. That changes no optimum, and keeps
a column's offset and scale from costing digits. Its weights w are flat: (outputs, columns + 1) unrolled.
"""

from math import inf
from typing import NamedTuple

import numpy as np

from linsep.base.arrays import Bools, Floats
from linsep.kernels.frame import fill_rule
from linsep.learn.logistic.settings import LogisticSettings
from linsep.learn.moments import Moments

_FAR_SPREADS = 100


class Penalty(NamedTuple):
    """½·Σ ridge·w² + Σ l1·|w|"""

    ridge: Floats
    l1: Floats | None

    def at(self, w: Floats) -> float:
        return float((self.ridge * w).dot(w) / 2 + (0 if self.l1 is None else self.l1 @ abs(w)))

    @property
    def absent(self) -> bool:
        return self.l1 is None and not self.ridge.any()


class Frame(NamedTuple):
    """Each array has an entry per column and a last one for the intercept."""

    centre: Floats
    units: Floats  # 0 leaves out a constant column, or the intercept
    sizes: Floats  # the penalty falls on sizes·w
    far: Bools | None = None  # the columns with no zeros that lie far from zero, if there are any

    def penalty(self, C: float, l1_ratio: float, outputs: int) -> Penalty:
        """The objective is scikit-learn's divided by C."""
        sizes = self.sizes if outputs == 1 else np.concatenate([self.sizes] * outputs)
        return Penalty(sizes * ((1 - l1_ratio) / C) * sizes, sizes * (l1_ratio / C) if l1_ratio / C else None)

    def to_rule(self, w: Floats) -> Floats:
        """(outputs, columns + 1) in the units of the data, the intercept last."""
        rule = np.empty((w.size // len(self.units), len(self.units)))
        fill_rule(self.centre, self.units, w.ravel(), rule)
        return rule

    def from_rule(self, rule: Floats) -> Floats:
        w = np.divide(rule, self.units, out=np.zeros(rule.shape), where=self.units > 0)
        w[:, -1] += self.units[-1] * rule.dot(self.centre)
        return w.ravel()


def least_spread(settings: LogisticSettings) -> float:
    """Narrower columns are not stretched further: their units, or their penalty, would overflow."""
    return 1e-300 if settings.standardize or inf == settings.C else 1e-50


def scaled_frame(moments: Moments, settings: LogisticSettings) -> Frame:
    """Columns of mean 0 and spread 1. With no intercept to absorb it, a column keeps its offset."""
    centre = moments.mean * settings.fit_intercept
    spread = moments.std if settings.fit_intercept else np.hypot(moments.mean, moments.std)
    units = (spread > 0) / np.maximum(spread, least_spread(settings))
    sizes = spread * units if settings.standardize else units
    far = ((moments.low > 0) | (moments.high < 0)) & (abs(centre * units) > _FAR_SPREADS)
    return Frame(
        np.append(centre, 0.0),
        np.append(units, settings.fit_intercept),
        np.append(sizes, 0.0),
        np.append(far, False) if far.any() else None,
    )


def plain_frame(n_columns: int, settings: LogisticSettings) -> Frame:
    """The columns as they are."""
    ones = np.ones(n_columns)
    return Frame(np.zeros(n_columns + 1), np.append(ones, settings.fit_intercept), np.append(ones, 0.0))
