"""What to draw for each pair of classes: some of its rows on two telling columns, and by their score."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from linsep.base.arrays import Floats, Ints
from linsep.data.dataset import Dataset
from linsep.geometry.curves import Outlines, Surface, outlines
from linsep.geometry.regions import Box, padded_box
from linsep.learn.logistic.settings import LogisticSettings
from linsep.learn.train import train
from linsep.model.model import Model
from linsep.studies.columns import Feature
from linsep.studies.relevance import rows_per_class, telling_pair
from linsep.studies.views import View, view_of

_MOST_ROWS_PER_CLASS = 300
_MOST_POINTS = 60_000  # over all the pairs
_MOST_COLUMNS = 24


@dataclass(frozen=True)
class Plane:
    """A pair's rows on two columns. A row that lacks either value has NaN."""

    axes: tuple[Feature, Feature]
    points: Floats
    box: Box
    outlines: Outlines | None  # None where an axis is a category, or only one class has both values
    is_the_rule: bool  # if not, the rule has more columns, and the boundary was fitted to these two alone


@dataclass(frozen=True)
class PairView:
    classes: tuple[int, int]
    rows: Ints  # those of the first class, then those of the second
    lead: Floats  # the rule's score for the second class, less its score for the first
    plane: Plane | None  # None where the data has a single column


def pair_views(
    dataset: Dataset, model: Model, classes: Ints, columns: Sequence[int], seed: int
) -> tuple[PairView, ...]:
    """A view for each pair of `classes`, on two of `columns`, which come with the most useful first.

    The number of points is bounded, whatever the size of the data.
    """
    most = min(_MOST_ROWS_PER_CLASS, _MOST_POINTS // (len(classes) * (len(classes) - 1)))
    wanted = np.flatnonzero(np.isin(dataset.y, classes))
    rows = wanted[rows_per_class(dataset.y[wanted], most, seed)]
    y, view = dataset.y[rows], view_of(model, dataset.table.take(rows), None)
    features = view.read(sorted(columns[:_MOST_COLUMNS]))
    views = []
    for pair in combinations(classes.tolist(), 2):
        members = np.concatenate([np.flatnonzero(y == code) for code in pair])
        own = [feature._replace(values=feature.values[members]) for feature in features]
        side = (y[members] == pair[1]).astype(np.int32)
        plane = _plane(view, own, side, pair, model.encoding.degree) if len(own) > 1 else None
        views.append(PairView(pair, rows[members], _lead(view.scores[members], pair)[:, 0], plane))
    return tuple(views)


def _lead(scores: Floats, pair: tuple[int, int]) -> Floats:
    return scores if scores.shape[1] == 1 else scores[:, [pair[1]]] - scores[:, [pair[0]]]


def _plane(view: View, features: list[Feature], side: Ints, pair: tuple[int, int], degree: int) -> Plane:
    across, up = (features[place] for place in telling_pair([one.values for one in features], side))
    points = np.column_stack([across.values, up.values])
    margin = np.array([0.4 * bool(axis.levels) for axis in (across, up)])
    box = padded_box(np.vstack([points - margin, points + margin]))
    levels = across.levels or up.levels
    known = ~np.isnan(points).any(axis=1)
    is_the_rule, drawn = len(view.names) == 2 and not levels, None
    if is_the_rule:
        drawn = outlines(lambda at: _lead(view.surface(at), pair), box)
    elif not levels and len(np.unique(side[known])) == 2:
        drawn = outlines(_fitted_surface(points[known], side[known], box, degree), box)
    return Plane((across, up), points, box, drawn, is_the_rule)


def _fitted_surface(points: Floats, side: Ints, box: Box, degree: int) -> Surface:
    def design(at: Floats) -> Floats:
        u, v = box.to_unit(at).T - 0.5
        return np.column_stack([u, v] if degree == 1 else [u, v, u * u, u * v, v * v])

    fit = train(design(points), side, 2, LogisticSettings(C=1000.0, standardize=True))
    return lambda at: design(at) @ fit.coef.T + fit.intercept
