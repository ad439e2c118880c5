"""The one door to every learner."""

from importlib import import_module
from typing import TypeAlias

from linsep.base.arrays import Floats, Ints, Matrix
from linsep.learn.discriminant.settings import DiscriminantSettings
from linsep.learn.fit import Fit
from linsep.learn.logistic.settings import LogisticCVSettings, LogisticSettings
from linsep.learn.perceptron.settings import PerceptronSettings

Settings: TypeAlias = PerceptronSettings | LogisticSettings | LogisticCVSettings | DiscriminantSettings

# Imported on use, so that a command loads the kernels of its own learner only.
_LEARNERS = {
    PerceptronSettings: ("perceptron.fit", "fit_perceptron"),
    LogisticSettings: ("logistic.fit", "fit_logistic"),
    LogisticCVSettings: ("logistic.cv", "fit_logistic_cv"),
    DiscriminantSettings: ("discriminant.fit", "fit_discriminant"),
}


def train(X: Matrix, y: Ints, n_classes: int, settings: Settings, weights: Floats | None = None) -> Fit:
    """Fit a finite design to class codes 0 … n_classes - 1 (a perceptron also takes a ±1 target matrix)."""
    module, function = _LEARNERS[type(settings)]
    return getattr(import_module(f"linsep.learn.{module}"), function)(X, y, n_classes, settings, weights)
