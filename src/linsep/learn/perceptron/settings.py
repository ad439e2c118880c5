"""What can be set on a perceptron, and which values make sense."""

from dataclasses import dataclass
from typing import ClassVar

from linsep.base.errors import LinsepError, check_choice, check_number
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
    tol: float | None = 0.005
    n_iter_no_change: int = 3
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
        for name in ("standardize", "shuffle", "fit_intercept", "early_stopping"):
            check_choice(name, getattr(self, name), (True, False))
        check_number("theta", self.theta)
        check_number("eta0", self.eta0, 1e-100, 1e100)
        check_number("max_iter", self.max_iter, 1, 1e18, whole=True)
        check_number("n_iter_no_change", self.n_iter_no_change, 1, 1e18, whole=True)
        check_number("The seed", self.seed, 0, 1e18, whole=True)
        if self.tol is not None:
            check_number("tol", self.tol)
        if self.min_change is not None:
            check_number("min_change", self.min_change)
        if self.penalty:
            check_number("alpha", self.alpha)
            check_number("l1_ratio", self.l1_ratio, 0, 1)
        if self.early_stopping:
            check_number("validation_fraction", self.validation_fraction, 0, 0.99, above=True)
        if self.theta and self.rule != "margin":
            raise LinsepError(f"theta belongs to the rule 'margin', not {self.rule!r}; leave it at 0.")

    @property
    def decision(self) -> Decision:
        return Decision("none", self.rule == "batch", float(self.theta) if self.rule == "margin" else None)

    @property
    def l1_share(self) -> float:
        return self.l1_ratio if self.penalty == "elasticnet" else float(self.penalty == "l1")
