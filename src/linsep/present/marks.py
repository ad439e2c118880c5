"""The marks of a boundary picture: regions, rows, and their key. One plot and a sheet of many share them."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.lines import Line2D
from matplotlib.path import Path

from linsep.base.arrays import Bools, Floats, Ints
from linsep.present.names import short
from linsep.present.palette import GREY, INK, class_colour, class_marker, region_colour

# A key to more classes than this would leave no room for the picture.
_MOST_CLASSES_IN_KEY = 54
# At one nominal size a square looks larger than a disc, and a triangle smaller.
_AREA_FACTORS = {"o": 1.0, ".": 1.0, "s": 0.8, "D": 0.7}
BOUNDARY: dict[str, Any] = {"color": INK, "linewidth": 1.2}
DASHED: dict[str, Any] = {"color": "#555555", "linewidth": 0.9, "linestyle": (0, (4, 3))}


def draw_regions(ax: Axes, regions: Sequence[Sequence[Floats]], codes: Iterable[int]) -> None:
    """Each region is a list of rings, filled with the tint of its class."""
    shown = [(rings, code) for rings, code in zip(regions, codes, strict=True) if len(rings)]
    paths = [
        Path.make_compound_path(*(Path(np.vstack([ring, ring[:1]]), closed=True) for ring in rings))
        for rings, _ in shown
    ]
    colours = [region_colour(code) for _, code in shown]
    polygons = PolyCollection([], facecolors=colours, linewidths=0, zorder=0)
    polygons.set_verts_and_codes([path.vertices for path in paths], [path.codes for path in paths])  # type: ignore[misc]
    ax.add_collection(polygons, autolim=False)


def draw_lines(ax: Axes, segments: Sequence[Floats] | Floats, zorder: float = 4, **style: Any) -> None:
    ax.add_collection(LineCollection(list(segments), zorder=zorder, **style), autolim=False)


def marker_area(n_rows: int) -> float:
    """In points²: the more rows, the smaller."""
    return float(np.clip(420 / np.sqrt(max(n_rows, 1)), 6, 64))


def draw_rows(ax: Axes, points: Floats, y: Ints, is_test: Bools, is_wrong: Bools, area: float) -> None:
    """Training rows are filled and test rows hollow. A ring marks an error; a code of -1 has no label."""
    weight = min(1.0, np.sqrt(area) / 6)
    # The commonest class goes underneath, so that it hides no rare one.
    codes, counts = np.unique(y, return_counts=True)
    for code in codes[np.argsort(-counts, kind="stable")].tolist():
        colour, marker = (class_colour(code), class_marker(code)) if code >= 0 else (GREY, ".")
        filled = {"facecolors": colour, "edgecolors": "white", "linewidths": 0.4 * weight, "alpha": 0.85}
        hollow = {"facecolors": "white", "edgecolors": colour, "linewidths": 1.2 * weight, "zorder": 2}
        # A rare class must not get lost among the small marks of a crowd.
        size = _AREA_FACTORS.get(marker, 1.3) * (
            max(area, 16) if 100 * (y == code).sum() < len(y) and len(codes) < 10 else area
        )
        style: Any
        for rows, style in (((y == code) & ~is_test, filled), ((y == code) & is_test, hollow)):
            if rows.any():
                ax.scatter(points[rows, 0], points[rows, 1], s=size, marker=marker, **style)
    if is_wrong.any():
        # Where errors are many, heavy rings would hide the rows.
        crowded = is_wrong.sum() > 100 and area < 20
        ring: Any = {"facecolors": "none", "edgecolors": INK, "alpha": 0.75 if crowded else 1}
        width = (0.65 if crowded else 0.9) * weight
        ax.scatter(*points[is_wrong].T, s=3.4 * area, linewidths=width, zorder=3, **ring)  # type: ignore[misc]


def key_mark(label: str, marker: str, **style: Any) -> Line2D:
    return Line2D([], [], label=label, marker=marker, linestyle="none", **{"markersize": 6, **style})


def key_line(label: str, **style: Any) -> Line2D:
    return Line2D([], [], label=label, **style)


def row_key(classes: Sequence[str], y: Ints, is_test: Bools, is_wrong: Bools) -> list[Artist]:
    """Legend entries for the marks that `draw_rows` makes of these rows."""
    codes = np.unique(y[y >= 0]).tolist()
    key: list[Artist] = [
        key_mark(short(classes[code], 28), class_marker(code), color=class_colour(code))
        for code in codes[:_MOST_CLASSES_IN_KEY]
    ]
    if len(codes) > _MOST_CLASSES_IN_KEY:
        key.append(key_mark(f"and {len(codes) - _MOST_CLASSES_IN_KEY:,} more", "none"))
    if (y < 0).any():
        key.append(key_mark("other or no label", ".", color=GREY))
    if is_test.any():
        key.append(
            key_mark("test row (hollow)", "o", color=GREY, markerfacecolor="white", markeredgewidth=1.2)
        )
    if is_wrong.any():
        key.append(key_mark("misclassified", "o", color=INK, markerfacecolor="none", markersize=11))
    return key
