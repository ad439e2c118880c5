"""A linear rule on a numeric design: its scores, its classes, and how few digits it needs."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from linsep.base.arrays import Floats, Ints, Matrix
from linsep.learn.decision import Decision


def one_against_rest(n_classes: int, n_outputs: int) -> NDArray[np.int8]:
    """The usual (classes, outputs) target vectors: +1 on a class's own output. One output is the second's."""
    return (2 * np.eye(n_classes, dtype=np.int8) - 1)[:, max(n_classes - n_outputs, 0) :]


@dataclass(frozen=True, eq=False)
class Rule:
    coef: Floats  # (outputs, columns)
    intercept: Floats  # (outputs,)
    decision: Decision

    def scores(self, X: Matrix) -> Floats:
        return X @ self.coef.T + self.intercept

    def classes(self, X: Matrix) -> Ints:
        return self.decision.classes(self.scores(X))
