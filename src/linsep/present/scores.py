"""Accuracy, confusion and recall, as text and as JSON."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from linsep.present.terminal import print_line, print_table
from linsep.studies.evaluate import Evaluation
from linsep.studies.metrics import wilson_interval

# With more classes the matrix is wider than a terminal, so each class names its commonest mistake instead.
_MATRIX_CLASSES = 12


def percent(value: float, places: int = 2) -> str:
    if math.isnan(value):
        return "-"
    # One mistake never rounds away.
    return f"{min(value, 1 - 0.01 / 10**places) if value < 1 else value:.{places}%}"


def print_accuracies(heading: str, evaluations: Sequence[tuple[str, Evaluation]]) -> None:
    """A row for each named set of rows. A threshold net has two scores."""
    if evaluations[0][1].all_right is None:
        header = ["right", "accuracy", "baseline"]
    else:
        header = ["all outputs right", "accuracy", "right by argmax", "accuracy", "baseline"]
    rows = []
    for name, evaluation in evaluations:
        scores, cells = evaluation.scores, [name]
        for right in (evaluation.all_right, scores.correct):
            if right is not None:
                cells += [f"{right:,} of {scores.rows:,}", percent(right / scores.rows)]
        rows.append([*cells, percent(scores.baseline)])
    print_table([heading, *header], rows)


def print_confusion(title: str, classes: Sequence[str], evaluation: Evaluation) -> None:
    scores = evaluation.scores
    title += "" if evaluation.all_right is None else " (argmax)"
    recall = list(map(percent, scores.recall))
    print_line()
    if len(classes) <= _MATRIX_CLASSES:
        print_line(f"{title}, by actual class (down) and predicted class (across):")
        rows = zip(classes, scores.confusion.tolist(), recall, strict=True)
        print_table(["", *classes, "recall"], [[name, *counts, share] for name, counts, share in rows])
        return
    mistakes = scores.confusion - np.diag(scores.confusion.diagonal())
    commonest = [f"{classes[row.argmax()]} ({row.max():,})" if row.any() else "" for row in mistakes]
    print_line(f"{title}, by class (--json has the whole confusion matrix):")
    print_table(
        ["class", "rows", "right", "recall", "most often taken for"],
        zip(classes, scores.support, scores.confusion.diagonal(), recall, commonest, strict=True),
    )


def evaluation_json(evaluation: Evaluation, classes: Sequence[str]) -> dict[str, Any]:
    scores = evaluation.scores
    result = {
        "correct": scores.correct,
        "rows": scores.rows,
        "accuracy": scores.accuracy,
        "interval": wilson_interval(scores.correct, scores.rows),
        "baseline": scores.baseline,
        "balanced_accuracy": scores.balanced_accuracy,
    }
    if evaluation.all_right is not None:
        for name, right in (("all_outputs_right", evaluation.all_right), ("argmax", scores.correct)):
            result[name] = {"correct": right, "accuracy": right / scores.rows}
    return result | {"recall": dict(zip(classes, scores.recall, strict=True)), "confusion": scores.confusion}
