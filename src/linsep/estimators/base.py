"""What the estimators share: quick input checks, and prediction from `coef_` and `intercept_`."""

from collections.abc import Callable, Mapping
from functools import cached_property, partial, wraps
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from linsep.base.arrays import Array, Floats, Ints, Matrix, c_order, is_sparse
from linsep.base.errors import LinsepError
from linsep.base.threads import limit_threads
from linsep.estimators.in_place import MOST_VALUES_COPIED, lazy_rows
from linsep.estimators.inputs import (
    FLOATS,
    is_frame,
    plain_matrix,
    require_length,
    sample_weights,
    without_repeats,
)
from linsep.estimators.labels import as_labels, encode_labels
from linsep.learn.checks import all_finite, require_finite
from linsep.learn.decision import Decision
from linsep.learn.fit import Fit
from linsep.learn.probabilities import probabilities
from linsep.learn.scores import linear_scores
from linsep.learn.weights import row_weights

if TYPE_CHECKING:
    from linsep.learn.stored import StoredBlocks

Result = TypeVar("Result")


class TrainingData(NamedTuple):
    X: Matrix  # C-ordered, `LazyRows`, or CSR with no repeated entries
    y: Ints  # class codes
    weights: Floats | None  # sample and class weights together


def seed_from(random_state: Any) -> int:
    """scikit-learn's `random_state` (an integer, None or a RandomState) as a seed."""
    if type(random_state) is int:
        return random_state
    if isinstance(random_state, np.integer):
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31))


def is_dask(X: Any) -> bool:
    return hasattr(X, "__dask_graph__")


def lazy_for_dask(method: Callable[[Any, Any], Result]) -> Callable[[Any, Any], Result]:
    """Given a Dask array or frame, a method that predicts gives a Dask array."""

    @wraps(method)
    def predict(self: Any, X: Any) -> Result:
        if not is_dask(X):
            return method(self, X)
        from linsep.estimators.distributed import lazily

        check_is_fitted(self)
        return lazily(self, getattr(self, method.__name__), X)

    return predict


class LinearClassifier(ClassifierMixin, BaseEstimator):
    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "coef_")

    @cached_property
    def _decision(self) -> Decision:
        """For weights that were set by hand. A fit stores its own."""
        return Decision("ovr" if getattr(self, "multiclass", None) == "ovr" else "joint")

    @lazy_for_dask
    def decision_function(self, X: Any) -> Floats:
        """The scores, as (rows, classes); with two classes, those of the second, as (rows,)."""
        scores = self._scores(X)
        return scores[:, 0] if scores.shape[1] == 1 else scores

    @lazy_for_dask
    def predict(self, X: Any) -> Array:
        """The class of each row."""
        return self._scores(X, lambda scores: self.classes_.take(self._decision.classes(scores)))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy."""
        if is_dask(X):
            from linsep.estimators.distributed import accuracy

            return accuracy(self, X, y, sample_weight)
        predicted = self.predict(X)
        if sample_weight is None and np.shape(y) == predicted.shape == (len(predicted),):
            labels = as_labels(y)
            # Otherwise scikit-learn tells a new class, which counts as wrong, from labels of another type.
            if set(encode_labels(labels)[0].tolist()) <= set(self.classes_.tolist()):
                return int(np.count_nonzero(labels == predicted)) / len(labels)
        from sklearn.metrics import accuracy_score

        return float(accuracy_score(y, predicted, sample_weight=sample_weight))

    def _dask_blocks(
        self, X: Any, y: Any, sample_weight: Any, *, check_finite: bool = True
    ) -> "StoredBlocks":
        from linsep.estimators.distributed import training_blocks

        return training_blocks(self, X, y, sample_weight, check_finite)

    def _scores(self, X: Any, read: Callable[[Floats], Array] = lambda scores: scores) -> Array:
        X = self._fitted_matrix(X)
        return self._read_scores(X, read, X)

    def _fitted_matrix(self, X: Any) -> Matrix:
        if not hasattr(self, "coef_"):
            check_is_fitted(self)
        return self._matrix(X, reset=False)

    def _read_scores(self, X: Matrix, read: Callable[[Floats], Array], some_rows: Matrix) -> Array:
        def checked(scores: Floats) -> Array:
            # A NaN in a row shows in its scores, which spares a pass over X.
            if not all_finite(scores):
                self._require_finite(X)
            return read(scores)

        return linear_scores(some_rows, self.coef_, self.intercept_, checked, may_compile=True)

    def _require_finite(self, X: Matrix) -> None:
        require_finite(X, getattr(self, "feature_names_in_", None))

    def _matrix(self, X: Any, reset: bool) -> Matrix:
        """A float array or CSR matrix. Plain numbers need none of scikit-learn's slower checks."""
        if reset and is_frame(X):
            validate_data(self, X, skip_check_array=True)  # for the names
        if (plain := plain_matrix(X, getattr(self, "feature_names_in_", None))) is not None:
            if reset:
                self.n_features_in_ = plain.shape[1]
            if plain.shape[1] == getattr(self, "n_features_in_", None):
                return plain
        return validate_data(
            self, X, reset=reset, accept_sparse="csr", dtype=list(FLOATS), ensure_all_finite=False
        )

    def _training_data(
        self, X: Any, y: Any, sample_weight: Any, *, check_finite: bool = True, reset: bool = True
    ) -> TrainingData:
        """Check the arguments of `fit`, and set `classes_`, `n_features_in_` and `feature_names_in_`.

        With `check_finite=False` the learner must notice a NaN itself, in a pass that it makes anyway.
        """
        if y is None:
            raise LinsepError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        X = self._training_rows(X, reset)
        if check_finite:
            self._require_finite(X)
        weights = sample_weights(sample_weight, X.shape[0])
        y = self._targets(y, X.shape[0], weights)
        return TrainingData(X, y, self._with_class_weights(y, weights))

    def _training_rows(self, X: Any, reset: bool) -> Matrix:
        if (rows := lazy_rows(X, self._most_values_copied)) is not None:
            validate_data(self, X, reset=reset, skip_check_array=True)
            return rows
        X = self._matrix(X, reset)
        if not is_sparse(X):
            return c_order(X)
        return X if X.has_canonical_format else without_repeats(X)

    def _most_values_copied(self, rows: int) -> int:
        return MOST_VALUES_COPIED

    def _learn(self, X: Matrix, learn: Callable[[], Result]) -> Result:
        try:
            with limit_threads(self.n_jobs):
                return learn()
        except LinsepError:
            self._require_finite(X)  # the learner finds a NaN, but does not know the column's name
            raise

    def _targets(self, y: Any, rows: int, weights: Floats | None) -> Ints:
        classes, codes = encode_labels(require_length(as_labels(y), rows))
        if weights is not None:
            # Rows of weight 0 act as if absent, and so does a class that has no others.
            present = np.bincount(codes, weights) > 0
            if not present.all():
                classes, codes = classes[present], np.maximum(present.cumsum(dtype=np.int32) - 1, 0)[codes]
        if len(classes) < 2:
            raise LinsepError(
                f"y has only one class, {classes.tolist()[0]!r}; a classifier needs at least two."
            )
        self.classes_ = classes
        return codes

    def _with_class_weights(self, y: Ints, weights: Floats | None) -> Floats | None:
        class_weight = getattr(self, "class_weight", None)
        if isinstance(class_weight, Mapping):
            classes = self.classes_.tolist()
            unknown = [label for label in class_weight if label not in classes]
            # A fold may lack a class; but if a class also lacks a weight, the name is more likely misspelt.
            if unknown and any(label not in class_weight for label in classes):
                raise LinsepError(f"class_weight names {unknown[0]!r}, but the classes are {classes}.")
            class_weight = {code: class_weight.get(label, 1.0) for code, label in enumerate(classes)}
        weights = row_weights(y, len(self.classes_), class_weight, weights)
        if weights is not None and not weights.any():
            raise LinsepError("Every weight is zero; at least one row needs a positive weight.")
        return weights

    def _store(self, fit: Fit) -> None:
        self.coef_, self.intercept_ = fit.coef, fit.intercept
        self.n_iter_, self.history_, self.stop_reason_ = fit.n_iter, fit.history, fit.stop_reason
        self._decision = fit.decision


class ProbabilisticClassifier(LinearClassifier):
    @lazy_for_dask
    def predict_proba(self, X: Any) -> Floats:
        """Each row's probability of each class, in the order of `classes_`."""
        X, decision = self._fitted_matrix(X), self._decision
        plainly = partial(self._read_scores, X, decision.probabilities)
        return probabilities(X, self.coef_, self.intercept_, decision.link, plainly)

    @lazy_for_dask
    def predict_log_proba(self, X: Any) -> Floats:
        """The logarithms of `predict_proba`, finite at any finite score."""
        return self._scores(X, lambda scores: self._decision.log_probabilities(scores))
