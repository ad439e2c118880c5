"""From a labelled table and a recipe to a model."""

from dataclasses import asdict, dataclass, replace

import numpy as np
from numpy.typing import NDArray

from linsep.base.arrays import Ints, Matrix
from linsep.base.errors import LinsepError
from linsep.data.dataset import Dataset
from linsep.data.encoding import Encoding, fit_encoding
from linsep.learn.fit import Fit
from linsep.learn.perceptron.settings import PerceptronSettings
from linsep.learn.train import Settings, train
from linsep.learn.weights import row_weights
from linsep.model.model import Model
from linsep.studies.evaluate import Evaluation, judge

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


def train_for_saving(
    dataset: Dataset, recipe: Recipe, rows: Ints | None = None
) -> tuple[Trained, Evaluation]:
    """`train_model`, and one more pass: it scores the training rows, and finds the digits that they need."""
    if rows is not None:
        # Gathered once, the numbers serve both the encoding's statistics and the design.
        dataset = dataset.take(rows)
        dataset = replace(dataset, table=dataset.table.compacted())
    trained, X = _train(dataset, recipe)
    predicted, digits = trained.model.rule.classes_and_digits(X)
    model = replace(trained.model, digits=digits)
    return Trained(model, trained.fit), judge(model, X, dataset.y, predicted)


def learning_targets(dataset: Dataset, settings: Settings) -> tuple[Settings, Ints, NDArray[np.int8] | None]:
    """The settings and the `y` to train with, and if `y` is a matrix, each class's target vector."""
    patterns, targets = dataset.table.patterns, dataset.targets
    if patterns is None or targets is None or not isinstance(settings, PerceptronSettings):
        return settings, dataset.y, None
    kept = [patterns.classes.index(name) for name in dataset.classes]
    # Where each class has an output, choosing classes chose their outputs too.
    codes = patterns.codes[np.ix_(kept, kept)] if targets.shape[1] == len(kept) else patterns.codes[kept]
    return replace(settings, multiclass="ovr"), targets, codes


def _train(dataset: Dataset, recipe: Recipe) -> tuple[Trained, Matrix]:
    encoding = fit_encoding(dataset, log=recipe.log, degree=recipe.degree)
    X = encoding.apply(dataset.table)
    n_classes = len(dataset.classes)
    settings, wanted, codes = learning_targets(dataset, recipe.settings)
    fit = train(X, wanted, n_classes, settings, row_weights(dataset.y, n_classes, recipe.class_weight))
    return Trained(model_of(dataset, recipe, settings, encoding, fit, codes), fit), X


def model_of(
    dataset: Dataset,
    recipe: Recipe,
    settings: Settings,
    encoding: Encoding,
    fit: Fit,
    codes: NDArray[np.int8] | None = None,
) -> Model:
    if not (np.isfinite(fit.coef).all() and np.isfinite(fit.intercept).all()):
        raise LinsepError("The weights overflowed; use a smaller --eta0, or rescale the largest columns.")
    patterns = dataset.table.patterns
    return Model(
        kind=settings.kind,
        encoding=encoding,
        target=dataset.target,
        classes=dataset.classes,
        coef=fit.coef,
        intercept=fit.intercept,
        decision=fit.decision,
        settings=asdict(settings) | fit.chosen | {"class_weight": recipe.class_weight},
        grid=patterns.grid if patterns else None,
        codes=codes,
    )
