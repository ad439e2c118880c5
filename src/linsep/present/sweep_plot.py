"""How each factor of a sweep moves the epochs and the accuracy."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter

from linsep.present.figures import name_axes, new_figure
from linsep.present.marks import key_line
from linsep.present.palette import PALETTE, region_colour
from linsep.present.sweep import RESULT_NAMES
from linsep.studies.sweep import Sweep
from linsep.studies.sweep_effects import Effect
from linsep.studies.sweep_grid import value_text

_MOST_TICKS = 10
_MEAN: dict[str, Any] = {"color": PALETTE[0], "marker": "o", "markersize": 4.5}


def effects_figure(sweep: Sweep) -> Figure:
    """A row for each result and a column for each factor. The panels of a row share their scale."""
    results = list(sweep.effects[0].responses)
    widths = [1.2 + 0.2 * min(len(effect.values), _MOST_TICKS) for effect in sweep.effects]
    figure = new_figure(max(sum(widths) + 1.0, 5.5), 1.2 + 2.0 * len(results))
    axes = figure.subplots(
        len(results), len(widths), sharex="col", sharey="row", squeeze=False, width_ratios=widths
    )
    for (row, column), ax in np.ndenumerate(axes):
        effect, result = sweep.effects[column], results[row]
        _draw_effect(ax, effect, result)
        name = (
            "accuracy by argmax"
            if result == "accuracy" and sweep.all_right is not None
            else RESULT_NAMES[result]
        )
        name_axes(ax, effect.name * (row == len(results) - 1), name * (column == 0))
    figure.suptitle(
        f"The effect of each factor, over {len(sweep.settings):,} settings", x=0.01, ha="left", fontsize=12
    )
    figure.align_labels()
    key = [key_line("mean", **_MEAN), Patch(color=region_colour(0), label="lowest to highest setting")]
    figure.legend(handles=key, loc="outside lower center", ncols=2, frameon=False, fontsize=9)
    return figure


def _draw_effect(ax: Axes, effect: Effect, result: str) -> None:
    response = effect.responses[result]
    # A line joins only values that have an order.
    ordered = effect.name != "seed" and all(type(value) in (int, float) for value in effect.values)
    order = np.argsort(effect.values) if ordered else np.arange(len(effect.values))
    places = np.arange(len(order))
    edges = np.column_stack([places - 0.3, places + 0.3, np.full(len(places), np.nan)]).ravel()
    ax.fill_between(
        edges,
        response.lowest[order].repeat(3),
        response.highest[order].repeat(3),
        color=region_colour(0),
        linewidth=0,
    )
    ax.plot(places, response.means[order], linestyle="-" if ordered else "none", **_MEAN)
    shown = places[:: -(-len(places) // _MOST_TICKS)]
    labels = [value_text(effect.values[order[place]]) for place in shown]
    style: Any = (
        {"rotation": 45, "ha": "right"}
        if len(labels) * (max(map(len, labels)) + 1) > 14 + 2 * len(labels)
        else {}
    )
    ax.set_xticks(shown, labels, **style)
    ax.set_xlim(-0.6, len(places) - 0.4)
    ax.set_title(f"{response.share:.0%} of variance", loc="left", fontsize=8.5)
    if result != "epochs":
        ax.yaxis.set_major_formatter(PercentFormatter(1))
