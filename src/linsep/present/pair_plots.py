"""The pictures of a pairs study: boundaries, accuracy by epoch, and the whole table as a map."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure

from linsep.base.arrays import Floats
from linsep.base.progress import note, progress
from linsep.geometry.regions import Box, class_regions, inner_edges, level_line, padded_box
from linsep.present.figures import new_figure
from linsep.present.labels import Label, Labels
from linsep.present.marks import (
    BOUNDARY,
    DASHED,
    draw_lines,
    draw_regions,
    draw_rows,
    key_line,
    key_mark,
    marker_area,
    row_key,
)
from linsep.present.names import short
from linsep.present.pairs import accuracy_text
from linsep.present.palette import FAINT, GREY, INK
from linsep.present.sheet import Sheet, feature_ticks
from linsep.studies.pair_data import filled
from linsep.studies.pair_verdicts import Verdict
from linsep.studies.pairs import Cell, PairsStudy
from linsep.studies.relevance import drawn_rows

MAX_PANELS = 360
MAX_ROWS_IN_A_PANEL = 600
_MOST_COLUMNS, _ROWS_PER_PAGE = 6, 6
_MOST_MAP_ROWS, _MOST_MAP_COLUMNS = 45, 28
_TRAIN: dict[str, Any] = {"color": GREY, "linewidth": 1.0}
_TEST: dict[str, Any] = {"color": "#332288", "linewidth": 1.4}


def pair_figures(study: PairsStudy, verdicts: Mapping[Cell, Verdict]) -> Iterator[tuple[str, Figure]]:
    """Each picture with its name. Panels that overflow a page go on to "boundaries-2" and so on."""
    n_pairs, n_features = study.train.shape[:2]
    per_pair = min(n_features, max(MAX_PANELS // n_pairs, 1))
    cells = sorted(study.best_first[: min(per_pair * n_pairs, MAX_PANELS)])
    if len(cells) < len(study.cells):
        note(f"The pictures show each class pair's best cells: {len(cells):,} of {len(study.cells):,}.")
    # Where it can, each class pair starts a new row.
    fitting = [count for count in range(_MOST_COLUMNS, 3, -1) if per_pair % count == 0]
    columns = min(fitting[0] if fitting else _MOST_COLUMNS, len(cells))
    size = columns * (_ROWS_PER_PAGE + (n_pairs * per_pair <= columns * (_ROWS_PER_PAGE + 1)))
    pages = [cells[start : start + size] for start in range(0, len(cells), size)]
    split = ", first split" if study.data.plan.repeats > 1 else ""
    yield "accuracy", accuracy_map(study, verdicts)
    with progress("Drawing", len(pages)) as advance:
        for number, page in enumerate(pages, 1):
            suffix = f"-{number}" if number > 1 else ""
            where = split + (f" (page {number} of {len(pages)})" if len(pages) > 1 else "")
            yield f"boundaries{suffix}", _boundaries(study, verdicts, page, columns, where)
            yield f"curves{suffix}", _curves(study, page, columns, where)
            advance(1)


def _classes_title(study: PairsStudy, cell: Cell) -> str:
    return " / ".join(short(name, 16) for name in study.class_names(cell))


def _scores_title(study: PairsStudy, cell: Cell, verdict: Verdict | None) -> str:
    train, test = study.train[cell][0], study.test[cell][0]
    parts = [f"train {accuracy_text(train)}"] + ([] if np.isnan(test) else [f"test {accuracy_text(test)}"])
    if verdict and verdict.errors:
        parts.append(f"best {verdict.rows - verdict.errors:,}/{verdict.rows:,}")
    elif verdict and verdict.separable is not None:
        parts.append("separable" if verdict.separable else "not separable")
    return " · ".join(parts)


def _boundaries(
    study: PairsStudy, verdicts: Mapping[Cell, Verdict], cells: Sequence[Cell], columns: int, where: str
) -> Figure:
    sheet = Sheet(len(cells), columns, (2.0, 1.55))
    data, decision = study.data, study.data.plan.settings.decision
    codes: list[int] = []
    regions, lines, best_lines, marks, sampled = [], [], [], [], False
    for cell in cells:
        pair, weights = study.class_pairs[cell.classes], study.weights[cell][0]
        features = [data.features[place] for place in study.feature_pairs[cell.features]]
        (training,), (test,) = data.split(pair, range(1))
        rows = np.concatenate([training, test])
        points = filled(np.array([feature.values[rows] for feature in features]), len(training)).T
        drawn = drawn_rows(data.y[rows], MAX_ROWS_IN_A_PANEL)
        sampled |= len(drawn) < len(rows)
        points, y, box = points[drawn], data.y[rows[drawn]], padded_box(points[drawn])
        ticks = [feature_ticks(*along) for along in zip(features, *box, strict=True)]
        titles = (_classes_title(study, cell), _scores_title(study, cell, verdicts.get(cell)))
        panel = sheet.add(box, titles, study.feature_names(cell), ticks)

        halves = class_regions(weights[None, :2], weights[2:], box, decision.zero_is_positive)
        regions += [[panel.place(half)] if len(half) else [] for half in halves]
        codes += pair
        lines += list(panel.place(inner_edges(halves, box)))
        if cell in verdicts and (best := verdicts[cell].line) is not None:
            best_lines += list(panel.place(level_line(best[:2], best[2], box)))
        scores = points[:, :1] * weights[0] + points[:, 1:] * weights[1] + weights[2]
        marks.append(
            (panel.place(points), y, drawn >= len(training), decision.classes(scores) != (y == pair[1]))
        )

    draw_regions(sheet.ax, regions, codes)
    draw_lines(sheet.ax, lines, **BOUNDARY)
    draw_lines(sheet.ax, best_lines, **DASHED)
    points, y, is_test, is_wrong = map(np.concatenate, zip(*marks, strict=True))
    draw_rows(sheet.ax, points, y, is_test, is_wrong, 0.45 * marker_area(len(y) // len(cells)))
    key = [*row_key(data.classes, y, is_test, is_wrong), key_line("perceptron", **BOUNDARY)]
    key += [key_line("best line on all rows", **DASHED)] if best_lines else []
    return sheet.finished(f"Decision boundaries{where}" + "; a sample of the rows is drawn" * sampled, key)


def _curves(study: PairsStudy, cells: Sequence[Cell], columns: int, where: str) -> Figure:
    sheet = Sheet(len(cells), columns, (2.0, 1.0))
    curves = [study.curve(cell) for cell in cells]
    lowest = min(np.nanmin([curve.train, curve.test]) for curve in curves)
    floor = 0.5 if lowest >= 0.5 else 0.0
    heights = [(value, f"{value:g}") for value in (floor, (1 + floor) / 2, 1)]
    lines: tuple[list[Floats], ...] = ([], [], [])
    kept: tuple[list[Floats], ...] = ([], [])
    for cell, curve in zip(cells, curves, strict=True):
        last = int(curve.epochs[-1])
        reach = max(last - 1, 1)
        box = Box(np.array([1 - 0.04 * reach, floor - 0.03]), np.array([1 + 1.12 * reach, 1.04]))
        titles = (
            _classes_title(study, cell),
            ", ".join(short(name, 19) for name in study.feature_names(cell)),
        )
        panel = sheet.add(
            box, titles, ("epoch", "accuracy"), ([(epoch, f"{epoch:,}") for epoch in {1, last}], heights)
        )
        lines[2].append(panel.place(np.array([[box.low[0], 1], [box.high[0], 1]])))
        for side, (values, final) in enumerate(((curve.train, study.train), (curve.test, study.test))):
            lines[side].append(panel.place(np.column_stack([curve.epochs, values])))
            kept[side].append(panel.place(np.array([1 + 1.07 * reach, final[cell][0]])))
    draw_lines(sheet.ax, lines[2], zorder=0, color=FAINT, linewidth=0.6)
    key: list[Artist] = []
    for side, (name, style) in enumerate((("training rows", _TRAIN), ("test rows", _TEST))):
        if not np.isnan(kept[side]).any(axis=1).all():
            draw_lines(sheet.ax, lines[side], **style)
            across, up = np.transpose(kept[side])
            sheet.ax.scatter(across, up, s=(24, 9)[side], color=style["color"], marker="D", linewidths=0)
            key.append(key_line(name, **style))
    key.append(key_mark("the weights kept", "D", color=INK, markersize=4))
    return sheet.finished(f"Accuracy after each epoch{where}", key)


def accuracy_map(study: PairsStudy, verdicts: Mapping[Cell, Verdict]) -> Figure:
    """The table at a glance. A large one is cut to its hardest class pairs and its best feature pairs."""
    rows = np.sort(np.argsort(study.accuracy.max(axis=1), kind="stable")[:_MOST_MAP_ROWS])
    columns = np.sort(np.argsort(-study.accuracy.mean(axis=0), kind="stable")[:_MOST_MAP_COLUMNS])
    values = study.accuracy[np.ix_(rows, columns)]
    figure = new_figure(max(3.4 + 0.48 * len(columns), 6.5), 2.3 + 0.28 * len(rows))
    ax = figure.subplots()
    ax.pcolormesh(values, cmap="Blues", vmin=0.5, vmax=1.08, edgecolors="white", linewidth=1)
    labels = []
    for (row, column), value in np.ndenumerate(values):
        verdict = verdicts.get(Cell(rows.item(row), columns.item(column)))
        text = accuracy_text(value) + ("*" if verdict and verdict.separable else "")
        labels.append(
            Label(column + 0.5, row + 0.63, text, 8, "center", colour="white" if value > 0.84 else INK)
        )
    ax.add_artist(Labels(labels))
    features = [
        ", ".join(short(name, 18) for name in study.feature_names(Cell(0, column))) for column in columns
    ]
    ax.set_xticks(np.arange(len(columns)) + 0.5, features, rotation=40, ha="right", rotation_mode="anchor")
    ax.set_yticks(np.arange(len(rows)) + 0.5, [_classes_title(study, Cell(row, 0)) for row in rows])
    ax.invert_yaxis()
    ax.tick_params(length=0, labelsize=8)
    ax.spines[:].set_visible(False)
    measure = "Training" if np.isnan(study.test).all() else "Test"
    repeats = study.data.plan.repeats
    title = f"{measure} accuracy" + f", mean of {repeats:,} splits" * (repeats > 1) + " (* proved separable)"
    if values.size < study.accuracy.size:
        title += f"\nthe {len(rows)} hardest class pairs and the {len(columns)} best feature pairs"
    ax.set_title(title, loc="left", fontsize=10)
    return figure
