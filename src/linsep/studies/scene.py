"""What a boundary plot shows, worked out from a fitted estimator or a loaded model and some rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from linsep.base.arrays import Bools, Floats, Ints, Matrix
from linsep.base.errors import LinsepError
from linsep.geometry.curves import Surface
from linsep.studies.columns import Feature
from linsep.studies.relevance import rows_per_class, telling_pair
from linsep.studies.views import NO_LABEL, View, view_of

_MOST_CANDIDATES = 200
_ROWS_TO_CHOOSE_BY = 3000
_FEWEST_OF_A_CLASS = 20


@dataclass(frozen=True, eq=False)
class Scene:
    classes: tuple[str, ...]
    target: str
    axes: tuple[Feature, ...]  # one or two
    n_features: int
    y: Ints  # the class to draw: -1 for none of the model's, and the predicted one if no row has a label
    is_labelled: Bools
    is_wrong: Bools
    is_test: Bools
    surface: Surface | None  # the scores on the plane of `axes`, if that plane holds the whole rule
    theta: float
    zero_is_positive: bool
    scores: Floats
    coef: Floats | None
    design: Matrix

    @cached_property
    def distances(self) -> Floats:
        """Each row's signed distance from the boundary, with every column of the design at unit spread.

        With more than two classes it is the least of (own score − rival's score) / ‖own weights − rival's‖.
        Without `coef`, or with zero weights, nothing is divided.
        """
        weights = (
            np.zeros((self.scores.shape[1], 1)) if self.coef is None else self.coef * _spreads(self.design)
        )
        if len(weights) == 1:
            return self.scores[:, 0] / (np.linalg.norm(weights) or 1.0)
        distances = np.full(len(self.y), np.nan)
        for code in np.unique(self.y[self.y >= 0]):
            own, rivals = self.y == code, np.arange(len(weights)) != code
            lengths = np.linalg.norm(weights[code] - weights[rivals], axis=1)
            leads = self.scores[own, code, None] - self.scores[own][:, rivals]
            distances[own] = (leads / np.where(lengths > 0, lengths, 1.0)).min(axis=1)
        return distances


def make_scene(
    model: Any,
    X: Any,
    y: Any = None,
    test_rows: Any = None,
    features: Sequence[str | int] | None = None,
    feature_names: Sequence[str] | None = None,
) -> Scene:
    """See `linsep.plot_boundary` for the arguments."""
    view = view_of(model, X, y)
    n_rows, n_features = len(view.scores), len(view.names)
    if view.labels is not None and len(view.labels) != n_rows:
        raise LinsepError(
            f"X has {n_rows:,} rows but y has {len(view.labels):,} labels; give one for each row."
        )
    if feature_names is not None and len(feature_names) != n_features:
        raise LinsepError(f"X has {n_features:,} features, but {len(feature_names):,} names are given.")
    names = view.names if feature_names is None else [str(name) for name in feature_names]
    labels = np.full(n_rows, NO_LABEL) if view.labels is None else view.labels
    is_labelled = labels != NO_LABEL
    shown = (np.maximum(labels, -1) if is_labelled.any() else view.predicted).astype(np.intp)
    places = _chosen_places(view, shown) if features is None else _named_places(features, names)
    axes = tuple(
        axis._replace(name=names[place]) for place, axis in zip(places, view.read(places), strict=True)
    )
    whole = n_features <= 2 and not any(axis.levels for axis in axes)
    return Scene(
        classes=view.classes,
        target=view.target,
        axes=axes,
        n_features=n_features,
        y=shown,
        is_labelled=is_labelled,
        is_wrong=is_labelled & (labels != view.predicted),
        is_test=_mask(test_rows, n_rows),
        surface=(lambda points: view.surface(points[:, np.argsort(places)])) if whole else None,
        theta=view.theta,
        zero_is_positive=bool(view.predicted[view.scores[:, 0] == 0].any()),
        scores=view.scores,
        coef=view.coef,
        design=view.design,
    )


def _mask(rows: Any, n_rows: int) -> Bools:
    mask = np.zeros(n_rows, bool)
    try:
        if rows is not None and len(rows):
            mask[np.asarray(rows)] = True
    except IndexError:
        raise LinsepError(
            f"test_rows must be a mask of X's {n_rows:,} rows, or row numbers from 0."
        ) from None
    return mask


def _spreads(design: Matrix) -> Floats:
    from linsep.learn.blocks import MemoryBlocks
    from linsep.learn.moments import column_moments

    return column_moments(MemoryBlocks(design, np.zeros(design.shape[0], np.int32))).std


def _named_places(features: Sequence[str | int], names: list[str]) -> list[int]:
    folded = [name.casefold() for name in names]
    places = []
    for wanted in features:
        if isinstance(wanted, str) and wanted.casefold() in folded:
            places.append(names.index(wanted) if wanted in names else folded.index(wanted.casefold()))
        elif isinstance(wanted, int | np.integer) and 0 <= wanted < len(names):
            places.append(int(wanted))
        else:
            some = ", ".join(map(repr, names[:12])) + ", …" * (len(names) > 12)
            raise LinsepError(f"The model has no feature {wanted!r}; name two of {some}.")
    if not len(places) == len(set(places)) == min(len(names), 2):
        raise LinsepError("A plot has two axes; name two different features, or none to have them chosen.")
    return places


def _chosen_places(view: View, y: Ints) -> list[int]:
    places = np.arange(len(view.names))
    if len(places) <= 2:
        return places.tolist()
    if len(places) > _MOST_CANDIDATES:
        pull: Any = np.ones(len(places))
        if view.coef is not None:
            by_column = np.abs(view.coef).max(axis=0) * _spreads(view.design)
            pull = np.bincount(view.owners, by_column[: len(view.owners)])
        places = np.sort(np.argsort(-pull, kind="stable")[:_MOST_CANDIDATES])
    rows = rows_per_class(y, max(_ROWS_TO_CHOOSE_BY // len(view.classes), _FEWEST_OF_A_CLASS))
    first, second = telling_pair([feature.values for feature in view.read(places.tolist(), rows)], y[rows])
    return [int(places[first]), int(places[second])]
