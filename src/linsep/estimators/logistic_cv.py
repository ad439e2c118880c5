"""Logistic regression that picks its own C, as a scikit-learn estimator."""

from copy import copy
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.metrics import get_scorer
from sklearn.model_selection import check_cv

from linsep.base.errors import LinsepError, check_number
from linsep.base.threads import limit_threads
from linsep.estimators.base import is_dask, seed_from
from linsep.estimators.logistic import LogisticBase
from linsep.learn.blocks import Block
from linsep.learn.fit import Fit
from linsep.learn.lazy_rows import LazyRows
from linsep.learn.logistic.cv import Split, search
from linsep.learn.logistic.settings import DEFAULT_CS, SCORINGS, LogisticCVSettings


class LogisticRegressionCV(LogisticBase):
    """Picks C by cross-validation along a warm-started path, then fits all rows at that C.

    Parameters
    ----------
    Cs : None, int or sequence of floats
        None is the powers of ten from 1e-4 to 1e5. An int is that many values from 1e-4 to 1e4.
    cv : None, int, or what scikit-learn takes as `cv`
        An int is that many stratified folds, shuffled by `random_state`. None is 5.
    scoring : str or callable
        Any scikit-learn scorer. None is accuracy. `score` is always the accuracy.
    l1_ratios : sequence of floats
        The values of `l1_ratio` to pick from.
    multiclass, standardize, tol, max_iter, fit_intercept, class_weight, n_jobs, verbose, penalty, solver, \
dual, intercept_scaling
        As in `LogisticRegression`, but for the solvers "gd" and "adam".
    refit, use_legacy_attributes
        Accepted at their defaults, for scikit-learn's sake.

    Attributes
    ----------
    C_, l1_ratio_ : float
        The choice. Among equal scores the smallest C wins.
    Cs_, l1_ratios_ : arrays
    scores_ : (folds, l1 ratios, Cs)
    coefs_paths_ : (folds, l1 ratios, Cs, outputs, columns), and one more column for an intercept
    coef_, intercept_, classes_, n_iter_, stop_reason_
        Of the final fit.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from linsep import LogisticRegressionCV
    >>> X, y = load_iris(return_X_y=True)
    >>> model = LogisticRegressionCV().fit(X, y)
    >>> model.C_, model.score(X, y)
    (10.0, 0.98)
    """

    def __init__(
        self,
        *,
        Cs: Any = None,
        cv: Any = None,
        scoring: Any = "neg_log_loss",
        l1_ratios: Any = (0.0,),
        multiclass: str = "joint",
        standardize: bool = False,
        tol: float = LogisticCVSettings.tol,
        max_iter: int = LogisticCVSettings.max_iter,
        fit_intercept: bool = True,
        class_weight: Any = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
        verbose: int = 0,
        penalty: str = "deprecated",
        solver: str = "auto",
        dual: bool = False,
        intercept_scaling: float = 1.0,
        refit: bool = True,
        use_legacy_attributes: bool = False,
    ) -> None:
        self.Cs = Cs
        self.cv = cv
        self.scoring = scoring
        self.l1_ratios = l1_ratios
        self.multiclass = multiclass
        self.standardize = standardize
        self.tol = tol
        self.max_iter = max_iter
        self.fit_intercept = fit_intercept
        self.class_weight = class_weight
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.penalty = penalty
        self.solver = solver
        self.dual = dual
        self.intercept_scaling = intercept_scaling
        self.refit = refit
        self.use_legacy_attributes = use_legacy_attributes

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """`groups` goes to a splitter that takes them, such as `GroupKFold`."""
        settings = self._settings()
        ratios = list(dict.fromkeys(map(self._l1_ratio, np.ravel(self.l1_ratios).tolist())))
        if not ratios:
            raise LinsepError("l1_ratios is empty; give at least one value from 0 to 1.")
        scorer = None if self.scoring is None or self.scoring in SCORINGS else self._score_with_scikit_learn
        if is_dask(X):
            from linsep.learn.logistic.cv_blocks import search_blocks

            if scorer or groups is not None or not isinstance(self.cv, Integral | None):
                raise LinsepError(
                    f"With Dask data, cv is a number of folds, and scoring is one of {', '.join(SCORINGS)}."
                )
            with limit_threads(self.n_jobs):
                blocks = self._dask_blocks(X, y, sample_weight)
                found = search_blocks(blocks, len(self.classes_), settings, ratios)
        else:
            data = Block(*self._training_data(X, y, sample_weight, check_finite=False))
            splits = self._splits(data, groups)
            found = self._learn(
                data.X, lambda: search(data, len(self.classes_), settings, ratios, splits, scorer)
            )
        self.Cs_, self.l1_ratios_, self.scores_ = np.array(settings.Cs), np.array(ratios), found.scores
        self.C_, self.l1_ratio_ = found.fit.chosen["C"], found.fit.chosen["l1_ratio"]
        self.coefs_paths_ = found.rules if self.fit_intercept else found.rules[..., :-1]
        self._store(found.fit)
        return self

    def _settings(self) -> LogisticCVSettings:
        refusals = (
            (
                self._solver() != "auto",
                f"solver={self.solver!r} finds no optimum to compare; use solver='auto'.",
            ),
            (self.penalty is None, "penalty=None leaves no C to pick; use LogisticRegression(C=np.inf)."),
            (
                not self.refit,
                "refit=False is not offered; the folds' weights are in coefs_paths_, to average.",
            ),
            (self.use_legacy_attributes is True, "use_legacy_attributes must be False; scores_ is an array."),
        )
        for refused, message in refusals:
            if refused:
                raise LinsepError(message)
        Cs = DEFAULT_CS if self.Cs is None else self.Cs
        if isinstance(Cs, Integral):
            check_number("Cs", Cs, 1, whole=True)
            Cs = np.logspace(-4, 4, int(Cs))
        return LogisticCVSettings(
            Cs=tuple(np.ravel(Cs).tolist()),
            cv=int(self.cv) if isinstance(self.cv, Integral) else LogisticCVSettings.cv,
            scoring=self.scoring if self.scoring in SCORINGS else "accuracy",
            multiclass=self.multiclass,
            standardize=self.standardize,
            tol=self.tol,
            max_iter=self.max_iter,
            fit_intercept=bool(self.fit_intercept),
            seed=seed_from(self.random_state),
        )

    def _splits(self, data: Block, groups: Any) -> list[Split] | None:
        if self.cv is None or isinstance(self.cv, Integral):
            if groups is not None:
                raise LinsepError(
                    "groups needs a splitter that keeps them together, such as cv=GroupKFold()."
                )
            return None
        rows, splitter, X = np.arange(len(data.y)), check_cv(self.cv), data.X
        if isinstance(X, LazyRows) and not splitter.split.__module__.startswith("sklearn."):
            X = np.asarray(X)  # scikit-learn's own splitters read only its length
        return [(rows[train], rows[test]) for train, test in splitter.split(X, data.y, groups)]

    def _score_with_scikit_learn(self, fit: Fit, held_out: Block) -> float:
        model = copy(self)
        model.__dict__.pop("feature_names_in_", None)
        model.coef_, model.intercept_, model._decision = fit.coef, fit.intercept, fit.decision
        weights = {} if held_out.weights is None else {"sample_weight": held_out.weights}
        return get_scorer(self.scoring)(model, held_out.X, self.classes_[held_out.y], **weights)
