"""Pictures of a pattern file: its letters, and each output's weights on the same grid."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh
from matplotlib.figure import Figure

from linsep.base.arrays import Floats
from linsep.base.progress import note
from linsep.data.pattern_classes import output_names
from linsep.data.patterns import Patterns
from linsep.present.figures import new_figure
from linsep.present.names import short
from linsep.present.palette import INK

MAX_GRIDS = 120
_MOST_IN_A_ROW = 13
_GAP = 0.22  # between two grids, as a share of a grid's width
_CAPTION = 0.36  # the room above a grid, in the same unit


def plot_letters(
    patterns: Patterns,
    coef: Floats | None = None,
    intercept: Floats | None = None,
    classes: Sequence[str] = (),
) -> Figure:
    """The records as pixel grids. Given a net's (outputs, pixels) weights, those too, as coloured grids.

    `classes` are the net's, where they are not the file's.

    >>> from linsep.data.read import read_table
    >>> len(plot_letters(read_table("letters").patterns).axes)
    1
    """
    per_row = min(max(len(patterns.classes), 7), _MOST_IN_A_ROW, len(patterns.labels))
    if coef is not None:
        per_row = max(per_row, min(len(coef), 7))
    counts = [len(patterns.labels)] + ([] if coef is None else [len(coef)])
    if max(counts) > MAX_GRIDS:
        note(f"The picture shows the first {MAX_GRIDS} grids of {max(counts):,}.")
    heights = [-(-min(count, MAX_GRIDS) // per_row) * (_height(patterns.grid) + _CAPTION) for count in counts]
    inches = min(1.3, max(6.0, 0.7 * per_row) / (per_row * (1 + _GAP)))
    width = max(inches * per_row * (1 + _GAP), 3.0) + 0.8 * (coef is not None)
    figure = new_figure(width, inches * sum(heights) + 0.35 * len(counts))
    axes = figure.subplots(len(counts), squeeze=False, height_ratios=heights)[:, 0]

    letters = _draw_grids(axes[0], patterns.inputs, patterns.labels, patterns.grid, per_row, "Greys")
    low, high = patterns.inputs.min(), patterns.inputs.max()
    letters.set_clim(low - 0.12 * (high - low), high + 0.1 * (high - low))
    axes[0].set_title("Patterns", loc="left", fontsize=10)
    if coef is not None:
        biases = [""] * len(coef) if intercept is None else [f"  b = {bias:.3g}" for bias in intercept]
        names = _short_names(patterns, len(coef), classes or patterns.classes)
        captions = [name + bias for name, bias in zip(names, biases, strict=True)]
        weights = _draw_grids(axes[1], coef, captions, patterns.grid, per_row, "RdBu")
        reach = np.abs(coef).max() or 1.0
        weights.set_clim(-reach, reach)
        axes[1].set_title("Weights of each output: ink on blue raises its score", loc="left", fontsize=10)
        bar = figure.colorbar(weights, cax=axes[1].inset_axes((1.01, 0.0, 0.02, 0.8)))
        bar.ax.tick_params(labelsize=8)
    return figure


def _short_names(patterns: Patterns, outputs: int, classes: Sequence[str]) -> list[str]:
    names = output_names(patterns.classes, patterns.codes)
    is_coded = len(names) == outputs and not set(names) <= set(patterns.classes)
    return [short(name, 9) for name in (names if is_coded else classes[-outputs:])]


def _height(grid: tuple[int, int]) -> float:
    """Pixels are square, unless that would make a sliver of the grid."""
    return float(np.clip(grid[0] / grid[1], 0.15, 3))


def _draw_grids(
    ax: Axes, values: Floats, captions: Sequence[str], grid: tuple[int, int], per_row: int, colours: str
) -> QuadMesh:
    """All grids go in one mesh, with blank cells between them: an axes each would be ten times slower."""
    values = values[:MAX_GRIDS]
    rows, columns = grid
    lines = -(-len(values) // per_row)
    cells = np.full((lines * per_row, rows + 1, columns + 1), np.nan)
    cells[: len(values), :rows, :columns] = values.reshape(-1, rows, columns)
    sheet = cells.reshape(lines, per_row, rows + 1, -1).swapaxes(1, 2).reshape(lines * (rows + 1), -1)
    lefts, tops = np.arange(per_row) * (1 + _GAP), np.arange(lines) * (_height(grid) + _CAPTION)
    x = (lefts[:, None] + np.linspace(0, 1, columns + 1)).ravel()
    y = (tops[:, None] + np.linspace(0, _height(grid), rows + 1)).ravel()
    fine = max(grid) > 16
    mesh = ax.pcolormesh(
        x,
        y,
        sheet[:-1, :-1],
        cmap=colours,
        edgecolors="none" if fine else "white",
        linewidth=0.2,
        rasterized=fine,
    )
    for place, caption in enumerate(captions[:MAX_GRIDS]):
        line, column = divmod(place, per_row)
        where = (lefts[column], tops[line] - 0.07)
        ax.text(*where, short(caption, 22), fontsize=7.5, color=INK, parse_math=False)
    ax.set(xlim=(0, x[-1] + _GAP / 2), ylim=(y[-1], -_CAPTION), aspect="equal", anchor="NW")
    ax.set_axis_off()
    return mesh
