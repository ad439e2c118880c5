"""The pictures of `linsep plot`."""

from collections.abc import Mapping, Sequence
from typing import Any

from matplotlib.figure import Figure, SubFigure

from linsep.present.boundary import draw_scene, scene_size
from linsep.present.figures import new_figure
from linsep.present.history import draw_history, history_measures
from linsep.studies.scene import Scene

_HISTORY_HEIGHT = 2.9


def scene_figure(scene: Scene, heading: str, history: Mapping[str, Any] | None = None) -> Figure:
    """The boundary, and below it the course of the training if `history` is given."""
    width, height = scene_size(scene)
    if history is None:
        figure = new_figure(width, height + 0.3)
        draw_scene(figure.subplots(), scene)
    else:
        figure = new_figure(width + 1.6 * (width < 9 and "loss" in history), height + 0.3 + _HISTORY_HEIGHT)
        rooms = figure.add_gridspec(2, height_ratios=[height, _HISTORY_HEIGHT])
        draw_scene(figure.add_subfigure(rooms[0]).subplots(), scene)
        _draw_histories(figure.add_subfigure(rooms[1]), history, scene.classes)
    figure.suptitle(heading, x=0.01, ha="left", fontsize=12)
    return figure


def history_figure(history: Mapping[str, Any], classes: Sequence[str]) -> Figure:
    figure = new_figure(8, _HISTORY_HEIGHT + 0.5)
    _draw_histories(figure, history, classes)
    return figure


def _draw_histories(figure: Figure | SubFigure, history: Mapping[str, Any], classes: Sequence[str]) -> None:
    measures = history_measures(history)
    for ax, measure in zip(figure.subplots(1, len(measures), squeeze=False)[0], measures, strict=True):
        draw_history(ax, history, measure, classes, legend=measure == measures[-1])
