"""What can be set on a perceptron, and which values make sense."""

from dataclasses import dataclass
from typing import ClassVar

from linsep.base.errors import check_choice, check_number
from linsep.learn.decision import Decision

RULES = ("margin", "step", "sign", "batch")
STARTS = ("zeros", "ones", "random")
KEEPS = ("last", "average", "pocket", "best")
PENALTIES = (None, "l2", "l1", "elasticnet")
TEXTBOOK = {"standardize": False, "shuffle": False, "keep": "last", "tol": None, "multiclass": "ovr"}


@dataclass(frozen=True)
class PerceptronSettings:
    """See `linsep.Perceptron` for the meaning of each field."""

    kind: ClassVar[str] = "perceptron"

    rule: str = "margin"
    theta: float = 0.0
    eta0: float = 1.0
    init: str = "zeros"
    keep: str = "best"
    multiclass: str = "joint"
    standardize: bool = True
    shuffle: bool = True
    max_iter: int = 1000
    tol: float | None = 1e-3
    n_iter_no_change: int = 5
    min_change: float | None = None
    fit_intercept: bool = True
    penalty: str | None = None
    alpha: float = 1e-4
    l1_ratio: float = 0.15
    early_stopping: bool = False
    validation_fraction: float = 0.1
    seed: int = 0

    def __post_init__(self) -> None:
        check_choice("rule", self.rule, RULES)
        check_choice("init", self.init, STARTS)
        check_choice("keep", self.keep, KEEPS)
        check_choice("multiclass", self.multiclass, ("joint", "ovr"))
        check_choice("penalty", self.penalty, PENALTIES)
        check_number("theta", self.theta)
        check_number("eta0", self.eta0, above=True)
        check_number("max_iter", self.max_iter, 1, whole=True)

    @property
    def decision(self) -> Decision:
        return Decision("none", self.rule == "batch", float(self.theta) if self.rule == "margin" else None)
