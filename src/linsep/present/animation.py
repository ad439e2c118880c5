"""A trace on two features, step by step: as a GIF, or as one page that needs nothing else."""

import io
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Polygon
from PIL import Image

from linsep.base.arrays import Floats
from linsep.base.progress import note, progress
from linsep.geometry.regions import Box, class_regions, level_line, padded_box
from linsep.present.figures import figure_svg, name_axes, new_figure, side_legend
from linsep.present.marks import BOUNDARY, DASHED, draw_rows, key_line, key_mark, marker_area, row_key
from linsep.present.names import short
from linsep.present.palette import region_colour
from linsep.present.trace import closing, opening, trace_columns, write_numbers, write_weights
from linsep.studies.trace import TraceStudy

MAX_GIF_STEPS = 500
MAX_PAGE_STEPS = 5000
MAX_DRAWN_ROWS = 2000
_DEAD_ZONE = "#e2e2e2"
_CURRENT = "#c1121f"
_MILLISECONDS = {"still": 350, "update": 1000, "end": 3000}
_POINTS_PER_INCH = 72  # the unit of an SVG


class Frame(NamedTuple):
    shapes: dict[str, Floats]  # (points, 2) in the data's units, by the name of the artist that draws each
    caption: list[str]
    is_update: bool


class _Scene:
    """The fixed picture, and the artists that each frame moves."""

    def __init__(self, study: TraceStudy, captioned: bool) -> None:
        self.study = study
        points = study.X
        # A few points, as in a logic gate, need room around them for the line to be seen.
        self.box = padded_box(points, 0.6 if len(points) < 10 else 0.15)
        self.figure = new_figure(7.2, 5.0 if captioned else 4.2, layout=None)
        self.figure.set_dpi(100 if captioned else _POINTS_PER_INCH)
        self.ax = self.figure.add_axes((0.11, 0.11, 0.87, 0.7) if captioned else (0.1, 0.12, 0.88, 0.86))
        self.ax.set(xlim=(self.box.low[0], self.box.high[0]), ylim=(self.box.low[1], self.box.high[1]))
        self.ax.set_facecolor(_DEAD_ZONE)
        name_axes(self.ax, *map(short, study.features))

        # Matplotlib leaves an empty shape out of an SVG, so each starts with any corners at all.
        corners = self.box.from_unit(np.array([[0.0, 0.0], [1.0, 0.0], [1.0, 1.0]]))
        self.regions = {
            name: Polygon(corners, facecolor=region_colour(code), linewidth=0, zorder=0, gid=name)
            for code, name in enumerate(("negative", "positive"))
        }
        styles = {"before": DASHED, "line": BOUNDARY, "current": {"color": _CURRENT, "linewidth": 2}}
        self.lines = {name: Line2D(*corners.T, gid=name, zorder=4, **style) for name, style in styles.items()}
        for region in self.regions.values():
            self.ax.add_patch(region)
        for line in self.lines.values():
            self.ax.add_line(line)

        drawn = np.unique(np.linspace(0, len(points) - 1, min(len(points), MAX_DRAWN_ROWS)).astype(int))
        if len(drawn) < len(points):
            note(f"The animation draws {len(drawn):,} evenly spaced rows of {len(points):,}.")
        unmarked = np.zeros(len(drawn), bool)
        area = marker_area(len(drawn)) * (2 if len(drawn) < 10 else 1)
        draw_rows(self.ax, points[drawn], study.y[drawn], unmarked, unmarked, area)
        side_legend(self.ax, [*row_key(study.classes, study.y, unmarked, unmarked), *self._key()])

    def _key(self) -> list[Any]:
        sides = [("positive side", region_colour(1)), ("negative side", region_colour(0))]
        if self.study.settings.rule in ("margin", "sign"):
            sides.append(("dead zone: output 0", _DEAD_ZONE))
        return [
            key_mark("current row", "o", color=_CURRENT, markerfacecolor="none", markersize=10, mew=1.8),
            *(Patch(label=label, facecolor=colour, edgecolor="#bbbbbb") for label, colour in sides),
            key_line("net = 0", **BOUNDARY),
            key_line("before the update", **DASHED),
        ]

    def frames(self, most: int) -> list[Frame]:
        """The start, then the state after each step."""
        study = self.study
        if len(study.row) > most:
            note(f"The animation shows the first {most:,} steps; --updates-only skips the idle ones.")
        nowhere = np.empty((0, 2))
        weights = study.start[0]
        shapes = _rule_shapes(weights, study, self.box)
        caption = ["Start", _state(weights)]
        frames = [Frame({**shapes, "before": nowhere, "current": nowhere}, caption, False)]
        turn = np.linspace(0, 2 * np.pi, 21)
        radius = 0.14 * self.figure.dpi * (self.box.high - self.box.low) / self.ax.bbox.size
        ring = radius * np.column_stack([np.cos(turn), np.sin(turn)])
        for step, net in enumerate(write_numbers(study.net[:most])):
            before, is_update = nowhere, bool(study.change[step].any())
            if is_update:
                before, weights = shapes["line"], study.weights[step, 0]
                shapes = _rule_shapes(weights, study, self.box)
            output, target = study.output[step, 0], study.target[step, 0]
            verdict = "update" if is_update else "no change"
            if study.settings.rule == "batch":
                verdict = ("right" if output == target else "wrong") + "; epoch's update" * is_update
            caption = [
                f"Epoch {study.epoch[step]}, row {study.row[step] + 1}: "
                f"x = ({', '.join(write_numbers(study.inputs[step]))}), net {net}, output {output}, "
                f"target {target}: {verdict}",
                _state(weights),
            ]
            marks = {"before": before, "current": study.inputs[step] + ring}
            frames.append(Frame(shapes | marks, caption, is_update))
        return frames


def _rule_shapes(weights: Floats, study: TraceStudy, box: Box) -> dict[str, Floats]:
    """What neither side covers is the dead zone: the axes' own colour shows there."""
    coef, bias = weights[None, :2], weights[2:]
    if study.settings.rule in ("step", "batch"):
        negative, positive = class_regions(coef, bias, box, study.settings.decision.zero_is_positive)
    else:
        theta = study.settings.decision.theta or 0
        negative, positive = (class_regions(side * coef, side * bias - theta, box)[1] for side in (-1, 1))
    return {"negative": negative, "positive": positive, "line": level_line(coef, bias[0], box).reshape(-1, 2)}


def _state(weights: Floats) -> str:
    text = write_weights(weights)
    return text if weights[:2].any() else f"{text}: no line, as every point has the same net"


def trace_gif(study: TraceStudy) -> bytes:
    scene = _Scene(study, captioned=True)
    frames = scene.frames(MAX_GIF_STEPS)
    waits = [_MILLISECONDS["update" if frame.is_update else "still"] for frame in frames]
    waits[0], waits[-1] = _MILLISECONDS["update"], _MILLISECONDS["end"]
    pictures = _paint(scene, frames)
    # The first picture lacks the marks of later ones, but its legend has all their colours.
    first = next(pictures).quantize(128, Image.Quantize.FASTOCTREE)
    others = (picture.quantize(palette=first, dither=Image.Dither.NONE) for picture in pictures)
    stream = io.BytesIO()
    first.save(stream, "GIF", save_all=True, append_images=others, duration=waits, loop=0, optimize=False)
    return stream.getvalue()


def _paint(scene: _Scene, frames: list[Frame]) -> Iterator[Image.Image]:
    """Ticks, labels and the legend are drawn once, and the sides and rows only when they change."""
    canvas = FigureCanvasAgg(scene.figure)
    step, state = (scene.figure.text(0.03, top, "", fontsize=9.5, parse_math=False) for top in (0.93, 0.87))
    canvas.draw()
    background = canvas.copy_from_bbox(scene.figure.bbox)
    ax = scene.ax
    with progress("Drawing", len(frames)) as advance:
        for frame in frames:
            if frame.is_update or frame is frames[0]:
                for name, region in scene.regions.items():
                    region.set_xy(frame.shapes[name])
                state.set_text(frame.caption[1])
                canvas.restore_region(background)
                for artist in (ax.patch, *scene.regions.values(), *ax.collections, state):
                    ax.draw_artist(artist)
                sides = canvas.copy_from_bbox(scene.figure.bbox)
            canvas.restore_region(sides)
            for name, line in scene.lines.items():
                line.set_data(*frame.shapes[name].T)
                ax.draw_artist(line)
            step.set_text(frame.caption[0])
            ax.draw_artist(step)
            yield Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
            advance(1)


def trace_page(study: TraceStudy) -> str:
    """The page's script only swaps in the outlines that are worked out here."""
    from jinja2 import Environment, PackageLoader

    scene = _Scene(study, captioned=False)
    frames = scene.frames(MAX_PAGE_STEPS)
    height = scene.figure.bbox.height

    def outline(points: Floats) -> str:
        placed = scene.ax.transData.transform(points).tolist()
        return "M" + "L".join(f"{x:.1f} {height - y:.1f}" for x, y in placed) if placed else ""

    columns = trace_columns(study)
    environment = Environment(loader=PackageLoader("linsep.present"), autoescape=True, trim_blocks=True)
    return environment.get_template("trace.html").render(
        frames=[
            {
                "outlines": {name: outline(points) for name, points in frame.shapes.items()},
                "caption": frame.caption,
                "moved": frame.is_update,
            }
            for frame in frames
        ],
        svg=figure_svg(scene.figure),
        opening=opening(study),
        closing=closing(study),
        titles=[column.title for column in columns],
        rows=zip(*(column.cells[:MAX_PAGE_STEPS] for column in columns), strict=True),
        waits=_MILLISECONDS,
    )
