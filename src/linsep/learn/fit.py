"""What every learner returns."""

from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from linsep.base.arrays import Floats
from linsep.learn.decision import Decision


@dataclass(frozen=True)
class Fit:
    """A linear rule in the units of the design. Two classes have one output; more have one each."""

    coef: Floats  # (outputs, columns)
    intercept: Floats  # (outputs,)
    decision: Decision
    n_iter: int
    stop_reason: str
    history: dict[str, NDArray[Any]] = field(default_factory=dict)  # each has one entry per epoch
    chosen: dict[str, float] = field(default_factory=dict)  # settings that the learner picked, such as C
