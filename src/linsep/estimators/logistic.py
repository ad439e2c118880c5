"""Logistic regression as a scikit-learn estimator."""

import warnings
from math import inf
from typing import Any, Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from linsep.base.arrays import Floats
from linsep.base.errors import LinsepError, check_choice
from linsep.base.threads import limit_threads
from linsep.estimators.base import ProbabilisticClassifier, is_dask
from linsep.estimators.summary import Summary, SummarySource, summarize
from linsep.learn.fit import Fit
from linsep.learn.logistic.fit import fit_logistic, fit_logistic_blocks
from linsep.learn.logistic.settings import SOLVERS, LogisticSettings

# scikit-learn's names for ways to the same optimum.
_SAME_AS_AUTO = ("lbfgs", "newton-cg", "newton-cholesky", "sag", "saga", "liblinear")
_PENALTIES = ("deprecated", "l2", "l1", "elasticnet", None)
_WARNINGS = {
    "max_iter": "The fit stopped short of the optimum after {n_iter} iterations; raise max_iter.",
    "rounding": "Rounding kept the fit short of the optimum; lower C, or set standardize=True.",
    "no_finite_optimum": (
        "There is no finite optimum: the classes are separated, wholly or in part, so the weights would grow "
        "without end and their size means nothing. Use a finite C, or firth=True."
    ),
}


class LogisticBase(ProbabilisticClassifier):
    """What the plain and the cross-validated estimator share."""

    def _solver(self) -> str:
        check_choice("solver", self.solver, SOLVERS + _SAME_AS_AUTO)
        check_choice("penalty", self.penalty, _PENALTIES)
        if self.solver == "liblinear" and self.fit_intercept:
            raise LinsepError(
                "solver='liblinear' penalises the intercept, which linsep never does; use solver='auto'. For "
                "liblinear's model, add a constant column and set fit_intercept=False."
            )
        return self.solver if self.solver in SOLVERS else "auto"

    def _l1_ratio(self, given: float | None) -> float:
        """scikit-learn's older `penalty` overrules `l1_ratio`, as it does there."""
        if self.penalty == "elasticnet" and given is None:
            raise LinsepError("penalty='elasticnet' needs an l1_ratio from 0 to 1.")
        return {"l2": 0.0, "l1": 1.0, None: 0.0}.get(self.penalty, 0.0 if given is None else given)

    def _store(self, fit: Fit) -> None:
        super()._store(fit)
        self.n_iter_ = np.array([fit.n_iter])  # type: ignore[assignment]
        if self.verbose:
            print(f"Stopped after {fit.n_iter} iterations: {fit.stop_reason}")
        stuck = fit.stop_reason == "max_iter" and fit.n_iter < self.max_iter
        if warning := _WARNINGS.get("rounding" if stuck else fit.stop_reason):
            warnings.warn(warning.format(n_iter=fit.n_iter), ConvergenceWarning, stacklevel=3)


class LogisticRegression(LogisticBase):
    """Minimises C·Σ weight·loss + penalty, with a free intercept, at any scale and offset of the columns.

    Parameters
    ----------
    C : float
        Larger is a weaker penalty; `np.inf` is none.
    l1_ratio : float
        The penalty is l1_ratio·|w|₁ + (1 - l1_ratio)·|w|²/2. Above 0, some weights are exactly zero.
    multiclass : {"joint", "ovr"}
        Softmax, or each class against the rest.
    standardize : bool
        Penalise the weights of columns rescaled to spread 1. `coef_` is always in the units of `X`.
    solver : {"auto", "gd", "adam"}
        "auto" finds the optimum. The others take one full-batch step an epoch, and fill `history_`.
        scikit-learn's names for its solvers mean "auto".
    eta0 : float
        The learning rate of "gd" and "adam".
    tol : float
        "auto" stops when it expects to gain less than this share of the objective; the others, when no
        entry of their direction is larger.
    max_iter : int
        The most steps, or epochs.
    firth : bool
        Firth's penalty in place of that of `C`: finite weights even where the classes are separated.
    n_jobs : int or None
        Threads; None is every core. The model is the same for any number.
    fit_intercept, class_weight, warm_start, penalty, verbose
        As in scikit-learn.
    dual, intercept_scaling, random_state
        Accepted for scikit-learn's sake. They change no optimum.

    Attributes
    ----------
    coef_, intercept_, classes_, n_iter_
        As in scikit-learn.
    stop_reason_ : {"converged", "max_iter", "no_finite_optimum"}
        The last two come with a `ConvergenceWarning`.
    history_ : dict of (epochs, binary classifiers) arrays
        "loss" and "accuracy" after each epoch of "gd" or "adam". Softmax has one column.

    Examples
    --------
    >>> from linsep import LogisticRegression
    >>> years, sold = [[2001], [2003], [2004], [2006], [2008], [2009]], [0, 0, 1, 0, 1, 1]
    >>> model = LogisticRegression().fit(years, sold)
    >>> model.predict_proba([[2010]]).round(2), model.stop_reason_
    (array([[0.07, 0.93]]), 'converged')
    """

    def __init__(
        self,
        penalty: str | None = "deprecated",
        *,
        C: float = 1.0,
        l1_ratio: float | None = 0.0,
        multiclass: str = "joint",
        standardize: bool = False,
        solver: str = "auto",
        eta0: float = LogisticSettings.eta0,
        tol: float = LogisticSettings.tol,
        max_iter: int = LogisticSettings.max_iter,
        firth: bool = False,
        fit_intercept: bool = True,
        class_weight: Any = None,
        warm_start: bool = False,
        n_jobs: int | None = None,
        verbose: int = 0,
        dual: bool = False,
        intercept_scaling: float = 1,
        random_state: Any = None,
    ) -> None:
        self.penalty = penalty
        self.C = C
        self.l1_ratio = l1_ratio
        self.multiclass = multiclass
        self.standardize = standardize
        self.solver = solver
        self.eta0 = eta0
        self.tol = tol
        self.max_iter = max_iter
        self.firth = firth
        self.fit_intercept = fit_intercept
        self.class_weight = class_weight
        self.warm_start = warm_start
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.dual = dual
        self.intercept_scaling = intercept_scaling
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Find the weights."""
        settings = LogisticSettings(
            solver=self._solver(),
            C=inf if self.penalty is None else self.C,
            l1_ratio=self._l1_ratio(self.l1_ratio),
            multiclass=self.multiclass,
            standardize=self.standardize,
            eta0=self.eta0,
            tol=self.tol,
            max_iter=self.max_iter,
            firth=self.firth,
            fit_intercept=bool(self.fit_intercept),
        )
        if is_dask(X):
            with limit_threads(self.n_jobs):
                blocks = self._dask_blocks(X, y, sample_weight, check_finite=False)
                try:
                    fit = fit_logistic_blocks(blocks, len(self.classes_), settings, self._start())
                except LinsepError:
                    self._dask_blocks(X, y, sample_weight)  # the learner finds a NaN, but not its place
                    raise
            X = y = weights = None
        else:
            X, y, weights = self._training_data(X, y, sample_weight, check_finite=False)
            fit = self._learn(
                X, lambda: fit_logistic(X, y, len(self.classes_), settings, weights, self._start())
            )
        self._summary_source = SummarySource(X, y, weights, settings, fit, self.class_weight is not None)
        self._store(fit)
        return self

    def summary(self, confidence: float = 0.95) -> Summary:
        """Coefficients and odds ratios; with no penalty or Firth's, also errors, intervals and p-values.

        >>> import numpy as np
        >>> from linsep import LogisticRegression
        >>> model = LogisticRegression(C=np.inf).fit([[0], [0], [1], [1]], [0, 1, 0, 1], [30, 10, 10, 30])
        >>> model.summary().odds_ratio.round(3)
        array([0.333, 9.   ])
        """
        check_is_fitted(self)
        return summarize(self, self._summary_source, confidence)

    def _start(self) -> Floats | None:
        if not (self.warm_start and hasattr(self, "coef_")):
            return None
        shape = len(self.classes_) if len(self.classes_) > 2 else 1, self.n_features_in_
        start = np.column_stack([self.coef_, self.intercept_]).astype(np.float64)
        if np.shape(self.coef_) != shape or not np.isfinite(start).all():
            raise LinsepError(
                f"The last fit's weights have shape {np.shape(self.coef_)}, but this data needs {shape}, all "
                "finite; turn warm_start off to start afresh."
            )
        return start
