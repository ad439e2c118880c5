"""A trained classifier that reads tables: a column encoding, weights and class names."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from linsep.base.arrays import Floats, Ints
from linsep.data.encoding import Encoding
from linsep.data.read import as_table
from linsep.learn.decision import Decision
from linsep.model.rule import Rule, one_against_rest


@dataclass(frozen=True, eq=False)
class Model:
    """What `linsep.load` returns. Its methods take a pandas or Polars frame, a dict of columns, a list of
    dicts, an array or a file's path, and match columns by name.
    """

    kind: str  # "perceptron", "logistic" or "discriminant"
    encoding: Encoding
    target: str
    classes: tuple[str, ...]
    coef: Floats  # (outputs, columns of the design)
    intercept: Floats  # (outputs,)
    decision: Decision
    settings: dict[str, Any] = field(default_factory=dict)
    # (classes, outputs): each class's ±1 target vector, for a net that was trained on a pattern file.
    class_targets: NDArray[np.int8] | None = None
    # The fewest significant digits of the weights that change no training prediction; None is all of them.
    digits: int | None = None

    def __repr__(self) -> str:
        return f"<linsep {self.kind} model of {self.target!r}: {len(self.classes)} classes>"

    @cached_property
    def rule(self) -> Rule:
        """The weights that pick a class: one score for two classes, or one for each class."""
        own = Rule(self.coef, self.intercept, self.decision)
        targets = self.class_targets
        if targets is None or np.array_equal(targets, one_against_rest(len(self.classes), len(self.coef))):
            return own
        # With other target vectors, a class scores by how well the outputs agree with its vector.
        return Rule(targets @ self.coef, targets @ self.intercept, self.decision)

    def scores(self, table: Any) -> Floats:
        """(rows, outputs) values of w·x + b. With two classes, the one output scores the second."""
        return Rule(self.coef, self.intercept, self.decision).scores(self.encoding.apply(as_table(table)))

    def class_codes(self, table: Any) -> Ints:
        """Each row's class, as an index into `classes`."""
        return self.rule.classes(self.encoding.apply(as_table(table)))

    def predict(self, table: Any) -> NDArray[np.object_]:
        """Each row's class, as text."""
        return np.array(self.classes, dtype=object)[self.class_codes(table)]

    def predict_proba(self, table: Any) -> Floats:
        """(rows, classes) probabilities, in the order of `classes`. A perceptron has none."""
        return self.decision.probabilities(self.scores(table))
