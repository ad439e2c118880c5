"""Where any scoring of two columns gives each class, as outlines: for squares, products and logarithms."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from linsep.base.arrays import Floats
from linsep.geometry.regions import Box, class_regions, inner_edges, level_line

# From (points, 2) to (points, outputs) scores. One output scores the second of two classes.
Surface: TypeAlias = Callable[[Floats], Floats]

_PROBES = 9
_STEPS = 241


class Outlines(NamedTuple):
    regions: list[list[Floats]]  # for each class, its rings; a hole runs against the ring around it
    boundary: list[Floats]  # polylines
    dead_zone: list[Floats]  # polylines where a single score is ±θ


def outlines(
    surface: Surface, box: Box, theta: float = 0.0, zero_is_positive: bool = False, rows: Floats | None = None
) -> Outlines:
    """Exact polygons where the scores are linear; otherwise curves, traced on a grid.

    The grid is finer where `rows` are crowded, so that a curve passes each on its true side.
    """
    plane = _as_plane(surface, box)
    if plane is None:
        lines = np.linspace(*box, _STEPS)
        if rows is not None and len(rows):
            lines = np.vstack(
                [lines, np.quantile(rows, np.linspace(0, 1, _STEPS // 2), axis=0, method="nearest")]
            )
        return _traced(surface, np.unique(lines[:, 0]), np.unique(lines[:, 1]), theta)
    coef, intercept = plane
    regions = class_regions(coef, intercept, box, zero_is_positive)
    levels = (-theta, theta) if theta and len(coef) == 1 else ()
    return Outlines(
        [[corners] if len(corners) else [] for corners in regions],
        list(inner_edges(regions, box)),
        [edge for level in levels for edge in level_line(coef, intercept[0] - level, box)],
    )


def _grid(across: Floats, up: Floats) -> Floats:
    return np.stack(np.meshgrid(across, up), axis=-1).reshape(-1, 2)


def _as_plane(surface: Surface, box: Box) -> tuple[Floats, Floats] | None:
    """The (coef, intercept) that three corners give, if they explain the scores all over the box."""
    unit = _grid(*[np.linspace(0, 1, _PROBES)] * 2)
    scores = surface(box.from_unit(unit))
    slopes = scores[[_PROBES - 1, -_PROBES]] - scores[0]
    if not np.abs(scores[0] + unit @ slopes - scores).max() <= 1e-5 * np.abs(scores).max():
        return None
    coef = slopes.T / (box.high - box.low)
    return coef, scores[0] - coef @ box.low


def _traced(surface: Surface, across: Floats, up: Floats, theta: float) -> Outlines:
    from contourpy import contour_generator

    scores = surface(_grid(across, up))
    if scores.shape[1] == 1:
        leads = np.hstack([-scores, scores])
    else:
        second, first = np.sort(scores, axis=1)[:, -2:].T
        leads = scores - np.where(scores == first[:, None], second[:, None], first[:, None])
    tracers: list[Any] = [
        contour_generator(
            across, up, lead.reshape(len(up), -1), fill_type="OuterOffset", line_type="Separate"
        )
        for lead in leads.T
    ]
    regions = [
        [
            ring
            for points, starts in zip(*tracer.filled(0, np.inf), strict=True)
            for ring in np.split(points, starts[1:-1])
        ]
        for tracer in tracers
    ]
    levels = (-theta, theta) if theta and scores.shape[1] == 1 else ()
    return Outlines(
        regions,
        [line for tracer in tracers[1:] for line in tracer.lines(0)],
        [line for level in levels for line in tracers[1].lines(level)],
    )
