"""From a labelled table and a recipe to a model."""

from dataclasses import asdict, dataclass, replace

import numpy as np
from numpy.typing import NDArray

from linsep.base.arrays import Ints, Matrix
from linsep.data.dataset import Dataset
from linsep.data.encoding import fit_encoding
from linsep.learn.fit import Fit
from linsep.learn.perceptron.settings import PerceptronSettings
from linsep.learn.train import Settings, train
from linsep.learn.weights import row_weights
from linsep.model.model import Model

_LEARNER_NAMES = {
    "perceptron": "perceptron",
    "logistic": "logistic regression",
    "discriminant": "linear discriminant",
}


@dataclass(frozen=True)
class Recipe:
    """A learner's settings, and how the columns are prepared for it."""

    settings: Settings
    log: bool = False
    degree: int = 1
    class_weight: str | None = None

    @property
    def label(self) -> str:
        """Such as "linear discriminant on logs"."""
        return (
            _LEARNER_NAMES[self.settings.kind]
            + " on logs" * self.log
            + " with squares and products" * (self.degree == 2)
        )


@dataclass(frozen=True)
class Trained:
    model: Model
    fit: Fit


def train_model(dataset: Dataset, recipe: Recipe, rows: Ints | None = None) -> Trained:
    """Learn the encoding and the weights from `rows` alone, in their order; None is every row.

    On a pattern file, a perceptron learns the target vectors, each output by itself.
    """
    return _train(dataset if rows is None else dataset.take(rows), recipe)[0]


def _train(dataset: Dataset, recipe: Recipe) -> tuple[Trained, Matrix]:
    encoding = fit_encoding(dataset, log=recipe.log, degree=recipe.degree)
    X = encoding.apply(dataset.table)
    n_classes = len(dataset.classes)
    settings, wanted, class_targets = recipe.settings, dataset.y, None
    if dataset.targets is not None and isinstance(settings, PerceptronSettings):
        settings = replace(settings, multiclass="ovr")
        wanted, class_targets = dataset.targets, _class_targets(dataset.targets, dataset.y, n_classes)
    fit = train(X, wanted, n_classes, settings, row_weights(dataset.y, n_classes, recipe.class_weight, None))
    model = Model(
        kind=settings.kind,
        encoding=encoding,
        target=dataset.target,
        classes=dataset.classes,
        coef=fit.coef,
        intercept=fit.intercept,
        decision=fit.decision,
        settings=asdict(settings) | fit.chosen | {"class_weight": recipe.class_weight},
        class_targets=class_targets,
    )
    return Trained(model, fit), X


def _class_targets(targets: NDArray[np.int8], y: Ints, n_classes: int) -> NDArray[np.int8]:
    """Each class's target vector, by a vote of its records on each output."""
    votes = np.zeros((n_classes, targets.shape[1]), np.int64)
    np.add.at(votes, y, targets)
    return np.where(votes > 0, 1, -1).astype(np.int8)
