"""How training went, epoch by epoch."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from linsep.base.errors import LinsepError, check_choice
from linsep.present.figures import axes_or_new, name_axes, side_legend
from linsep.present.names import short
from linsep.present.palette import GREY, INK, class_colour, class_marker

_AXIS_NAMES = {
    "mistakes": "errors",
    "accuracy": "training accuracy",
    "loss": "training loss",
    "max_change": "largest change of a weight",
}
_MOST_DOTS = 40
_MOST_NAMED_CURVES = 40


def plot_history(model: Any, measure: str | None = None, *, ax: Axes | None = None) -> Axes:
    """Draw one entry of a fitted estimator's `history_` against the epoch.

    The default is a perceptron's "mistakes", with the best so far, or the "loss" of solver gd or adam.
    A one-vs-rest model has a curve for each binary classifier, in its class's colour.

    >>> from linsep import Perceptron, plot_history
    >>> model = Perceptron().fit([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 1])
    >>> [line.get_label() for line in plot_history(model).lines]
    ['in the epoch', 'best so far']
    """
    history = getattr(model, "history_", None) or {}
    measure = measure or history_measures(history)[0]
    check_choice("measure", measure, list(history))
    return draw_history(axes_or_new(ax), history, measure, [str(name) for name in model.classes_])


def history_measures(history: Mapping[str, Any]) -> list[str]:
    """The curves that are worth drawing, the main one first."""
    for measures in (["mistakes"], ["loss", "accuracy"]):
        if all(name in history for name in measures):
            return measures
    raise LinsepError(
        "Only a fitted perceptron, or logistic regression by solver gd or adam, has epochs to draw."
    )


def draw_history(
    ax: Axes, history: Mapping[str, Any], measure: str, classes: Sequence[str], legend: bool = True
) -> Axes:
    curves = np.reshape(history[measure], (len(history[measure]), -1))
    epochs = np.arange(1, len(curves) + 1)
    dotted = len(epochs) <= _MOST_DOTS
    if measure == "mistakes":
        errors = curves.sum(axis=1)
        ax.plot(
            epochs,
            errors,
            color=GREY,
            linewidth=1,
            marker="o" if dotted else "",
            ms=3.5,
            label="in the epoch",
        )
        ax.step(
            epochs, np.minimum.accumulate(errors), where="post", color=INK, linewidth=1.8, label="best so far"
        )
        top = max(errors.max(), 1)
        ax.set_ylim(-0.03 * top, 1.05 * top)
        ax.yaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    elif curves.shape[1] == 1:
        ax.plot(epochs, curves[:, 0], color=INK, marker="o" if dotted else "", ms=3.5)
    else:
        for code, (name, curve) in enumerate(zip(classes, curves.T, strict=True)):
            marks: Any = {"marker": class_marker(code), "markevery": max(len(epochs) // 8, 1), "ms": 4}
            ax.plot(
                epochs, curve, color=class_colour(code), label=f"{short(name, 24)} against the rest", **marks
            )
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    name_axes(ax, "epoch", _AXIS_NAMES.get(measure, measure))
    if legend and 1 < len(ax.lines) <= _MOST_NAMED_CURVES:
        side_legend(ax, list(ax.lines))
    return ax
