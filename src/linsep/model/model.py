"""A trained classifier that reads tables: a column encoding, weights and class names."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from linsep.base.arrays import Floats, Ints, Matrix
from linsep.data.encoding import Encoding
from linsep.data.read import as_table
from linsep.learn.decision import Decision
from linsep.model.rule import Rule


def own_outputs(n_classes: int, n_outputs: int) -> NDArray[np.int8]:
    """The usual target vectors: +1 only on a class's own output. A single output is the second class's."""
    return (2 * np.eye(n_classes, dtype=np.int8) - 1)[:, -n_outputs:]


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """What `linsep.load` returns.

    A table is a pandas or Polars frame, a dict of columns, a list of dicts, an array or a file's path.
    Its columns are matched by name, and any others are ignored.
    """

    kind: str  # "perceptron", "logistic" or "discriminant"
    encoding: Encoding
    target: str
    classes: tuple[str, ...]
    coef: Floats  # (outputs, columns of the design)
    intercept: Floats  # (outputs,)
    decision: Decision
    settings: dict[str, Any] = field(default_factory=dict)
    grid: tuple[int, int] | None = None  # rows and columns of pixels, if it learned from a pattern file
    codes: NDArray[np.int8] | None = None  # (classes, outputs) ±1 targets, if it learned such vectors
    digits: int | None = None  # the fewest digits that change no training prediction; None is all of them

    def __repr__(self) -> str:
        return f"<linsep {self.kind} model of {self.target!r}, with {len(self.classes)} classes>"

    def predict(self, table: Any) -> NDArray[np.object_]:
        """Each row's class, as text."""
        return np.array(self.classes, dtype=object)[self.class_indices(table)]

    def predict_proba(self, table: Any) -> Floats:
        """(rows, classes) probabilities, in the order of `classes`. A perceptron has none."""
        return self.decision.probabilities(self.scores(table))

    def scores(self, table: Any) -> Floats:
        """(rows, outputs) values of w·x + b. With two classes, the one output scores the second."""
        return self.output_rule.scores(self.design(table))

    def class_indices(self, table: Any) -> Ints:
        """Each row's class, as an index into `classes`."""
        return self.rule.classes(self.design(table))

    def design(self, table: Any) -> Matrix:
        """The numbers that the weights apply to."""
        return self.encoding.apply(as_table(table))

    @property
    def row_values(self) -> int:
        """About how many floats it takes to predict a row, beyond those of its features."""
        return max(self.encoding.row_values(0) - len(self.encoding.columns), 0) + 2 * len(self.classes)

    @cached_property
    def output_rule(self) -> Rule:
        return Rule(self.coef, self.intercept, self.decision)

    @cached_property
    def rule(self) -> Rule:
        """The weights that pick a class: one score for two classes, or one for each class."""
        if self.codes is None or np.array_equal(self.codes, own_outputs(len(self.classes), len(self.coef))):
            return self.output_rule
        # With other target vectors, a class scores by how well the outputs agree with its vector.
        return Rule(self.codes @ self.coef, self.codes @ self.intercept, self.decision)

    @property
    def net_targets(self) -> NDArray[np.int8] | None:
        """Each class's ±1 outputs, for a threshold net: a model whose outputs were each trained alone."""
        if self.codes is not None:
            return self.codes
        alone = self.settings.get("multiclass") == "ovr" if len(self.coef) > 1 else self.decision.theta
        return own_outputs(len(self.classes), len(self.coef)) if alone else None
