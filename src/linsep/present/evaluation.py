"""What `linsep evaluate` prints, and its file of each row's result."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from linsep.data.labels import NO_LABEL
from linsep.data.pattern_classes import spell
from linsep.data.read import as_series
from linsep.data.table import Table
from linsep.data.write import csv_bytes
from linsep.model.model import Model
from linsep.present.scores import evaluation_json, percent, print_accuracies, print_confusion
from linsep.present.terminal import printable
from linsep.studies.evaluate import Evaluation, labels, pooled


class Tested(NamedTuple):
    source: str
    evaluation: Evaluation


def print_evaluations(model: Model, results: Sequence[Tested]) -> None:
    total = pooled([evaluation for _, evaluation in results])
    rows: list[tuple[str, Evaluation]] = list(results)
    print_accuracies("file", [*rows, ("all", total)] if len(rows) > 1 else rows)
    print_confusion("All rows", model.classes, total)


def evaluations_json(model: Model, results: Sequence[Tested]) -> dict[str, Any]:
    """The totals, and the same keys for each file."""
    total = evaluation_json(pooled([evaluation for _, evaluation in results]), model.classes)
    files = [{"file": source, **evaluation_json(part, model.classes)} for source, part in results]
    return total | {"classes": model.classes, "files": files}


def is_results_file(model: Model, path: Path) -> bool:
    return model.codes is not None and path.suffix.lower() != ".csv"


def results_text(model: Model, table: Table, evaluation: Evaluation, titled: bool, is_first: bool) -> bytes:
    blocks = _result_blocks(model, table, evaluation, titled)
    text = "\n\n".join("\n".join(map(printable, block)) for block in blocks) + "\n"
    return (text if is_first else "\n" + text).encode()


def results_csv(model: Model, table: Table, evaluation: Evaluation, titled: bool, is_first: bool) -> bytes:
    name = {"file": [table.source] * table.n_rows} if titled else {}
    return csv_bytes(name | _result_columns(model, table, evaluation), header=is_first)


def _result_columns(model: Model, table: Table, evaluation: Evaluation) -> dict[str, Any]:
    names = as_series([*model.classes, "undecided"])  # the last is at UNDECIDED
    strangers = np.flatnonzero(evaluation.actual < 0)
    actual = names.gather(np.maximum(evaluation.actual, 0))
    if len(strangers):
        actual = actual.scatter(strangers, labels(model, table.take(strangers)))
    right = as_series(evaluation.actual == evaluation.predicted)
    columns = {
        "line": table.lines,
        "actual": actual,
        "prediction": names.gather(evaluation.predicted),
        "right": right.scatter(np.flatnonzero(evaluation.actual == NO_LABEL), None),
    }
    if evaluation.outputs is not None and evaluation.classified is not None:
        columns["classified"] = names.gather(evaluation.classified)
        columns |= {f"output_{number}": cells for number, cells in enumerate(evaluation.outputs.T, 1)}
    return columns


def _result_blocks(model: Model, table: Table, evaluation: Evaluation, titled: bool) -> Iterator[list[str]]:
    """The results file of a threshold net, in the layout that courses on Fausett's book ask for."""
    assert model.codes is not None and evaluation.outputs is not None and evaluation.all_right is not None
    if titled:
        yield [f"Test file: {table.source}"]
    columns = _result_columns(model, table, evaluation)
    rows = zip(evaluation.actual, columns["actual"], columns["classified"], evaluation.outputs, strict=True)
    for code, actual, classified, outputs in rows:
        target = spell(model.codes[code].tolist()) if code >= 0 else "(not a class of the model)"
        yield ["Actual Output:", actual, target, "Classified Output:", classified, spell(outputs.tolist())]
    scores = evaluation.scores
    yield [
        f"Overall Classification Accuracy: {percent(evaluation.all_right / max(scores.rows, 1), 1)}",
        f"All outputs right: {evaluation.all_right} of {scores.rows}",
        f"Right by argmax: {scores.correct} of {scores.rows} ({percent(scores.accuracy, 1)})",
    ]
