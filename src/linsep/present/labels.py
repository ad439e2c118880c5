"""Thousands of short texts as one artist."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D

from linsep.present.palette import INK

_SHARE_BEFORE = {"left": 0.0, "center": 0.5, "right": 1.0}


class Label(NamedTuple):
    x: float
    y: float  # of the baseline
    text: str
    size: float
    align: Any = "left"
    weight: Any = "normal"
    rotation: float = 0
    colour: str = INK


class Labels(Artist):
    """Matplotlib lays out and renders each text anew, which is most of a page's time. A PNG needs only the
    outlines, and the same few recur. In SVG and PDF the labels stay text.
    """

    def __init__(self, labels: list[Label]) -> None:
        super().__init__()
        self._labels = [label for label in labels if label.text.strip()]
        self.set(zorder=6, in_layout=False)

    def draw(self, renderer: Any) -> None:
        if not isinstance(renderer, RendererAgg):
            for label in self._labels:
                self._as_text(label).draw(renderer)
            return
        context: Any = renderer.new_gc()
        context.set_linewidth(0)
        context.set_snap(False)
        spots = self.get_transform().transform(np.reshape([label[:2] for label in self._labels], (-1, 2)))
        for label, spot in zip(self._labels, spots.round(), strict=True):
            scale = renderer.points_to_pixels(label.size) / text_to_path.FONT_SCALE
            placing = Affine2D().scale(scale).rotate_deg(label.rotation).translate(*spot)
            renderer.draw_path(
                context, _outline(label.text, label.weight, label.align), placing, to_rgba(label.colour)
            )

    def _as_text(self, label: Label) -> Text:
        style: Any = {
            "size": label.size,
            "weight": label.weight,
            "transform": self.get_transform(),
            "figure": self.figure,
        }
        return Text(
            *label[:3],
            color=label.colour,
            horizontalalignment=label.align,
            rotation=label.rotation,
            rotation_mode="anchor",
            parse_math=False,
            **style,
        )


@lru_cache(maxsize=4096)
def _outline(text: str, weight: Any, align: str) -> Path:
    corners, codes = text_to_path.get_text_path(FontProperties(weight=weight), text)
    corners = np.reshape(corners, (-1, 2))
    return Path(corners - (_SHARE_BEFORE[align] * corners[:, 0].max(initial=0), 0), codes)
