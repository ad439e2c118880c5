"""The linear discriminant as a scikit-learn estimator."""

from typing import Any, Self

from linsep.base.threads import limit_threads
from linsep.estimators.base import ProbabilisticClassifier, is_dask
from linsep.learn.discriminant.fit import fit_discriminant, fit_discriminant_blocks
from linsep.learn.discriminant.settings import DiscriminantSettings


class LinearDiscriminant(ProbabilisticClassifier):
    """Linear discriminant analysis: normal classes with one shared covariance, fitted in two passes.

    A column's unit or offset changes no prediction. It takes CSR input, sample weights (as counts), and
    more columns than rows.

    Parameters:
        shrinkage: how far the correlations within classes are pulled towards 0, from 0 (or None) to 1.
            "auto" picks the amount under which rows that are left out are likeliest.
        class_weight: None, "balanced" (equal priors), or a dict from class to weight.
        n_jobs: the most threads to use; None is every core.

    Attributes:
        coef_, intercept_: the rule in X's units; one row for two classes, else one for each.
        shrinkage_: the shrinkage that was used.

    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> LinearDiscriminant().fit(X, y).score(X, y)
    0.98
    """

    def __init__(
        self, *, shrinkage: float | str | None = "auto", class_weight: Any = None, n_jobs: int | None = None
    ) -> None:
        self.shrinkage = shrinkage
        self.class_weight = class_weight
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        settings = DiscriminantSettings(self.shrinkage)
        with limit_threads(self.n_jobs):
            if is_dask(X):
                blocks = self._dask_blocks(X, y, sample_weight)
                fit = fit_discriminant_blocks(blocks, len(self.classes_), settings)
            else:
                data = self._training_data(X, y, sample_weight)
                fit = fit_discriminant(data.X, data.y, len(self.classes_), settings, data.weights)
        self._store(fit)
        self.shrinkage_ = fit.chosen["shrinkage"]
        return self
