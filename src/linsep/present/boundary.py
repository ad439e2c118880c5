"""A classifier's boundary among its rows, and each row's distance from it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator

from linsep.base.arrays import Floats, Ints
from linsep.geometry.curves import outlines
from linsep.geometry.regions import Box, padded_box
from linsep.present.figures import axes_or_new, name_axes, side_legend
from linsep.present.marks import (
    BOUNDARY,
    DASHED,
    draw_lines,
    draw_regions,
    draw_rows,
    key_line,
    marker_area,
    row_key,
)
from linsep.present.names import short
from linsep.present.palette import INK, PALETTE
from linsep.studies.columns import Feature
from linsep.studies.relevance import drawn_rows
from linsep.studies.scene import Scene, make_scene

MAX_DRAWN_ROWS = 4000
_MOST_TICK_NAMES = 40
_MOST_NAMED_CLUSTERS = 120


def plot_boundary(
    model: Any,
    X: Any,
    y: Any = None,
    *,
    ax: Axes | None = None,
    test_rows: Any = None,
    features: Sequence[str | int] | None = None,
    feature_names: Sequence[str] | None = None,
    title: str | None = None,
) -> Axes:
    """Draw the rows of `X`, the region of each class, and a ring round each row that the model gets wrong.

    `model` is a fitted classifier or pipeline with `decision_function`, or what `linsep.load` returns; a
    loaded model finds `y` in its target column. `test_rows` (a mask or row numbers) are drawn hollow.
    With more than two features no line on a plane is the boundary, so none is drawn: the axes show two
    `features` (by default the most telling) and give up part of their room to `plot_distances`.

    >>> from linsep import Perceptron, plot_boundary
    >>> X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], ["no", "no", "no", "yes"]
    >>> ax = plot_boundary(Perceptron().fit(X, y), X, y, feature_names=["a", "b"])
    >>> ax.get_xlabel(), ax.get_title(loc="left")
    ('a', 'Right: 4/4 rows')
    """
    scene = make_scene(model, X, y, test_rows, features, feature_names)
    return draw_scene(axes_or_new(ax, *scene_size(scene)), scene, title)


def plot_distances(
    model: Any, X: Any, y: Any = None, *, ax: Axes | None = None, test_rows: Any = None
) -> Axes:
    """Draw each row's signed distance from the boundary, over all the features, in a strip for its class.

    With two classes the second is on the positive side. With more, the distance is to the nearest edge of
    the row's own class's region, and negative outside it. The arguments are those of `plot_boundary`.

    >>> from linsep import Perceptron, plot_distances
    >>> X, y = [[0, 0, 1], [0, 1, 0], [1, 0, 0], [1, 1, 1]], ["no", "no", "no", "yes"]
    >>> [label.get_text() for label in plot_distances(Perceptron().fit(X, y), X, y).get_yticklabels()]
    ['no', 'yes']
    """
    scene = make_scene(model, X, y, test_rows)
    ax = axes_or_new(ax)
    rows = drawn_rows(scene.y, MAX_DRAWN_ROWS)
    side_legend(ax, _key(scene, rows) + _draw_distances(ax, scene, rows), short(scene.target, 24))
    ax.set_title(_caption(scene, rows), loc="left", fontsize=10)
    return ax


def scene_size(scene: Scene) -> tuple[float, float]:
    """A good width and height, in inches."""
    many = len(scene.classes) > len(PALETTE)
    return (7.4 if scene.surface else 11.5) + 1.2 * many, 6.0 if many else 4.6


def draw_scene(ax: Axes, scene: Scene, title: str | None = None) -> Axes:
    """Draw on `ax`; where the plane does not hold the whole rule, the distances go beside it."""
    rows = drawn_rows(scene.y, MAX_DRAWN_ROWS)
    beside = None if scene.surface else _split_off(ax)
    key = _key(scene, rows) + _draw_plane(ax, scene, rows)
    ax.set_title(_caption(scene, rows) if title is None else title, loc="left", fontsize=10, parse_math=False)
    if beside is not None:
        key += _draw_distances(beside, scene, rows)
    side_legend(beside or ax, key, short(scene.target, 24))
    return ax


def _split_off(ax: Axes) -> Axes:
    """New axes in the right-hand part of the room that `ax` has."""
    figure, room = ax.figure, ax.get_subplotspec()
    if room is None:
        left, bottom, width, height = ax.get_position().bounds
        ax.set_position((left, bottom, 0.42 * width, height))
        return figure.add_axes((left + 0.58 * width, bottom, 0.42 * width, height))
    root = ax.get_figure(root=True)
    halves = room.subgridspec(1, 2, wspace=0.04 if root and root.get_layout_engine() else 0.5)
    ax.set_subplotspec(halves[0])
    return figure.add_subplot(halves[1])


def _key(scene: Scene, rows: Ints) -> list[Artist]:
    return row_key(scene.classes, scene.y[rows], scene.is_test[rows], scene.is_wrong[rows])


def _caption(scene: Scene, rows: Ints) -> str:
    """The counts are of every row, drawn or not."""
    labelled, right = scene.is_labelled, scene.is_labelled & ~scene.is_wrong
    groups = {"training": ~scene.is_test, "test": scene.is_test}
    counts = [
        f"{(right & group).sum():,}/{(labelled & group).sum():,} {name}"
        for name, group in (groups if scene.is_test.any() else {"rows": labelled}).items()
        if (labelled & group).any()
    ]
    lines = ["Right: " + ", ".join(counts) if counts else "Rows by their predicted class"]
    if len(rows) < len(scene.y):
        lines.append(f"a sample of {len(rows):,} rows is drawn")
    if missing := np.isnan([axis.values for axis in scene.axes]).any(axis=0).sum():
        lines.append(f"not drawn here: {missing:,} with a missing value")
    if any(_is_spread(scene, axis) for axis in scene.axes):
        lines.append("whole numbers are spread a little")
    return "\n".join(lines)


def _spread(codes: Floats | Ints, seed: int) -> Floats:
    """Rows of one level are scattered over a band, or they would hide each other."""
    return codes + np.random.default_rng(seed).uniform(-0.3, 0.3, len(codes))


def _is_spread(scene: Scene, axis: Feature) -> bool:
    """Whether many rows share a few whole numbers. Beside a line no row is moved, as it could cross."""
    if scene.surface or axis.levels or not any(axis is own for own in scene.axes):
        return False
    values = axis.values[~np.isnan(axis.values)]
    return len(values) > 0 and bool((values % 1 == 0).all() and np.ptp(values) < min(30, len(values) / 20))


def _class_strips(scene: Scene) -> Feature:
    present, strips = np.unique(scene.y, return_inverse=True)
    names = tuple(scene.classes[code] if code >= 0 else "other or no label" for code in present.tolist())
    return Feature(scene.target, strips.astype(float), names)


def _scatter(ax: Axes, scene: Scene, rows: Ints, axes: Sequence[Feature]) -> Box:
    placed = [
        _spread(axis.values, seed) if axis.levels or _is_spread(scene, axis) else axis.values
        for seed, axis in enumerate(axes)
    ]
    points = np.column_stack(placed)
    box = padded_box(points[rows])
    rows = rows[~np.isnan(points[rows]).any(axis=1)]
    draw_rows(
        ax, points[rows], scene.y[rows], scene.is_test[rows], scene.is_wrong[rows], marker_area(len(rows))
    )
    for side, (axis, ticks) in enumerate(zip(axes, (ax.xaxis, ax.yaxis), strict=True)):
        if axis.levels:
            box.low[side], box.high[side] = -0.6, len(axis.levels) - 0.4
        _mark_ticks(ticks, axis, box.low[side], box.high[side])
        if _is_spread(scene, axis):
            ticks.set_major_locator(MaxNLocator(integer=True))
    ax.set(xlim=(box.low[0], box.high[0]), ylim=(box.low[1], box.high[1]))
    name_axes(ax, short(axes[0].name, 48), short(axes[1].name, 38))
    return box


def _mark_ticks(ticks: Axis, axis: Feature, low: float, high: float) -> None:
    if axis.levels:
        shown = range(0, len(axis.levels), -(-len(axis.levels) // _MOST_TICK_NAMES))
        slanted = ticks.axis_name == "x" and sum(map(len, axis.levels)) > 40  # type: ignore[attr-defined]
        style: Any = {"rotation": 40, "ha": "right"} if slanted else {}
        ticks.set_ticks(shown, [short(axis.levels[at], 20) for at in shown], parse_math=False, **style)
    elif axis.is_date:
        _mark_dates(ticks, low, high)
    elif high - low < 0.01 * abs(high):
        # The ticks need many digits here, so there is room for few.
        ticks.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        # An offset would have the reader add it to every tick.
        ticks.get_major_formatter().set_useOffset(bool(high - low < 1e-4 * abs(high)))  # type: ignore[attr-defined]


def _mark_dates(ticks: Axis, low: float, high: float) -> None:
    """A date column holds days since 1970, as matplotlib's own dates do."""
    locator = AutoDateLocator(maxticks=7)
    ticks.set_major_locator(locator)
    ticks.set_major_formatter(ConciseDateFormatter(locator))


def _draw_plane(ax: Axes, scene: Scene, rows: Ints) -> list[Artist]:
    axes = scene.axes if len(scene.axes) == 2 else (*scene.axes, _class_strips(scene))
    box = _scatter(ax, scene, rows, axes)
    if len(scene.axes) == 1:
        ax.invert_yaxis()
    elif len(scene.classes) > len(PALETTE):
        _name_clusters(ax, scene, rows)
    if scene.surface is None:
        return []
    points = np.column_stack([axis.values[rows] for axis in axes])
    whole = points[~np.isnan(points).any(axis=1)]
    shapes = outlines(scene.surface, box, scene.theta, scene.zero_is_positive, whole)
    draw_regions(ax, shapes.regions, range(len(shapes.regions)))
    draw_lines(ax, shapes.boundary, **BOUNDARY)
    draw_lines(ax, shapes.dead_zone, **DASHED)
    key: list[Artist] = [
        key_line("boundary", **BOUNDARY) if shapes.boundary else key_line("no boundary in view", lw=0)
    ]
    return [*key, key_line(f"score ±{scene.theta:g}", **DASHED)] if shapes.dead_zone else key


def _name_clusters(ax: Axes, scene: Scene, rows: Ints) -> None:
    """Too many colours to look up: each class is also named in the middle of its rows."""
    points, y = np.column_stack([axis.values[rows] for axis in scene.axes]), scene.y[rows]
    known = ~np.isnan(points).any(axis=1) & (y >= 0)
    style: Any = {"color": INK, "path_effects": [withStroke(linewidth=2.5, foreground="white")], "zorder": 5}
    for code in np.unique(y[known])[:_MOST_NAMED_CLUSTERS].tolist():
        across, up = points[known & (y == code)].mean(axis=0)
        name = short(scene.classes[code], 14)
        ax.text(across, up, name, ha="center", va="center", fontsize=9, parse_math=False, **style)


def _draw_distances(ax: Axes, scene: Scene, rows: Ints) -> list[Artist]:
    two = len(scene.classes) == 2
    name = "from the boundary" if two else "inside its own class's region"
    label = f"distance {name}\n(in standard deviations)" if scene.coef is not None else f"score {name}"
    box = _scatter(ax, scene, rows, (Feature("", scene.distances), _class_strips(scene)))
    low, high = padded_box(np.array([[box.low[0]], [box.high[0]], [0.0]]), 0.03)
    ax.set(xlim=(low[0], high[0]), ylim=(box.high[1], box.low[1]), xlabel=label, ylabel="")
    ax.axvline(0, zorder=4, **BOUNDARY)
    if two:
        halves = [
            [np.array([[0, box.low[1]], [end, box.low[1]], [end, box.high[1]], [0, box.high[1]]])]
            for end in (low[0], high[0])
        ]
        draw_regions(ax, halves, (0, 1))
    else:
        ax.axvspan(low[0], 0, color="#f0f0f0", zorder=0, linewidth=0)
    if scene.n_features > 2:
        ax.set_title(f"All {scene.n_features:,} features together", loc="left", fontsize=10)
    return [key_line("boundary", **BOUNDARY)]
