"""Where a linear rule on two columns gives each class: exact polygons inside a box."""

from typing import NamedTuple

import numpy as np

from linsep.base.arrays import Floats

_UNIT_SQUARE = [(0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0)]
_Corners = list[tuple[float, float]]


class Box(NamedTuple):
    low: Floats  # (2,)
    high: Floats  # (2,)

    def to_unit(self, points: Floats) -> Floats:
        return (points - self.low) / (self.high - self.low)

    def from_unit(self, points: Floats) -> Floats:
        return self.low + points * (self.high - self.low)


def padded_box(points: Floats, share: float = 0.07) -> Box:
    """The points' bounds, widened by a share of their range. NaN is passed over."""
    low = np.nan_to_num(np.fmin.reduce(points, axis=0, initial=np.nan))
    high = np.nan_to_num(np.fmax.reduce(points, axis=0, initial=np.nan))
    size = np.maximum(np.abs(low), np.abs(high))
    # A column that is constant, or nearly so in floating point, has no range to go by.
    span = np.where(high - low > 1e-13 * size, high - low, np.where(size > 0, size, 1.0))
    return Box(low - share * span, high + share * span)


def class_regions(coef: Floats, intercept: Floats, box: Box, zero_is_positive: bool = False) -> list[Floats]:
    """Each class's region as a (corners, 2) polygon, with no corners where the class is never given.

    `coef` is (outputs, 2). One output scores the second of two classes; among equal scores the first wins.

    >>> box = Box(np.zeros(2), np.full(2, 4.0))
    >>> class_regions(np.array([[1.0, 0.0]]), np.array([-1.0]), box)[0].tolist()
    [[0.0, 0.0], [1.0, 0.0], [1.0, 4.0], [0.0, 4.0]]
    """
    planes = _unit_planes(coef, intercept, box)
    if len(planes) == 1:
        planes = np.vstack([np.zeros(3), planes])
    regions = []
    for own, plane in enumerate(planes):
        corners = _UNIT_SQUARE
        for rival, lead in enumerate((plane - planes).tolist()):
            if any(lead):
                corners = _clip(corners, *lead)
            elif rival > own if zero_is_positive and len(coef) == 1 else rival < own:
                corners = []
        regions.append(box.from_unit(np.array(corners if len(corners) > 2 else []).reshape(-1, 2)))
    return regions


def inner_edges(regions: list[Floats], box: Box) -> Floats:
    """The (edges, 2, 2) segments along which two regions meet, each once."""
    found: dict[tuple[float, ...], Floats] = {}
    for corners in regions:
        unit = box.to_unit(corners)
        for end in range(len(corners)):
            middle = ((unit[end - 1] + unit[end]) / 2).round(7).tolist()
            if min(middle) > 0 and max(middle) < 1:
                found.setdefault(tuple(middle), corners[[end - 1, end]])
    return np.array(list(found.values())).reshape(-1, 2, 2)


def level_line(coef: Floats, intercept: float, box: Box) -> Floats:
    """The part of the line coef·x + intercept = 0 inside the box: (1, 2, 2), or (0, 2, 2) if it misses."""
    return inner_edges(class_regions(np.reshape(coef, (1, 2)), np.array([intercept]), box), box)


def _unit_planes(coef: Floats, intercept: Floats, box: Box) -> Floats:
    """The scores as functions of the unit square, where clipping is free of the columns' scales."""
    return np.column_stack([coef * (box.high - box.low), coef @ box.low + intercept])


def _clip(corners: _Corners, a: float, b: float, c: float) -> _Corners:
    """The part of a convex polygon where a·x + b·y + c ≥ 0 (Sutherland and Hodgman)."""
    sides = [a * x + b * y + c for x, y in corners]
    kept = []
    for index, (x, y) in enumerate(corners):
        following = (index + 1) % len(corners)
        here, there = sides[index], sides[following]
        if here >= 0:
            kept.append((x, y))
        if here < 0 < there or there < 0 < here:
            share = here / (here - there)
            kept.append((x + share * (corners[following][0] - x), y + share * (corners[following][1] - y)))
    return kept
