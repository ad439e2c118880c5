"""What every picture shares: the look of the axes, the legend, and saving."""

import io
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, BinaryIO

import matplotlib as mpl
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from linsep.base.files import atomic_output
from linsep.base.progress import note
from linsep.present.formats import picture_format
from linsep.present.names import short
from linsep.present.palette import GREY

_LEGEND_ROWS = 20
# Text stays text in SVG and PDF, and the same figure gives the same bytes.
_SAVING: Any = {"svg.fonttype": "none", "svg.hashsalt": "linsep", "pdf.fonttype": 42}
_SAVE_OPTIONS: dict[str, dict[str, Any]] = {
    "png": {"pil_kwargs": {"compress_level": 3}},
    "svg": {"metadata": {"Date": None, "Creator": None, "Format": None, "Type": None}},
    "pdf": {"metadata": {"CreationDate": None}},
}


def new_figure(
    width: float = 7.0, height: float = 4.6, layout: str | None = "constrained", dpi: int = 150
) -> Figure:
    """An empty figure, in inches, that needs no display. Add axes with `.subplots()`."""
    return Figure(figsize=(width, height), dpi=dpi, layout=layout)  # type: ignore[arg-type]


def axes_or_new(ax: Axes | None, width: float = 7.0, height: float = 4.6) -> Axes:
    """For a library call: new axes belong to pyplot, so that `plt.show()` and notebooks show them."""
    if ax is not None:
        return ax
    import matplotlib.pyplot as plt

    return plt.subplots(figsize=(width, height), layout="constrained")[1]


def name_axes(ax: Axes, x: str = "", y: str = "", title: str | None = None) -> None:
    """Label the axes with text as it is, and give them the common look."""
    ax.set_xlabel(x, parse_math=False)
    ax.set_ylabel(y, parse_math=False)
    if title is not None:
        ax.set_title(title, loc="left", fontsize=10, parse_math=False)
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(GREY)
    ax.tick_params(color=GREY, labelsize=9)


def side_legend(ax: Axes, handles: Sequence[Artist] | None = None, title: str | None = None) -> None:
    """A legend to the right of the axes, off the data."""
    handles = ax.get_legend_handles_labels()[0] if handles is None else handles
    legend = ax.legend(
        handles,
        [short(handle.get_label(), 50) for handle in handles],
        loc="upper left",
        bbox_to_anchor=(1.01, 1),
        borderaxespad=0,
        frameon=False,
        title=title,
        title_fontsize=9,
        alignment="left",
        fontsize=9,
        labelspacing=0.35,
        ncols=-(-len(handles) // _LEGEND_ROWS),
    )
    for text in (*legend.get_texts(), legend.get_title()):
        text.set_parse_math(False)
    figure = ax.get_figure(root=True)
    if figure is not None and figure.get_layout_engine() is None:
        # Nothing else will make room in the caller's figure, so the axes give it up, as for a colour bar.
        left, bottom, width, height = ax.get_position().bounds
        taken = legend.get_window_extent().width / figure.bbox.width
        ax.set_position((left, bottom, max(width - taken, width / 2), height))
        ax.set_in_layout(True)


def save_figure(figure: Figure, path: str | Path) -> None:
    """Write a PNG, SVG or PDF, by the name's ending: whole or not at all."""
    kind = picture_format(path)
    with atomic_output(path) as stream:
        _render(figure, stream, kind)


def figure_svg(figure: Figure) -> str:
    """The `<svg>` element alone, to place in a page."""
    stream = io.BytesIO()
    _render(figure, stream, "svg")
    document = stream.getvalue().decode()
    return document[document.index("<svg") :]


def _render(figure: Figure, stream: BinaryIO, kind: str) -> None:
    for text in figure.findobj(Text):
        # Only matplotlib's own tick labels are mathematics.
        if "$" in text.get_text() and not text.get_text().startswith(r"$\mathdefault"):
            text.set_parse_math(False)
    with mpl.rc_context(_SAVING), warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", "Glyph")
        engine = figure.get_layout_engine()
        if kind == "png" and engine is not None:  # savefig would go through a whole draw for the layout
            engine.execute(figure)
            figure.set_layout_engine(None)
        try:
            figure.savefig(stream, format=kind, **_SAVE_OPTIONS[kind])
        finally:
            figure.set_layout_engine(engine)
    if kind != "svg" and any("Glyph" in str(warning.message) for warning in caught):
        note("The plots' font lacks some characters of the names; an SVG picture shows them.")
