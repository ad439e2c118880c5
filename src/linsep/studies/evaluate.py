"""Scores a model on labelled rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from linsep.base.arrays import Ints, Matrix
from linsep.base.errors import LinsepError
from linsep.data.cells import listed, quoted
from linsep.data.dataset import label_codes
from linsep.data.labels import NO_LABEL, UNKNOWN_CLASS
from linsep.data.table import Table
from linsep.model.model import Model
from linsep.studies.metrics import Scores, score_predictions

UNDECIDED = -1
_STRANGERS_LOOKED_AT = 1000


@dataclass(frozen=True)
class Evaluation:
    """`scores` counts the labelled rows by their top score (argmax). The arrays cover the aligned table."""

    scores: Scores
    actual: Ints  # an index into the model's classes, NO_LABEL or UNKNOWN_CLASS
    predicted: Ints
    # The rest is for a threshold net only.
    outputs: NDArray[np.int8] | None = None  # (rows, outputs): +1, -1, or 0 for undecided
    classified: Ints | None = None  # the class whose target vector the outputs are, or UNDECIDED
    all_right: int | None = None  # how many rows have every output right


def evaluate(model: Model, table: Table) -> Evaluation:
    """Compare a model's classes with the table's labels. A pattern file is judged by its label lines."""
    table = model.encoding.align(table)
    if table.patterns and model.codes is not None:
        outputs, own = table.patterns.targets.shape[1], len(model.coef)
        if outputs != own:
            raise LinsepError(
                f"{table.source} has {outputs} outputs, but the model has {own}; "
                "use a file of the model's size."
            )
    return judge(model, model.design(table), label_codes(table, model.target, model.classes))


def judge(model: Model, X: Matrix, actual: Ints, predicted: Ints | None = None) -> Evaluation:
    """Score the rows of a design. Give `predicted` if the model's classes are already known."""
    predicted = model.rule.classes(X) if predicted is None else predicted
    labelled = actual != NO_LABEL
    scores = score_predictions(actual[labelled], predicted[labelled], len(model.classes))
    targets = model.net_targets
    if targets is None:
        return Evaluation(scores, actual, predicted)
    outputs = model.decision.outputs(model.output_rule.scores(X))
    # Outputs that spell a class's vector agree with it best, so only the predicted class need be tried.
    classified = np.where((outputs == targets[predicted]).all(axis=1), predicted, UNDECIDED)
    all_right = int(((classified == actual) & (actual >= 0)).sum())
    return Evaluation(scores, actual, predicted, outputs, classified, all_right)


def pooled(evaluations: Sequence[Evaluation]) -> Evaluation:
    """The totals of several files or blocks of rows, without their rows."""
    first, *others = evaluations
    nothing = np.zeros(0, np.int32)
    return Evaluation(
        sum((other.scores for other in others), first.scores),
        nothing,
        nothing,
        all_right=None if first.all_right is None else sum(part.all_right or 0 for part in evaluations),
    )


class Labelling(NamedTuple):
    """What the labels of a file, or of some of its rows, come to."""

    evaluation: Evaluation  # the totals alone
    rows: int  # with a label or not
    strangers: tuple[str, ...]  # some of the classes that the model lacks
    first_line: int | None  # of those

    @staticmethod
    def of(model: Model, table: Table, evaluation: Evaluation) -> "Labelling":
        rows = np.flatnonzero(evaluation.actual == UNKNOWN_CLASS)[:_STRANGERS_LOOKED_AT]
        strangers = tuple(dict.fromkeys(labels(model, table.take(rows)))) if len(rows) else ()
        return Labelling(
            pooled([evaluation]), table.n_rows, strangers, table.lines[rows[0]] if len(rows) else None
        )

    def plus(self, later: "Labelling") -> "Labelling":
        strangers = tuple(dict.fromkeys(self.strangers + later.strangers))[:_STRANGERS_LOOKED_AT]
        total = pooled([self.evaluation, later.evaluation])
        return Labelling(total, self.rows + later.rows, strangers, self.first_line or later.first_line)

    def notes(self, model: Model, source: str) -> list[str]:
        """A sentence on each kind of row that could not be right. If none could, an error."""
        scores, strangers, notes = self.evaluation.scores, listed(self.strangers, 5), []
        if scores.rows == 0:
            raise LinsepError(
                f"{source} has no row with a label in {quoted(model.target)}; use predict instead."
            )
        if scores.unknown == scores.rows:
            raise LinsepError(
                f"No label of {source} ({strangers}) is a class of the model "
                f"({listed(model.classes, 5)}); use a file with the model's classes."
            )
        if scores.unknown:
            notes.append(
                f"{source}: {scores.unknown:,} of {scores.rows:,} rows count as wrong, because the model "
                f"lacks their class ({strangers}). The first is on line {self.first_line}."
            )
        if unlabelled := self.rows - scores.rows:
            notes.append(f"{source}: {unlabelled:,} of {self.rows:,} rows have no label, and are not scored.")
        return notes


def label_notes(model: Model, table: Table, evaluation: Evaluation) -> list[str]:
    return Labelling.of(model, table, evaluation).notes(model, table.source)


def labels(model: Model, table: Table) -> list[str]:
    """Each row's label, as an aligned table spells it."""
    return table.text(table.match(model.target) or table.stated_target or model.target)
