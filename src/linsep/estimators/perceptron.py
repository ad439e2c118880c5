"""The perceptron as a scikit-learn estimator."""

from dataclasses import fields
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from linsep.base.arrays import Floats, Ints
from linsep.base.errors import LinsepError
from linsep.base.threads import limit_threads
from linsep.estimators.base import LinearClassifier, is_dask, seed_from
from linsep.estimators.in_place import MOST_VALUES_COPIED
from linsep.estimators.inputs import require_length
from linsep.estimators.labels import as_labels, encode_labels
from linsep.kernels.shuffle import ROWS_FOR_RUNS
from linsep.learn.fit import Fit
from linsep.learn.perceptron.examples import Examples
from linsep.learn.perceptron.fit import Training
from linsep.learn.perceptron.settings import PerceptronSettings

_PARAMETERS = [field.name for field in fields(PerceptronSettings) if field.name != "seed"]


class Perceptron(LinearClassifier):
    """The perceptron: the textbook rules exactly, and defaults that give a good line on real data.

    With s = w·x + b, and a class written as y = 0 or 1 and as t = -1 or +1:

    Parameters
    ----------
    rule : {"margin", "step", "sign", "batch"}
        "margin" adds η·t·x if t·s ≤ `theta`. "step" adds η·(y - [s > 0])·x. "sign" adds η·(t - sign s)·x.
        "batch" adds η·Σ(y - [s ≥ 0])·x over all rows at once.
    theta : float
        The margin that the rule "margin" demands, and the half-width of its undecided zone.
    eta0 : float
        The learning rate η.
    init : {"zeros", "ones", "random"}
        The first weights and bias. "random" is uniform in ±0.5.
    keep : {"best", "last", "average", "pocket"}
        "best" is the last weights if they separate the classes, and otherwise those of the three that make
        the fewest errors.
    multiclass : {"joint", "ovr"}
        One argmax model, or each class against the rest. A target matrix trains each output by itself.
    standardize : bool
        Learn on rescaled columns. `coef_` is always in the units of `X`.
    shuffle : bool
        Take the rows in a new order in each epoch.
    max_iter : int
        The most epochs. A clean epoch always stops.
    tol : float or None
        The plateau stop: accuracy has not risen by `tol` in `n_iter_no_change` epochs, and the weights prove
        that no rule has a reasonable margin. None turns it off.
    min_change : float or None
        Stop after an epoch over which no weight changed by this much.
    penalty, alpha, l1_ratio, early_stopping, validation_fraction, n_iter_no_change, fit_intercept, \
class_weight, warm_start, random_state, verbose
        As in scikit-learn.
    n_jobs : int or None
        Threads; None is every core. The model is the same for any number.

    Attributes
    ----------
    coef_, intercept_, classes_, n_iter_
        As in scikit-learn. `n_iter_` counts the final clean epoch.
    history_ : dict of arrays, with an entry per epoch
        "mistakes" (updates), "accuracy" (of the rows as they were met) and "max_change" (of a weight).
    stop_reason_ : {"converged", "plateau", "min_change", "early_stopping", "max_iter", "partial_fit"}

    Examples
    --------
    >>> from linsep import Perceptron
    >>> X, y = [[1, 1], [1, 0], [0, 1], [0, 0]], [1, 0, 0, 0]
    >>> net = Perceptron(theta=0.2, standardize=False, shuffle=False, keep="last", tol=None).fit(X, y)
    >>> net.coef_, net.intercept_, net.n_iter_, net.stop_reason_
    (array([[2., 3.]]), array([-4.]), 10, 'converged')
    """

    def __init__(
        self,
        *,
        rule: str = "margin",
        theta: float = 0.0,
        eta0: float = 1.0,
        init: str = "zeros",
        keep: str = "best",
        multiclass: str = "joint",
        standardize: bool = True,
        shuffle: bool = True,
        max_iter: int = 1000,
        tol: float | None = PerceptronSettings.tol,
        n_iter_no_change: int = PerceptronSettings.n_iter_no_change,
        min_change: float | None = None,
        fit_intercept: bool = True,
        penalty: str | None = None,
        alpha: float = 1e-4,
        l1_ratio: float = 0.15,
        early_stopping: bool = False,
        validation_fraction: float = 0.1,
        class_weight: Any = None,
        warm_start: bool = False,
        random_state: Any = 0,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self.rule = rule
        self.theta = theta
        self.eta0 = eta0
        self.init = init
        self.keep = keep
        self.multiclass = multiclass
        self.standardize = standardize
        self.shuffle = shuffle
        self.max_iter = max_iter
        self.tol = tol
        self.n_iter_no_change = n_iter_no_change
        self.min_change = min_change
        self.fit_intercept = fit_intercept
        self.penalty = penalty
        self.alpha = alpha
        self.l1_ratio = l1_ratio
        self.early_stopping = early_stopping
        self.validation_fraction = validation_fraction
        self.class_weight = class_weight
        self.warm_start = warm_start
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(
        self, X: Any, y: Any, coef_init: Any = None, intercept_init: Any = None, sample_weight: Any = None
    ) -> Self:
        """Train on labels, or on a (rows, outputs) matrix of ±1 targets."""
        settings = self._settings(seed_from(self.random_state))
        if self.warm_start and hasattr(self, "coef_"):
            coef_init = self.coef_ if coef_init is None else coef_init
            intercept_init = self.intercept_ if intercept_init is None else intercept_init
        self._fixed_classes: Any = None
        with limit_threads(self.n_jobs):
            if is_dask(X):
                from linsep.learn.perceptron.blocks import fit_perceptron_blocks

                blocks = self._dask_blocks(X, y, sample_weight)
                start = self._start(coef_init, intercept_init)
                return self._keep(None, fit_perceptron_blocks(blocks, len(self.classes_), settings, start))
            examples = Examples.of(*self._training_data(X, y, sample_weight, check_finite=False))
            training = Training(len(self.classes_), settings, self._start(coef_init, intercept_init))
            return self._keep(training, self._learn(examples.X, lambda: training.fit(examples)))

    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Train for one more epoch on these rows. The first call needs `classes`, every label to come."""
        if self.early_stopping or self.class_weight == "balanced":
            raise LinsepError(
                "early_stopping and class_weight='balanced' need all the rows at once; "
                "use fit, or give class_weight as a dict."
            )
        fitted = hasattr(self, "coef_")
        if classes is None and not fitted and not _is_target_matrix(y):
            raise LinsepError("classes must be passed on the first call to partial_fit.")
        self._fixed_classes = np.unique(classes) if classes is not None else getattr(self, "classes_", None)
        if fitted and not np.array_equal(self._fixed_classes, self.classes_):
            raise LinsepError(f"classes={classes!r} is not the same as on the last call, {self.classes_!r}.")
        with limit_threads(self.n_jobs):
            examples = Examples.of(
                *self._training_data(X, y, sample_weight, check_finite=False, reset=not fitted)
            )
            training = self._training if fitted else None
            settings = self._settings(training.settings.seed if training else seed_from(self.random_state))
            # New settings, or weights set by hand, begin a new run from the weights as they stand.
            if not (training and training.settings == settings and self._is_as_trained()):
                start = self._start(self.coef_, self.intercept_) if fitted else None
                training = Training(len(self.classes_), settings, start)
            return self._keep(training, self._learn(examples.X, partial(training.partial_fit, examples)))

    def predict(self, X: Any) -> NDArray[Any]:
        """Each row's class; after training on a target matrix, its outputs: +1, -1, or 0 for undecided."""
        if getattr(self, "_matrix_outputs", 0):
            return self._scores(X, self._decision.outputs)
        return super().predict(X)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy. With a target matrix, a row is right when all its outputs are."""
        if getattr(self, "_matrix_outputs", 0):
            return float(np.average((self.predict(X) == np.asarray(y)).all(axis=1), weights=sample_weight))
        return super().score(X, y, sample_weight)

    def _is_as_trained(self) -> bool:
        shown = (self._shown[:, :-1], self._shown[:, -1])
        given = (self.coef_, self.intercept_)
        return all(
            np.array_equal(np.ravel(now), then.ravel()) for now, then in zip(given, shown, strict=True)
        )

    def _most_values_copied(self, rows: int) -> int:
        """Gathering rows that are shuffled one by one would triple an epoch's time."""
        return MOST_VALUES_COPIED * (8 if self.shuffle and rows < ROWS_FOR_RUNS else 1)

    def _settings(self, seed: int) -> PerceptronSettings:
        return PerceptronSettings(*[getattr(self, name) for name in _PARAMETERS], seed=seed)  # type: ignore[misc]

    def _targets(self, y: Any, rows: int, weights: Floats | None) -> Ints:
        self._matrix_outputs = 0
        if _is_target_matrix(y):
            targets = require_length(np.asarray(y), rows)
            if self.class_weight is not None or not np.isin(targets, (-1, 1)).all():
                raise LinsepError(
                    "A y of several columns must hold only -1 and +1, and takes no class_weight."
                )
            self.classes_, self._matrix_outputs = np.array([-1, 1]), targets.shape[1]
            return targets
        if self._fixed_classes is None:
            return super()._targets(y, rows, weights)
        if len(self._fixed_classes) < 2:
            raise LinsepError("classes has only one class; a classifier needs at least two.")
        seen, codes = encode_labels(require_length(as_labels(y), rows))
        if not (known := np.isin(seen, self._fixed_classes)).all():
            raise LinsepError(f"y holds {seen[~known].tolist()[0]!r}, which is not among the given classes.")
        self.classes_ = self._fixed_classes
        return np.searchsorted(self.classes_, seen)[codes]

    def _start(self, coef: Any, intercept: Any) -> Floats | None:
        if coef is None and intercept is None:
            return None
        outputs = self._matrix_outputs or (len(self.classes_) if len(self.classes_) > 2 else 1)
        start = np.zeros((outputs, self.n_features_in_ + 1))
        for given, place in ((coef, start[:, :-1]), (intercept, start[:, -1])):
            if given is not None:
                if np.size(given) != place.size or not np.isfinite(given).all():
                    raise LinsepError(
                        f"The starting weights have shape {np.shape(given)}, but this data needs "
                        f"{place.shape}, all finite; turn warm_start off to start afresh."
                    )
                place[...] = np.reshape(given, place.shape)
        return start

    def _keep(self, training: Training | None, fit: Fit) -> Self:
        self._store(fit)
        self._training, self._shown = training, np.concatenate([fit.coef, fit.intercept[:, None]], axis=1)
        if self.verbose:
            for epoch, (mistakes, accuracy, _) in enumerate(zip(*fit.history.values(), strict=True), 1):
                print(f"Epoch {epoch}: {mistakes} mistakes, accuracy {accuracy:.4f}")
        return self


def _is_target_matrix(y: Any) -> bool:
    shape = y.shape if hasattr(y, "shape") else np.asarray(y).shape
    return len(shape) == 2 and shape[1] > 1
