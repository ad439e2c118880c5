"""What can be set on a logistic regression, and which values make sense."""

from dataclasses import dataclass
from math import inf
from typing import ClassVar

from linsep.base.errors import LinsepError, check_choice, check_number
from linsep.learn.decision import Decision

SOLVERS = ("auto", "gd", "adam")
SCORINGS = ("neg_log_loss", "accuracy", "balanced_accuracy")
DEFAULT_CS = tuple(10.0**power for power in range(-4, 6))
_DECISIONS = {"joint": Decision("joint"), "ovr": Decision("ovr")}


@dataclass(frozen=True, kw_only=True)
class SharedSettings:
    """The settings that a single fit and a cross-validated one have in common."""

    kind: ClassVar[str] = "logistic"

    l1_ratio: float = 0.0
    multiclass: str = "joint"
    standardize: bool = False
    max_iter: int = 1000
    tol: float = 1e-8
    fit_intercept: bool = True
    seed: int = 0

    def __post_init__(self) -> None:
        check_number("l1_ratio", self.l1_ratio, 0, 1)
        check_choice("multiclass", self.multiclass, ("joint", "ovr"))
        check_number("max_iter", self.max_iter, 1, whole=True)
        check_number("tol", self.tol)

    @property
    def decision(self) -> Decision:
        return _DECISIONS[self.multiclass]


@dataclass(frozen=True, kw_only=True)
class LogisticSettings(SharedSettings):
    """See `linsep.LogisticRegression` for the meaning of each field."""

    C: float = 1.0
    solver: str = "auto"
    eta0: float = 0.1
    firth: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if inf != self.C:
            check_number("C", self.C, above=True)
        check_choice("solver", self.solver, SOLVERS)
        check_number("eta0", self.eta0, above=True)
        if self.firth and (self.solver != "auto" or self.l1_ratio):
            raise LinsepError("Firth's method has its own penalty and solver; leave out l1_ratio and solver.")


@dataclass(frozen=True, kw_only=True)
class LogisticCVSettings(SharedSettings):
    """See `linsep.LogisticRegressionCV` for the meaning of each field."""

    Cs: tuple[float, ...] = DEFAULT_CS
    cv: int = 5
    scoring: str = "neg_log_loss"

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.Cs:
            raise LinsepError("Cs is empty; give at least one value of C.")
        for C in self.Cs:
            self.at(C)
        check_number("cv", self.cv, 2, whole=True)
        check_choice("scoring", self.scoring, SCORINGS)

    def at(self, C: float) -> LogisticSettings:
        """The settings of the single fit at one value of C."""
        shared = {name: getattr(self, name) for name in SharedSettings.__annotations__ if name != "kind"}
        return LogisticSettings(C=C, **shared)
