"""The table of coefficients that `LogisticRegression.summary()` returns."""

from dataclasses import dataclass, field
from math import inf, isnan
from typing import Any

import numpy as np

from linsep.base.arrays import Floats, Ints, Matrix
from linsep.base.errors import LinsepError, check_number
from linsep.base.threads import serial_blas
from linsep.learn.fit import Fit
from linsep.learn.logistic.inference import Inference, NotAtOptimum, against_first, infer
from linsep.learn.logistic.settings import LogisticSettings

MAX_WORK_WHEN_PICKLED = 1e10  # rows × coefficients²
_USUAL_CONFIDENCE = 0.95
_COLUMNS = ("coef", "std_error", "z", "p_value", "low", "high", "odds_ratio", "odds_low", "odds_high")


@dataclass(frozen=True, repr=False, eq=False)
class Summary:
    """One entry for each outcome and term, the intercept first. NaN stands for what would not be valid.

    `low` and `high` bound the coefficient, `odds_low` and `odds_high` its odds ratio. Print it for a
    table, or pass `to_dict()` to a data frame.
    """

    outcome: tuple[str, ...]
    term: tuple[str, ...]
    coef: Floats
    std_error: Floats
    z: Floats
    p_value: Floats
    low: Floats
    high: Floats
    odds_ratio: Floats
    odds_low: Floats
    odds_high: Floats
    confidence: float
    notes: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        return {"outcome": list(self.outcome), "term": list(self.term)} | {
            name: getattr(self, name) for name in _COLUMNS
        }

    def __repr__(self) -> str:
        percent = f"{100 * self.confidence:g}%"
        titles = (
            "coef",
            "std error",
            "z",
            "p",
            f"{percent} low",
            "high",
            "odds ratio",
            f"{percent} low",
            "high",
        )
        columns = [["", *map(_printable, self.term)]] + [
            [title, *(_cell(name, value) for value in getattr(self, name))]
            for name, title in zip(_COLUMNS, titles, strict=True)
            if not np.isnan(getattr(self, name)).all()
        ]
        for place, column in enumerate(columns):
            width = max(map(len, column))
            column[:] = [cell.rjust(width) if place else cell.ljust(width) for cell in column]
        header, *rows = ("  ".join(cells).rstrip() for cells in zip(*columns, strict=True))
        lines = []
        for place, (outcome, row) in enumerate(zip(self.outcome, rows, strict=True)):
            if not place or outcome != self.outcome[place - 1]:
                lines += ["", f"Log odds of {_printable(outcome)}", header]
            lines.append(row)
        return "\n".join([*lines[1:], "", *self.notes])


def _printable(text: str) -> str:
    return text if text.isprintable() else repr(text)


def _cell(name: str, value: float) -> str:
    if isnan(value):
        return "-"
    return format(value, {"z": ".2f", "p_value": ".2g"}.get(name, ".5g"))


@dataclass
class SummarySource:
    """What a fit leaves for `summarize`: a reference to its rows, and that only where they will be needed.

    A pickle holds the results instead, and never the rows.
    """

    X: Matrix
    y: Ints | None
    weights: Floats | None
    settings: LogisticSettings
    fit: Fit
    reweighted: bool
    _results: dict[float, Inference | str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._obstacle = self._why_not()
        self._counts = None if self._obstacle else self._count_note()
        if self._obstacle:
            self.X = self.y = self.weights = None

    def __getstate__(self) -> dict[str, Any]:
        if self.y is not None and len(self.y) * self.fit.coef.size**2 <= MAX_WORK_WHEN_PICKLED:
            self.inference(_USUAL_CONFIDENCE)
        return vars(self) | {"X": None, "y": None, "weights": None}

    @property
    def parameters(self) -> Floats:
        return against_first(np.column_stack([self.fit.coef, self.fit.intercept]), self.settings)

    def inference(self, confidence: float) -> Inference | str:
        """The tests and intervals, or why there are none."""
        if self._obstacle:
            return self._obstacle
        if confidence not in self._results:
            if self.y is None:
                return "a pickled model does not keep its rows; call this summary before pickling"
            try:
                with serial_blas, np.errstate(all="ignore"):
                    found = infer(self.X, self.y, self.weights, self.parameters, self.settings, confidence)
                self._results[confidence] = found
            except NotAtOptimum:
                self._results[confidence] = (
                    "the fit is not at a finite optimum of its rows, or X has since changed"
                )
            except LinsepError as error:
                self._results[confidence] = str(error).rstrip(".")
        return self._results[confidence]

    def _why_not(self) -> str | None:
        if not self.settings.firth and inf != self.settings.C:
            return "the penalty shrinks the coefficients; fit with C=np.inf, or with firth=True"
        if self.y is None:
            return "they need the rows in memory; fit on a NumPy array or a frame"
        if self.reweighted:
            return "class weights are not counts of anything observed; fit without class_weight"
        if self.fit.stop_reason == "no_finite_optimum":
            return "the classes are separated, so the likelihood has no peak; fit with firth=True"
        if self.fit.stop_reason != "converged":
            return "the fit has not converged; raise max_iter"
        return None

    def _count_note(self) -> str:
        if self.weights is None:
            return f"{self.X.shape[0]:,} observations."
        whole = np.array_equal(self.weights, self.weights.round())
        caution = "" if whole else " Some are fractions: survey or importance weights make these tests wrong."
        return f"{self.weights.sum():,.10g} observations, as the weights are taken as counts.{caution}"

    def notes(self, found: Inference | str) -> tuple[str, ...]:
        if isinstance(found, str):
            return (f"No standard errors, intervals or p-values: {found}.",)
        method = "Firth's penalised likelihood" if self.settings.firth else "Maximum likelihood"
        tests = "the profile of that likelihood" if found.profiled else "Wald's test"
        notes = [f"{self._counts}", f"{method}; p-values and intervals from {tests}."]
        if np.isnan(found.std_error[:, :-1]).any():
            notes.append(
                "A term without tests is constant, or a combination of others: its own effect is unknown."
            )
        return tuple(notes)


def summarize(estimator: Any, source: SummarySource, confidence: float = _USUAL_CONFIDENCE) -> Summary:
    check_number("confidence", confidence, 0, 1 - 1e-12, above=True)
    found, parameters = source.inference(confidence), source.parameters
    blank = np.full_like(parameters, np.nan)
    fields = (parameters, blank, blank, blank, blank) if isinstance(found, str) else found[:5]
    columns = parameters.shape[1] - 1
    order = [columns] * source.settings.fit_intercept + list(range(columns))
    coef, std_error, p_value, low, high = (np.asarray(values)[:, order].ravel() for values in fields)
    names = [*getattr(estimator, "feature_names_in_", (f"x{place}" for place in range(columns))), "intercept"]
    classes = estimator.classes_.tolist()
    outcomes = (
        [f"{name} against the rest" for name in classes]
        if len(parameters) == len(classes)
        else [f"{name} against {classes[0]}" for name in classes[1:]]
    )
    with np.errstate(over="ignore"):
        odds = [np.exp(values) for values in (coef, low, high)]
    return Summary(
        tuple(outcome for outcome in outcomes for _ in order),
        tuple(names[place] for _ in outcomes for place in order),
        *(coef, std_error, coef / std_error, p_value, low, high, odds[0], odds[1], odds[2]),
        confidence,
        source.notes(found),
    )
