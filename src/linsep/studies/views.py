"""An estimator on arrays and a loaded model on a table, seen the same way, for plotting."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from linsep.base.arrays import Floats, Ints, Matrix, as_dense
from linsep.base.errors import LinsepError
from linsep.geometry.curves import Surface
from linsep.studies.columns import Feature, table_features

# As `label_codes` gives them; importing those would load Polars for a plot of arrays.
NO_LABEL = -1
_OTHER_CLASS = -2


class View(NamedTuple):
    classes: tuple[str, ...]
    target: str
    labels: Ints | None  # positions in `classes`; NO_LABEL, or below that for a class that the model lacks
    scores: Floats  # (rows, 1) for two classes, or (rows, classes)
    predicted: Ints
    theta: float
    names: list[str]  # of the features
    read: Callable[..., list[Feature]]  # (places, rows=None): those features, on those rows or on all
    surface: Surface  # from a column for each feature, if all are numbers, to scores
    coef: Floats | None  # None where the weights are hidden, as in a pipeline
    design: Matrix  # what `coef` multiplies
    owners: Ints  # the feature that each of the design's first columns comes from


def view_of(model: Any, X: Any, y: Any) -> View:
    if hasattr(model, "encoding"):
        return _model_view(model, X, y)
    if not hasattr(model, "decision_function") or not hasattr(model, "classes_"):
        raise LinsepError(
            f"Cannot draw this {type(model).__name__}; give a fitted classifier that has decision_function, "
            "or a model from linsep.load."
        )
    return _estimator_view(model, X, y)


def _model_view(model: Any, X: Any, y: Any) -> View:
    from linsep.data.dataset import label_codes
    from linsep.data.read import as_table
    from linsep.data.values import Reading

    table = model.encoding.align(as_table(X))
    if not table.n_rows:
        raise LinsepError(f"{table.source} has no rows to draw.")
    columns, design = model.encoding.columns, model.encoding.apply(table)
    names = [column.name for column in columns]
    labels = None
    if y is not None:
        labels = label_codes(as_table({model.target: y}), model.target, model.classes)
    elif table.match(model.target) or table.stated_target:
        labels = label_codes(table, model.target, model.classes)

    def read(places: Sequence[int], rows: Ints | None = None) -> list[Feature]:
        chosen = (columns[place] for place in places)
        readings = {
            table.match(c.name) or c.name: Reading(c.kind, getattr(c, "day_first", None)) for c in chosen
        }
        return table_features(table if rows is None else table.take(rows), readings)

    def surface(points: Floats) -> Floats:
        # Dates and booleans are numbers already.
        encoding = replace(
            model.encoding, columns=tuple(column._replace(kind="number") for column in columns)
        )
        return model.rule.scores(encoding.apply(as_table(dict(zip(names, points.T, strict=True)))))

    scores = model.rule.scores(design)
    return View(
        classes=model.classes,
        target=model.target,
        labels=labels,
        scores=scores,
        predicted=model.decision.classes(scores),
        theta=model.decision.theta or 0.0,
        names=names,
        read=read,
        surface=surface,
        coef=model.rule.coef,
        design=design,
        owners=np.repeat(np.arange(len(columns)), [len(column.names) for column in columns]),
    )


def _estimator_view(model: Any, X: Any, y: Any) -> View:
    is_frame = hasattr(X, "columns")
    X = X if is_frame else X.tocsr() if hasattr(X, "tocsr") else np.asarray(X)
    scores = np.asarray(model.decision_function(X), float).reshape(X.shape[0], -1)
    predicted = np.asarray(model.predict(X))
    classes = np.asarray(model.classes_).tolist()
    if predicted.ndim != 1 or scores.shape[1] != (len(classes) if len(classes) > 2 else 1):
        raise LinsepError(
            "Cannot draw this model: it must give each row one class, and each class one score."
        )
    keys = list(X.columns) if is_frame else [f"x{place + 1}" for place in range(X.shape[1])]

    def read(places: Sequence[int], rows: Ints | None = None) -> list[Feature]:
        some = slice(None) if rows is None else rows
        if is_frame:
            return [_feature(np.asarray(X[keys[place]])[some]) for place in places]
        return [_feature(column) for column in as_dense(X[some][:, places]).T]

    def surface(points: Floats) -> Floats:
        rows = type(X)(dict(zip(keys, points.T, strict=True))) if is_frame else points
        return np.asarray(model.decision_function(rows), float).reshape(len(points), -1)

    coef = getattr(model, "coef_", None)
    # A support vector machine has weights for each pair of classes, which are not those of its scores.
    if coef is not None and (len(classes) == 2 or not hasattr(model, "support_")):
        coef = np.atleast_2d(as_dense(coef))
        design = np.asarray(X, float) if is_frame else X.astype(float, copy=False)
    else:
        coef = design = None
    return View(
        classes=tuple(map(str, classes)),
        target=str(getattr(y, "name", None) or "class"),
        labels=None if y is None else _codes(np.ravel(y), classes),
        scores=scores,
        predicted=_codes(predicted, classes),
        theta=float(model.theta) if getattr(model, "rule", None) == "margin" else 0.0,
        names=[str(key) for key in keys],
        read=read,
        surface=surface,
        coef=coef,
        design=design,
        owners=np.arange(len(keys)),
    )


def _codes(labels: Any, classes: list[Any]) -> Ints:
    places = {name: place for place, name in enumerate(classes)}
    return np.array([places.get(label, _OTHER_CLASS) for label in labels.tolist()], np.intp)


def _feature(cells: Any) -> Feature:
    """A pipeline's frame may hold text."""
    try:
        return Feature("", cells.astype(float))
    except (TypeError, ValueError):
        levels, places = np.unique(cells.astype(str), return_inverse=True)
        return Feature("", places.astype(float), tuple(levels.tolist()))
