"""What the page's script draws. Points are whole numbers from 0 to 1000 across the plot; -1 is missing."""

from typing import Any

import numpy as np

from linsep.base.arrays import Floats
from linsep.geometry.regions import Box, padded_box
from linsep.present.names import short
from linsep.present.page import wording
from linsep.present.palette import GREY, class_colour, class_marker, region_colour
from linsep.studies.columns import Feature
from linsep.studies.learning_curves import LearningCurves
from linsep.studies.pair_views import PairView, Plane
from linsep.studies.report import Report
from linsep.studies.separable import Verdict

_MOST_RINGS = 25
_MOST_CURVE_POINTS = 10_000  # over all the pairs
_MOST_EPOCHS = 200
_MOST_NAMED_LEVELS = 18


def pair_verdicts(report: Report) -> list[tuple[Verdict, int]]:
    """For each pair that is drawn, its verdict and how often its classes were confused."""
    by_names = {pair.classes: pair for pair in report.separability.pairs}
    names, confusion = report.dataset.classes, report.estimate.scores.confusion
    pairs = [view.classes for view in report.pairs]
    return [(by_names[names[a], names[b]], int(confusion[a, b] + confusion[b, a])) for a, b in pairs]


def plot_data(report: Report) -> dict[str, Any]:
    dataset, verdicts = report.dataset, pair_verdicts(report)
    rows = np.unique(np.concatenate([view.rows for view in report.pairs]))
    classes = {
        code: {
            "name": wording.class_name(report, code),
            "colour": class_colour(code),
            "tint": region_colour(code),
            "marker": class_marker(code),
            "lines": dataset.table.lines[rows[dataset.y[rows] == code]].tolist(),
        }
        for code in report.shown.tolist()
    }
    features = {axis.name: axis for view in report.pairs if view.plane for axis in view.plane.axes}
    return {
        "classes": classes,
        "axes": [_axis(feature) for feature in features.values()],
        "pairs": [
            _pair(report, view, wording.pair_finding(report, *verdict), list(features))
            for view, verdict in zip(report.pairs, verdicts, strict=True)
        ],
        "first": max(range(len(verdicts)), key=lambda place: verdicts[place][1]),
        "curves": _curves(report.curves),
    }


def _places(points: Floats, box: Box) -> Any:
    with np.errstate(all="ignore"):
        return np.nan_to_num(1000 * box.to_unit(points), nan=-1, posinf=-1, neginf=-1).round().astype(int)


def _pair(report: Report, view: PairView, text: str, axes: list[str]) -> dict[str, Any]:
    box = padded_box(np.append(view.lead, 0)[:, None])
    is_second = report.dataset.y[view.rows] == view.classes[1]
    wrong = np.flatnonzero(report.model.decision.classes(view.lead[:, None]) != is_second)
    total = int(report.on_training.support[list(view.classes)].sum())
    sampled = f" The plots show {len(view.rows):,} of their {total:,} rows." * (len(view.rows) < total)
    most = _MOST_CURVE_POINTS // len(report.pairs)
    return {
        "classes": view.classes,
        "text": text + sampled,
        "wrong": wrong.tolist() if len(wrong) <= _MOST_RINGS else [],
        "score": {"low": box.low[0], "high": box.high[0], "x": _places(view.lead, box).tolist()},
        "plane": view.plane and _plane(view.plane, most, axes),
    }


def _plane(plane: Plane, most: int, axes: list[str]) -> dict[str, Any]:
    points = plane.points if plane.is_the_rule else np.column_stack(list(map(_spread, plane.points.T)))
    x, y = np.clip(_places(points, plane.box), -1, 1000).T.tolist()
    regions, boundary = plane.outlines[:2] if plane.outlines else ([], [])
    return {
        "axes": [(axes.index(axis.name), *ends) for axis, *ends in zip(plane.axes, *plane.box, strict=True)],
        "x": x,
        "y": y,
        "regions": [[_outline(ring, plane.box, most) for ring in rings] for rings in regions],
        "boundary": [_outline(line, plane.box, most) for line in boundary],
        "isTheRule": plane.is_the_rule,
        "spread": not np.array_equal(points, plane.points, equal_nan=True),
    }


def _spread(values: Floats) -> Floats:
    """Rows that share a few whole values are moved apart a little, or they would hide each other."""
    known = values[~np.isnan(values)]
    if (known % 1).any() or np.ptp(known if len(known) else 0) > 20 or len(np.unique(known)) > len(known) / 3:
        return values
    return values + np.random.default_rng(int(known.sum() % 1000)).uniform(-0.25, 0.25, len(values))


def _outline(line: Floats, box: Box, most: int) -> list[list[int]]:
    """About `most` of a traced curve's points, and its sharp corners, such as those of the box."""
    steps = np.diff(box.to_unit(line), axis=0) @ [1, 1j]
    kept = np.arange(len(line)) % -(-len(line) // most) == 0
    kept[1:-1] |= np.abs(np.angle(steps[1:] * steps[:-1].conj())) > 0.3
    kept[-1] = True
    return _places(line[kept], box).tolist()


def _axis(feature: Feature) -> dict[str, Any]:
    axis: dict[str, Any] = {"name": short(feature.name), "date": feature.is_date}
    if feature.levels:
        named = feature.levels if len(feature.levels) <= _MOST_NAMED_LEVELS else ()
        axis["ticks"] = [(place, short(level, 14)) for place, level in enumerate(named)]
    return axis


def _curves(curves: LearningCurves) -> list[dict[str, Any]]:
    def series(name: str, colour: str, across: Any, accuracies: Any) -> dict[str, Any]:
        points = np.column_stack([across, 100 * np.asarray(accuracies)]).round(2)
        return {"name": name, "colour": colour, "marker": "o", "points": points.tolist()}

    def chart(across: str, caption: str, *lines: dict[str, Any]) -> dict[str, Any]:
        points = np.vstack([line["points"] for line in lines])
        end, lowest, highest = points[:, 0].max(), points[:, 1].min(), points[:, 1].max()
        pad = max(3.0, 0.1 * (highest - lowest))
        return {
            "across": {"name": across, "low": 0, "high": 1.05 * end, "whole": True},
            "up": {"name": "accuracy", "low": lowest - pad, "high": min(highest + pad, 100.4), "unit": "%"},
            "series": lines,
            "caption": caption,
        }

    charts = []
    if len(curves.sizes) > 1:
        charts.append(
            chart(
                "training rows",
                "The chosen model, trained on more and more rows. While the held-out curve still climbs, "
                "more rows would help; once the two meet, only better columns will.",
                series("held-out rows", class_colour(0), curves.sizes, curves.on_held_out),
                series("training rows", GREY, curves.sizes, curves.on_training),
            )
        )
    epochs = np.unique(np.linspace(0, len(curves.by_epoch) - 1, _MOST_EPOCHS).round().astype(int))
    ending = (
        "made no mistake in its last"
        if curves.stop_reason == "converged"
        else "still made mistakes in its last"
    )
    caption = f"A perceptron on the same columns, in each pass over the rows. It {ending} pass."
    return [
        *charts,
        chart("epoch", caption, series("training rows", GREY, epochs + 1, curves.by_epoch[epochs])),
    ]
