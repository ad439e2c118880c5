"""How each factor of a sweep moves the epochs and the accuracy."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from linsep.geometry.regions import Box, padded_box
from linsep.present.marks import draw_lines, draw_regions, key_line
from linsep.present.palette import class_colour, region_colour
from linsep.present.sheet import Sheet, Ticks, number_ticks
from linsep.present.sweep import RESULT_NAMES
from linsep.studies.sweep import Sweep
from linsep.studies.sweep_grid import value_text

_PANEL = (2.5, 1.5)
_CHARACTERS_ALONG_AN_AXIS = 45
_MEAN: dict[str, Any] = {"color": class_colour(0), "linewidth": 1.4}


def effects_figure(sweep: Sweep) -> Figure:
    """A row for each result and a column for each factor. The panels of a row share their scale."""
    results = list(sweep.effects[0].responses)
    sheet = Sheet(len(results) * len(sweep.effects), len(sweep.effects), _PANEL, dpi=150)
    ranges, means, lines = [], [], []
    for result in results:
        unit = 1 if result == "epochs" else 100
        (low,), (high,) = padded_box(unit * sweep.results[result][:, None])
        name = "right by argmax" if result == "accuracy" and len(results) > 2 else RESULT_NAMES[result]
        for effect in sweep.effects:
            response = effect.responses[result]
            # A line joins only values that have an order.
            ordered = effect.name != "seed" and all(type(value) in (int, float) for value in effect.values)
            places = np.arange(len(effect.values))
            order = np.argsort(effect.values) if ordered else places
            panel = sheet.add(
                Box(np.array([-0.6, low]), np.array([len(places) - 0.4, high])),
                ("", f"explains {response.share:.0%} of the variance"),
                (effect.name, name + " (%)" * (unit == 100)),
                (_value_ticks([effect.values[place] for place in order]), number_ticks(low, high)),
            )
            across = places[:, None] + [-0.3, 0.3, 0.3, -0.3]
            up = unit * np.column_stack([response.lowest, response.highest])[order].repeat(2, axis=1)
            ranges += [[corners] for corners in panel.place(np.dstack([across, up]))]
            means.append(panel.place(np.column_stack([places, unit * response.means[order]])))
            lines += means[-1:] * ordered
    draw_regions(sheet.ax, ranges, [0] * len(ranges))
    draw_lines(sheet.ax, lines, **_MEAN)
    across, up = np.vstack(means).T
    sheet.ax.scatter(across, up, s=14, **_MEAN)
    key = [
        key_line("mean", marker="o", markersize=4.5, **_MEAN),
        Patch(color=region_colour(0), label="lowest to highest setting"),
    ]
    return sheet.finished(f"The effect of each factor, over {len(sweep.settings):,} settings", key)


def _value_ticks(values: list[Any]) -> Ticks:
    """Every value, or as many as there is room for."""
    labels = [value_text(value) for value in values]
    needed = len(labels) * (max(map(len, labels)) + 1)
    return list(enumerate(labels))[:: -(-needed // _CHARACTERS_ALONG_AN_AXIS)]
