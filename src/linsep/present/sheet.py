"""Many small plots on one page. They share one Axes: an Axes each takes five times as long to draw."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.dates import num2date
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from linsep.base.arrays import Floats
from linsep.geometry.regions import Box
from linsep.present.figures import new_figure
from linsep.present.labels import Label, Labels
from linsep.present.marks import draw_lines
from linsep.present.names import short
from linsep.present.palette import GREY
from linsep.studies.columns import Feature

# In inches, which are also the units of the sheet's Axes.
_LEFT, _RIGHT, _BELOW, _ABOVE = 0.58, 0.14, 0.46, 0.44
_TICK = 0.035
_NARROWEST = 3.6
_HEADING = 0.42
_LOCATOR = MaxNLocator(5, steps=[1, 2, 5, 10], min_n_ticks=2)

Ticks = Sequence[tuple[float, str]]


class Panel(NamedTuple):
    box: Box  # in the data's units
    frame: Box  # on the sheet

    def place(self, points: Floats) -> Floats:
        return self.frame.from_unit(self.box.to_unit(points))


class Sheet:
    def __init__(self, panels: int, columns: int, size: tuple[float, float], dpi: int = 120) -> None:
        self._columns, self._rows, self._size = columns, -(-panels // columns), np.array(size)
        self._pitch = self._size + np.array([_LEFT + _RIGHT, _BELOW + _ABOVE])
        self._added = 0
        self._rules: list[Floats] = []
        self._labels: list[Label] = []
        self._figure = new_figure(layout=None, dpi=dpi)
        self.ax = self._figure.add_axes((0, 0, 1, 1), xticks=[], yticks=[])
        self.ax.set_axis_off()

    def add(self, box: Box, titles: tuple[str, str], names: Sequence[str], ticks: Sequence[Ticks]) -> Panel:
        """The next panel, with its frame and all its text."""
        row, column = divmod(self._added, self._columns)
        self._added += 1
        low = np.array([column, self._rows - 1 - row]) * self._pitch + (_LEFT, _BELOW)
        panel = Panel(box, Box(low, low + self._size))
        (left, bottom), (right, top) = panel.frame
        self._rules.append(np.array([[left, top], [left, bottom], [right, bottom]]))
        self._text(left, top + 0.21, titles[0], 8, weight="bold")
        self._text(left, top + 0.07, titles[1], 7.5)
        self._text((left + right) / 2, bottom - 0.31, short(names[0], 30), 8, align="center")
        self._text(left - 0.44, (bottom + top) / 2, short(names[1], 22), 8, align="center", rotation=90)
        for value, label in ticks[0]:
            at = panel.place(np.array([value, 0.0]))[0]
            self._rules.append(np.array([[at, bottom], [at, bottom - _TICK]]))
            self._text(at, bottom - 0.15, label, 7, align="center")
        upright = max((len(label) for _, label in ticks[1]), default=0) <= 5
        for value, label in ticks[1]:
            at = panel.place(np.array([0.0, value]))[1]
            self._rules.append(np.array([[left, at], [left - _TICK, at]]))
            if upright:
                self._text(left - 0.06, at - 0.035, label, 7, align="right")
            else:
                self._text(left - 0.08, at, label, 7, align="center", rotation=90)
        return panel

    def finished(self, heading: str, key: Sequence[Artist]) -> Figure:
        """The page, with its heading and key above the panels."""
        draw_lines(self.ax, self._rules, color=GREY, linewidth=0.7)
        width = max(self._columns * self._pitch[0], 0.085 * len(heading), _NARROWEST) + 0.15
        labels = [str(entry.get_label()) for entry in key]
        style: Any = {"loc": "lower left", "frameon": False, "fontsize": 9, "borderaxespad": 0}
        for lines in range(1 + len(key) // 16, len(key) + 1):
            legend = self.ax.legend(key, labels, ncols=-(-len(key) // lines), **style)
            for text in legend.get_texts():
                text.set_parse_math(False)
            key_width, key_height = np.divide(legend.get_window_extent().size, self._figure.dpi)
            if key_width < width - 0.1:
                break
        legend.set_bbox_to_anchor((0.1, self._rows * self._pitch[1]), self.ax.transData)
        top = self._rows * self._pitch[1] + key_height
        self._text(0.17, top + 0.1, heading, 11)
        self.ax.add_artist(Labels(self._labels)).set_clip_on(False)
        self.ax.set(xlim=(0, width), ylim=(0, top + _HEADING))
        self._figure.set_size_inches(width, top + _HEADING)
        return self._figure

    def _text(self, *label: Any, **style: Any) -> None:
        self._labels.append(Label(*label, **style))


def number_ticks(low: float, high: float) -> Ticks:
    """A few round values, each with as many digits as tell it from the next."""
    values = _LOCATOR.tick_values(low, high)
    step = values[1] - values[0]
    values = [0.0 if abs(value) < step / 1e6 else value for value in values if low <= value <= high]
    digits = int(np.ceil(np.log10(max(abs(low), abs(high)) / step))) + 1
    labels = [f"{value:.{max(digits, 5)}g}".replace("-", "−") for value in values]
    ticks = list(zip(values, labels, strict=True))
    return [ticks[0], ticks[-1]] if len(ticks) > 2 and sum(map(len, labels)) > 20 else ticks


def feature_ticks(feature: Feature, low: float, high: float) -> Ticks:
    if feature.levels:
        return [
            (place, short(level, 10)) for place, level in enumerate(feature.levels) if low <= place <= high
        ]
    if feature.is_date:
        form = "%Y-%m-%d" if high - low > 4 else "%m-%d %H:%M"
        return [
            (day, num2date(day).strftime(form)) for day in (0.8 * low + 0.2 * high, 0.2 * low + 0.8 * high)
        ]
    return number_ticks(low, high)
